from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import InputError, find_regimes, standardise
from course_utils.regimes import JumpModel, regime_features
from course_utils.regimes.models import METHODS, hmm
from course_utils.regimes.models.jump import cheapest_arrivals, coordinate_descent, viterbi


@pytest.fixture(scope="module")
def X(prices):
    return standardise(regime_features(prices)).to_numpy()


@pytest.fixture(scope="module")
def bands(X):
    return np.digitize(X[:, 0], np.quantile(X[:, 0], [1 / 3, 2 / 3]))


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(0, 8))
def test_the_cheapest_path_is_the_best_of_all_paths(seed, n, penalty):
    costs = np.random.default_rng(seed).integers(6, size=(3, n)).astype(float)  # with many ties

    def cost(path):
        return costs[path, range(len(path))].sum() + penalty * np.count_nonzero(np.diff(path))

    so_far, path = cheapest_arrivals(costs, float(penalty))[1], viterbi(costs, float(penalty))
    assert cost(path) == min(map(cost, product(range(3), repeat=n)))
    for t in range(n):
        assert so_far[t] == min((cost(p), p[-1]) for p in product(range(3), repeat=t + 1))[1]


def test_a_jump_model_without_a_penalty_is_k_means(prices):
    assert find_regimes(prices, method="jump", penalty=0).labels.equals(
        find_regimes(prices, method="kmeans").labels
    )


def test_a_higher_penalty_switches_less(index):
    switches = [find_regimes(index, method="jump", penalty=p).switches for p in (0, 2, 20, 200)]
    assert (np.diff(switches) < 0).all()


def test_the_jump_model_agrees_with_jumpmodels(X):
    jump = pytest.importorskip("jumpmodels.jump")
    theirs = jump.JumpModel(3, jump_penalty=10, n_init=2).fit(X)  # its loss is half of ours
    ours = JumpModel(3, penalty=20)
    cost, ours.centres_, states = coordinate_descent(X, theirs.centers_, 20.0)
    np.testing.assert_array_equal(states, theirs.labels_)
    np.testing.assert_array_equal(ours.predict_online(X), theirs.predict_online(X))
    assert cost == pytest.approx(2 * theirs.val_)


def test_the_jump_model_by_hand():
    X, centres = np.array([[0.0], [0], [3], [0], [0]]), np.array([[0.0], [3]])
    assert coordinate_descent(X, centres, 4.0)[2].tolist() == [0, 0, 1, 0, 0]
    assert coordinate_descent(X, centres, 5.0)[2].tolist() == [0] * 5
    model = JumpModel(2, penalty=5)
    model.centres_ = centres
    assert model.predict_online(X).tolist() == [0, 0, 1, 0, 0]


@pytest.mark.parametrize("n_features", [1, 5])
@pytest.mark.parametrize("method", ["kmeans", "hmm", "jump"])  # the default reads returns
def test_each_method_finds_known_states_in_any_number_of_features(method, n_features):
    truth = np.repeat([0, 1, 0, 1], 50)
    X = np.random.default_rng(0).normal(4 * truth[:, None], 0.3, (200, n_features))
    model = METHODS[method](k=2).fit(X[:150].tolist())
    assert ((model.labels_ != model.labels_[0]) == truth[:150]).all()
    online = model.predict_online(X)
    assert ((online != online[0]) == truth).mean() >= 0.98  # a jump model waits a row or so
    np.testing.assert_array_equal(model.predict_online(X[:151]), online[:151])
    with pytest.raises(InputError, match=f"fitted to {n_features} features, not 3"):
        model.predict_online(np.ones((4, 3)))
    with pytest.raises(InputError, match="missing"):
        model.fit(np.where(X > 4, np.nan, X))


def hmmlearn_copy(parameters, **options):
    theirs = pytest.importorskip("hmmlearn.hmm").GaussianHMM(3, "full", init_params="", **options)
    theirs.startprob_ = np.full(3, 1 / 3)
    theirs.means_, theirs.covars_, theirs.transmat_ = parameters
    return theirs


def filtered(X, parameters):
    return hmm.forward_filter(hmm.gaussian_densities(X, parameters)[0], parameters.transitions)


def test_the_hmm_gives_the_probabilities_of_hmmlearn(X, bands):
    log_likelihood, parameters, smoothed = hmm.baum_welch(X, bands, 3)
    theirs = hmmlearn_copy(parameters)
    assert log_likelihood == pytest.approx(theirs.score(X))
    np.testing.assert_allclose(smoothed.T, theirs.predict_proba(X), atol=1e-9)
    for t in (0, 50, 333):  # the last row of a shortened history has no later rows to use
        wanted = theirs.predict_proba(X[: t + 1])[-1]
        np.testing.assert_allclose(filtered(X, parameters)[:, t], wanted, atol=1e-9)


def test_hmmlearn_can_hardly_improve_the_fit(X, bands):
    log_likelihood, parameters, smoothed = hmm.baum_welch(X, bands, 3)
    theirs = hmmlearn_copy(parameters, params="tmc", n_iter=50).fit(X)
    assert theirs.score(X) - log_likelihood < 0.002 * len(X)
    assert (theirs.predict_proba(X).argmax(axis=1) == smoothed.argmax(axis=0)).mean() > 0.99


def test_the_filter_survives_a_row_far_outside_every_state(X, bands):
    rows = np.vstack([X, [[1e4, -1e4]], X[:5]])
    np.testing.assert_allclose(filtered(rows, hmm.baum_welch(X, bands, 3)[1]).sum(axis=0), 1)
