"""Ragged panels: what becomes a return, and who is left out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal, assert_series_equal

from course_utils import InputError, find_peers, load_index
from course_utils.peers import clean_returns, panel


def plain(prices):
    return (prices / prices.shift() - 1).iloc[1:]


def same(first, second):
    assert_frame_equal(first, second, check_freq=False)


def test_a_complete_panel_gives_plain_returns_and_is_not_changed(stocks, bundled):
    same(clean_returns(stocks).returns, plain(bundled))
    same(stocks, bundled)


@given(
    holes=st.lists(
        st.tuples(st.integers(0, 3), st.integers(0, 299), st.integers(1, 40)), max_size=5
    )
)
def test_holes_cost_only_their_own_returns_and_the_next(simulate, holes):
    prices = simulate()
    for stock, start, length in holes:
        prices.iloc[start : start + length, stock] = np.nan
    same(clean_returns(prices).returns, plain(prices))


@pytest.mark.parametrize("rows", [slice(100, 106), slice(100, 160), slice(200, None), slice(0, 90)])
def test_a_stale_run_gives_neither_zeros_nor_a_catch_up(simulate, rows):
    prices, gappy = simulate(), simulate()
    prices.iloc[rows, 0] = prices.iloc[rows.start, 0]
    gappy.iloc[rows.start + 1 : rows.stop, 0] = np.nan
    same(clean_returns(prices).returns, plain(gappy))


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_few_unchanged_days_are_real_zeros(simulate, repeats):
    prices = simulate()
    prices.iloc[50 : 50 + repeats, 0] = prices.iloc[49, 0]
    same(clean_returns(prices).returns, plain(prices))


def test_two_exchanges_keep_their_own_holidays(simulate):
    prices = simulate()
    home, abroad = prices.columns[:9], prices.columns[9:]
    prices.loc[prices.index[[20, 70]], home] = np.nan
    prices.loc[prices.index[[45]], abroad] = np.nan
    returns = clean_returns(prices).returns
    same(returns[home].dropna(), plain(prices[home].dropna()))
    same(returns[abroad], plain(prices[abroad]))


def test_a_long_gap_in_most_stocks_costs_the_others_nothing(simulate):
    prices = simulate()
    prices.iloc[100:140, :9] = np.nan
    same(clean_returns(prices).returns, plain(prices))


def test_a_month_missing_from_the_whole_panel_is_not_one_day(simulate):
    prices = simulate()
    returns = clean_returns(prices.drop(prices.index[100:120])).returns
    assert returns.loc[prices.index[120]].isna().all()
    assert returns.count().eq(278).all()


@pytest.mark.parametrize("freq", ["B", "D"])
def test_holidays_and_weekends_filled_forward_change_nothing(stocks, freq):
    filled = clean_returns(stocks.asfreq(freq).ffill())
    assert filled.periods_per_year == 252
    same(filled.returns, plain(stocks))


@pytest.mark.parametrize("shares", [2, 10])
def test_coins_beside_shares_are_measured_on_weekdays(simulate, shares):
    prices = simulate(freq="D")
    weekdays = prices.index.day_of_week < 5
    prices.iloc[~weekdays, :shares] = np.nan
    found = clean_returns(prices)
    assert found.periods_per_year == 252
    same(found.returns, plain(prices[weekdays]))
    assert clean_returns(simulate(freq="D")).periods_per_year == 365


@pytest.mark.parametrize(("rule", "periods"), [("W-FRI", 52), ("BME", 12)])
@pytest.mark.parametrize("padded", [False, True])
def test_weekly_and_monthly_prices_are_annualised_as_such(stocks, rule, periods, padded):
    sampled = stocks.resample(rule).last()
    prices = sampled.asfreq("B").ffill() if padded else sampled
    volatility = find_peers(prices, k=2).features["volatility"]
    assert_series_equal(volatility, plain(sampled).std() * periods**0.5, check_names=False)


def test_each_stock_left_out_has_its_reason(simulate):
    prices = simulate()
    prices["empty"] = np.nan
    prices["frozen"] = 10.0
    prices["young"] = prices["S00"].iloc[-20:]
    prices["weekly"] = prices["S01"].iloc[::4]
    prices["sleepy"] = prices["S02"].iloc[::3].reindex(prices.index).ffill()
    prices["cash"] = 100 * 1.0001 ** np.arange(len(prices))
    found = clean_returns(prices)
    assert list(found.returns) == list(prices.columns[:12])
    causes = {"empty": "no prices", "frozen": "stale", "young": "only 19 daily", "weekly": "gaps"}
    for ticker, cause in dict(causes, sleepy="stale", cash="never varies").items():
        assert cause in found.left_out[ticker]
    assert "Left out 6 stocks" in repr(found)
    assert_series_equal(found.market, clean_returns(simulate()).market)


def test_a_stock_is_never_its_own_market(simulate):
    prices = simulate(days=600)
    prices.iloc[:300, 2:] = prices.iloc[300:, 1] = np.nan
    peers = find_peers(prices, k=2)
    assert "overlap" in peers.left_out["S01"]
    assert peers.panel.returns["S00"].count() == 599
    recent = find_peers(prices.iloc[300:], k=2)
    assert_series_equal(peers.features["beta"], recent.features["beta"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: p.iloc[:, :2], "at least 3"),
        (lambda p: p["S00"], "at least 3"),
        (lambda p: p.iloc[:30], "only 29 daily returns.*min_history"),
        (lambda p: p.iloc[:2], "longer history"),
        (lambda p: p * 0 + 5, "fewer than three dates"),
        (lambda p: p.pct_change(), "look like returns"),
        (lambda p: p.assign(note="x"), "'note'"),
        (lambda p: p.to_numpy(), "dates as its index"),
    ],
)
def test_bad_prices_get_their_cause(simulate, change, message):
    with pytest.raises(InputError, match=message):
        find_peers(change(simulate()))


def test_too_many_stocks_are_refused():
    prices = pd.DataFrame(np.ones((3, panel.MAX_STOCKS + 1)), pd.bdate_range("2020", periods=3))
    with pytest.raises(InputError, match="limit of 10,000"):
        find_peers(prices)


def test_a_penny_stock_is_not_measured_on_the_few_days_that_it_ticks(stocks):
    stocks["PENNY"] = (stocks["BK"] / 100).round(2)
    stocks.loc["2005":, "AIG"] = stocks.loc["2004-12-31", "AIG"]
    left_out = clean_returns(stocks).left_out
    assert list(left_out.index) == ["PENNY"] and "stale" in left_out["PENNY"]


BARS = {
    "weeks by their Monday": {"rule": "W-MON", "label": "left", "closed": "left"},
    "weeks by the Sunday before": {"rule": "W-SUN", "label": "left"},
    "weeks by the Sunday after": {"rule": "W-SUN"},
    "months by their first day": {"rule": "MS"},
    "months by their last day": {"rule": "ME"},
}


@pytest.mark.parametrize(
    ("dating", "take"),
    [*((dating, "last") for dating in BARS), ("months by their first day", "first")],
)
def test_a_daily_index_is_read_when_the_stocks_prices_were_taken(stocks, dating, take):
    index = load_index("2003")[:"2007"]
    bars = stocks.iloc[:, :8].assign(INDEX=index).resample(**BARS[dating]).agg(take)
    together = clean_returns(bars, market="INDEX").market
    apart = clean_returns(bars.drop(columns="INDEX"), market=index).market
    assert apart.corr(together) > (0.9999 if take == "last" else 0.85)
