"""A model of the user's own as ``method=``."""

import pickle

import numpy as np
import pytest

from course_utils import InputError, find_regimes, track_regimes
from course_utils.regimes import JumpModel, backtest_regimes, check_regimes
from course_utils.regimes.models import METHODS, RegimeMethod


class Terciles:
    """Numbers its states from the most volatile down, and has only the two methods."""

    def fit(self, X):
        self.cuts = np.quantile(X[:, 0], [1 / 3, 2 / 3])

    def predict_online(self, X):
        return 2 - np.digitize(X[:, 0], self.cuts)


class Tomorrow(Terciles):
    def predict_online(self, X):
        return super().predict_online(np.roll(X, -1, axis=0))


def test_its_states_are_named_by_volatility_and_it_is_left_unfitted(prices):
    method = Terciles()
    found = find_regimes(prices, method=method)
    volatility = found.features["volatility"]
    assert (found.states == np.digitize(volatility, volatility.quantile([1 / 3, 2 / 3]))).all()
    assert "3 regimes by Terciles" in found.headline()
    assert vars(method) == {}
    assert check_regimes(found, n_shuffles=19).supported
    assert pickle.loads(pickle.dumps(found)).labels.equals(found.labels)


def test_it_is_tracked_with_no_look_ahead(prices):
    options = {"method": Terciles(), "warm_up": 200, "refit_every": 50}
    tracked = track_regimes(prices, **options)
    volatility = find_regimes(prices).features["volatility"]
    for start in range(0, len(tracked.states), 50):
        states = tracked.states.iloc[start : start + 50]
        cuts = volatility[: states.index[0]].quantile([1 / 3, 2 / 3])
        # On a refit date a cut can be that date's own volatility, and rounding picks the side.
        clear = ~np.isclose(volatility[states.index].to_numpy()[:, None], cuts).any(axis=1)
        assert (states == np.digitize(volatility[states.index], cuts))[clear].all()
    for end in tracked.labels.index[[0, 49, 50, 333]]:
        crashed = prices.where(prices.index <= end, prices / 5)
        for changed in (prices[:end], crashed):
            assert track_regimes(changed, **options).labels[:end].equals(tracked.labels[:end])
    assert not backtest_regimes(prices, tracked).hindsight


def test_one_that_looks_ahead_is_caught(prices):
    with pytest.raises(InputError, match="Tomorrow looks ahead"):
        track_regimes(prices, method=Tomorrow(), warm_up=200)


def test_an_instance_of_ours_brings_its_own_settings(prices):
    by_name = track_regimes(prices, k=2, method="jump", penalty=5, random_state=3)
    instance = track_regimes(prices, method=JumpModel(k=2, penalty=5, random_state=3))
    assert instance.labels.equals(by_name.labels) and instance.headline() == by_name.headline()


def test_a_seed_is_accepted_and_reaches_a_model_that_has_one(prices):
    plain, seeded = (find_regimes(prices, 3, method=Terciles(), random_state=s) for s in (0, 42))
    assert seeded.labels.equals(plain.labels)
    own = JumpModel(k=8)
    by_name = find_regimes(prices, 8, method="jump", random_state=42)
    assert find_regimes(prices, method=own, random_state=42).labels.equals(by_name.labels)
    assert own.random_state == 0


def test_the_estimator_of_jumpmodels_can_be_passed_as_it_is(prices):
    theirs = pytest.importorskip("jumpmodels.jump").JumpModel(2, jump_penalty=10, n_init=3)
    options = {"warm_up": 600, "refit_every": "year"}
    ours = track_regimes(prices, k=2, method="jump", **options).labels
    assert (track_regimes(prices, method=theirs, **options).labels == ours).mean() > 0.95


def test_one_table_entry_gives_a_method_a_name(prices, monkeypatch):
    monkeypatch.setitem(METHODS, "terciles", type("Named", (Terciles, RegimeMethod), {}))
    wanted = find_regimes(prices, method=Terciles()).labels
    assert find_regimes(prices, method="terciles").labels.equals(wanted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": Terciles}, "an instance of a class with fit and predict_online"),
        ({"method": object()}, "an instance of a class with fit and predict_online"),
        ({"method": Terciles(), "k": 2}, "from 0 to k - 1 = 1"),
        ({"method": Terciles(), "penalty": 5}, "^penalty does not apply"),
        ({"method": JumpModel(k=2), "k": 3}, "^k does not apply"),
    ],
)
def test_what_cannot_work_is_refused(prices, options, message):
    with pytest.raises(InputError, match=message):
        find_regimes(prices, **options)
