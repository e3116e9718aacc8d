import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from course_utils import ClusteredMDASelector, InputError, cluster_importance
from course_utils.features import PurgedKFold


def selector(**options):
    return ClusteredMDASelector(LogisticRegression(), n_runs=5, **options)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        ClusteredMDASelector(Ridge(), n_runs=2, rule="rank"),
        pytest.param(
            ClusteredMDASelector(RandomForestClassifier(5), n_runs=2), marks=pytest.mark.slow
        ),
    ],
)
def test_scikit_learns_estimator_checks(estimator):
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_in_a_pipeline_with_pandas_output_and_a_search(pairs, groups):
    X, y = pairs
    steps = make_pipeline(StandardScaler(), selector(rule="tested"), LogisticRegression())
    grid = {"clusteredmdaselector__n_clusters": [3]}
    best = GridSearchCV(steps.set_output(transform="pandas"), grid, cv=2).fit(X, y).best_estimator_
    assert (
        list(best[:-1].transform(X))
        == list(best[1].get_feature_names_out())
        == ["a1", "a2", "b1", "b2"]
    )
    assert best[1].clusters_ == groups
    assert best.score(X, y) > 0.8


@pytest.mark.parametrize(
    "cv",
    [3, PurgedKFold(3, horizon=2), GroupKFold(2), ShuffleSplit(2, test_size=0.3, random_state=0)],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_any_splitter(pairs, cv):
    fitted = selector(cv=cv, alpha=0.01).fit(*pairs, groups=np.arange(400) // 10)
    assert list(fitted.get_feature_names_out()) == ["a1", "a2", "b1", "b2"]


def test_weights_follow_their_rows_into_the_fit_and_the_score(pairs, groups):
    X, y = pairs
    weights = pd.Series(np.random.default_rng(0).exponential(size=400))
    model = make_pipeline(StandardScaler(), LogisticRegression())
    fitted = ClusteredMDASelector(model, cv=[(np.arange(100, 400), np.arange(100))], n_runs=3)
    fitted.fit(X, y[::-1], sample_weight=weights[::-1])
    model.fit(X[100:], y[100:], logisticregression__sample_weight=weights[100:])
    expected = cluster_importance(
        model, X[:100], y[:100], groups, n_runs=3, sample_weight=weights[:100]
    )
    np.testing.assert_allclose(fitted.importance_.drops, expected.drops, atol=1e-9)


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    ("options", "last"),
    [
        ({}, [66, 133, 200, 267, 333]),
        ({"rule": "rank"}, [299]),
        ({"rule": "rank", "horizon": 10}, [289]),
        ({"cv": TimeSeriesSplit(3)}, [99, 199, 299]),
    ],
)
def test_unsorted_dated_rows_train_on_the_past(pairs, options, last, as_array):
    seen = []

    class Spy(Ridge):
        def fit(self, X, y):
            seen.append(np.asarray(X)[:, -1].max())
            return super().fit(X, y)

    X = pairs[0].assign(day=range(400), y=pairs[1]).set_axis(pd.date_range("2020", periods=400))
    X = X.sample(frac=1, random_state=0)
    y = X.pop("y")
    ClusteredMDASelector(Spy(), n_runs=2, **options).fit(X.to_numpy() if as_array else X, y)
    assert seen == last


def test_a_pipeline_hands_on_weights_with_or_without_routing(pairs):
    weights = np.linspace(1, 9, 400)
    direct = selector().fit(*pairs, sample_weight=weights)
    named = make_pipeline(selector()).fit(*pairs, clusteredmdaselector__sample_weight=weights)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(selector().set_fit_request(sample_weight=True))
        routed.fit(*pairs, sample_weight=weights)
    assert all(
        steps[0].importance_.drops.equals(direct.importance_.drops) for steps in (named, routed)
    )


def test_clusters_are_learnt_on_training_rows_only(pairs, groups):
    X, y = pairs
    X.loc[300:, ["a2", "c1"]] = 100 * X.loc[300:, ["b1", "b1"]].to_numpy()
    fitted = selector(cv=[(np.arange(300), np.arange(300, 400))], rule="rank").fit(X, y)
    assert fitted.clusters_ == groups


def test_finding_nothing_is_said_aloud(pairs):
    X, y = pairs
    with pytest.warns(UserWarning, match="Found nothing"):
        fitted = selector().fit(X, np.random.default_rng(0).permutation(y))
    assert not fitted.get_support().any()
    with pytest.warns(UserWarning, match="Found nothing"):
        fitted.set_params(if_none="all").fit(X, np.random.default_rng(0).permutation(y))
    assert fitted.get_support().all()


def test_the_default_forest_takes_gaps_text_labels_a_rare_class_and_odd_names(pairs):
    X, y = pairs
    X = X.mask(X > 2).set_axis([9, 4, 7, 0, 1, 3], axis=1)
    X[2], X[8] = 1.0, X[1] > 0
    y = y.map({0: "down", 1: "up"}).mask(y.index == 399, "halted")
    fitted = ClusteredMDASelector(cv=[(np.arange(300), np.arange(300, 400))], topics={"value": 9})
    assert fitted.fit(X, y).importance_.chosen["value"]
    assert fitted.get_support()[:2].all()
    assert fitted.transform(X).shape[1] == fitted.support_.sum() < 6


@pytest.mark.parametrize("first", [20, 90, 160, 230])
def test_a_rare_event_is_learnt_whenever_it_first_happens(first):
    months = pd.date_range("1984", periods=400, freq="MS")
    y = pd.Series(0, months)
    for start in (first, first + 70, first + 140):
        y.iloc[start : start + 10] = 1
    X = pd.DataFrame(np.random.default_rng(first).normal(size=(400, 4)), months, list("abcd"))
    X["a"] += 3 * y
    assert list(ClusteredMDASelector(n_runs=10).fit(X, y).get_feature_names_out()) == ["a"]
    with pytest.raises(InputError, match="0 in every training row"):
        ClusteredMDASelector().fit(X, pd.Series(np.arange(400) >= 390, months, int))


def test_given_clusters_and_refitting(pairs, forest):
    fitted = ClusteredMDASelector(forest, clusters={"all": list(pairs[0])}, refit=True, n_runs=2)
    assert fitted.fit(*pairs).support_.all()


def test_bad_input(pairs):
    X, y = pairs
    with pytest.raises(InputError, match="'sector'"):
        selector().fit(X.assign(sector=pd.Timestamp("2020")), y)
    with pytest.raises(InputError, match="'b2' has missing"):
        selector().fit(X.assign(b2=X["b2"].shift()), y)
    with pytest.raises(InputError, match="not training rows"):
        selector(cv=[(np.arange(400), np.arange(100))]).fit(X, y)
    with pytest.raises(InputError, match="to the splitter"):
        selector(cv=TimeSeriesSplit(), horizon=5).fit(X, y)
    with pytest.raises(InputError, match="sample_weight"):
        ClusteredMDASelector(KNeighborsClassifier()).fit(X, y, sample_weight=np.ones(400))
    with pytest.raises(InputError, match="'n_clusters', 'distance' would have no effect"):
        selector(clusters=[["a1"]], n_clusters=2, distance="pearson").fit(X, y)
    with pytest.raises(InputError, match="name your own"):
        selector(clusters=[["a1"]], topics={"value": "a1"}).fit(X, y)
