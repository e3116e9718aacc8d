"""The daily routine: moving a model on, refusing skipped days, and opening saved files."""

import json
import pickle
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils import InputError, RegimeModel, load_long_stocks
from course_utils.markets.holidays import skipped_days
from course_utils.regimes.models import student

#: Files of format 1, and the probabilities that their release gave for the next 48 days.
SAVED = Path(__file__).parent / "saved_models"
ANSWERS = json.loads((SAVED / "answers.json").read_text())


@pytest.fixture(scope="module")
def xom():
    return load_long_stocks()["XOM"]["2016":"2020"]


@settings(max_examples=5)
@given(batches=st.lists(st.tuples(st.integers(0, 3), st.integers(1, 9)), min_size=1, max_size=6))
def test_updates_in_any_batches_equal_the_whole_history(xom, method, tmp_path_factory, batches):
    path = tmp_path_factory.mktemp("model") / "model.json"
    drawdown = (xom / xom.cummax() - 1).rename("drawdown")
    end = 1030
    model = RegimeModel(method=method).fit(xom[:end], drawdown)
    wanted = model.track(xom, drawdown).probabilities
    for overlap, new in batches:
        rows = slice(end - overlap, end + new)
        model.update(xom[rows], drawdown[rows]).save(path)
        model = RegimeModel.load(path)
        end += new
    got = model.track().probabilities
    assert got.index[-1] == xom.index[end - 1]
    np.testing.assert_allclose(got, wanted[: len(got)], atol=1e-9)


def test_a_year_of_single_prices_passes_its_holidays(xom):
    model = RegimeModel().fit(xom[:"2019"])
    wanted = model.track(xom).probabilities
    for date in xom["2020":].index:
        model.update(xom[[date]])
    np.testing.assert_allclose(model.track().probabilities, wanted, atol=1e-9)
    assert model.regimes_.labels.index[-1].year == 2019


@pytest.mark.parametrize("date", ["2020-02-25", "2020-03-03"])
@pytest.mark.parametrize("call", ["update", "track", "predict_online", "predict_proba_online"])
def test_skipped_days_are_refused(xom, call, date):
    model = RegimeModel().fit(xom[:"2020-02-21"])
    with pytest.raises(InputError, match="2020-02-24 is skipped"):
        getattr(model, call)(xom[date:date])
    assert model.track().labels.index[-1] == pd.Timestamp("2020-02-21")


def test_every_single_skipped_day_is_noticed_and_only_new_holidays_are_doubted(index):
    dates = index.index
    days = range(dates.searchsorted("2021-05"), len(dates) - 1)
    for t in days:
        assert dates[t] in skipped_days(dates[t - 1500 : t + 2].drop(dates[t]), dates[t - 1])
    doubted = skipped_days(dates, after=pd.Timestamp("2021-05-03"))
    assert doubted.tolist() == [pd.Timestamp("2022-06-20")]  # the first Juneteenth holiday


@pytest.mark.parametrize("day", ["2021-12-24", "2023-01-02"])
def test_a_market_that_does_not_make_up_for_weekend_holidays_may_not_skip_those_days(day):
    weekdays = pd.bdate_range("2010", "2023-06")
    dates = weekdays[~weekdays.strftime("%m-%d").isin(["01-01", "05-01", "12-25", "12-26"])]
    assert skipped_days(dates.drop(day), pd.Timestamp("2020")).tolist() == [pd.Timestamp(day)]


@pytest.mark.parametrize("calendar", ["D", "W-FRI", "ME", "MS"])
def test_other_calendars_have_skipped_periods_too(prices, calendar):
    prices = prices[:300].set_axis(pd.date_range("1990", periods=300, freq=calendar))
    model = RegimeModel().fit(prices[:280])
    for position in range(280, 295):
        with pytest.raises(InputError, match="is skipped"):
            model.update(prices.iloc[[position + 1]])
        model.update(prices.iloc[[position]])


@pytest.mark.parametrize("seed", range(8))
def test_any_way_of_feeding_prices_is_refused_or_gives_the_whole_history(xom, seed):
    """Feeds overlap, skip, stop early, follow dividends, and have a misprint that is corrected."""
    rng = np.random.default_rng(seed)
    truth = xom.copy()
    model = RegimeModel().fit(truth[:1030])
    outcomes = set()
    for _ in range(15):
        end = len(model.track().prices)
        if rng.random() < 0.3:  # a misprint, which stays unless a feed is accepted over it
            model.update(truth.iloc[[end]] * 0.9)
            end += 1
            first = end - rng.integers(1, 4)
            stop = end + rng.integers(0, 3)
        elif rng.random() < 0.3:  # a dividend, which only a feed that overlaps can show
            truth *= 0.98
            first = end - rng.integers(1, 4)
            stop = end + rng.integers(0, 3)
        else:
            first = end + rng.integers(-4, 2)
            stop = first + rng.integers(1, 7)
        feed = truth[first:stop].copy()
        if stop - 2 >= max(end, first) and rng.random() < 0.4:
            feed.iloc[-2] = np.nan

        before = model.track().prices
        try:
            model.update(feed)
            outcomes.add("accepted")
        except InputError as error:
            outcomes.add("refused")
            assert "is skipped" in str(error) or "an earlier date" in str(error)
            assert model.track().prices.equals(before)
            model.update(truth[end - 9 : max(end, stop)])
        held = model.track()
        whole = truth[: max(end, stop)]
        pd.testing.assert_series_equal(held.prices, whole, check_freq=False, check_names=False)
        np.testing.assert_allclose(held.probabilities, model.track(whole).probabilities)
    assert outcomes == {"accepted", "refused"}


def test_a_correction_is_never_taken_for_a_dividend_or_dropped(xom):
    model = RegimeModel().fit(xom[:"2020-02-21"]).update(0.9 * xom[["2020-02-24"]])
    model.update(xom["2020-02-25":"2020-02-26"])
    for call in (model.update, model.track):
        with pytest.raises(InputError, match="cannot tell a correction from a rescaling"):
            call(xom["2020-02-24":"2020-02-25"])
    with pytest.raises(InputError, match="up to the model's last"):
        model.update(0.98 * xom["2020-02-20":"2020-02-24"])
    model.update(xom["2020-02-21":"2020-02-24"])
    assert model.track().prices.equals(xom[:"2020-02-26"])


@pytest.mark.parametrize("call", ["update", "track", "predict_online"])
@pytest.mark.parametrize("first", ["2020-02-21", "2020-02-24"])
def test_days_skipped_within_the_new_prices_are_refused(xom, call, first):
    model = RegimeModel().fit(xom[:"2020-02-21"])
    with pytest.raises(InputError, match="is skipped"):
        getattr(model, call)(xom[[first, "2020-03-03"]])


def test_a_closure_is_declared_to_update_and_noted_in_a_whole_history(xom):
    prices = xom.drop(pd.Timestamp("2020-02-25"))
    model = RegimeModel().fit(prices[:"2020-02-21"])
    for whole in (prices, prices["2020-02-24":]):
        assert "no price on 2020-02-25" in model.track(whole).notes[0]
    with pytest.warns(UserWarning, match="2020-02-25"):
        wanted = model.predict_proba_online(prices)
    with pytest.raises(InputError, match="closed='2020-02-25'"):
        model.update(prices, closed=["2020-02-26"])
    with pytest.raises(InputError, match="Write closures as dates"):
        model.update(prices, closed="Tuesday")
    assert model.update(prices, closed="2020-02-25").track().probabilities.equals(wanted)


@pytest.mark.parametrize("calendar", ["W-FRI", "W-WED", "W", "2W-FRI", "ME"])
def test_daily_prices_replace_each_other_within_a_longer_period(xom, calendar):
    wanted = xom.resample(calendar).last()[:"2020-04-30"]
    fitted = wanted[:"2020-02-23"]
    model = RegimeModel().fit(fitted)
    days = xom[fitted.index[-1] + pd.Timedelta(days=1) : wanted.index[-1]]
    for date in days.index:
        model.update(xom[[date]])
    np.testing.assert_array_equal(model.track().prices, wanted)


def test_a_period_that_is_missing_or_unfinished_is_named(xom):
    monthly = RegimeModel().fit(xom.resample("ME").last()[:"2020-01"])
    with pytest.raises(InputError, match="2020-02-29 is skipped"):
        monthly.update(xom[["2020-03-31"]])
    weekly = RegimeModel().fit(xom.resample("W-FRI").last()[:"2020-02-21"])
    with pytest.raises(InputError, match="2020-02-28 is skipped"):
        copy(weekly).update(xom[["2020-02-24"]]).update(xom[["2020-03-02"]])
    with pytest.raises(InputError, match="has a later price"):
        weekly.update(xom[["2020-02-28"]]).update(xom[["2020-02-21", "2020-02-27"]])


def test_two_prices_of_one_day_are_one_day(xom):
    model = RegimeModel().fit(xom[:"2020-02-21"])
    times = pd.DatetimeIndex(["2020-02-21 16:00", "2020-02-24 12:00", "2020-02-24 16:00"])
    ticks = pd.Series([xom["2020-02-21"], 47.0, xom["2020-02-24"]], times)
    with pytest.raises(InputError, match="an earlier date"):
        model.update(ticks.iloc[[1]]).update(ticks.iloc[[2]])
    np.testing.assert_array_equal(model.update(ticks).track().prices, xom[:"2020-02-24"])


def test_another_assets_labels_say_whose_model_it_is(xom):
    model = RegimeModel().fit(xom[:"2019"])
    other = load_long_stocks()["KO"]["2019":"2020"]
    assert "The model is of 'XOM'" in model.track(other).notes[0]
    with pytest.raises(InputError, match="The model is of 'XOM'"):
        model.track(other[-1:])


def test_models_pickled_by_release_0_2_give_its_answers(xom):
    """The file has a model of each method, and the probabilities that it gave for ten more days."""
    for model, answers in pickle.loads((SAVED / "models.pickle").read_bytes()):
        fitted = model.regimes_.prices
        new = xom[fitted.index[-1] :][1:11]
        features = None
        if not model.regimes_.history.features_given.empty:
            features = np.log(new).rename("level")
        np.testing.assert_allclose(model.predict_proba_online(new, features), answers, atol=1e-5)


def test_prices_of_another_frequency_lose_no_held_day(xom):
    weekly = xom[xom.index.day_of_week == 4]
    model = RegimeModel().fit(xom[:"2020-02-21"])
    assert model.update(weekly["2020-02-07":"2020-02-21"]).track().prices.equals(xom[:"2020-02-21"])
    with pytest.raises(InputError, match="one price a day"):
        model.update(weekly["2020-02-21":])
    with pytest.raises(InputError, match="one price a week"):
        RegimeModel().fit(weekly[:"2020-02-21"]).update(xom["2020-02-21":])


def test_old_prices_change_nothing_and_another_assets_are_refused(xom):
    model = RegimeModel().fit(xom[:"2019"]).update(xom.rename("Close"))
    assert model.update(xom[:"2018"]).track().prices.equals(xom)
    with pytest.raises(InputError, match="another asset"):
        model.update(load_long_stocks()["KO"].rename("XOM"))


def test_a_saved_model_is_not_fitted_again(xom, tmp_path, monkeypatch):
    model = RegimeModel().fit(xom[:"2019"])
    model.save(tmp_path / "model.json")
    monkeypatch.setattr(student, "baum_welch", lambda *_: pytest.fail("fitted again"))
    loaded = RegimeModel.load(tmp_path / "model.json")
    assert loaded.predict_proba_online(xom).equals(model.predict_proba_online(xom))
    assert loaded.regimes_.probabilities.equals(model.regimes_.probabilities)


@pytest.mark.filterwarnings("ignore:There is no price on 2020-04-10")  # too short to know Easter
@pytest.mark.parametrize("case", ANSWERS)
def test_a_file_of_format_1_gives_its_releases_answers(case, tmp_path):
    model = RegimeModel.load(SAVED / f"{case}.json")
    fitted = model.regimes_.prices
    prices = load_long_stocks()[fitted.name][fitted.index[0] :][: len(fitted) + 48]
    drawdown = (prices / prices.cummax() - 1).rename("drawdown") if "feature" in case else None
    model.save(tmp_path / "again.json")
    for each in (model, RegimeModel.load(tmp_path / "again.json")):
        got = each.predict_proba_online(prices[-48:], drawdown)
        np.testing.assert_allclose(got, ANSWERS[case], atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "course_utils.RegimeModel 3"}, "later release"),
        ({"format": 2}, "not a saved RegimeModel"),
        ({"parameters": {"scales": [1], "transitions": [[1]], "evidence": []}}, "damaged"),
        ({"order": [0, 1, 7]}, "damaged"),
        ({"latest": {}}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(xom, tmp_path, change, message):
    path = tmp_path / "model.json"
    RegimeModel(method="student").fit(xom).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        RegimeModel.load(path)


@pytest.mark.parametrize("level", [2, 10, 60])
@pytest.mark.parametrize("dividend", [0.003, 0.015, 0.05])
def test_a_dividend_is_followed_in_prices_rounded_to_cents(xom, level, dividend):
    prices = xom[:"2019"] * level / xom["2019"].mean()
    model = RegimeModel().fit(prices[:"2019-06"].round(2))
    for today in prices["2019-07"].index:
        adjusted = prices[:today] * (1 - dividend)
        moved = copy(model).update(adjusted.iloc[-6:].round(2))
        error = moved.track().history.returns.iloc[-20:] - np.log(prices).diff()
        assert error.abs().max() < 6 * 0.01 / level
        model.update(prices[[today]].round(2))


@pytest.mark.parametrize("years", [2, 3, 4, 6])
def test_no_history_takes_a_trading_day_near_a_movable_holiday_for_it(index, years):
    dates = index.index
    late_in_month = dates[dates.month.isin([5, 11]) & (dates.day > 21) & (dates.year > 2011)]
    for day in late_in_month[late_in_month.day_name().isin(["Monday", "Thursday"])]:
        today = dates.get_loc(day)
        known = dates[today - 252 * years : today + 2].drop(day)
        assert day in skipped_days(known, after=dates[today - 1])
