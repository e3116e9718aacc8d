import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from course_utils import InputError
from course_utils.data import load_index, load_long_stocks
from course_utils.features.studies import fractional_difference, meta_labelling
from course_utils.plots import studies as plots
from course_utils.widgets.studies import copies_explorer, differencing_explorer

DROPS = pd.DataFrame(
    [[0.3, np.nan, 0.1, 0.0, 0.3], [0.05, 0.04, 0.1, 0.0, 0.3]],
    [1, 2],
    ["strong 1", "strong 2", "weak", "noise", "all copies together"],
)


@pytest.fixture
def walk():
    steps = np.random.default_rng(0).normal(size=150)
    return pd.Series(steps.cumsum(), pd.date_range("2000", periods=150, freq="ME"), name="$a$")


def test_the_background_is_the_probability_of_class_one():
    X, y = pd.DataFrame({"a": [0.0, 1, 2, 3], "b": [0.0, 1, 0, 1]}), pd.Series([0, 0, 1, 1])
    ax = plots.plot_probabilities(DecisionTreeClassifier().fit(X, y), X, y, ("no", "yes"))
    chance = ax.collections[0].get_array()
    assert chance[:, 0].max() == 0 and chance[:, -1].min() == 1


def test_only_the_joint_shuffle_keeps_copies_on_their_line():
    pair = pd.DataFrame({"a": np.arange(20.0), "b": np.arange(20.0)})
    panels = plots.plot_shuffles(pair, pair["a"] > 9, ("low", "high"))
    on_line = [np.array_equal(*ax.lines[0].get_data()) for ax in panels]
    assert on_line == [True, False, True]
    assert panels[2].lines[0].get_xdata().max() > 9


def test_titles_follow_the_numbers(monkeypatch):
    monkeypatch.setattr("course_utils.widgets.studies.slider_figure", lambda draw, *_, **__: draw)
    for copies, leader in ((1, "strong 1"), (2, "weak")):
        copies_explorer(DROPS)(ax := plt.subplots()[1], copies)
        assert f"{leader} seems" in ax.get_title()
    curve = pd.DataFrame({"p_value": [0.5, 0.01, 0.0], "memory": [1, 0.8, 0.1]}, [0, 0.5, 1])
    assert plots.plot_trade_off(curve).get_title().startswith("Order 0.5 is the first")
    assert plots.plot_trade_off(curve[:1]).get_title().startswith("No order")


def test_the_differenced_series_is_drawn_under_its_own_name(walk):
    ax = plots.plot_differenced(walk, np.float64(0.4))
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), fractional_difference(walk, 0.4))
    assert ax.get_ylabel() == r"\$a\$, differenced"


def test_each_trade_in_view_is_marked_by_its_outcome():
    index = load_index()[:"2006"]
    trades = meta_labelling(index, load_long_stocks().iloc[:, :2])
    _, won, lost = plots.plot_trades(index["2006-06":], trades).lines
    y = trades.y["2006-06":]
    assert (len(won.get_xdata()), len(lost.get_xdata())) == (y.sum(), (1 - y).sum())


def test_the_widgets_redraw(walk):
    for box, value in ((copies_explorer(DROPS), 2), (differencing_explorer(walk), 0.5)):
        slider, image = box.children
        before = bytes(image.value)
        slider.value = value
        assert bytes(image.value) != before


def test_plots_take_axes_and_a_title(walk):
    pair, y = pd.DataFrame({"a": [0.0, 1], "b": [0.0, 1]}), pd.Series([0, 1])
    curve = pd.DataFrame({"p_value": [0.5, 0.01], "memory": [1, 0.8]})
    for plot, *data in (
        (plots.plot_probabilities, DecisionTreeClassifier().fit(pair, y), pair, y, ("no", "yes")),
        (plots.plot_log_loss,),
        (plots.plot_substitution, DROPS),
        (plots.plot_differenced, walk, 0.4),
        (plots.plot_trade_off, curve, 0.05),
    ):
        ax = plt.subplots()[1]
        assert plot(*data, ax, title="Mine") is ax
        assert ax.get_title() == "Mine"
    figure, panels = plt.subplots(1, 3)
    assert plots.plot_shuffles(pair, y, ("no", "yes"), panels, title="Mine") == list(panels)
    assert figure.get_suptitle() == "Mine"
    with pytest.raises(InputError, match="3 axes"):
        plots.plot_shuffles(pair, y, ("no", "yes"), panels[0])
