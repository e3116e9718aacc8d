"""Acting on regimes: a saved model, and settings chosen walking forward."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

from course_utils import InputError, RegimeModel, find_regimes, track_regimes
from course_utils.regimes import backtest_regimes, choose_regimes


def test_a_model_labels_new_prices_as_tracking_without_refits_does(prices, method):
    model = pickle.loads(pickle.dumps(RegimeModel(method=method).fit(prices[:601])))
    wanted = track_regimes(prices, method=method, warm_up=600, refit_every=999).probabilities
    for given in (prices, prices[601:], prices[601:602], 0.9 * prices[590:]):
        got = model.predict_proba_online(given).loc[prices.index[601] :]
        np.testing.assert_allclose(got, wanted[1 : len(got) + 1], atol=1e-9)
    assert model.predict_online(prices[601:602]).index.tolist() == [prices.index[601]]
    assert model.track(prices).hindsight


def test_a_saved_model_gives_the_same_probabilities(prices, tmp_path):
    drawdown = (prices / prices.cummax() - 1).rename("drawdown")
    model = RegimeModel(k=2).fit(prices[:600], drawdown)
    model.save(tmp_path / "model.json")
    loaded = RegimeModel.load(tmp_path / "model.json")
    ours, theirs = (m.predict_proba_online(prices[600:], drawdown[600:]) for m in (model, loaded))
    np.testing.assert_array_equal(ours, theirs)
    with pytest.raises(InputError, match="fitted with 'drawdown'"):
        loaded.predict_online(prices)


def test_scikit_learn_clones_a_model(prices):
    copy = clone(RegimeModel(2, "jump", penalty=5).fit(prices)).set_params(window=10)
    wanted = find_regimes(prices, 2, method="jump", penalty=5, window=10)
    assert copy.fit(prices).regimes_.labels.equals(wanted.labels)


def test_what_a_model_cannot_do_is_refused(prices, tmp_path):
    with pytest.raises(InputError, match="not fitted"):
        RegimeModel().predict_online(prices)
    with pytest.raises(InputError, match="one price a day"):
        RegimeModel().fit(prices).predict_online(prices.resample("W").last().rename("other"))
    with pytest.raises(InputError, match="not a saved RegimeModel"):
        RegimeModel.load(tmp_path / "none.json")


@pytest.mark.parametrize(
    "options",
    [{"k": (3, 2)}, {"k": 2, "method": "jump", "penalty": (5, 50), "criterion": "sharpe"}],
)
def test_later_prices_never_change_an_earlier_choice(index, options):
    whole, early = (
        choose_regimes(index[:end], refit_every="year", **options) for end in ("2013", "2011-06")
    )
    assert early.chosen.equals(whole.chosen[:"2011-06"])
    assert early.tracked.labels.equals(whole.tracked.labels[:"2011-06"])
    assert not backtest_regimes(index, whole.tracked).hindsight


def test_three_regimes_are_chosen_over_two_after_a_real_crisis(index):
    choice = choose_regimes(index, k=(2, 3), refit_every="year")
    assert choice.best == {"k": 3} and choice.chosen["k"].iloc[[0, -1]].tolist() == [2, 3]
    assert choice.tracked.labels["2020"].equals(
        track_regimes(index, refit_every="year").labels["2020"]
    )
    with pytest.raises(InputError, match="two or more candidates"):
        choose_regimes(index, k=3)
