"""New listings, several exchanges, mixed assets and pegs, where the truth is known."""

import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.scorecard.peer_kinds import nearest, share_alike
from benchmarks.scorecard.peer_panels import (
    prices_from,
    simulated,
    with_listings,
    with_pegs,
    with_two_zones,
)
from course_utils import (
    check_peers,
    find_peers,
    hedge_with_peers,
    load_long_stocks,
    load_raw_stocks,
    load_sectors,
    load_stocks,
    read_prices,
    track_peers,
)
from course_utils.data import read_sectors
from course_utils.exercises.project import draw_project
from course_utils.peers import clean_returns

SEEDS = range(20, 24)


@pytest.mark.parametrize("seed", SEEDS)
def test_new_listings_do_not_crowd_out_true_peers(seed):
    prices, sectors = load_stocks(233), load_sectors()
    cut, listings = with_listings(prices, seed)
    others = prices.columns.drop(listings)
    peers = find_peers(cut)
    without_them = share_alike(find_peers(prices[others]).correlation, sectors, others)
    assert share_alike(peers.correlation, sectors, others) > without_them - 0.015
    assert share_alike(peers.correlation, sectors, listings) > 0.4  # chance gives 0.13
    assert nearest(peers.correlation).loc[others].isin(list(listings)).mean(axis=None) < 1 / 8
    assert "Short histories" in peers.headline()
    np.testing.assert_allclose(peers.correlation, peers.correlation.T, atol=1e-12)


def test_new_listings_in_the_outside_panel(outside):
    sectors = read_sectors(outside / "sp500_constituents.csv")
    prices = read_prices(outside / "panel_471_2015_2020.csv.gz").filter(sectors.index)
    cut, listings = with_listings(prices, 20)
    assert share_alike(find_peers(cut).correlation, sectors, prices.columns.drop(listings)) >= 0.82


def test_a_newly_listed_twin_is_still_the_nearest_peer():
    prices = load_stocks(233)
    noise = np.random.default_rng(0).normal(0, 0.002, 65).cumsum()
    peers = find_peers(prices.assign(TWIN=prices["TXN"].iloc[-65:] * np.exp(noise)))
    assert peers.peers_of("TXN").index[0] == "TWIN" and peers.peers_of("TWIN").index[0] == "TXN"


@pytest.mark.parametrize("days", [70, 130, 200])
def test_a_twin_that_listed_in_a_wild_year_is_the_nearest_peer(days):
    prices = load_long_stocks().loc["2015":"2020-09"]
    noise = np.random.default_rng(days).normal(0, 0.002, days).cumsum()
    for ticker in prices:
        peers = find_peers(prices.assign(TWIN=prices[ticker].iloc[-days:] * np.exp(noise)))
        assert peers.peers_of(ticker).index[0] == "TWIN"


def test_long_histories_that_barely_overlap_are_not_peers_by_luck():
    prices, sectors = load_stocks(233).copy(), load_sectors()
    prices.iloc[660:, :50] = prices.iloc[:595, 50:100] = np.nan
    found = nearest(find_peers(prices).correlation).iloc[:50]
    assert found.isin(list(prices.columns[50:100])).mean(axis=None) < 50 / 233
    assert found.map(sectors.get).eq(sectors[found.index], axis=0).mean(axis=None) > 0.65


@pytest.mark.parametrize("lag", [0.3, 0.7, 1])
@pytest.mark.parametrize("seed", SEEDS)
def test_two_zones_give_the_sectors_and_not_the_zones(seed, lag):
    prices, sectors, zones = simulated(seed, lag)
    peers = find_peers(prices)
    assert adjusted_rand_score(peers.labels, sectors) > 0.9
    assert share_alike(peers.correlation, zones, prices.columns) < 0.65
    assert "different hours" in peers.headline()
    assert abs(peers.features["beta"].groupby(zones).mean() - 1).max() < 0.15


def test_the_check_and_tracking_allow_for_zones():
    prices, sectors, zones = simulated(20, 0.7)
    assert check_peers(find_peers(prices)).supported
    assert not check_peers(find_peers(prices.loc[:, sectors == 0])).supported
    pairs = track_peers(prices, window=500).index.to_frame()
    assert (pairs["ticker"].map(zones) == pairs["peer"].map(zones)).mean() < 0.65


def test_one_foreign_stock_finds_its_peers_and_costs_the_others_nothing(stocks):
    clean = find_peers(stocks.iloc[1:])
    peers = find_peers(stocks.assign(TXN=stocks["TXN"].shift()).iloc[1:])
    assert list(peers.panel.out_of_step) == ["TXN"]
    assert set(peers.peers_of("TXN", 3).index) == {"ALTR", "KLAC", "MU"}
    change = (peers.correlation - clean.correlation).drop(index="TXN", columns="TXN")
    assert change.abs().max(axis=None) < 0.04


def test_hedges_across_zones_keep_most_of_their_effect(stocks):
    shifted, _ = with_two_zones(stocks, 20)
    hedge = hedge_with_peers(shifted)
    in_step = hedge_with_peers(stocks)
    assert (hedge.days, in_step.days) == (5, 1)
    totals = [h.ratios.groupby("ticker").sum() + h.market_ratio for h in (hedge, in_step)]
    assert totals[0].mean() == pytest.approx(totals[1].mean(), abs=0.07)
    kept = hedge.variance_removed["advised"].mean() / in_step.variance_removed["advised"].mean()
    assert kept > 0.7


def test_tokyo_and_new_york_correlate_as_they_do_by_the_week(outside):
    prices = read_prices(outside / "four_indices_1994_2018.csv.gz")
    weekly = prices.resample("W").last().pct_change().corr()
    assert (find_peers(prices, by="correlation").correlation - weekly).abs().max(axis=None) < 0.1


@pytest.mark.parametrize("source", ["bundled", "outside"])
def test_panels_from_one_exchange_are_left_as_they_are(request, source):
    prices = load_raw_stocks()
    if source == "outside":
        prices = read_prices(request.getfixturevalue("outside") / "panel_471_2015_2020.csv.gz")
    rng = np.random.default_rng(0)
    panels = []
    for _ in range(150):
        days, stocks = rng.choice([130, 260, 600, 1250]), rng.choice([5, 12, 50, 200])
        start = rng.integers(len(prices) - days)
        some = prices.iloc[start : start + days].sample(stocks, axis=1, random_state=rng)
        panels.append(clean_returns(some))
    assert np.mean([len(panel.out_of_step) > 0 for panel in panels]) <= 0.02
    assert np.mean([len(panel.outside_market) > 0 for panel in panels]) <= 0.02


@pytest.mark.parametrize("size", [4, 12, 54])
@pytest.mark.parametrize(("beta", "noise"), [(-5, 0.04), (-1, 0.002), (0, 0.08)])
def test_no_one_series_swamps_the_market(stocks, size, beta, noise):
    market = stocks.pct_change().mean(axis=1).fillna(0)
    odd = beta * market + np.random.default_rng(0).normal(0, noise, len(market))
    prices = stocks.iloc[:, :size]
    mixed = prices.assign(ODD=prices_from(odd))
    peers = find_peers(mixed, splits="keep")
    assert list(peers.panel.outside_market) == ["ODD"] and "without 'ODD'" in peers.headline()
    pd.testing.assert_frame_equal(peers.features.drop("ODD"), find_peers(prices).features)
    assert "ODD" in peers.alone
    removed = [
        hedge_with_peers(p, "AIG", splits="keep").variance_removed.loc["AIG", "market alone"]
        for p in (mixed, prices)
    ]
    assert removed[0] == pytest.approx(removed[1])


@pytest.mark.parametrize("seed", SEEDS)
def test_pegs_stand_alone_and_leave_the_groups_as_they_were(seed):
    prices, sectors, _ = simulated(seed)
    peers = find_peers(with_pegs(prices, seed))
    assert list(peers.alone) == ["PEG1", "PEG2", "PEG3"]
    assert adjusted_rand_score(peers.labels[prices.columns], sectors) == 1
    assert peers.quality.idxmax() == peers.k == 7 and check_peers(peers).supported
    assert not peers.has_real_peer("PEG1") and peers.has_real_peer("S00")


@pytest.mark.parametrize("start", ["1999", "2010", "2015", "2019"])
def test_currencies_are_called_so_and_no_group_is_unrelated(outside, start):
    peers = find_peers(read_prices(outside / "ecb_euro_rates_1999_2024.csv.gz").loc[start:])
    assert "stock" not in f"{peers}{check_peers(peers)}" and "currencies" in peers.finding
    assert "DKK" in peers.alone and peers.labels["USD"] == peers.labels["HKD"]
    assert peers.table()["correlation"].min() > 0


@pytest.mark.parametrize(
    ("tickers", "kind"),
    [
        ("USD JPY GBP", "currencies"),
        ("EURUSD=X USDJPY=X GBPUSD=X", "currencies"),
        ("ALL AMD XOM", "stocks"),
        ("SPY AAPL ^VIX", "assets"),
    ],
)
def test_what_the_columns_are_called(simulate, tickers, kind):
    assert clean_returns(simulate(3).set_axis(tickers.split(), axis=1)).kind == kind


def test_the_projects_panels_are_measured_by_the_plain_definition():
    """A student's peers, and so their marks, must not depend on these allowances."""
    rng = random.Random(0)
    for _ in range(20):
        prices, _, test_start = draw_project(rng.randint).load()
        panel = clean_returns(prices[prices.index < test_start])
        assert panel.out_of_step.empty and panel.outside_market.empty
