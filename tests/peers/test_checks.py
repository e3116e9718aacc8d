"""Peer groups against chance, sectors and time."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from course_utils import InputError, find_peers, load_sectors
from course_utils.peers import check_peers, checks, compare_sectors, peer_drift

TREES = ["robust_residual_correlation", "correlation", "residual_correlation"]


@pytest.mark.parametrize("by", TREES)
def test_real_groups_are_supported_and_the_market_alone_is_not(simulate, by):
    prices = simulate()
    prices.iloc[:230, 0] = prices.iloc[100:, 1] = np.nan
    check = check_peers(find_peers(prices, k=3, by=by))
    assert check.supported and check.verdict.startswith("Supported") and check.stability > 0.8
    assert not check_peers(find_peers(simulate(stocks=30, pull=0), k=3, by=by)).supported


def test_two_kinds_of_risk_are_supported_and_one_band_is_not(simulate, stocks):
    moves = np.random.default_rng(0).normal(0, 0.005, (500, 41))
    moves = (moves[:, :1] + moves[:, 1:]) * np.tile([1, 3], 20)
    prices = pd.DataFrame(50 * np.exp(moves.cumsum(axis=0)), pd.bdate_range("2020", periods=500))
    assert check_peers(find_peers(prices, by="beta_volatility")).supported
    assert check_peers(find_peers(stocks, k=2, by="beta_volatility")).verdict.startswith(
        "Not supported"
    )


def test_a_large_panel_is_checked_on_a_sample_and_says_so(simulate, monkeypatch):
    monkeypatch.setattr(checks, "MAX_CHECKED", 15)
    check = check_peers(find_peers(simulate(stocks=30), k=3, by="correlation"))
    assert check.supported and "random 15" in check.headline()


@pytest.mark.slow
@pytest.mark.parametrize("by", TREES)
@pytest.mark.parametrize(("stocks", "days"), [(12, 1200), (40, 250)])
def test_the_market_alone_seldom_passes_for_groups(simulate, monkeypatch, by, stocks, days):
    monkeypatch.setattr(checks, "RESAMPLES", 0)
    panels = (simulate(stocks, days, seed=seed, pull=0) for seed in range(50))
    assert np.mean([check_peers(find_peers(p, by=by)).p_value <= 0.05 for p in panels]) <= 0.12


def test_sectors_match_scikit_learn_over_the_known_tickers(stocks):
    peers = find_peers(stocks, k=10, by="correlation")
    sectors = load_sectors().drop(["AIG", "BK"]).astype(object).iloc[::-1]
    sectors[["TXN", "MU"]] = [None, " "]
    agreement = compare_sectors(peers, sectors.rename(str.lower))
    assert set(agreement.unknown) == {"AIG", "BK", "TXN", "MU"}
    known = peers.labels.drop(agreement.unknown)
    assert agreement.adjusted_rand == pytest.approx(
        adjusted_rand_score(known, sectors[known.index])
    )
    assert agreement.counts.to_numpy().sum() == 50


@pytest.mark.parametrize(
    "sectors", [{}, {"AIG": "x"}, {"AIG": "x", "BK": "x"}, {"AIG": "x", "BK": "y"}]
)
def test_too_few_sectors_give_no_score(stocks, sectors):
    agreement = compare_sectors(find_peers(stocks), sectors)
    assert np.isnan(agreement.adjusted_rand) and "Too few" in repr(agreement)


def test_bad_sectors_are_refused(stocks):
    with pytest.raises(InputError, match="by ticker"):
        compare_sectors(find_peers(stocks), ["Energy"] * 54)
    with pytest.raises(InputError, match="'AIG' two sectors"):
        compare_sectors(find_peers(stocks), pd.Series(["x", "y"], ["AIG", "AIG"]))


def test_drift_finds_the_stock_that_changed_sides(simulate):
    prices = simulate(stocks=13, days=601)
    moves = np.log(prices).diff().fillna(0)
    moves.iloc[301:, 0] = moves.iloc[301:, 1] + 0.3 * moves.iloc[301:, 0]
    prices = 50 * np.exp(moves.cumsum())
    prices.iloc[:400, 12] = np.nan
    drift = peer_drift(find_peers(prices, k=3, by="correlation"))
    before, after = (drift.labels[period] for period in drift.periods)
    assert list(before.index[(before != after).fillna(False)]) == ["S00"]
    assert pd.isna(before["S12"]) and drift.table()["stocks"].tolist() == [12, 13]
    assert drift.table()["changed group"].iloc[1] == pytest.approx(1 / 12)
    assert drift.stability == pytest.approx(adjusted_rand_score(before[:12], after[:12]))


def test_each_period_is_what_find_peers_gives_for_it(stocks):
    first = next(iter(peer_drift(find_peers(stocks, k=3), 3).periods.values()))
    assert first.labels.equals(find_peers(stocks.loc[: first.panel.returns.index[-1]], k=3).labels)


def test_drift_needs_history(simulate):
    with pytest.raises(InputError, match="need 360 returns"):
        peer_drift(find_peers(simulate()), 6)


@pytest.mark.parametrize("check", [check_peers, peer_drift, lambda p: compare_sectors(p, {})])
def test_prices_in_place_of_peers_are_refused(stocks, check):
    with pytest.raises(InputError, match="result of find_peers"):
        check(stocks)
