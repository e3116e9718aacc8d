from itertools import pairwise, product

import numpy as np
import pytest

from course_utils import RegimeModel, track_regimes
from course_utils.regimes.models.forward_backward import forward_backward, forward_filter


def every_path(densities, transitions):
    """The weights, the moves and the likelihood, by their definitions."""
    k, n = densities.shape
    weights, moves = np.zeros((k, n)), np.zeros((k, k))
    for path in product(range(k), repeat=n):
        chance = densities[path, range(n)].prod() * transitions[path[:-1], path[1:]].prod() / k
        weights[path, range(n)] += chance
        for move in pairwise(path):
            moves[move] += chance
    likelihood = weights[:, 0].sum()
    return weights / likelihood, moves / likelihood, likelihood


@pytest.mark.parametrize("k", [2, 3, 4])
@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("unit", [1, 1e80, 1e-80])
def test_the_passes_sum_over_every_path_whatever_the_size_of_the_densities(k, n, unit):
    rng = np.random.default_rng(k)
    densities, transitions = rng.random((k, n)), rng.dirichlet(np.ones(k), k)
    wanted_weights, wanted_moves, likelihood = every_path(densities, transitions)
    weights, moves, log_likelihood = forward_backward(unit * densities, transitions)
    np.testing.assert_allclose(weights, wanted_weights)
    np.testing.assert_allclose(moves, wanted_moves)
    assert log_likelihood == pytest.approx(np.log(likelihood) + n * np.log(unit))
    so_far = [every_path(densities[:, : t + 1], transitions)[0][:, t] for t in range(n)]
    np.testing.assert_allclose(forward_filter(unit * densities, transitions).T, so_far)


@pytest.mark.parametrize("with_features", [False, True])
def test_tracking_on_from_a_fit_gives_what_filtering_the_whole_past_does(prices, with_features):
    features = (prices / prices.cummax()).rename("drawdown") if with_features else None
    tracked = track_regimes(prices, features=features, warm_up=400, refit_every=1000)
    whole = RegimeModel().fit(prices[:401], features).predict_proba_online(prices, features)
    np.testing.assert_allclose(tracked.probabilities, whole.loc[prices.index[400] :], atol=1e-12)
