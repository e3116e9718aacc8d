import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from course_utils import InputError, cluster_features
from course_utils.features import PurgedKFold, compare_selections, select_clusters
from course_utils.plots import features as plots

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 3)).repeat(2, axis=1) + 0.2 * rng.normal(size=(200, 6))
    return pd.DataFrame(values, columns=["a", "b", r"$\cost_$", "d", "e", "f"]).assign(one=1)


@pytest.fixture(scope="module")
def result(X):
    return compare_selections(X, X["d"] + 0.1 * X["a"], Ridge(), n_runs=10, topics={"$x_$": "d"})


def drawn(plot, *arguments):
    ax = plt.subplots()[1]
    assert plot(*arguments, ax=ax) is ax
    ax.figure.canvas.draw()  # A name read as a formula would fail here.
    assert plot(*arguments, title="In $").get_title() == r"In \$"
    return ax


def test_the_pictures_of_clusters(result):
    assert len(drawn(plots.plot_feature_tree, result.clusters).get_yticklabels()) == 6
    assert drawn(plots.plot_feature_distances, result.clusters).images[0].get_array().shape == (
        6,
        6,
    )
    curve, in_use = drawn(plots.plot_quality, result.clusters.cut(4)).lines
    assert np.array_equal(curve.get_ydata(), result.clusters.quality)
    assert in_use.get_xdata()[0] == 4


def test_the_pictures_of_importance(result):
    ax = drawn(plots.plot_importance, result.cmda, 3)
    assert [label.get_text() for label in ax.get_yticklabels()][0] == r"\$x_\$"
    assert ax.lines[0].get_xdata()[0] == result.cmda.mean_drop.max()
    mda, cmda = drawn(plots.plot_instability, result.cmda, result.mda).lines
    assert np.array_equal(mda.get_ydata(), result.mda.instability)
    assert np.array_equal(cmda.get_ydata(), result.cmda.instability)
    dots = drawn(plots.plot_comparison, result, "MAE").lines[0]
    assert np.array_equal(dots.get_xdata(), result.metrics["MAE"])


def test_the_picture_of_folds_shows_purged_rows(X):
    roles = drawn(plots.plot_splits, PurgedKFold(4, horizon=5), X).images[0].get_array()
    assert (roles == 0).sum(axis=1).tolist() == [5, 10, 10, 5]


@pytest.mark.parametrize("columns", [["a"], ["a", "e"], ["a", "a", "e", "e"]])
def test_few_features_and_perfect_cuts_can_be_drawn(X, columns):
    clusters = cluster_features(X[columns].to_numpy())
    for plot in (plots.plot_feature_tree, plots.plot_quality):
        assert drawn(plot, clusters).get_title()


def test_kmeans_has_no_tree(X):
    with pytest.raises(InputError, match="no tree"):
        plots.plot_feature_tree(cluster_features(X, method="kmeans"))


def test_the_axis_names_what_was_measured(result):
    assert drawn(plots.plot_importance, result.cmda).get_xlabel().startswith("Rise in mean squared")
    assert drawn(plots.plot_importance, select_clusters([[2, 1]])).get_xlabel() == "Importance"
