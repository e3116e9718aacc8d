"""The selection survives groups, sorting, replicates, curves, outliers and odd units."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.datasets import load_iris, load_wine
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

from course_utils import ClusteredMDASelector, InputError
from course_utils.features import compare_selections, selector, split_rows

pytestmark = pytest.mark.filterwarnings("ignore:Found nothing")


def normal_table(rng, n_rows, n_columns):
    return pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")


def kept(X, y, model=None, groups=None, **options):
    model = RandomForestRegressor(10) if model is None else model
    fitted = ClusteredMDASelector(model, n_runs=5, **options).fit(X, y, groups=groups)
    return set(fitted.get_feature_names_out())


@pytest.fixture
def folds(monkeypatch):
    """The folds that the selector measures on."""
    seen = []
    measure = selector.measure_folds

    def recording(model, rows, folds, *others, **options):
        seen.extend(folds)
        return measure(model, rows, folds, *others, **options)

    monkeypatch.setattr(selector, "measure_folds", recording)
    return seen


SUBJECTS = {
    "sorted": np.arange(300) // 10,
    "in turn": np.arange(300) % 30,
    "three": np.arange(300) % 3,
}


@pytest.mark.parametrize("options", [{}, {"cv": 3}, {"rule": "rank"}, {"horizon": 2}], ids=str)
@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("layout", SUBJECTS)
def test_a_group_is_never_on_both_sides(folds, layout, dated, options):
    rng = np.random.default_rng(0)
    groups = SUBJECTS[layout]
    X = normal_table(rng, 300, 3) + rng.normal(size=(30, 3))[groups]
    y = X["x0"].to_numpy() + rng.normal(size=30)[groups]
    if dated:
        X.index = pd.date_range("2020", periods=300)
    kept(X, y, LinearRegression(), groups, **options)
    assert folds
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        if (dated or "horizon" in options) and "cv" not in options:
            assert train.max() < test.min()


@pytest.mark.parametrize("layout", ["sorted", "in turn"])
def test_a_feature_that_only_tells_subjects_apart_is_not_kept(layout):
    groups = SUBJECTS[layout]
    n_wrong = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = 0.05 * normal_table(rng, 300, 3) + rng.normal(size=(30, 3))[groups]
        X["dose"] = rng.normal(size=300)
        found = kept(X, X["dose"] + rng.normal(size=30)[groups], groups=groups)
        assert "dose" in found
        n_wrong += len(found) - 1
    assert n_wrong <= 2


def test_copies_stay_together_under_different_group_labels(folds):
    X = pd.concat([normal_table(np.random.default_rng(0), 100, 3)] * 2, ignore_index=True)
    kept(X, X["x0"], LinearRegression(), groups=np.arange(200) // 2)
    assert folds and not any(set(train % 100) & set(test % 100) for train, test in folds)


@pytest.mark.parametrize(
    ("groups", "message"), [(["a"] * 400, "1 group of rows"), ([None, "a"] * 200, "missing in row")]
)
def test_groups_that_cannot_be_used_are_refused(pairs, groups, message):
    with pytest.raises(InputError, match=message):
        kept(*pairs, groups=groups)


@pytest.mark.parametrize("form", ["text", "category", "number", "one-hot"])
@pytest.mark.parametrize("n_categories", [3, 8, 20])
@pytest.mark.parametrize("classes", [False, True])
def test_a_table_sorted_by_a_category_is_shuffled(form, n_categories, classes):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        codes = np.sort(rng.integers(n_categories, size=600))
        X = normal_table(rng, 600, 3) + 3 * rng.normal(size=(n_categories, 3))[codes]
        y = 3 * rng.normal(size=n_categories)[codes] + rng.normal(size=600)
        shop = pd.Series(codes, name="shop")
        if form != "number":
            shop = ("shop " + shop.astype(str)).astype("category" if form == "category" else str)
        X = X.join(pd.get_dummies(shop) if form == "one-hot" else shop)
        assert split_rows(X, y > np.median(y) if classes else y).shuffled


@pytest.mark.parametrize("load", [load_iris, load_wine])
@pytest.mark.parametrize("n_moved", [1, 3, 8])
def test_a_table_nearly_sorted_by_class_is_shuffled(load, n_moved):
    X, y = load(return_X_y=True)
    for seed in range(10):
        rng = np.random.default_rng(seed)
        places = np.arange(len(y), dtype=float)
        places[rng.choice(len(y), n_moved)] = rng.uniform(0, len(y), n_moved)
        order = places.argsort()
        assert split_rows(X[order], y[order]).shuffled


def test_a_time_series_with_a_sorted_category_keeps_its_order():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        slow = lfilter([1], [1, -0.9], rng.normal(size=(600, 2)), axis=0)
        era = np.arange(600) // 60
        X = normal_table(rng, 600, 3)
        assert not split_rows(X.assign(era=era), slow[:, 0]).shuffled
        assert not split_rows(X.assign(slow=slow[:, 1]), era // 3 % 2).shuffled
        yearly = 3 * rng.normal(size=10)[era] + rng.normal(size=600)
        assert not split_rows(X.assign(year=2000 + era), yearly).shuffled


@pytest.mark.parametrize(("n_distinct", "n_replicates"), [(150, 2), (60, 3), (110, 6)])
@pytest.mark.parametrize("table", ["measured", "answers from 1 to 5", "one column"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_replicates_stay_together(n_distinct, n_replicates, table, shuffled):
    rng = np.random.default_rng(0)
    originals = np.arange(n_distinct).repeat(n_replicates)
    if shuffled:
        rng.shuffle(originals)
    X = rng.normal(size=(n_distinct, 1 if table == "one column" else 8))
    if table.startswith("answers"):
        X = rng.integers(1, 6, X.shape)
    error = 1 if table == "measured" else 0.1
    y = rng.normal(size=n_distinct)[originals] + error * rng.normal(size=len(originals))
    split = split_rows(X[originals], y)
    assert split.shuffled and not set(originals[split.train]) & set(originals[split.test])


CURVES = {"U": np.square, "wave": lambda x: np.cos(3 * x), "line": lambda x: x}


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("n_rows", [400, 6000])
def test_the_short_list_has_the_cause_and_not_its_proxy(curve, n_rows):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = normal_table(rng, n_rows, 2)
        X.insert(0, "proxy", X["x0"] + 0.3 * rng.normal(size=n_rows))
        y = CURVES[curve](X["x0"]) + 0.3 * rng.normal(size=n_rows)
        assert kept(X, y, RandomForestRegressor(3, max_depth=6), max_features=1) == {"x0"}


def test_correlated_noise_is_not_needed_together():
    n_tables = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = normal_table(rng, 300, 20) + 0.9 * rng.normal(size=(300, 1))
        X["cause"] = rng.normal(size=300)
        y = X["cause"] + rng.normal(size=300)
        result = ClusteredMDASelector(LinearRegression(), n_runs=5).fit(X, y).importance_
        n_tables += (result.reasons == "needed together").any()
    assert n_tables <= 2


def test_noise_is_not_added_ahead_of_a_faint_interaction():
    together = []
    forest = RandomForestRegressor(12, max_features=1 / 3, min_samples_leaf=3)
    for seed in range(16):
        rng = np.random.default_rng(seed)
        X = normal_table(rng, 300, 20)
        y = X.eval("x0 + 0.8 * x1 * x2 + 0.35 * x3**2") + 0.5 * rng.normal(size=300)
        reasons = ClusteredMDASelector(forest, n_runs=5).fit(X, y).importance_.reasons
        together.extend(reasons.index[reasons == "needed together"])
    assert together and set(together) <= {"x1", "x2", "x3"}


@pytest.mark.parametrize("outlier", [40, -1e3, 1e9])
@pytest.mark.parametrize(("effect", "causes"), [("x0**2", {"x0"}), ("2 * x0 * x1", {"x0", "x1"})])
def test_one_outlier_does_not_hide_a_signal(outlier, effect, causes):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = normal_table(rng, 400, 4)
        y = X.eval(effect) + 0.5 * rng.normal(size=400)
        y[rng.integers(400)] = outlier
        X.loc[rng.integers(400), "x0"] = outlier
        assert kept(X, y) >= causes


@pytest.mark.parametrize("model", [RandomForestRegressor(10), "boosting"], ids=["forest", "boost"])
@pytest.mark.parametrize(("unit", "zero"), [(1e-150, 0), (1e-9, 0), (1e150, 0), (1, 1e12)])
def test_units_do_not_change_the_selection(model, unit, zero, one_thread):
    rng = np.random.default_rng(0)
    X = normal_table(rng, 300, 4)
    X["twin"] = X["x0"] + 0.2 * rng.normal(size=300)
    y = X.eval("2 * x0 * x1 + x2") + 0.3 * rng.normal(size=300)
    rescaled = X.assign(x0=X["x0"] * unit + zero, x3=X["x3"] * unit + zero)
    assert kept(rescaled, y, model) == {"x0", "x1", "x2", "twin"}


def test_units_do_not_change_the_comparison(pairs, forest):
    X, y = pairs
    plain = compare_selections(X, y, forest, n_runs=3, n_resamples=0)
    units = [1e-300, 1e300, 1e-150, 1e150, 1, 1e-8]
    rescaled = compare_selections(X * units, y, forest, n_runs=3, n_resamples=0)
    assert rescaled.selections["cMDA"] == plain.selections["cMDA"]
    pd.testing.assert_frame_equal(rescaled.metrics, plain.metrics, atol=0.02)
    assert rescaled.model.score(X * units, y) > 0.85
