import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

from course_utils import InputError, find_regimes, track_regimes
from course_utils.clustering import adjusted_rand
from course_utils.regimes import check_regimes, precompile, simulate_market
from course_utils.regimes.models import forward_backward, jump
from course_utils.regimes.result import regime_names


def test_the_bundled_index_gives_the_reference_figures(index):
    summary = find_regimes(index, method="kmeans").summary * 100
    assert summary.index.tolist() == ["calm", "middling", "crisis"]
    assert summary.columns.tolist() == ["share", "volatility", "mean_return"]
    # Two fixed points of k-means lie six days apart, so the shares depend a little on the start.
    assert summary["share"].tolist() == pytest.approx([72.8, 24.8, 2.4], abs=0.2)
    assert summary["volatility"].tolist() == pytest.approx([12.5, 21.8, 69.2], abs=0.1)
    assert summary["mean_return"]["crisis"] == pytest.approx(-14.4, abs=0.05)


def test_spy_gives_the_reference_figures(spy):
    summary = (find_regimes(spy["2005":], method="kmeans").summary * 100).round(1)
    assert summary["share"].tolist() == [72.0, 25.7, 2.3]
    assert summary["volatility"].tolist() == [12.4, 20.2, 66.7]
    assert summary["mean_return"]["crisis"] == -12.7


def test_k_means_reaches_the_best_optimum_of_the_whole_spy_file(spy):
    found = find_regimes(spy, method="kmeans")
    X = (found.features - found.features.mean()) / found.features.std(ddof=0)
    inertia = ((X - X.groupby(found.states).transform("mean")) ** 2).sum().sum()
    assert inertia == pytest.approx(7654.0, abs=0.1)


def test_k_means_regimes_are_those_of_scikit_learn(index):
    found = find_regimes(index, method="kmeans")
    X = StandardScaler().fit_transform(found.features)
    theirs = KMeans(3, n_init=10, tol=0, random_state=0).fit(X)
    assert adjusted_rand(found.states.to_numpy(), theirs.labels_) > 0.99


@pytest.mark.parametrize("k", [2, 3, 4, 5, 8, 12])
def test_any_k_has_distinct_names_in_order_of_volatility(prices, method, k):
    found = find_regimes(prices, k=k, method=method)
    assert len(set(found.names)) == k and found.names[0] == "calm"
    volatility = found.summary["volatility"].dropna()
    if (method, k) == ("student", 12):  # its order is that of each date's own return
        weights = found.probabilities
        volatility = found.history.returns[weights.index].abs() @ weights / weights.sum()
    assert volatility.is_monotonic_increasing
    assert found.summary["share"].sum() == pytest.approx(1)
    assert set(found.labels) <= set(regime_names(k))


def test_spells_durations_and_transitions_by_hand(prices):
    found = find_regimes(prices)
    states = found.states.iloc[-8:] * 0 + [0, 0, 0, 1, 0, 1, 1, 2]
    small = replace(found, states=states)
    assert small.spells["length"].tolist() == [3, 1, 1, 2, 1]
    assert small.spells.iloc[3].tolist() == ["middling", *states.index[5:7], 2]
    assert small.durations.tolist() == [2, 1.5, 1]
    assert (small.switches, small.current) == (4, "crisis")
    wanted = [[0.5, 0.5, 0], [1 / 3] * 3, [np.nan] * 3]
    np.testing.assert_allclose(small.transitions, wanted)


def test_a_regime_that_no_date_falls_in_is_named(prices):
    found = find_regimes(prices, method="jump", penalty=1e6)
    assert found.switches == 0
    assert sorted(found.summary["share"]) == [0, 0, 1]
    assert repr(found).count("No date is labelled") == 2


@pytest.mark.parametrize(
    "argument",
    [
        {"k": 1},
        {"k": 13},
        {"k": 2.5},
        {"window": 1},
        {"method": "HMM!"},
        {"penalty": -1, "method": "jump"},
        {"penalty": np.nan, "method": "jump"},
        {"random_state": -1},
    ],
)
def test_bad_arguments_are_named(prices, argument):
    with pytest.raises(InputError, match=f"^{next(iter(argument))} "):
        find_regimes(prices, **argument)


@pytest.mark.parametrize("workflow", [find_regimes, track_regimes])
@pytest.mark.parametrize("method", ["kmeans", "hmm"])
def test_a_penalty_is_refused_where_it_does_not_apply(prices, workflow, method):
    with pytest.raises(InputError, match=f"^penalty does not apply to method='{method}'"):
        workflow(prices, method=method, penalty=20)


@pytest.mark.parametrize("seeded", [np.random.default_rng, np.random.RandomState])
def test_a_generator_is_a_seed(seeded):
    def run():
        prices = simulate_market(600, random_state=seeded(5)).prices
        tracked = track_regimes(prices, k=6, random_state=seeded(5))
        return check_regimes(tracked, n_shuffles=19, random_state=seeded(5)).shuffled

    assert run().equals(run())


def test_a_fit_with_no_seed_records_one_that_repeats_it(prices):
    found = find_regimes(prices, k=8, method="kmeans", random_state=None)
    again = find_regimes(prices, k=8, method="kmeans", random_state=found.recipe.random_state)
    assert again.labels.equals(found.labels)


def test_warming_up_loads_the_only_signature_of_each_loop(prices, method):
    precompile()
    find_regimes(prices, method=method)
    for loop in (
        jump.fill_arrivals,
        jump.trace_back,
        forward_backward.passes,
        forward_backward.smooth,
    ):
        assert len(loop.signatures) == 1


def test_no_method_imports_a_heavy_library():
    code = (
        "import sys, course_utils as c; from course_utils.regimes import precompile;"
        "precompile(); c.find_regimes(c.load_index());"
        "assert not {'sklearn', 'hmmlearn', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
