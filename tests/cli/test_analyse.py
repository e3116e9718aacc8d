"""The three analysis commands, as a user runs them."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from course_utils import data, find_peers, find_regimes, load_index, load_stocks
from course_utils.cli import app
from course_utils.regimes import RegimeModel, track_regimes

OUTPUTS = "--labels labels.csv --report report.html"
ODD = "=<b>$x_{$</b>"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(data, "download_prices", lambda *_: pytest.fail("tried to download"))


def course(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def refusal(line):
    (message,) = course(line, status=1).splitlines()
    return message


def report(pictures):
    page = BeautifulSoup(Path("report.html").read_text(encoding="utf-8"), "html.parser")
    assert len(page.select('img[src^="data:"]')) == pictures
    assert not page.select("b, script, link, [href]")
    return page.text


def test_regimes_of_a_file_with_labels_and_report():
    prices = load_index("2006")[:"2009"].rename(ODD)
    prices.to_csv("index.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    printed = course(f"regimes index.csv {OUTPUTS}")
    assert f"Regimes of {ODD}" in printed
    assert "Check: The labels say more about coming volatility" in printed
    labels = pd.read_csv("labels.csv", index_col="date", parse_dates=True)
    assert labels["regime_with_hindsight"].to_dict() == find_regimes(prices).labels.to_dict()
    assert (
        labels["regime_known_that_day"].dropna().to_dict() == track_regimes(prices).labels.to_dict()
    )
    page = report(pictures=8)
    assert page.index(track_regimes(prices).today) < page.index("How far") < page.index("try next")
    assert (
        "than holding: 1 became" in page
        and "buy and hold" in page
        and "_" not in page.replace(ODD, "")
    )


def test_regimes_with_a_feature_a_cash_rate_a_choice_and_a_saved_model():
    prices = load_index()[:"2009"]
    drawdown = (prices / prices.cummax() - 1).rename("fall")
    drawdown.to_frame().assign(rate=2.0).to_csv("own.csv")
    own = "--feature own.csv:fall"
    fit = f"regimes --end 2009-06 {own} --choose --save-model model.json --cash-percent"
    printed = course(f"{fit} own.csv:rate")
    assert "Of 4 candidates" in printed and printed == course(f"{fit} 2")
    wanted = RegimeModel.load("model.json").track(prices, drawdown)
    assert wanted.today in course(
        f"regimes --end 2009 {own} --model model.json --labels labels.csv"
    )
    assert pd.read_csv("labels.csv")["regime_known_that_day"].iloc[-1] == wanted.current
    assert "--k does not apply" in refusal("regimes --model model.json -k 2")
    assert "would overwrite" in refusal("regimes --save-model own.csv")
    assert "a file and its column" in refusal("regimes --feature own.csv")


def test_a_penalty_is_for_the_jump_model_only():
    printed = course("regimes --start 2007 --end 2008 --method jump --penalty 3")
    assert repr(find_regimes(load_index()["2007":"2008"], method="jump", penalty=3)) in printed
    assert "penalty does not apply to --method student" in refusal("regimes --penalty 3")
    assert "penalty does not apply to --method hmm" in refusal("regimes --method hmm --penalty 3")


def test_the_report_on_regimes_lists_a_split():
    data.load_raw_stocks()["MSFT"][:"2004"].to_csv("raw.csv")
    assert "listed in the report" in course("regimes raw.csv --report report.html")
    assert "2-for-1 split" in report(pictures=4)


def test_a_short_history_gets_hindsight_only():
    printed = course("regimes --start 1998 --end 1998 -k 2")
    assert "2 regimes" in printed and "to 1998-12-31" in printed
    assert "No labels as known on each day" in printed and "--warm-up" in printed


def test_monthly_prices_are_not_annualised_as_daily():
    monthly = load_index(None).resample("ME").last()
    monthly.to_csv("monthly.csv", date_format="%b %Y")
    volatility = find_regimes(monthly).summary["volatility"].max()
    assert volatility < 0.3
    assert f"{volatility:.1%}" in course("regimes monthly.csv")


def test_peers_of_a_ragged_file_with_labels_and_report():
    prices = load_stocks().iloc[:400, :12].copy()
    prices.columns = [ODD, *prices.columns[1:]]
    prices.iloc[200:, 1] /= 2
    prices["NEW"] = prices.iloc[-10:, 2]
    prices.to_parquet("panel.parquet")
    data.load_sectors().to_csv("sectors.csv")
    printed = course(
        f"peers panel.parquet --by correlation -k 3 --of '{ODD}' --sectors sectors.csv {OUTPUTS}"
    )
    for part in ["Check: ", f"Nearest to {ODD}: ", "Agreement with sectors", "--splits keep"]:
        assert part in printed
    labels = pd.read_csv("labels.csv", index_col="ticker")
    assert list(labels.index) == [f"'{ODD}", *prices.columns[1:]]
    assert (
        labels["group"].dropna().tolist()
        == find_peers(prices, k=3, by="correlation").labels.tolist()
    )
    assert labels["left_out"].dropna().index.tolist() == ["NEW"]
    assert "2-for-1 split" in report(pictures=3)


def test_peers_with_a_market_features_and_hedges():
    prices = load_stocks().iloc[:300, :13]
    first, second, *_, last = prices.columns
    prices.to_csv("panel.csv")
    prices[last].to_csv("index.csv")
    pd.DataFrame({"Name": "x", "Symbol": prices.columns, "Size": range(13)}).to_csv(
        "f.csv", index=False
    )
    line = f"peers panel.csv --of {first},{second} --features f.csv --hedge --market"
    printed = course(f"{line} {last} {OUTPUTS}")
    assert course(f"{line} index.csv {OUTPUTS}") == printed
    for part in ["12 stocks", f"Nearest to {second}", "and 'Size'", "Out of sample", "'Name'"]:
        assert part in printed
    text = report(pictures=2)
    parts = ["The answer", f"Nearest to {first}", "How far to trust", "What to try", "Hedging with"]
    assert sorted(parts, key=text.index) == parts and "_" not in text
    assert "--of" in refusal("peers --hedge")


def test_features_of_a_dated_table_with_labels_and_report():
    random = np.random.default_rng(0)
    signal, noise = random.normal(size=(2, 300, 1)) + random.normal(0, 0.2, (2, 300, 3))
    dates = pd.bdate_range("2020-01-01", periods=300, name="date")
    table = pd.DataFrame(np.c_[signal, noise], dates, [ODD, "s2", "s3", "n1", "n2", "n3"])
    table.assign(desk="A", won=np.where(signal[:, 0] > 0, "yes", "no")).to_csv("trades.csv")
    printed = course(f"features trades.csv --target won --runs 5 -k 2 {OUTPUTS}")
    for part in ["split in time order", "Keep 3 of the 7 features", "Check: Scores on 60"]:
        assert part in printed
    labels = pd.read_csv("labels.csv", index_col="feature")
    assert list(labels.index[labels["selected"]]) == [f"'{ODD}", "s2", "s3"]
    assert f"{ODD}, s2, s3" in report(pictures=5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "part", "pictures"),
    [("regimes", "S&P 500", 8), ("peers", "54 stocks", 3), ("features", "569 rows", 5)],
)
def test_with_no_argument_the_bundled_data_is_used(command, part, pictures):
    assert part in course(f"{command} {OUTPUTS}")
    assert part in report(pictures)


@pytest.mark.slow
def test_the_real_files(outside):
    spy = shlex.quote(str(outside / "spy_daily_1993_2026.csv"))
    assert "calm      72.0%      12.4%" in course(f"regimes {spy} --start 2005 --method kmeans")
    panel = shlex.quote(str(outside / "panel_471_2015_2020.csv.gz"))
    assert "471 stocks in 3 groups" in course(f"peers {panel} -k 3")


def test_tickers_are_downloaded_or_picked_from_the_file(monkeypatch):
    asked, prices = [], load_stocks().iloc[:150, :4].set_axis(["AAPL", "KO", "PG", "XOM"], axis=1)
    monkeypatch.setattr(data, "download_prices", lambda *given: asked.append(given) or prices)
    assert "Yahoo Finance" in course("peers --tickers AAPL,KO --tickers PG,XOM --end 2007")
    assert asked == [("AAPL KO PG XOM", pd.Timestamp("2002-12-31"), pd.Timestamp("2007-12-31"))]
    assert "Agreement with sectors" in course("peers --large-us --start 2003")
    assert asked[1][0].split() == list(data.large_us_stocks().index)
    prices.to_csv("four.csv")
    assert refusal("regimes four.csv").endswith("Add --tickers AAPL")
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


def test_features_are_matched_on_the_ticker_where_another_code_comes_first():
    rows = [f"US{n:010},{ticker},{n}\n" for n, ticker in enumerate(load_stocks().columns)]
    Path("sizes.csv").write_text("ISIN,Ticker,size\n" + "".join(rows))
    assert "not numbers): 'ISIN'" in course("peers --features sizes.csv")


def test_the_flag_that_a_side_file_asks_for_reaches_it_and_no_other():
    rows = [f"{ticker};{1 + n % 9},{n:03}\n" for n, ticker in enumerate(load_stocks().columns)]
    Path("sizes.csv").write_text("Ticker\tsize\n" + "".join(rows).replace(";", "\t"))
    load_index("2003")[:"2008"].to_csv("index.csv")
    line = "peers --features sizes.csv --market index.csv"
    assert "--decimal ," in refusal(line)
    assert "Peers among 54 stocks" in course(f"{line} --decimal ,")
    assert "--decimal is for reading a file" in refusal("peers --decimal ,")


def test_a_side_file_does_not_ask_for_a_flag_that_is_for_the_prices():
    index = load_index("2003")[:"2008"]
    pd.concat([index, 1.01 * index[:1]]).to_csv("index.csv")
    message = refusal("peers --market index.csv")
    assert "index.csv" in message and "--duplicates" not in message
    assert "There is no file" in refusal("peers --market missing.tsv")
