from dataclasses import replace

import numpy as np
import pytest

from course_utils import InputError, find_regimes, track_regimes
from course_utils.regimes import compare_regimes, simulate_market
from course_utils.regimes.models import METHODS


def test_scores_by_hand(prices):
    found = find_regimes(prices)

    def labelled(*states):
        return replace(found, states=found.states.iloc[-9:] * 0 + list(states))

    truth = labelled(0, 0, 0, 2, 2, 2, 0, 0, 0).labels
    results = {"late": labelled(0, 0, 0, 0, 0, 2, 2, 0, 0), "asleep": labelled(*[0] * 9)}
    comparison = compare_regimes(results, truth=truth)
    late, asleep = (comparison.scores.loc[key] for key in results)
    assert late[["switches", "accuracy", "detected", "lag"]].tolist() == [2, 6 / 9, 1, 1.5]
    assert asleep["detected"] == 0 and np.isnan(asleep["lag"])
    np.testing.assert_allclose(comparison.agreement, [[1, 7 / 9], [7 / 9, 1]])
    assert "66.7%" in repr(comparison) and "switches 2 times" in repr(comparison)


def test_only_shared_dates_are_compared(prices):
    tracked = track_regimes(prices)
    comparison = compare_regimes({"then": tracked, "now": find_regimes(prices)})
    assert comparison.labels.index.equals(tracked.labels.index)
    assert comparison.scores["switches"]["then"] == tracked.switches


def test_on_simulated_markets_the_hmm_is_most_accurate_and_k_means_most_restless():
    scores = 0
    for seed in range(4):
        market = simulate_market(random_state=seed)
        results = {method: find_regimes(market.prices, method=method) for method in METHODS}
        scores += compare_regimes(results, truth=market.labels).scores / 4
    assert scores["accuracy"]["hmm"] > 0.85
    assert scores["switches"].idxmax() == "kmeans"


def test_what_cannot_be_compared_is_refused(prices):
    three = find_regimes(prices)
    with pytest.raises(InputError, match="different k"):
        compare_regimes({"a": three, "b": find_regimes(prices, k=2)})
    with pytest.raises(InputError, match="dict"):
        compare_regimes([three])
    with pytest.raises(InputError, match="no date"):
        compare_regimes({"a": find_regimes(prices[:200]), "b": find_regimes(prices[300:])})
    with pytest.raises(InputError, match="truth holds"):
        compare_regimes({"a": three}, truth=three.states)


def test_a_simulated_market_has_the_regimes_asked_for():
    market = simulate_market(50_000)
    assert market.table()["volatility"].tolist() == pytest.approx([0.10, 0.22, 0.50], rel=0.05)
    spells = market.labels.groupby((market.labels != market.labels.shift()).cumsum())
    durations = spells.size().groupby(spells.first()).mean()[list(market.names)]
    assert durations.tolist() == pytest.approx([200, 80, 50], rel=0.25)
    assert market.prices.equals(simulate_market(50_000).prices)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ({"volatilities": (0.1, 0.3)}, "2, 3 and 3"),
        ({"volatilities": (10, 20, 50)}, "0.2"),
        ({"volatilities": (0.5, 0.2, 0.1)}, "calmest first"),
        ({"days": 10**6}, "at most"),
    ],
)
def test_impossible_markets_are_refused(argument, message):
    with pytest.raises(InputError, match=message):
        simulate_market(**argument)
