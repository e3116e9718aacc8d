"""The default method: right on real and simulated markets, on any calendar."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course_utils import InputError, find_regimes, load_long_stocks, track_regimes
from course_utils.regimes import backtest_regimes, simulate_market
from course_utils.regimes.models import student


def accuracy(prices, truth, **options):
    labels = track_regimes(prices, **options).labels
    return (labels == truth[labels.index]).mean()


def test_spy_agrees_with_the_vix_and_with_history(spy, outside):
    vix = pd.read_csv(outside / "vix_daily.csv", index_col=0, parse_dates=True)["CLOSE"]
    tracked = track_regimes(spy)
    labels, fear = tracked.labels, vix.reindex(tracked.labels.index)
    assert (labels[fear > 30] == "calm").mean() <= 0.01
    assert (labels[fear < 20] == "crisis").mean() <= 0.015
    assert (labels["1995":"1999"] == "crisis").mean() <= 0.2
    assert (labels["2008-10":"2008-12"] == "crisis").mean() >= 0.85
    later = tracked.features["volatility"].shift(-20).dropna().rank()
    assert later.groupby(labels).transform("mean").var() / later.var() >= 0.34


def test_a_violent_rebound_is_a_crisis_and_k_means_says_that_it_is_far_from_calm(index):
    found, by_k_means = (
        find_regimes(index[:"2020-04-21"], method=m) for m in ("averaged", "kmeans")
    )
    assert found.current == "crisis" and "far from" not in found.headline()
    assert by_k_means.current == "calm" and "far from its regime" in by_k_means.headline()


@pytest.mark.parametrize(("degrees", "least"), [(None, 0.89), (4, 0.87)])
def test_simulated_regimes_are_tracked(degrees, least):
    markets = [simulate_market(degrees=degrees, random_state=seed) for seed in range(10)]
    assert np.mean([accuracy(m.prices, m.labels, refit_every="year") for m in markets]) > least


@pytest.mark.parametrize("seed", range(3))
def test_a_market_that_never_changes_has_no_crisis(seed):
    returns = 0.01 * np.random.default_rng(seed).normal(size=1500)
    prices = pd.Series(100 * np.exp(returns.cumsum()), pd.bdate_range("2001", periods=1500))
    shares = track_regimes(prices).summary["share"]
    assert shares["crisis"] == 0 and shares["calm"] > 0.95


@pytest.mark.parametrize(("size", "calendar"), [(0.1, "B"), (4, "D")], ids=["bond", "seven-day"])
def test_the_size_of_returns_and_open_weekends_change_no_label(prices, size, calendar):
    other = 50 * (prices / 100) ** size
    other.index = pd.date_range("2015", periods=len(other), freq=calendar)
    ours, theirs = (track_regimes(p, warm_up=300, refit_every=100) for p in (prices, other))
    np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=1e-8)


def test_a_bank_and_monthly_prices_have_their_crises_when_they_happened(index):
    bank = track_regimes(load_long_stocks()["JPM"]).labels
    assert set(bank["2008-10":"2009-02"]) == {"crisis"} and bank["2017"].mode()[0] == "calm"
    monthly = track_regimes(index.resample("ME").last()).labels
    assert monthly["2008-10-31"] == "crisis" and set(monthly["2017-07":"2017-12"]) == {"calm"}


@pytest.mark.parametrize("seed", range(12))
def test_a_market_with_few_calm_days_gets_the_right_names(seed):
    market = simulate_market(
        2520, volatilities=(0.1, 0.21, 0.44), durations=(60, 200, 100), degrees=5, random_state=seed
    )
    labels = find_regimes(market.prices).labels
    truth = market.labels[labels.index]
    assert (labels == truth).mean() >= 0.85 or (truth == "calm").sum() < 25


@pytest.mark.parametrize("volatilities", [(0.1, 0.21, 0.44), (0.1, 0.15, 0.22), (0.1, 0.13, 0.17)])
@pytest.mark.parametrize("workflow", [find_regimes, partial(track_regimes, refit_every="year")])
def test_a_probability_over_90_percent_is_seldom_wrong(volatilities, workflow):
    sure_days = wrong_days = 0
    for seed in range(200, 216):
        market = simulate_market(
            3500, volatilities=volatilities, durations=(100,) * 3, degrees=5, random_state=seed
        )
        regimes = workflow(market.prices[1000:])  # it starts in any state
        sure = regimes.labels[regimes.probabilities.max(axis=1) > 0.9]
        sure_days += len(sure)
        wrong_days += (sure != market.labels[sure.index]).sum()
    assert wrong_days <= 0.1 * sure_days


def test_a_history_with_every_level_can_be_sure(index):
    assert (find_regimes(index).probabilities.max(axis=1) > 0.9).mean() > 0.7


def test_one_wild_year_gives_its_volatility_and_names_no_level():
    found = find_regimes(load_long_stocks()["BAC"]["2008-03-10":"2009-03-09"])
    volatility = found.features["volatility"].iloc[-1]
    assert volatility > 1.5
    assert found.today.startswith(
        f"The yearly volatility over the 20 days to 2009-03-09 is {volatility:.1%}"
    )
    assert "too short to name a level" in found.today and found.current not in found.today


def test_the_density_is_scipys_up_to_a_constant():
    x, scales = np.linspace(-9, 9, 7), np.array([0.5, 2.0])
    ratio = student.t_densities(x**2, scales) / stats.t.pdf(x, student.DEGREES, 0, scales[:, None])
    np.testing.assert_allclose(ratio, ratio[0, 0])


@pytest.mark.parametrize("workflow", [find_regimes, track_regimes])
def test_probabilities_sum_to_one_and_peak_at_the_label(prices, method, workflow):
    found = workflow(prices, method=method)
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)
    assert found.probabilities.idxmax(axis=1).tolist() == found.labels.tolist()
    assert ("probability" in found.today) == (method in ("averaged", "student", "hmm"))


@pytest.mark.parametrize(
    ("factor", "until"), [(100, "2001-03-01"), (10, "2001-03-05"), (0.01, None), (100, None)]
)
def test_a_misprint_or_a_change_of_units_is_refused_by_date(prices, factor, until):
    tracked, spoilt = track_regimes(prices), prices.copy()
    spoilt.loc["2001-03-01":until] *= factor
    for workflow in (find_regimes, track_regimes, lambda p: backtest_regimes(p, tracked)):
        with pytest.raises(InputError, match="on 2001-03-01.*misprint or a change of units"):
            workflow(spoilt)


@pytest.fixture(scope="module")
def market():
    return simulate_market(1500, durations=(60, 40, 30), random_state=2)


@pytest.fixture(scope="module")
def gauge(market):
    """A noisy reading of the true regime."""
    level = market.labels.map({"calm": 0.0, "middling": 1.0, "crisis": 2.0})
    return (level + np.random.default_rng(0).normal(0, 0.4, len(level))).rename("gauge")


def test_a_telling_feature_helps_and_noise_does_little_harm(market, gauge):
    noise = pd.Series(np.random.default_rng(1).normal(size=len(gauge)), gauge.index)
    alone, helped, noisy = (
        accuracy(market.prices, market.labels, features=f) for f in (None, gauge, noise)
    )
    assert helped > alone + 0.05 and noisy > alone - 0.02


def test_later_features_never_change_an_earlier_probability(market, gauge, method):
    end, options = gauge.index[900], {"method": method, "refit_every": "year"}
    whole = track_regimes(market.prices, features=gauge, **options).probabilities[:end]
    changed = track_regimes(
        market.prices, features=gauge.mask(gauge.index > end, -gauge), **options
    )
    pd.testing.assert_frame_equal(changed.probabilities[:end], whole)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.to_numpy(), "dates as its index"),
        (lambda f: f.astype(str), "does not hold numbers"),
        (lambda f: f[:"2003"], "no value from 2003-12-31"),
        (lambda f: f.resample("MS").last(), "would look ahead"),
        (lambda f: f * 0, "never changes"),
        (lambda f: f / 0, "infinite"),
        (lambda f: f.shift(9000, freq="D"), "begin after the last price"),
    ],
)
def test_unusable_features_are_refused(market, gauge, spoil, message):
    with pytest.raises(InputError, match=message):
        find_regimes(market.prices, features=spoil(gauge))
