import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils import InputError, find_regimes, track_regimes
from course_utils.regimes import backtest_regimes, check_regimes, simulate_market


def awkward_prices(seed, calendar):
    """Heavy tails, missing prices, a long gap and a stale stretch, on the given calendar."""
    rng = np.random.default_rng(seed)
    returns = rng.standard_t(3, 260) * np.repeat(rng.choice([0.005, 0.02], 13), 20)
    returns[rng.integers(70, 240) :][:12] = 0
    prices = pd.Series(50 * np.exp(returns.cumsum()), pd.date_range("1990", None, 260, calendar))
    gap = rng.integers(70, 240)
    return prices.drop(prices.index[gap : gap + 15]).mask(lambda p: rng.random(len(p)) < 0.02)


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    calendar=st.sampled_from(["B", "D", "W", "ME"]),
    k=st.integers(2, 4),
    refit_every=st.sampled_from(["year", 17, 60]),
    look_back=st.sampled_from([None, 50]),
    cuts=st.lists(st.integers(70, 244), min_size=2, max_size=2),
)
def test_cutting_off_later_prices_never_changes_a_label(method, seed, calendar, cuts, **options):
    prices = awkward_prices(seed, calendar)
    options |= {"method": method, "warm_up": 50, "window": 10}
    whole = track_regimes(prices, **options).labels
    for cut in cuts:
        early = track_regimes(prices.iloc[:cut], **options).labels
        pd.testing.assert_series_equal(early, whole.loc[: prices.index[cut - 1]])


def test_neither_does_changing_them_under_the_defaults(prices, method):
    whole = track_regimes(prices, method=method).labels
    for end in whole.index[[0, 1, 63, 64, 150]]:
        assert track_regimes(prices[:end], method=method).labels.equals(whole[:end])
        crashed = prices.where(prices.index <= end, prices / 5)
        assert track_regimes(crashed, method=method).labels[:end].equals(whole[:end])


def test_nor_does_a_later_change_of_calendar(prices):
    dates = pd.date_range(prices.index[-1], periods=7600)[1:]
    walk = np.exp(np.random.default_rng(0).normal(0, 0.01, len(dates)).cumsum())
    longer = pd.concat([prices, pd.Series(prices.iloc[-1] * walk, dates)])
    early, whole = (track_regimes(p, refit_every="year") for p in (prices, longer))
    assert (early.history.periods_per_year, whole.history.periods_per_year) == (252, 365)
    assert whole.labels[: prices.index[-1]].tolist() == early.labels.tolist()


@pytest.mark.parametrize("look_back", [None, 250])
def test_a_refit_date_gets_the_label_that_find_regimes_gave_then(prices, method, look_back):
    tracked = track_regimes(prices, method=method, warm_up=300, refit_every=90, look_back=look_back)
    assert tracked.labels.index[0] == prices.index[300]
    for date, label in tracked.labels.iloc[::90].items():
        past = prices[:date].iloc[-(look_back or 10**6) - 1 :]
        assert find_regimes(past, method=method).current == label


@pytest.mark.parametrize("rule", ["B", "W-FRI", "ME"])
def test_the_default_warm_up_is_two_to_three_years(index, rule):
    prices = index[:"2009"].resample(rule).last().dropna()
    tracked = track_regimes(prices)
    assert 2 * 365 <= (tracked.labels.index[0] - prices.index[0]).days <= 3 * 365
    assert not tracked.hindsight


def test_threads_do_not_change_the_labels(monkeypatch, method):
    prices, labels = simulate_market(1200).prices, []
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        labels.append(track_regimes(prices, method=method).labels)
    assert labels[0].equals(labels[1])


def test_a_short_history_is_told_a_warm_up_that_works(prices):
    with pytest.raises(InputError, match="2 years.*warm_up=149"):
        track_regimes(prices.iloc[:300])
    assert len(track_regimes(prices.iloc[:300], warm_up=149).labels) == 151


@pytest.mark.parametrize(
    "argument", [{"warm_up": 5}, {"look_back": 20}, {"refit_every": 0}, {"refit_every": "week"}]
)
def test_bad_schedules_are_named(prices, argument):
    with pytest.raises(InputError, match=f"^{next(iter(argument))} "):
        track_regimes(prices, **argument)


@pytest.mark.slow
def test_the_whole_workflow_on_spy(spy, method):
    tracked = track_regimes(spy, method=method, refit_every="year")
    assert tracked.labels[["2008-10-15", "2020-03-20"]].tolist() == ["crisis"] * 2
    assert tracked.labels["2017-10-16"] == "calm"
    early = track_regimes(spy[:"2008-09-12"], method=method, refit_every="year").labels
    assert early.equals(tracked.labels[:"2008-09-12"])
    assert check_regimes(tracked, n_shuffles=19).supported
    rule, hold = backtest_regimes(spy, tracked).summary["volatility"]
    assert rule < hold


def test_a_spell_that_reaches_back_to_the_first_label_has_no_known_start(index):
    assert "since at least 2009-03-02" in track_regimes(index["2007-03":"2009-03"]).today
    assert "began on" in track_regimes(index["2004":"2009-03"]).today
