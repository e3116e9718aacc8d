"""Controls for the lessons on cMDA."""

import ipywidgets
import pandas as pd
from matplotlib.axes import Axes

from ..features.studies.differencing import order_trade_off
from ..plots.studies import plot_differenced
from ..plots.style import BLUE, GREY, ORANGE, axes
from .redraw import slider_figure


def copies_explorer(drops: pd.DataFrame) -> ipywidgets.VBox:
    """Add copies of a strong feature, and see each one's drop. Takes ``substitution_drops()``."""
    alone = drops.iloc[:, :-1]

    def draw(ax: Axes, copies: int) -> None:
        row = alone.loc[copies].dropna()
        colours = [{"weak": ORANGE, "noise": GREY}.get(feature, BLUE) for feature in row.index]
        axes(ax).bar(row.index.str.replace(" ", "\n"), row, color=colours)
        ax.set(ylabel="Fall in accuracy when shuffled", ylim=(None, 1.05 * alone.max(axis=None)))
        ax.set_title(f"Shuffled one at a time, {row.idxmax()} seems to matter most")

    label = "Copies of the strong feature"
    return slider_figure(draw, drops.index, description=label, size=(7, 3.4))


def differencing_explorer(series: pd.Series) -> ipywidgets.VBox:
    """Move the order of differencing, and see the series lose its drift and then its memory."""
    trade_off = order_trade_off(series)

    def draw(ax: Axes, order: float) -> None:
        p_value, memory = trade_off.loc[order]
        title = f"Order {order:g}: p-value {p_value:.3f}, memory {memory:.2f}"
        plot_differenced(series, order, ax, title=title)
        ax.yaxis.set_major_formatter("{x:7.3f}")  # one width, since the axes stay in place

    return slider_figure(draw, trade_off.index, description="Order", size=(7.5, 3))
