"""Regimes and peers treat the same prices in the same way."""

import numpy as np
import pytest

from course_utils import find_peers, find_regimes, load_stocks, track_regimes
from course_utils.base.verdicts import Verdict
from course_utils.markets import Backtest
from course_utils.peers import backtest_hrp, check_peers, clean_returns, peer_drift, risk_parity
from course_utils.plots import portfolios, regimes
from course_utils.regimes import backtest_regimes, check_regimes


@pytest.fixture
def prices():
    return load_stocks().iloc[:600, :8].copy()


@pytest.mark.parametrize("repeats", range(1, 9))
def test_the_fifth_repeat_makes_a_price_stale(prices, repeats):
    ticker, run = prices.columns[0], prices.index[101 : 101 + repeats]
    prices.loc[run, ticker] = prices[ticker].iloc[100]
    assert clean_returns(prices).returns.loc[run, ticker].count() == (repeats if repeats < 5 else 0)
    # Regimes cannot take back the repeats that came before the fifth.
    assert run.isin(find_regimes(prices[ticker]).labels.index).sum() == min(repeats, 4)


@pytest.mark.parametrize(("factor", "found"), [(1 / 2, 1), (2 / 3, 1), (20, 1), (0.58, 0)])
def test_the_same_jumps_look_like_splits(prices, factor, found):
    prices.iloc[300:, 0] *= factor
    alone, in_panel = find_regimes(prices.iloc[:, 0]).jumps, clean_returns(prices).jumps
    assert len(alone) == found
    assert alone[["ticker", "date"]].equals(in_panel[["ticker", "date"]])
    np.testing.assert_allclose(alone["move"], in_panel["move"])


def test_both_backtests_give_one_result_with_statistics_by_their_definitions(prices):
    stock = prices.iloc[:, 0]
    rule, hrp = backtest_regimes(stock, track_regimes(stock)), backtest_hrp(prices)
    assert rule.summary.columns.equals(hrp.summary.columns)
    assert regimes.plot_backtest is portfolios.plot_backtest
    for backtest in (rule, hrp):
        assert type(backtest) is Backtest
        for strategy, returns in backtest.returns.items():
            figures, wealth = backtest.summary.loc[strategy], np.cumprod([1, *(1 + returns)])
            assert figures["sharpe"] == pytest.approx(returns.mean() / returns.std() * 252**0.5)
            assert figures["yearly_return"] == pytest.approx(wealth[-1] ** (252 / len(returns)) - 1)
            fall = min(wealth / np.maximum.accumulate(wealth)) - 1
            assert figures["max_drawdown"] == pytest.approx(fall)
        assert len(regimes.plot_backtest(backtest).lines) == backtest.returns.shape[1]


def test_risk_parity_is_tested_against_equal_weight():
    backtest = backtest_hrp(load_stocks())
    low, high = backtest.sharpe_interval
    sharpe = backtest.summary["sharpe"]
    assert low < sharpe["risk parity"] - sharpe["equal weight"] < high
    assert "equal-weight's" in backtest.verdict


def test_notes_are_tuples_and_checks_are_verdicts(prices):
    prices.iloc[300:, 0] /= 2
    found, peers = find_regimes(prices.iloc[:, 0]), find_peers(prices, k=2)
    for result in (
        found,
        peers,
        peers.panel,
        risk_parity(prices, splits="skip"),
        backtest_hrp(prices, splits="skip"),
    ):
        assert isinstance(result.notes, tuple) and "split-like" in result.notes[0]
    assert isinstance(check_regimes(found, n_shuffles=19), Verdict)
    assert isinstance(check_peers(peers), Verdict)


@pytest.mark.parametrize("seeded", [np.random.default_rng, np.random.RandomState])
def test_a_generator_seeds_the_peer_workflows(prices, seeded):
    def run():
        peers = find_peers(prices, k=3, random_state=seeded(1))
        drift = peer_drift(peers, random_state=seeded(1))
        return check_peers(peers, random_state=seeded(1)).stability, drift.stability

    assert run() == run()
