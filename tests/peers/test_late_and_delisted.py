"""Whatever is advised can be traded at the end, and a late listing gets a fair trial."""

import numpy as np
import pandas as pd
import pytest

from course_utils import InputError, find_peers, hedge_portfolio, hedge_with_peers, load_index
from course_utils.reports.peer_summary import nearest_lines

HELD = {"CL": 1}


def with_twin(stocks, rows):
    """The panel with a second share class of CL that has prices on these rows."""
    noise = np.random.default_rng(0).normal(0, 0.002, len(stocks)).cumsum()
    return stocks.assign(TWIN=(stocks["CL"] * np.exp(noise)).iloc[rows])


@pytest.mark.parametrize("market", [None, "GIS"])
@pytest.mark.parametrize("missing", [1, 4, 5, 100, 500, 900])
def test_a_delisted_twin_changes_no_hedge_and_no_score(stocks, missing, market):
    prices = with_twin(stocks, slice(-missing))
    found, wanted = (hedge_with_peers(p, ["CL", "TXN"], market=market) for p in (prices, stocks))
    pd.testing.assert_series_equal(found.sell, wanted.sell)
    pd.testing.assert_frame_equal(found.variance_removed, wanted.variance_removed)
    assert "'TWIN', it has stopped trading" in repr(found)

    found, wanted = (hedge_portfolio(p, HELD, market=market) for p in (prices, stocks))
    pd.testing.assert_series_equal(found.ratios, wanted.ratios)
    pd.testing.assert_frame_equal(found.trials, wanted.trials)
    assert found.variance_removed == wanted.variance_removed
    assert "or never change): 'TWIN'" in repr(found)


@pytest.mark.parametrize("missing", [1, 4, 100])
@pytest.mark.parametrize("as_column", [False, True])
def test_an_index_that_has_ended_is_not_sold(stocks, missing, as_column):
    market = load_index("2003").squeeze().rename("INDEX").loc[: stocks.index[-1 - missing]]
    if as_column:
        stocks = stocks.assign(INDEX=market)
        market = "INDEX"
    with pytest.raises(InputError, match="market cannot be sold: it has no return after 2007"):
        hedge_with_peers(stocks, "CL", market=market)
    hedge = hedge_portfolio(stocks, HELD, market=market)
    assert "INDEX" not in hedge.ratios.index and "market alone" not in hedge.trials.index
    with pytest.raises(InputError, match="Nothing is left to sell.*end before 2007-12-31"):
        hedge_portfolio(stocks, HELD, "INDEX", market=market)


def test_a_holiday_or_an_unfinished_last_row_is_no_delisting(stocks):
    abroad = with_twin(stocks, slice(None))
    abroad.loc[abroad.index[::-40], "TWIN"] = np.nan
    unfinished = with_twin(stocks, slice(None))
    unfinished.iloc[-1, 3:] = np.nan
    for prices in (abroad, unfinished):
        assert hedge_with_peers(prices, "CL").peers_sold("CL")[0] == "TWIN"
        assert hedge_portfolio(prices, HELD).ratios.index[0] == "TWIN"


@pytest.mark.parametrize("size", [5, 54])
@pytest.mark.parametrize("age", [125, 200, 400, 600, 900, 1100, 1200])
def test_a_twin_that_listed_late_is_sold_and_scored(stocks, age, size):
    some = stocks[["CL", *stocks.columns.drop("CL")[: size - 1]]]
    prices = with_twin(some, slice(-age, None))
    hedge = hedge_with_peers(prices, "CL")
    assert hedge.sell["CL", "TWIN"] == pytest.approx(1, abs=0.12)
    assert find_peers(prices).has_real_peer("CL") and "None of the peers" not in repr(hedge)
    if age <= 600:
        assert hedge.later_trials.loc["CL", "removed"] > 0.9 and "late listing" in repr(hedge)

    for using in (None, "TWIN"):
        portfolio = hedge_portfolio(prices, HELD, using)
        assert portfolio.ratios["TWIN"] == pytest.approx(1, abs=0.12)
        assert portfolio.variance_removed > 0.9 and portfolio.tested_from > prices.index[-age]


@pytest.mark.parametrize("gappy", ["CL", "TWIN"])
@pytest.mark.parametrize("length", [8, 120, 250])
def test_a_gap_at_any_date_leaves_the_advice_and_its_score(stocks, gappy, length):
    whole = with_twin(stocks.iloc[:, :11].assign(CL=stocks["CL"]), slice(None))
    expected = hedge_with_peers(whole, "CL").variance_removed.loc["CL", "advised"]
    rows = len(whole)
    for middle in (rows // 5, rows // 4, rows // 2, 3 * rows // 4):
        prices = whole.copy()
        prices.loc[prices.index[middle - length + 2 : middle + 2], gappy] = np.nan
        hedge = hedge_with_peers(prices, "CL")
        assert hedge.sell["CL", "TWIN"] == pytest.approx(1, abs=0.05)
        assert hedge.variance_removed.loc["CL", "advised"] == pytest.approx(expected, abs=0.03)
        portfolio = hedge_portfolio(prices, HELD)
        assert portfolio.ratios["TWIN"] == pytest.approx(1, abs=0.05)
        assert portfolio.variance_removed == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("age", "words"), [(30, "'TWIN', only 29"), (65, "TWIN, is too new"), (119, "TWIN, is too new")]
)
def test_a_twin_too_new_to_test_is_named_and_not_sold(stocks, age, words):
    prices = with_twin(stocks, slice(-age, None))
    hedge = hedge_with_peers(prices, "CL")
    said = f"{hedge!r}{nearest_lines(find_peers(prices), ['CL'])}"
    assert words in said and "It has no real peer" not in said
    assert "TWIN" not in hedge.ratios["CL"].index
    assert "takes 120 returns): 'TWIN'" in repr(hedge_portfolio(prices, HELD))


@pytest.mark.parametrize("seed", range(10))
def test_useless_listings_cost_a_portfolio_no_history(stocks, seed):
    rng = np.random.default_rng(seed)
    market = stocks.drop(columns="CL").pct_change().mean(axis=1).fillna(0)
    listings = {}
    for number, age in enumerate(rng.integers(125, 1100, 20)):
        returns = market + rng.normal(0, 0.02, len(market))
        listings[f"NEW{number}"] = (1 + returns).cumprod().iloc[-age:]
    hedge = hedge_portfolio(stocks.assign(**listings), HELD)
    pd.testing.assert_series_equal(hedge.ratios, hedge_portfolio(stocks, HELD).ratios)
    assert "no gain yet beyond luck" in repr(hedge)


def test_an_instrument_that_is_mostly_gaps_is_named(stocks):
    stocks.loc["2004":"2005", "UPS"] = np.nan
    assert "since it listed): 'UPS'" in repr(hedge_portfolio(stocks, {"FDX": 1}))


def industries(seed):
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, 0.01, (1000, 1)) + rng.normal(0, 0.01, (1000, 4)).repeat(5, axis=1)
    returns = shared + rng.normal(0, 0.008, shared.shape)
    return pd.DataFrame(100 * (1 + returns).cumprod(axis=0), pd.bdate_range("2020", periods=1000))


@pytest.mark.parametrize("listed", [300, 600, 750, 850])
def test_the_market_that_is_scored_is_the_one_that_is_sold(listed):
    prices = industries(listed)
    expected = hedge_with_peers(prices.iloc[listed:], 0)
    prices.iloc[:listed, 5:] = np.nan
    hedge = hedge_with_peers(prices, 0)
    pd.testing.assert_series_equal(hedge.sell, expected.sell)
    pd.testing.assert_frame_equal(hedge.variance_removed, expected.variance_removed)
    assert "had not listed" in repr(hedge)
    prices.iloc[:900, 5:] = np.nan
    with pytest.raises(InputError, match="Name an index"):
        hedge_with_peers(prices, 0)


@pytest.mark.parametrize("length", [100, 260, 400])
def test_a_long_suspension_of_the_nearest_peer_is_not_scored(stocks, length):
    prices = with_twin(stocks, slice(None))
    prices.loc[prices.index[700 : 700 + length], "TWIN"] = np.nan
    assert hedge_with_peers(prices, "CL").variance_removed.loc["CL", "advised"] > 0.9


@pytest.mark.parametrize("other", [4000, -4000])
def test_a_fund_of_bills_is_not_sold_by_luck(other):
    for seed in range(20):
        prices = industries(seed)
        interest = np.random.default_rng(100 + seed).normal(1e-4, 1e-4, len(prices))
        prices[20] = 100 * (1 + interest).cumprod()
        assert 20 not in hedge_portfolio(prices, {0: 6000, 5: other}).amounts


@pytest.mark.parametrize("listed", range(340, 560, 15))
def test_the_score_is_that_of_the_advice_from_the_first_half(listed):
    prices = industries(listed)
    noise = np.random.default_rng(0).normal(0, 0.002, len(prices)).cumsum()
    prices[20] = (prices[0] * np.exp(noise)).iloc[listed:]
    prices["market"] = prices.loc[:, 5:19].mean(axis=1)
    hedge = hedge_with_peers(prices, 0, market="market")
    sold = hedge_with_peers(prices.iloc[:500], 0, market="market").sell.loc[0]
    later = prices.pct_change().loc[hedge.tested_from :]
    left = later[0] - later[sold.index] @ sold
    removed = 1 - left.var() / later[0].var()
    assert hedge.variance_removed.loc[0, "advised"] == pytest.approx(removed)
    assert (0 in hedge.later_trials.index) == (20 not in sold.index)
