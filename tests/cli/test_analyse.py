"""What the three analysis commands share: their inputs, outputs and errors."""

from pathlib import Path

import pandas as pd
import pytest

from course_utils import data, load_stocks
from course_utils.regimes import RegimeModel
from tests.cli.commands import course, refusal

pytestmark = pytest.mark.usefixtures("scratch")


def test_tickers_are_downloaded_or_picked_from_the_file(monkeypatch):
    asked, prices = [], load_stocks().iloc[:150, :4].set_axis(["AAPL", "KO", "PG", "XOM"], axis=1)
    monkeypatch.setattr(data, "download_prices", lambda *given: asked.append(given) or prices)
    assert "Yahoo Finance" in course("peers --tickers AAPL,KO --tickers PG,XOM --end 2007")
    assert asked == [("AAPL KO PG XOM", pd.Timestamp("2002-12-31"), pd.Timestamp("2007-12-31"))]
    assert "Agreement with sectors" in course("peers --large-us --start 2003")
    assert asked[1][0].split() == list(data.large_us_stocks().index)
    prices.to_csv("four.csv")
    assert "Regimes of 4 tickers" in course("regimes four.csv")
    assert "Regimes of KO" in course("regimes four.csv --tickers ko")
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("line", "content", "message"),
    [
        (
            "regimes p.csv",
            b"Date,Close\n01/02/2024,5\n",
            "Add --date-order dmy or --date-order mdy",
        ),
        ("peers p.csv", b"Date;Close\n2024-01-02;1.234\n", "Add --decimal . or --decimal ,"),
        ("regimes p.csv", b"Date,Bid px,Open,High\n2024-01-02,5,6,7\n", "Add --column 'Bid px'"),
        ("features p.csv --target y", b"caf\xe9,y\n1,2\n", "Add --encoding cp1252"),
        ("features p.csv", b"a,y\n", "--target COLUMN"),
        ("features --target y", b"", "Name the table too"),
        ("regimes absent.csv", b"", "no file at absent.csv"),
        ("peers --tickers AAPL MSFT", b"", "Separate tickers with commas"),
        ("peers p.csv --large-us", b"", "Give only one"),
        ("regimes --sheet Prices", b"", "--sheet is for reading a file"),
        ("regimes --start 2030", b"", "They run from 1990-01-02 to 2022-12-28"),
        ("regimes --method magic", b"", "method must be one of"),
        ("peers --of NOPE", b"", "NOPE"),
        ("regimes p.csv --labels ./p.csv", b"mine", "would overwrite the input"),
        ("features p.csv --target y --report p.csv", b"mine", "would overwrite the input"),
        ("peers . --labels out.csv", b"mine", "among the prices"),
        ("regimes --labels p.csv", b"mine", "holds something else"),
        ("regimes --report p.csv", b"mine", "name of a .html file"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(line, content, message):
    Path("p.csv").write_bytes(content)
    assert message in refusal(line)
    assert [(file.name, file.read_bytes()) for file in Path().iterdir()] == [("p.csv", content)]


def test_earlier_labels_may_be_replaced():
    for year in (1998, 1999):
        course(f"regimes --start {year} --end {year} --labels labels.csv")
    assert pd.read_csv("labels.csv")["date"].iloc[-1] == "1999-12-31"


def test_a_tilde_that_the_shell_left_means_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home := tmp_path / "home"))
    course("regimes --start 2020 --labels=~/labels.csv --save-model=~/model.json")
    RegimeModel.load("~/model.json").save("~/again.json")
    assert {path.name for path in home.iterdir()} == {"labels.csv", "model.json", "again.json"}
    assert not Path("~").exists()
