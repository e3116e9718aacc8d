"""The volatility forecast and its limits: known on the day, and right on real and known series."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from course_utils import InputError, find_regimes, load_long_stocks, track_regimes
from course_utils.regimes import RiskRecord, forecast_volatility, simulate_market
from course_utils.regimes.forecast import qlike


def figures(prices, horizon):
    forecast = forecast_volatility(prices, horizon)
    limits = [forecast.value_at_risk(), forecast.expected_shortfall()]
    return pd.concat([forecast.forecasts, *limits, forecast.losses.add_prefix("loss ")], axis=1)


@settings(max_examples=8)
@given(
    seed=st.integers(0, 10**6),
    calendar=st.sampled_from(["B", "W", "ME"]),
    horizon=st.sampled_from([1, 2, 20, 300]),
    cut=st.integers(25, 699),
)
def test_later_prices_change_no_earlier_figure(seed, calendar, horizon, cut):
    prices = simulate_market(700, durations=(60, 40, 30), degrees=4, random_state=seed).prices
    prices.index = pd.date_range("1960", periods=len(prices), freq=calendar)
    end = prices.index[cut]
    wanted = figures(prices, horizon)[:end]
    for changed in (prices[:end], prices.where(prices.index <= end, prices**1.2 / 3)):
        pd.testing.assert_frame_equal(figures(changed, horizon)[:end], wanted, check_freq=False)


@pytest.mark.parametrize("horizon", [1, 20])
def test_a_loss_scores_the_returns_after_the_forecast(prices, horizon):
    forecast = forecast_volatility(track_regimes(prices), horizon)
    variance = forecast.forecasts.iloc[-1 - horizon] ** 2 / 252 * 1e4
    squares = (100 * np.log(prices).diff()[-horizon:]) ** 2
    wanted = np.log(variance) + squares.mean() / variance
    np.testing.assert_allclose(forecast.losses.iloc[-1], wanted)


def test_prices_give_the_forecast_of_their_tracked_regimes(prices):
    tracked = forecast_volatility(track_regimes(prices)).forecasts
    pd.testing.assert_frame_equal(forecast_volatility(prices).forecasts[-len(tracked) :], tracked)


@pytest.mark.parametrize("length", [11, 12, 30, 300])
@pytest.mark.parametrize("horizon", [1, 20])
def test_a_history_too_short_for_regimes_gets_a_forecast(prices, length, horizon):
    forecast = forecast_volatility(prices[:length], horizon)
    assert 0.03 < forecast.forecasts.iloc[-1, 0] < 1 and 0 < forecast.value_at_risk().iloc[-1] < 1
    assert forecast.forecasts["regimes"].isna().all()
    assert "nan" not in repr(forecast) + repr(forecast.risk_record())


@pytest.mark.parametrize("ticker", ["AAPL", "BAC", "KO", "GE", "XOM"])
def test_on_real_stocks_it_beats_the_ewma_and_the_limit_holds(ticker):
    tracked = track_regimes(load_long_stocks(None)[ticker], refit_every="year")
    for horizon in (20, 1):
        forecast = forecast_volatility(tracked, horizon)
        assert forecast.losses.mean().idxmin() == "combined"
    assert 0.006 <= forecast.risk_record(0.99).breach_rate <= 0.015
    assert abs(forecast.gain_from_regimes) < 0.01 and "The regimes add" in forecast.record


def test_it_is_as_good_as_garch_on_the_index(index):
    pytest.importorskip("arch")
    from benchmarks.garch import garch_variances

    returns = np.log(index).diff().dropna()
    theirs = qlike(garch_variances(returns, np.arange(504, len(returns), 1008), 1), returns)
    ours = forecast_volatility(index).losses["combined"][theirs.index]
    assert ours.mean() < theirs.mean().item() + 0.005


@pytest.mark.parametrize("horizon", [1, 5])
def test_the_limits_of_normal_returns_are_the_textbook_ones(horizon):
    returns = np.random.default_rng(0).normal(0, 0.01, 12_000)
    prices = pd.Series(np.exp(returns.cumsum()), pd.bdate_range("1970", periods=len(returns)))
    forecast = forecast_volatility(track_regimes(100 * prices, refit_every=5000), horizon)
    spread = 0.01 * horizon**0.5
    shortfall = spread * stats.norm.pdf(stats.norm.ppf(0.975)) / 0.025
    assert forecast.forecasts["combined"][-3000:].mean() == pytest.approx(0.159, rel=0.03)
    assert forecast.value_at_risk()[-3000:].mean() == pytest.approx(2.326 * spread, rel=0.06)
    assert forecast.expected_shortfall()[-3000:].mean() == pytest.approx(shortfall, rel=0.06)


def test_limits_rise_with_the_level_and_a_breach_is_of_yesterdays_limit(index):
    forecast = forecast_volatility(index)
    limit = forecast.value_at_risk(0.99)
    assert (forecast.value_at_risk(0.95) < limit).all()
    assert (limit < forecast.expected_shortfall(0.99)).all()
    passed = -index.pct_change()[limit.index] > limit.shift()
    assert forecast.risk_record(0.99).breaches.tolist() == passed[1:].tolist()
    assert len(forecast_volatility(index, 20).risk_record().outcomes) == (len(limit) - 1) // 20


def record_of(breaches):
    outcomes = pd.DataFrame({"loss": breaches * 1.0, "value_at_risk": 0.5, "expected_shortfall": 1})
    return RiskRecord(outcomes, 0.99, "day")


def test_the_record_tells_clustered_breaches_from_independent_ones():
    draws = np.random.default_rng(0).random((200, 3000)) < 0.01
    records = [record_of(draw) for draw in draws]
    assert np.mean([record.clustering_p_value <= 0.05 for record in records]) <= 0.07
    assert np.mean([record.rate_p_value <= 0.05 for record in records]) <= 0.07
    doubled = record_of(draws[0] | np.roll(draws[0], 2))
    assert "more often than it should" in doubled.headline()
    assert "The breaches cluster" in doubled.headline()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: forecast_volatility(find_regimes(p)), "track_regimes"),
        (lambda p: forecast_volatility(p, 0), "^horizon"),
        (lambda p: forecast_volatility(p, 10**9), "^horizon"),
        (lambda p: forecast_volatility(p[:10]), "at least 11 prices"),
        (lambda p: forecast_volatility(p).value_at_risk(99), "Write 99% as 0.99"),
        (lambda p: forecast_volatility(p).expected_shortfall(0.01), "^level"),
    ],
)
def test_what_cannot_be_forecast_is_refused(prices, call, message):
    with pytest.raises(InputError, match=message):
        call(prices)


@pytest.mark.parametrize("start", ["2020-09", "2021-06", "2015"])
def test_the_table_scores_the_dates_that_the_record_speaks_of(index, start):
    forecast = forecast_volatility(index[start:])
    assert f"Over {len(forecast.losses):,} days" in forecast.record or "short" in forecast.record
    scores = forecast.table()["qlike"]
    always_known = ["combined", "constant", "EWMA"]
    np.testing.assert_allclose(scores[always_known], forecast.losses[always_known].mean())
    assert scores.notna().all()


@pytest.mark.parametrize("horizon", [20, 60])
def test_the_limit_of_a_steadily_falling_asset_allows_for_its_drift(horizon):
    mean = -0.2 / 252
    spread = 0.15 / 252**0.5
    chances = []
    for seed in range(10):
        returns = np.random.default_rng(seed).normal(mean, spread, 2520)
        prices = pd.Series(np.exp(returns.cumsum()), pd.bdate_range("2010", periods=2520))
        limit = forecast_volatility(prices, horizon).value_at_risk(0.95).iloc[-1]
        chances.append(stats.norm.cdf(np.log1p(-limit), horizon * mean, horizon**0.5 * spread))
    assert 0.03 < np.median(chances) < 0.08


def test_a_short_record_can_reject_a_limit_but_not_pass_it():
    def verdict(breaches):
        losses = np.zeros(200)
        losses[: 20 * breaches : 20] = 0.1
        outcomes = pd.DataFrame({"loss": losses, "value_at_risk": 0.05, "expected_shortfall": 0.06})
        return RiskRecord(outcomes, 0.99, "day").headline()

    assert "more often than it should be" in verdict(8)
    assert "too short a record" in verdict(2)


def test_a_gap_and_a_split_are_named_with_the_forecast(index):
    with_gap = index["2019":"2020"].drop(index["2020-02-21":"2020-03-30"].index)
    with_split = index["2019"].mask(index["2019"].index > "2019-12-20", index / 2)
    for prices in (with_gap, with_split):
        forecast = forecast_volatility(prices)
        assert forecast.notes
        assert forecast.notes[0] in str(forecast)
