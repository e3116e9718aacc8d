"""``check_clusters`` with scikit-learn's methods, on tables whose truth is known."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

from course_utils import InputError, check_clusters
from course_utils.base.verdicts import Verdict
from course_utils.clustering import checks, simulate_blobs, simulate_noise
from course_utils.clustering.clusterers import SklearnClusterer

pytestmark = pytest.mark.filterwarnings("ignore:.*`copy`:FutureWarning")

BLOBS, TRUTH = simulate_blobs([[0, 0], [9, 0], [4, 8]], 90), np.arange(90) % 3
METHODS = [GaussianMixture(), AgglomerativeClustering(), HDBSCAN()]


@pytest.mark.parametrize("model", [*METHODS, make_pipeline(PCA(), KMeans())], ids=repr)
def test_blobs_are_found_and_supported_and_the_model_is_left_alone(model):
    before = repr(model)
    check = check_clusters(BLOBS, 3, model)
    assert isinstance(check, Verdict) and check.supported
    assert adjusted_rand_score(TRUTH, check.labels) == 1
    assert repr(model) == before and not hasattr(model, "n_features_in_")


@pytest.mark.parametrize("kind", ["gaussian", "uniform", "skewed"])
@pytest.mark.parametrize("model", METHODS, ids=repr)
def test_noise_is_not_supported(model, kind):
    check = check_clusters(simulate_noise(kind, 90), 2, model)
    assert "noise" in check.failed and type(model).__name__ in check.verdict


def test_a_method_without_random_starts_skips_that_check():
    check = check_clusters(BLOBS, clusterer=AgglomerativeClustering(3))
    assert check.table().loc["starts", "result"] == "not run"
    assert check.stability == 1 and "Other starts" not in repr(check)


def test_a_method_that_chooses_k_is_judged_on_the_clusters_that_it_finds():
    check = check_clusters(BLOBS, 5, DBSCAN(2))
    assert check.supported and "finds 3 clusters, not k = 5" in repr(check)


def test_rows_in_no_cluster_keep_their_label_and_score_zero(monkeypatch):
    monkeypatch.setattr(checks, "STABILITY_ROWS", 80)
    X = np.vstack([BLOBS, [[20, 20], [-15, 9]]])
    check = check_clusters(X, clusterer=DBSCAN(2.5))
    assert check.supported and check.labels[-2:].tolist() == [-1, -1]
    assert check.silhouette == pytest.approx(silhouette_samples(BLOBS, TRUTH).sum() / 92)
    assert "leaves 2 rows in no cluster" in check.reasons[0]


@pytest.mark.parametrize(("eps", "found"), [(0.01, "no cluster"), (99, "only one cluster")])
def test_fewer_than_two_clusters_are_not_supported(eps, found):
    check = check_clusters(BLOBS, clusterer=DBSCAN(eps))
    assert check.verdict == f"Not supported: DBSCAN finds {found}."
    assert not check.supported and check.p_value == 1


def test_the_seed_decides_every_fit_but_a_seeded_models_first():
    X, seeded = simulate_noise(rows=60), KMeans(6, n_init=1, random_state=7)
    first, second = (check_clusters(X, 6, KMeans(n_init=1), random_state=1) for _ in range(2))
    assert first.labels.equals(second.labels) and first.noise.equals(second.noise)
    check = check_clusters(X, 6, seeded)
    assert check.labels.tolist() == seeded.fit_predict(X).tolist()
    assert check.agreements["starts"].nunique() > 1


def test_k_is_the_number_of_clusters_where_a_method_also_has_components():
    model = SklearnClusterer(SpectralClustering(n_components=5), 3).model
    assert (model.n_clusters, model.n_components) == (3, 5)


@pytest.mark.parametrize(
    ("k", "model", "message"),
    [
        (3, "hdbscan", "must be a scikit-learn clusterer"),
        (3, KMeans, "must be a scikit-learn clusterer"),
        (3, PCA(), "must be a scikit-learn clusterer"),
        (3, DBSCAN(metric="precomputed"), "metric of DBSCAN suits only one table"),
        (3, KMeans(init=np.eye(3, 2)), "init of KMeans suits only one table"),
        (3, HDBSCAN(min_cluster_size=500), "HDBSCAN could not cluster 90 rows"),
        (1, KMeans(), "at least 2"),
        (None, None, "k must be a whole number"),
    ],
)
def test_a_method_that_cannot_be_checked_is_named(k, model, message):
    with pytest.raises(InputError, match=message):
        check_clusters(BLOBS, k, model)
