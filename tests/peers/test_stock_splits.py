import numpy as np
import pytest

from course_utils import find_peers, load_raw_stocks
from course_utils.peers import clean_returns


@pytest.mark.parametrize(
    ("factor", "looks_like"),
    [
        (1 / 2, "2-for-1 split"),
        (2 / 3, "3-for-2 split"),
        (2 / 5, "5-for-2 split"),
        (1 / 20, "20-for-1 split"),
        (3 / 2, "2-for-3 reverse split"),
        (10, "1-for-10 reverse split"),
    ],
)
def test_a_split_is_named_and_does_not_decide_the_groups(stocks, bundled, factor, looks_like):
    stocks.loc["2005-06-15":, "GIS"] *= factor
    peers = find_peers(stocks, k=3)
    assert peers.jumps[["ticker", "looks_like"]].to_numpy().tolist() == [["GIS", looks_like]]
    assert "'GIS'" in peers.headline() and "2005-06-15" in peers.headline()
    assert peers.labels.equals(find_peers(bundled, k=3).labels)


def test_nearly_every_split_put_into_real_prices_is_found(stocks):
    rng = np.random.default_rng(0)
    for column in range(54):
        stocks.iloc[rng.integers(1, len(stocks)) :, column] *= rng.choice([2 / 3, 1 / 2, 1 / 3, 5])
    assert len(clean_returns(stocks).jumps) >= 52


@pytest.mark.parametrize(("rule", "date"), [("W", "2005-06-19"), ("ME", "2005-06-30")])
def test_splits_are_found_in_weekly_and_monthly_prices(stocks, rule, date):
    stocks.loc["2005-06-15":, "GIS"] /= 2
    jumps = clean_returns(stocks.resample(rule).last()).jumps
    assert jumps.loc[jumps["ticker"] == "GIS", "date"].astype(str).tolist() == [date]


def test_a_price_in_the_wrong_units_for_a_day_is_skipped(stocks):
    stocks.loc["2005-06-15", "GIS"] *= 100
    assert find_peers(stocks, k=3).features.loc["GIS", "volatility"] < 0.15


def test_a_crash_that_is_no_ratio_stays(stocks):
    stocks.loc["2005-06-15":, "GIS"] *= 0.58
    found = clean_returns(stocks)
    assert found.jumps.empty and found.returns["GIS"].min() < -0.4


def test_a_halving_on_a_day_of_panic_stays(stocks):
    stocks.loc["2005-06-15":] *= 0.9
    stocks.loc["2005-06-15":, "GIS"] *= 0.5
    assert clean_returns(stocks).jumps.empty


def test_the_raw_stocks_spring_the_trap_only_on_request():
    raw = load_raw_stocks()
    trapped = find_peers(raw, k=2, splits="keep")
    assert np.bincount(trapped.labels).tolist() == [449, 3]
    assert trapped.silhouette == pytest.approx(0.92, abs=0.005)
    assert "Kept" in trapped.headline() and "against the rest" in trapped.headline()
    mended = find_peers(raw, k=2)
    assert np.bincount(mended.labels).min() > 100
    assert {"JDSU", "PCLN", "TIE", "AAPL", "MSFT", "CMCSA"} <= set(mended.jumps["ticker"])
    assert "MRK" not in set(mended.jumps["ticker"])  # a real fall of 27% in September 2004
