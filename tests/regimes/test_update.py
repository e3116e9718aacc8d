"""The daily routine: moving a model on, refusing skipped days, and opening saved files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils import InputError, RegimeModel, load_long_stocks
from course_utils.markets.holidays import first_skipped_date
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
    assert all(first_skipped_date(dates[t - 1500 : t], dates[t + 1]) for t in days)
    doubted = {first_skipped_date(dates[t - 1500 : t], dates[t]) for t in days}
    assert doubted == {None, pd.Timestamp("2022-06-20")}  # the first Juneteenth holiday


@pytest.mark.parametrize("calendar", ["D", "W-FRI", "ME", "MS"])
def test_other_calendars_have_skipped_periods_too(prices, calendar):
    prices = prices[:300].set_axis(pd.date_range("1990", periods=300, freq=calendar))
    model = RegimeModel().fit(prices[:280])
    for position in range(280, 295):
        with pytest.raises(InputError, match="is skipped"):
            model.update(prices.iloc[[position + 1]])
        model.update(prices.iloc[[position]])


def test_a_shared_date_vouches_for_a_closure_and_carries_a_dividend(xom):
    closed = xom[:"2020-03-03"].drop(pd.Timestamp("2020-02-24"))
    model = RegimeModel().fit(closed[:"2020-02-21"])
    wanted = model.track(closed).probabilities
    model.update(0.98 * closed["2020-02-21":])
    np.testing.assert_allclose(model.track().probabilities, wanted, atol=1e-9)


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
