import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.data import read_features


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 2)), columns=["a", "b"])
    return table.assign(won=(table["a"] > 0).astype(int))


@pytest.mark.parametrize("summary", ["sum", "mean"])
@pytest.mark.parametrize("digits", [1, 3, 12])
def test_an_unlabelled_row_of_totals_is_left_out(table, tmp_path, summary, digits):
    table = table.assign(a=table["a"] * 50, b=table["b"] * 50)
    table.round(digits).to_csv(tmp_path / "t.csv", index=False)
    assert read_features(tmp_path / "t.csv", "won").notes == ()
    table.loc[120] = table.agg(summary)
    table.round({"a": digits, "b": digits, "won": 3}).to_csv(tmp_path / "t.csv", index=False)
    read = read_features(tmp_path / "t.csv", "won")
    assert (len(read.X), set(read.y)) == (120, {0, 1})
    assert read.notes == ("Left out (totals or averages): row 122.",)


@pytest.mark.parametrize(
    ("label", "unit"), [("open_time", 1000), ("closeTime", 1000), ("ts", 1), ("created_at", 1)]
)
def test_unix_time_orders_the_rows(table, tmp_path, label, unit):
    table[label] = (1704153600 + 86400 * np.arange(120)) * unit
    table[::-1].assign(wait_time=range(40000, 40120)).to_csv(tmp_path / "t.csv", index=False)
    read = read_features(tmp_path / "t.csv", "won")
    assert list(read.X) == ["a", "b", "wait_time"]
    assert list(read.X.index) == list(pd.date_range("2024-01-02", periods=120))


@pytest.mark.parametrize("options", [["--model", "boosting"], ["--rule", "rank"]])
def test_the_answer_comes_first_and_a_sector_is_kept(table, tmp_path, options):
    table["sector"] = np.where(table["won"], "oil", "bank")
    table.drop(columns="a").to_csv(path := tmp_path / "t.csv", index=False)
    page = ["--report", str(tmp_path / "r.html")] * ("rank" in options)
    given = ["features", str(path), "--target", "won", "--runs", "5", *options, *page]
    said = CliRunner().invoke(app, given).output
    assert said.split("\n\n")[1].startswith("Keep 1 of the 2 features: 'sector'.")
    if page:
        html = (tmp_path / "r.html").read_text(encoding="utf-8")
        assert html.index("How far to trust") < html.index("Features to keep") < html.index("<img")
        assert "mean_drop" not in html and "p_value" not in html
