import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib import dates as mdates

from course_utils import find_regimes, load_index, track_regimes
from course_utils.plots import regimes as plots
from course_utils.regimes import (
    backtest_regimes,
    check_regimes,
    forecast_volatility,
    regime_features,
)


@pytest.fixture(scope="module")
def prices():
    return load_index()["2006":"2009"].rename(r"$\bad{$ <b>")


def test_each_picture_draws_on_the_axes_given_and_keeps_a_name_as_text(prices):
    found, tracked = find_regimes(prices), track_regimes(prices)
    backtest = backtest_regimes(prices, tracked)
    pictures = {
        plots.plot_regimes: found,
        plots.plot_regime_scatter: found,
        plots.plot_transitions: found,
        plots.plot_regime_strips: {prices.name: found, "tracked": tracked},
        plots.plot_feature_history: regime_features(prices),
        plots.plot_regime_check: check_regimes(found, n_shuffles=19),
        plots.plot_probabilities: tracked,
        plots.plot_forecast: forecast_volatility(tracked),
        plots.plot_breaches: forecast_volatility(tracked).risk_record(),
        plots.plot_backtest: backtest,
    }
    figure, axes = plt.subplots(len(pictures))
    for (plot, result), ax in zip(pictures.items(), axes, strict=True):
        assert plot(result, ax, title=prices.name) is ax
        assert ax.has_data()
    figure.canvas.draw()


def test_each_date_is_shaded_once_in_its_regimes_colour(prices):
    found = find_regimes(prices.drop(prices["2007-04":"2007-05"].index))
    noon_before = mdates.date2num(prices.index) - 0.5
    for label, shading in zip(found.names, plots.plot_regimes(found).collections, strict=True):
        spans = [path.get_extents().intervalx for path in shading.get_paths()]
        covers = sum((left < noon_before) & (noon_before < right) for left, right in spans)
        np.testing.assert_array_equal(covers, found.labels.reindex(prices.index) == label)


def test_the_matrix_is_written_with_today_in_rows(prices):
    found = find_regimes(prices)
    texts = {text.get_position(): text.get_text() for text in plots.plot_transitions(found).texts}
    assert texts[0, 1] == f"{found.transitions.loc['middling', 'calm']:.1%}"


def test_unused_regimes_can_be_drawn(prices):
    found = find_regimes(prices, k=7, method="jump", penalty=1e6)
    for plot in (plots.plot_regimes, plots.plot_regime_scatter, plots.plot_transitions):
        ax = plot(found)
        ax.figure.canvas.draw()
        assert ax.get_title()


@pytest.mark.parametrize("k", range(2, 13))
def test_a_name_has_one_colour_and_no_two_regimes_share_one(k):
    colours = plots.regime_colours(k)
    assert len({colour.lower() for colour in colours.values()}) == k
    assert all(colours.get(name, colour) == colour for name, colour in plots.REGIME_COLOURS.items())
