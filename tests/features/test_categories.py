import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency, f_oneway
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils import ClusteredMDASelector, InputError, cluster_features, cluster_importance
from course_utils.features import compare_selections, feature_distances
from course_utils.features.importance.predictions import Predictor

pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.fixture
def firms():
    """The target depends on the sector, which the industry gives away, and on the size."""
    rng = np.random.default_rng(0)
    industry, size = rng.integers(8, size=400), rng.normal(size=400)
    X = pd.DataFrame(
        {
            "sector": np.array(["oil", "bank", "tech", "food"])[industry // 2],
            "industry": pd.Categorical([f"i{n}" for n in industry]),
            "size [m$]": np.where(rng.random(400) < 0.05, np.nan, size),
            "town": rng.choice(np.array(["Ayr", "Ely", None]), 400),
            "luck": rng.normal(size=400),
        }
    )
    return X, pd.Series(np.array([2, -2, 1, -1])[industry // 2] + size + rng.normal(size=400) / 2)


REAL = ["sector", "industry", "size [m$]"]


def test_association_is_cramers_v_or_the_correlation_ratio_less_chance(firms):
    X, y = firms
    X = X.assign(y=y, sign=np.where(y > 0, "up", "down"), name=[f"n{n}" for n in range(400)])
    rho = 1 - 2 * feature_distances(X) ** 2
    v = contingency.association(pd.crosstab(X["sector"], X["sign"]))
    f = f_oneway(*(part for _, part in y.groupby(X["sector"]))).statistic
    squares = np.array([v**2, 3 * f / (3 * f + 396)])
    expected = np.sqrt((squares - 3 / 399) / (1 - 3 / 399))
    np.testing.assert_allclose(rho.loc["sector", ["sign", "y"]], expected)
    assert rho["name"].drop("name").abs().max() < 1e-9
    assert cluster_features(firms[0]).clusters[0] == ["sector", "industry"]


@pytest.mark.parametrize(
    "model", [RandomForestRegressor(10), make_pipeline(StandardScaler(), Ridge())]
)
def test_a_model_that_refuses_text_gets_it_encoded(firms, model):
    X, y = firms[0].fillna({"size [m$]": 0}), firms[1]
    selector = ClusteredMDASelector(model, n_runs=5).set_output(transform="pandas")
    pd.testing.assert_frame_equal(selector.fit_transform(X, y), X[REAL])


def test_an_encoded_forest_keeps_the_compiled_path(firms):
    result = compare_selections(*firms, RandomForestRegressor(5), n_runs=3, n_resamples=0)
    assert result.cmda.selected == REAL
    assert Predictor(result.model, firms[0]).trees is not None


@pytest.mark.parametrize(
    "model",
    ["lightgbm", *(pytest.param(m, marks=pytest.mark.slow) for m in ("boosting", "xgboost"))],
)
@pytest.mark.parametrize("classes", [False, True])
def test_boosting_takes_categories_gaps_and_text_labels(firms, model, classes):
    pytest.importorskip("sklearn" if model == "boosting" else model)
    X, y = firms
    y = np.where(y > 0, "up", "down") if classes else y
    result = compare_selections(X, y, model, n_runs=3, n_resamples=0)
    assert result.cmda.selected == REAL
    assert result.metrics.loc["cMDA", "AUC" if classes else "R2"] > 0.8
    assert Predictor(result.model, X).trees is not None


@pytest.mark.slow
@pytest.mark.parametrize("model", ["forest", "boosting", "lightgbm", "xgboost"])
@pytest.mark.parametrize("method", ["shap", "lime"])
def test_attributions_rank_a_category_first(firms, model, method):
    pytest.importorskip("shap")
    pytest.importorskip(model if model in ("lightgbm", "xgboost") else "sklearn")
    X, y = firms[0], np.where(firms[1] > 0, "up", "down")
    result = compare_selections(X, y, model, n_runs=1, n_resamples=0, rule="rank")
    ranked = cluster_importance(result.model, X[:20], y[:20], result.clusters, method=method)
    assert ranked.top(1) == ["sector", "industry"]


def test_a_missing_library_or_an_unknown_model_is_named(firms, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match="pip install lightgbm"):
        compare_selections(*firms, "lightgbm")
    with pytest.raises(InputError, match="'boosting'"):
        compare_selections(*firms, "trees")


def test_a_forest_with_its_own_categorical_splits_predicts_for_itself(firms):
    if "categorical_features" not in RandomForestRegressor().get_params():
        pytest.skip("needs scikit-learn 1.10")
    X, y = firms[0][["industry", "luck"]], firms[1]
    X = X.assign(industry=X["industry"].cat.codes).to_numpy(float)
    model = RandomForestRegressor(5, categorical_features=[0], random_state=0).fit(X, y)
    drop = cluster_importance(model, X, y, [[0]], n_runs=1).drops.iloc[0, 0]
    shuffled = np.c_[X[np.random.default_rng([0, 0]).permutation(400), 0], X[:, 1]]
    after, before = (np.mean((model.predict(table) - y) ** 2) for table in (shuffled, X))
    assert drop == pytest.approx(after - before)
