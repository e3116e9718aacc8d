"""Controls for the lessons on models and cMDA."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
import pandas as pd
from matplotlib.axes import Axes
from sklearn.tree import DecisionTreeClassifier

from ..features.studies.differencing import order_trade_off
from ..plots.studies import plot_differenced, plot_probabilities
from ..plots.style import BLUE, GREY, ORANGE, axes
from .redraw import slider_figure


def depth_slider(
    X_train: pd.DataFrame,
    y_train: pd.Series,
    X_val: pd.DataFrame,
    y_val: pd.Series,
    classes: Sequence[str],
) -> ipywidgets.VBox:
    """Deepen a decision tree on two features, and see its predictions and its two accuracies."""
    trees = {
        depth: DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X_train, y_train)
        for depth in range(1, 13)
    }
    parts = ("training", X_train, y_train, "o-", BLUE), ("validation", X_val, y_val, "s-", ORANGE)

    def draw(panels: Any, depth: int) -> None:
        left, right = panels
        plot_probabilities(trees[depth], X_train, y_train, classes, left, title=f"Depth {depth}")
        for part, X, y, style, colour in parts:
            scores = pd.Series({each: tree.score(X, y) for each, tree in trees.items()})
            right.plot(scores, style, color=colour, label=f"{part}: {scores[depth]:.0%}")
        right.axvline(depth, color=GREY, linestyle="--")
        axes(right).set(title="Accuracy by depth", xlabel="Greatest depth", ylabel="Accuracy")
        right.set_xticks(list(trees)[1::2])
        right.legend(loc="center right", frameon=False)

    return slider_figure(draw, list(trees), description="Depth", size=(9.2, 3.6), widths=(3, 2))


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
