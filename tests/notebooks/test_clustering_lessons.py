"""Lessons 1 to 3: the numbers in their prose, and their keys against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from course_utils import check_clusters, find_regimes, kmeans, load_index, load_stocks, standardise
from course_utils.clustering import simulate_blobs
from course_utils.clustering.null_models import DRAWS
from course_utils.practice import beyond_kmeans, cluster_checks, k_means
from course_utils.regimes import regime_features
from course_utils.widgets.beyond_kmeans import density_slider, linkage_slider
from tests.notebooks.lessons import untied_numbers

#: Numbers that the prose works out by hand, or that are settings of the library.
WORKED = {
    "01_kmeans": [20, (60 - 40) / 8, 60, 40, 100],
    "02_silhouette": [
        20,
        22,
        17,
        19,
        (17 + 19) / 2,
        0.5,
        0.05,
        0.8,
        386,  # the rows tested, which the test of the keys checks
        DRAWS,
        1 / (DRAWS + 1),
        DRAWS + 1,
    ],
    "03_beyond_kmeans": [],
}


@pytest.mark.parametrize("lesson", WORKED)
def test_each_number_in_the_prose_comes_from_a_cell(lesson):
    assert untied_numbers(lesson, WORKED[lesson]) == []


def test_a_number_that_no_cell_has_is_found():
    assert any(found.startswith("18 ") for found in untied_numbers("02_silhouette"))


def test_the_students_loop_ends_where_scikit_learn_does():
    X = simulate_blobs([[0, 0], [7, 1], [3, 6]], rows=150).to_numpy()
    start = np.array([[-2, 4], [-1, 6], [1, 8]])
    wanted = KMeans(3, init=start, n_init=1).fit(X).cluster_centers_
    np.testing.assert_allclose(k_means.my_kmeans(X, start, 10), wanted)


def test_eleven_of_the_sliders_starts_find_the_five_blobs():
    X = simulate_blobs([[0, 0], [6, 0], [0, 6], [6, 6], [15, 3]], rows=200).to_numpy()
    starts = [np.random.default_rng(seed).choice(X, 5, replace=False) for seed in range(20)]
    assert sum(kmeans(X, 5, init=start).inertia < 400 for start in starts) == 11


def test_the_keys():
    summary = find_regimes(load_index(), method="kmeans").summary
    assert k_means.middling_loss.reply(summary.loc["middling", "mean_return"]).startswith("Right")
    index = adjusted_rand_score([0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 1, 1])
    assert cluster_checks.rand_by_hand.answer == pytest.approx(index)
    assert beyond_kmeans.average_linkage.answer == cdist([[0], [3]], [[7], [13]]).mean()
    days = standardise(regime_features(load_index()))
    assert "386" in repr(check_clusters(days, 3))
    prices = load_stocks()
    stocks = standardise(np.c_[prices.iloc[-1], prices.pct_change().std()])
    assert check_clusters(stocks, 3).p_value > 0.05


@pytest.mark.parametrize(
    "make", [lambda X: density_slider(X, [5, 80]), lambda X: linkage_slider(X, 2)]
)
def test_a_slider_draws_another_picture_at_its_far_end(make):
    slider, image = make(simulate_blobs([[0, 0], [5, 0]], rows=90)).children
    first = image.value
    slider.index = len(slider.options) - 1
    assert image.value != first
