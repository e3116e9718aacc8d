"""The default measure, and what may be brought beside the prices."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

from course_utils import (
    InputError,
    find_peers,
    load_raw_stocks,
    load_sectors,
    load_stocks,
    read_prices,
    track_peers,
)
from course_utils.data import read_sectors
from course_utils.peers import check_peers, peer_drift
from course_utils.peers.similarity import MEASURES


def same_sector(prices, sectors):
    pairs = find_peers(prices).peers_of(prices.columns, 5).index.to_frame().map(sectors.get)
    return (pairs["ticker"] == pairs["peer"]).mean()


def test_the_default_is_its_definition(stocks):
    stocks.iloc[:400, :3] = stocks.iloc[500:520, 5] = np.nan
    returns = stocks / stocks.shift() - 1
    limit = 3 * 1.48 * returns.abs().replace(0, np.nan).quantile(interpolation="lower")
    clipped = returns.clip(-limit, limit, axis=1)
    z = (clipped - clipped.mean()) / clipped.std(ddof=0)
    market = z.mean(axis=1)
    beta = z.apply(lambda own: own.cov(market) / market[own.notna()].var())
    wanted = (z - (1 - 3 / 54) * np.outer(market, beta)).corr()
    assert_frame_equal(find_peers(stocks).correlation, wanted, rtol=0, atol=1e-10)


def test_the_five_nearest_share_the_sector():
    assert same_sector(load_stocks(233), load_sectors()) >= 0.8


def test_one_tight_industry_does_not_leave_the_rest_in_one_group():
    wild = load_raw_stocks().drop(columns=load_stocks(233).columns)
    assert find_peers(wild).labels.value_counts(normalize=True).max() < 1 / 3


def test_real_industries_are_found_and_supported(outside):
    prices = read_prices(outside / "panel_471_2015_2020.csv.gz")
    sectors = read_sectors(outside / "sp500_constituents.csv")
    assert same_sector(prices.loc[:, prices.columns.isin(sectors.index)], sectors) >= 0.8
    energy = "COP CVX DVN EOG HAL MRO OXY SLB VLO XOM"
    forty = ["AEE AEP CMS D DTE DUK ED ES SO WEC", "BAC C CFG FITB HBAN JPM KEY PNC RF USB"]
    forty += [energy, "ADI AMAT AVGO INTC KLAC LRCX MCHP MU NVDA TXN"]
    for groups in (forty, ["AAPL MSFT", "XOM CVX", "JPM BAC"], [energy[:23], "JPM BAC"]):
        truth = {ticker: group for group in groups for ticker in group.split()}
        peers = find_peers(prices[list(truth)])
        assert adjusted_rand_score(peers.labels, list(truth.values())) == 1
        assert check_peers(peers).supported
    spy = read_prices(outside / "spy_daily_1993_2026.csv")
    beta = find_peers(prices[energy.split()], market=spy).features.loc["CVX", "beta"]
    assert beta == pytest.approx(1.22, abs=0.005)


@pytest.mark.parametrize(("stocks", "groups"), [(6, 2), (6, 3), (8, 4), (10, 5), (10, 3), (60, 12)])
def test_the_true_groups_of_small_panels_and_large(simulate, stocks, groups):
    for seed in range(3):
        peers = find_peers(simulate(stocks, 500, groups, seed))
        assert adjusted_rand_score(peers.labels, np.arange(stocks) % groups) == 1


@pytest.mark.parametrize("splits", ["keep", "skip"])
@pytest.mark.parametrize("factor", [0.1, 0.5, 10])
def test_groups_withstand_one_crash_or_split(simulate, splits, factor):
    prices = simulate(stocks=9)
    clean = find_peers(prices)
    prices.iloc[150:, 0] *= factor
    peers = find_peers(prices, splits=splits)
    assert adjusted_rand_score(peers.labels, clean.labels) == 1 and check_peers(peers).supported
    assert_frame_equal(peers.correlation, clean.correlation, rtol=0, atol=0.05)


@pytest.mark.parametrize("rule", ["B", "ME"])
def test_beta_is_to_the_index_given(stocks, rule):
    index, prices = stocks.pop("GIS"), stocks.resample(rule).last().dropna()
    moves = index.resample(rule).last().dropna().pct_change()
    peers = find_peers(prices, market=index)
    wanted = prices.pct_change().apply(moves.cov) / moves.var()
    np.testing.assert_allclose(peers.features["beta"], wanted)
    assert all(half.panel.has_index for half in peer_drift(peers).periods.values())


def test_a_column_taken_as_the_market_is_no_stock(stocks):
    by_name, by_prices = (find_peers(stocks, market=m) for m in ("gis", stocks["GIS"]))
    assert "GIS" not in by_name.labels and by_name.labels.equals(by_prices.labels)


def test_one_industry_is_not_split_because_the_index_lacks_it(simulate):
    moves = np.log(simulate(stocks=20, groups=1)).diff()
    index = np.exp(np.random.default_rng(9).normal(0, 0.01, len(moves)).cumsum())
    peers = find_peers(np.exp(moves.fillna(0).cumsum()), market=pd.Series(index, moves.index))
    assert not check_peers(peers).supported


@pytest.mark.parametrize("by", ["robust_residual_correlation", "beta_volatility"])
def test_features_count_in_any_units_and_order(simulate, by):
    prices = simulate(stocks=16, groups=2).iloc[:, ::-1]
    large = np.arange(16) // 8
    size = pd.DataFrame({"size": large, "debt": -large, "cash": large}, prices.columns)
    peers = find_peers(prices, k=4, by=by, features=size)
    assert (pd.crosstab(peers.labels, large).gt(0).sum(axis=1) == 1).all()
    assert size.loc[peers.peers_of("S00", 3).index, "size"].eq(1).all()
    again = find_peers(prices, k=4, by=by, features=np.exp(9 * size).rename(str.lower).iloc[::-1])
    assert again.labels.equals(peers.labels)
    if peers.tree is not None:
        assert adjusted_rand_score(peers.labels, 2 * large + np.arange(16) % 2) == 1
        assert check_peers(peers).supported and peer_drift(peers).stability == 1
    assert "median, for 'S03'" in repr(
        find_peers(prices, features=size.mask(size.apply(lambda c: c.index == "S03")))
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda p: {"market": p["S00"].iloc[200:]}, "only 33%"),
        (lambda p: {"market": p["S00"].pct_change()}, "look like returns"),
        (lambda p: {"market": p}, "one index"),
        (lambda p: {"market": "SPY"}, "not among the tickers"),
        (lambda p: {"features": p.iloc[:2].T.iloc[1:]}, "no row for 'S00'"),
        (lambda p: {"features": p.iloc[:2].T.assign(sector="x")}, "convert 'sector'"),
        (lambda p: {"features": p.iloc[:2].T.assign(one=1)}, "one value at most in 'one'"),
    ],
)
def test_a_bad_market_or_feature_is_refused(simulate, options, message):
    with pytest.raises(InputError, match=message):
        find_peers(simulate(), **options(simulate()))


def test_several_tickers_are_each_one_in_turn(stocks):
    peers = find_peers(stocks)
    both = peers.peers_of(["txn", "AIG"], 4)
    for ticker in ("TXN", "AIG"):
        assert_frame_equal(both.loc[ticker], peers.peers_of(ticker, 4), check_names=False)


def test_peers_as_of_a_date_see_no_later_price(simulate):
    moves = np.log(simulate(days=600)).diff().fillna(0)
    moves.iloc[300:, 0] = moves.iloc[300:, 1] + 0.3 * moves.iloc[300:, 0]
    prices = np.exp(moves.cumsum())
    prices.iloc[450:, 4] = np.nan
    tracked = track_peers(prices, "S00", 3, window=150)
    dates = tracked.index.unique("date")
    assert set(tracked.loc[dates[0]].loc["S00"].index) == {"S03", "S06", "S09"}
    assert set(tracked.loc[dates[-1]].loc["S00"].index) == {"S01", "S07", "S10"}
    early = track_peers(prices.loc[: dates[2]], "S00", 3, window=150)
    assert_frame_equal(early, tracked.iloc[:9])
    assert_frame_equal(track_peers(prices, "S00", 3, window=150, dates=dates[:3]), early)
    with pytest.raises(InputError, match="window takes 900"):
        track_peers(prices, window=900)


@pytest.mark.parametrize("by", MEASURES)
def test_tracked_peers_are_those_found_in_the_window(stocks, by):
    prices, tickers = stocks.iloc[:300], list(stocks.columns[[9, 2]])
    prices.iloc[:150, 3] = np.nan
    tracked = track_peers(prices, tickers, 7, by=by, window=299, dates=prices.index[-1:])
    found = find_peers(prices, by=by).peers_of(tickers, 7).drop(columns="group")
    assert_frame_equal(tracked.droplevel("date"), found)
