import numpy as np
import pandas as pd
import pytest

from course_utils import InputError, find_regimes
from course_utils.regimes import check_regimes, simulate_market


def independent_prices(seed, tails, days=500):
    rng = np.random.default_rng(seed)
    returns = 0.01 * (rng.standard_t(tails, days) if tails else rng.normal(size=days))
    return pd.Series(100 * np.exp(returns.cumsum()), pd.bdate_range("2001", periods=days))


def passes(prices, method, seed):
    found = find_regimes(prices, method=method)
    return check_regimes(found, n_shuffles=19, random_state=seed).supported


def test_the_index_has_regimes_though_shuffled_ones_last_nearly_as_long(index):
    check = check_regimes(index, n_shuffles=39)
    assert check.supported and check.p_value == 1 / 40
    assert "say more about coming volatility" in check.verdict
    assert "does not show that there are distinct regimes, or 3" in check.headline()
    assert check.shuffled["stay"].mean() > 0.85
    assert check.real["carry_over"] > 5 * check.shuffled["carry_over"].max()


def test_carry_over_is_the_explained_variance_of_later_ranks(prices):
    found = find_regimes(prices, method="kmeans")
    later = found.features["volatility"].shift(-20).dropna().rank()
    wanted = later.groupby(found.labels).transform("mean").var() / later.var()
    assert check_regimes(found, n_shuffles=19).real["carry_over"] == pytest.approx(wanted)


@pytest.mark.parametrize("tails", [None, 2.5])
def test_independent_returns_seldom_pass(tails):
    # 7 or more of 40 has a chance of 0.3% at a true rate of 5%.
    assert sum(passes(independent_prices(s, tails), "kmeans", s) for s in range(40)) < 7


@pytest.mark.slow
@pytest.mark.parametrize("tails", [None, 2.5])
@pytest.mark.parametrize("method", ["student", "hmm", "jump"])
def test_nor_do_they_under_the_other_methods(method, tails):
    assert sum(passes(independent_prices(s, tails, 300), method, s) for s in range(25)) < 6


@pytest.mark.slow
def test_simulated_regimes_nearly_always_pass():
    markets = (simulate_market(2520, random_state=seed).prices for seed in range(10))
    assert sum(passes(prices, "kmeans", 0) for prices in markets) >= 9


def test_one_regime_for_every_date_is_not_supported(prices):
    class AlwaysCalm:
        def fit(self, X):
            return self

        def predict_online(self, X):
            return np.zeros(len(X), int)

    check = check_regimes(find_regimes(prices, method=AlwaysCalm()), n_shuffles=19)
    assert check.p_value == 1 and "not clearly" in check.verdict


def test_the_seed_settles_the_shuffles(prices):
    first, again, other = (check_regimes(prices, n_shuffles=19, random_state=s) for s in (1, 1, 2))
    assert first.shuffled.equals(again.shuffled) and not first.shuffled.equals(other.shuffled)


def test_too_few_shuffles_to_pass_are_refused(prices):
    with pytest.raises(InputError, match="n_shuffles.*19"):
        check_regimes(prices, n_shuffles=10)
