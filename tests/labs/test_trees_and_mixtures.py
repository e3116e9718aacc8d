"""The sixth lab's master against SciPy, scikit-learn and hmmlearn."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from tests.labs.items import namespace


@pytest.fixture
def lab6():
    return namespace("lab6_trees_and_mixtures")


def test_the_dendrogram_and_the_index(lab6):
    tree = linkage(lab6["eight"], "complete")
    assert squareform(cophenet(tree))[0, 3] == lab6["join_height"]
    assert fcluster(tree, 5, "distance").max() == lab6["cluster_count"]
    labels = np.random.default_rng(0).integers(4, size=(2, 30))
    assert lab6["rand_index"](*labels) == pytest.approx(adjusted_rand_score(*labels))


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_merges(lab6, method):
    X = np.random.default_rng(0).normal(size=(9, 3))
    clusters = list(X[:, None])
    for wanted in linkage(X, method)[:, 2]:
        i, j, height = lab6["next_merge"](clusters, method)
        clusters.append(np.vstack([clusters.pop(j), clusters.pop(i)]))
        assert height == pytest.approx(wanted)


def test_em_rests_where_scikit_learn_does(lab6):
    x = np.random.default_rng(0).normal([0, 4], [1, 2], (100, 2)).ravel()
    model = GaussianMixture(2, tol=1e-12, reg_covar=0, max_iter=999, random_state=0).fit(x[:, None])
    fitted = model.weights_, model.means_.ravel(), model.covariances_.ravel() ** 0.5
    np.testing.assert_allclose(lab6["m_step"](x, lab6["e_step"](x, *fitted)), fitted, atol=1e-4)


def test_the_filter_is_the_last_smoothed_probability(lab6):
    rng = np.random.default_rng(0)
    model = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(3)
    model.startprob_, model.transmat_ = rng.dirichlet([1] * 3), rng.dirichlet([1] * 3, 3)
    model.emissionprob_, seen = rng.dirichlet([1] * 4, 3), rng.integers(4, size=9)
    got = lab6["forward_filter"](model.emissionprob_.T[seen], model.transmat_, model.startprob_)
    wanted = [model.predict_proba(seen[: day + 1, None])[-1] for day in range(9)]
    np.testing.assert_allclose(got, wanted)
