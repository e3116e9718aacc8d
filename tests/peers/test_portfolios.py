import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.covariance import LedoitWolf

from course_utils import InputError, find_peers
from course_utils.peers import backtest_hrp, clean_returns, risk_parity
from course_utils.peers.hrp import bisect, bounded
from course_utils.peers.minimum_variance import minimum_variance, shrunk_covariance


def test_two_halves_by_hand():
    assert bisect(np.eye(2), np.array([0.1, 0.2])) == pytest.approx([0.8, 0.2])
    # Twins are one bet of variance 1; two unrelated stocks make a half of variance 1/2.
    correlation = np.eye(4)
    correlation[0, 1] = correlation[1, 0] = 1
    assert bisect(correlation, np.ones(4)) == pytest.approx([1 / 6, 1 / 6, 1 / 3, 1 / 3])


@pytest.mark.parametrize("optimal", [False, True])
@pytest.mark.parametrize("size", [7, 54])
def test_weights_match_skfolio(stocks, optimal, size):
    pytest.importorskip("skfolio.seriation")
    from skfolio.optimization import HierarchicalRiskParity
    from skfolio.seriation import HierarchicalSeriation

    prices = stocks.iloc[:, :size]
    model = HierarchicalRiskParity(
        seriation_estimator=HierarchicalSeriation(optimal_ordering=optimal)
    )
    theirs = model.fit(prices.pct_change().iloc[1:]).weights_
    np.testing.assert_allclose(
        risk_parity(prices, optimal_order=optimal, max_weight=1).weights, theirs, rtol=1e-9
    )


@pytest.mark.parametrize("by", ["correlation", "residual_correlation"])
def test_the_tree_is_that_of_find_peers_in_any_column_order(stocks, by):
    backwards = stocks.iloc[:, ::-1]
    portfolio = risk_parity(backwards, by=by)
    np.testing.assert_array_equal(portfolio.tree, find_peers(backwards, by=by).tree)
    assert_series_equal(portfolio.weights.iloc[::-1], risk_parity(stocks, by=by).weights)


def test_a_delisted_stock_gets_no_weight_and_a_young_one_does(stocks):
    stocks.loc["2006":, "AIG"] = stocks.loc[:"2006", "BK"] = np.nan
    portfolio = risk_parity(stocks)
    assert portfolio.panel.left_out.to_dict() == {"AIG": "not traded since 2005-12-30"}
    assert portfolio.weights.sum() == pytest.approx(1) and portfolio.weights["BK"] > 0
    assert "'AIG'" in repr(portfolio)


def test_the_backtest_is_what_a_holder_of_the_shares_would_earn(simulate):
    prices = simulate()
    prices.iloc[110:125, 0] = prices.iloc[170:, 1] = prices.iloc[:130, 2] = np.nan
    test = backtest_hrp(prices, window=100, hold=50, cost=0.002)
    marks, shares, worth = prices.ffill().fillna(1), pd.Series(0.0, prices.columns), [1.0]
    for row in range(100, 299):
        if row % 50 == 0:
            wanted = risk_parity(prices.iloc[row - 100 : row + 1]).weights
            amounts = worth[-1] * wanted.reindex(prices.columns, fill_value=0)
            fee = 0.002 * (amounts - shares * marks.iloc[row]).abs().sum()
            shares = amounts * (1 - fee / worth[-1]) / marks.iloc[row]
        worth.append(shares @ marks.iloc[row + 1])
    np.testing.assert_allclose(test.wealth["risk parity"], worth[1:])
    assert (test.weights["S01"] > 0).tolist() == [True, True, False, False]
    assert (test.weights["S02"] > 0).tolist() == [False, False, True, True]


def test_equal_weight_rebalanced_daily_is_the_average_stock(simulate):
    prices = simulate(days=80)
    test = backtest_hrp(prices, window=70, hold=1, cost=0)
    np.testing.assert_allclose(test.returns["equal weight"], prices.pct_change().mean(axis=1)[71:])


@settings(max_examples=10)
@given(cut=st.integers(102, 299))
def test_later_prices_change_no_earlier_weight_or_return(simulate, cut):
    prices = simulate()
    prices.iloc[149:, 0] /= 2
    prices.iloc[198:230, 1] = prices.iloc[198, 1]
    prices.iloc[:120, 2] = prices.iloc[240:, 3] = np.nan
    whole, early = (
        backtest_hrp(p, window=100, hold=50, splits="skip") for p in (prices, prices.iloc[:cut])
    )
    assert_frame_equal(early.weights, whole.weights.iloc[: len(early.weights)], check_freq=False)
    assert_frame_equal(early.returns, whole.returns.iloc[: len(early.returns)], check_freq=False)


def test_a_split_is_no_loss_unless_it_is_kept(stocks):
    clean = backtest_hrp(stocks).wealth.iloc[-1]
    stocks.loc["2005-06-15":, "GIS"] /= 2
    skipped = backtest_hrp(stocks, splits="skip")
    assert skipped.wealth.iloc[-1].to_numpy() == pytest.approx(clean.to_numpy(), abs=0.01)
    assert "'GIS' -50%" in skipped.headline()
    assert (backtest_hrp(stocks, splits="keep").wealth.iloc[-1] < clean - 0.01).all()


@pytest.mark.parametrize("rule", ["B", "W", "ME"])
def test_risk_parity_is_calmer_than_equal_weight_at_any_frequency(stocks, rule):
    volatility = backtest_hrp(stocks.resample(rule).last()).table()["volatility"]
    assert 0.05 < volatility["risk parity"] < volatility["equal weight"] < 0.15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 400}, "longer history"),
        ({"window": 20}, "min_history"),
        ({"max_weight": 0.05}, "cannot add up to 1"),
        ({"max_weight": 20}, "fraction"),
        ({"shrinkage": "oas"}, "ledoit_wolf"),
        ({"cost": 10}, "fraction"),
        ({"by": "beta_volatility"}, "^by "),
    ],
)
def test_a_backtest_that_cannot_run_says_why(simulate, options, message):
    with pytest.raises(InputError, match=message):
        backtest_hrp(simulate(), **options)


@pytest.mark.parametrize(("size", "cap"), [(2, 0.5), (9, 0.25), (54, 0.1)])
def test_a_cash_like_fund_cannot_swallow_the_portfolio(stocks, size, cap):
    cash = np.exp(np.random.default_rng(0).normal(1e-4, 1e-4, len(stocks)).cumsum())
    prices = stocks.iloc[:, :size].assign(CASH=cash)
    assert risk_parity(prices, max_weight=1).weights["CASH"] > 0.99
    portfolio = risk_parity(prices)
    assert portfolio.weights["CASH"] == pytest.approx(cap) and "'CASH'" in portfolio.notes[0]
    assert backtest_hrp(prices, hold=500).weights.max(axis=None) == pytest.approx(cap)


@settings(max_examples=30)
@given(st.lists(st.floats(1e-9, 1), min_size=3, max_size=30), st.floats(0, 1), st.floats(1, 3))
def test_bounded_weights_add_up_and_keep_their_proportions(sizes, low, high):
    least, most, sizes = low / len(sizes), high / len(sizes), np.array(sizes)
    weights = bounded(sizes, least, most)
    assert weights.sum() == pytest.approx(1) and least <= weights.min() <= weights.max() <= most
    scale = (weights / sizes)[(weights > least) & (weights < most)]
    np.testing.assert_allclose(scale, scale[:1].repeat(len(scale)))


def test_shrinkage_is_scikit_learns(stocks):
    portfolio = risk_parity(stocks.iloc[:100], shrinkage="ledoit_wolf", max_weight=1)
    covariance = LedoitWolf().fit(stocks.iloc[:100][portfolio.order].pct_change()[1:]).covariance_
    deviation = np.sqrt(covariance.diagonal())
    wanted = bisect(covariance / np.outer(deviation, deviation), deviation)
    np.testing.assert_allclose(portfolio.weights[portfolio.order], wanted)


@pytest.mark.parametrize(("least", "most"), [(0, 1), (0, 0.1), (0.01, 0.03), (0, 1 / 54)])
def test_minimum_variance_is_skfolios(stocks, least, most):
    pytest.importorskip("skfolio")
    from skfolio.moments import LedoitWolf
    from skfolio.optimization import MeanRisk
    from skfolio.prior import EmpiricalPrior

    prices = stocks.iloc[:253]
    prior = EmpiricalPrior(covariance_estimator=LedoitWolf())
    model = MeanRisk(prior_estimator=prior, min_weights=least, max_weights=most)
    theirs = model.fit(prices.pct_change().iloc[1:]).weights_
    ours = minimum_variance(shrunk_covariance(clean_returns(prices)), least, most)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_minimum_variance_by_hand():
    assert minimum_variance(np.diag([1.0, 4]), 0, 1) == pytest.approx([0.8, 0.2])
    assert minimum_variance(np.diag([1.0, 4, 4]), 0, 0.5) == pytest.approx([0.5, 0.25, 0.25])
    assert minimum_variance(np.array([[1, 1.9], [1.9, 4]]), 0, 1) == pytest.approx([1, 0])


def test_a_new_listing_does_not_look_safe(stocks):
    whole = shrunk_covariance(clean_returns(stocks))[0, 0]
    stocks.iloc[300:, 0] = np.nan
    assert shrunk_covariance(clean_returns(stocks))[0, 0] > 0.9 * whole


def test_minimum_variance_is_calmer_than_hrp_and_trades_more(stocks):
    summary = backtest_hrp(stocks).summary
    assert summary["volatility"].idxmin() == summary["yearly_turnover"].idxmax()
    assert summary["volatility"].idxmin() == "minimum variance"
