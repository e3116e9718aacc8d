import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score

from course_utils import InputError
from course_utils.data import load_long_stocks
from course_utils.features import PurgedKFold, split_rows

DAYS = pd.bdate_range("2019-12-02", periods=100)
CALENDARS = {
    "timestamps": DAYS,
    "time zone": DAYS.tz_localize("America/New_York"),
    "periods": pd.period_range("2000-01", periods=100, freq="M"),
    "date objects": pd.Index(DAYS.date),
    "text": DAYS.strftime("%Y-%m-%d"),
    "text of months": pd.period_range("2000-01", periods=100, freq="M").astype(str),
    "numbers": DAYS.strftime("%Y%m%d").astype(int),
    "numbers of months": pd.period_range("2000-01", periods=100, freq="M")
    .strftime("%Y%m")
    .astype(int),
    "years": pd.RangeIndex(1900, 2000, name="Year"),
    "second level": pd.MultiIndex.from_arrays([["b", "a"] * 50, DAYS]),
}


def table(index):
    return pd.DataFrame({"position": np.arange(len(index))}, index)


@pytest.mark.parametrize("kind", CALENDARS)
def test_dated_rows_are_split_in_time_order_however_they_are_sorted(kind):
    X = table(CALENDARS[kind]).sample(frac=1, random_state=0)
    parts = [X["position"].iloc[part].tolist() for part in split_rows(X)]
    assert parts == [list(range(60)), list(range(60, 80)), list(range(80, 100))]


def test_dates_may_come_from_the_target():
    X = table(DAYS)
    assert not split_rows(X.to_numpy(), X["position"]).shuffled


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%b %d, %Y", "%d.%m.%y"])
def test_dates_of_uncertain_order_are_refused_not_shuffled(spelling):
    with pytest.raises(InputError, match="to_datetime"):
        split_rows(table(DAYS.strftime(spelling)))


def test_other_rows_are_shuffled_with_their_class_shares():
    X, y = table([f"firm {i}" for i in range(200)]), np.repeat(["a", "b", "lone"], [159, 40, 1])
    split = split_rows(X, y)
    assert sorted(np.concatenate(list(split))) == list(range(200))
    assert [len(part) for part in split] == [120, 40, 40]
    assert [(y[part] == "b").sum() for part in split] == [24, 8, 8]
    assert 199 in split.train
    assert not np.array_equal(split.test, split_rows(X, y, random_state=1).test)
    assert split_rows(X, y, shuffle=False).test.tolist() == list(range(160, 200))


def test_rows_of_one_date_stay_together():
    X = table(pd.MultiIndex.from_product([list("abc"), DAYS[:11]]))
    dates = [set(X.index.get_level_values(1)[part]) for part in split_rows(X)]
    assert sum(map(len, dates)) == 11


def test_purging_and_last_dates():
    split = split_rows(table(DAYS), horizon=3, embargo=1)
    assert (split.train.max(), split.validation.max(), split.purged) == (55, 75, 8)
    assert "8 rows purged" in repr(split)
    by_date = split_rows(table(DAYS), ends=(2019, "2020-02")).table()
    assert by_date["last"].tolist()[:2] == ["2019-12-31", "2020-02-28"]


@given(seed=st.integers(0, 999), embargo=st.integers(0, 3), forward=st.booleans())
def test_exactly_the_overlapping_and_embargoed_rows_are_left_out(seed, embargo, forward):
    rng = np.random.default_rng(seed)
    start = rng.permutation(np.arange(120) // 2)
    end = start + rng.integers(6, size=120)
    X = table(DAYS[start])
    cv = PurgedKFold(3, label_end=pd.Series(DAYS[end], X.index), embargo=embargo, forward=forward)
    for train, held_out in cv.split(X):
        first, last = start[held_out].min(), end[held_out].max()
        allowed = end + embargo < first if forward else (end < first) | (start > last + embargo)
        assert sorted(train) == np.flatnonzero(allowed).tolist()
    train, validation, test = split_rows(X, label_end=DAYS[end])
    assert end[train].max() < start[validation].min()
    assert end[validation].max() < start[test].min()


def test_without_overlap_it_is_plain_k_fold_and_works_on_a_part_of_the_rows():
    X = table(DAYS)
    for ours, theirs in zip(PurgedKFold(4).split(X), KFold(4).split(X), strict=True):
        assert all(map(np.array_equal, ours, theirs))
    cv = PurgedKFold(3, label_end=pd.Series(DAYS + pd.Timedelta(days=3), DAYS))
    assert cross_val_score(Ridge(), X[20:], X["position"][20:], cv=cv).min() > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 70}, "train part empty"),
        ({"horizon": 1, "shuffle": True}, "no edges"),
        ({"shares": (0.8, 0.2)}, "three"),
        ({"ends": ("2020-02", "2020-01")}, "validation part empty"),
        ({"ends": ("soon", "later")}, "'soon'"),
        ({"label_end": DAYS - pd.Timedelta(days=1)}, "ends before"),
        ({"label_end": np.arange(100)}, "must hold dates"),
        ({"label_end": pd.Series(DAYS, DAYS).shift(-1)}, "missing for the row dated 2020-04-17"),
        ({"label_end": DAYS, "horizon": 1}, "not both"),
    ],
)
def test_bad_splits(options, message):
    with pytest.raises(InputError, match=message):
        split_rows(table(DAYS), **options)


def test_shares_do_not_apply_beside_ends():
    X = pd.DataFrame({"a": range(36)}, pd.date_range("2020", periods=36, freq="MS"))
    with pytest.raises(InputError, match="shares or ends"):
        split_rows(X, shares=(2, 1, 1), ends=("2020", "2021"))


@pytest.mark.parametrize("calendar", ["timestamps", "periods", "date objects", "text"])
def test_dates_in_a_column_are_refused_and_the_cure_works(calendar):
    shuffled = table(CALENDARS[calendar].rename("when")).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match=r"holds dates.*set_index\('when'\)"):
        split_rows(shuffled.reset_index())
    assert not split_rows(shuffled).shuffled


@pytest.mark.parametrize("years", [range(2005, 2023), range(2022, 2017, -1), range(2020, 2023)])
def test_the_years_of_a_panel_are_never_shuffled(years):
    firms = pd.DataFrame({"Fiscal Year": np.tile(years, 40)})
    firms["noise"] = np.random.default_rng(0).normal(size=len(firms))
    with pytest.raises(InputError, match="'Fiscal Year' holds dates"):
        split_rows(firms)
    assert not split_rows(firms.set_index("Fiscal Year")).shuffled
    assert not split_rows(firms.sort_values("Fiscal Year")).shuffled


def test_a_year_that_is_only_a_feature_dates_nothing():
    rng = np.random.default_rng(0)
    cars = pd.DataFrame({"year": rng.integers(2015, 2024, 300), "miles": rng.normal(size=300)})
    assert split_rows(cars).shuffled


@pytest.mark.parametrize("n_stocks", [10, 20])
def test_an_undated_panel_with_overlapping_returns_keeps_its_order(n_stocks):
    prices = load_long_stocks().iloc[:, :n_stocks]
    ahead = (prices.shift(-60) / prices).iloc[::10].stack().dropna().to_numpy()
    noise = np.random.default_rng(0).normal(size=(len(ahead), 3))
    assert not split_rows(noise, ahead).shuffled
