"""Pictures for the lessons on cMDA: classifiers, shuffling, differencing and trades."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from ..base.validation.seeds import Seed, as_generator
from ..features.studies.differencing import fractional_difference
from .style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    VERMILION,
    axes,
    grid,
    plain,
    titled,
)

if TYPE_CHECKING:
    from ..features.studies import Trades

_CLASS_LOOKS = (ORANGE, "^"), (BLUE, "o")


def plot_probabilities(
    model: Any,
    X: pd.DataFrame,
    y: pd.Series,
    classes: Sequence[str],
    ax: Axes | None = None,
    *,
    title: str | None = None,
) -> Axes:
    """A fitted classifier's probability of class 1, behind the rows of its two features.

    ``classes`` names the labels 0 and 1.
    """
    ax = axes(ax, (6, 4))
    across, up = np.meshgrid(*np.linspace(X.min(), X.max(), 120).T)
    grid = pd.DataFrame(np.column_stack([across.ravel(), up.ravel()]), columns=X.columns)
    chance = model.predict_proba(grid)[:, 1].reshape(across.shape)
    colours = LinearSegmentedColormap.from_list("classes", [ORANGE, "white", BLUE])
    mesh = ax.pcolormesh(across, up, chance, cmap=colours, vmin=0, vmax=1, alpha=0.45)
    ax.figure.colorbar(mesh, ax=ax, label=f"Probability of {plain(classes[1])}")
    for label, (colour, marker) in enumerate(_CLASS_LOOKS):
        first, second = X[y == label].to_numpy().T
        style: dict[str, Any] = {"color": colour, "edgecolor": "black", "linewidth": 0.3}
        ax.scatter(first, second, s=16, marker=marker, label=plain(classes[label]), **style)
    ax.set(xlabel=plain(X.columns[0]), ylabel=plain(X.columns[1]))
    ax.legend(loc="upper right")
    return titled(ax, title)


def plot_log_loss(ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """What one row costs, by the probability given to the class that it really has."""
    ax = axes(ax, (6.5, 3.4))
    chance = np.linspace(0.01, 1, 200)
    ax.plot(chance, -np.log(chance), color=BLUE)
    for p, words in ((0.05, "sure and wrong"), (0.5, "no idea"), (0.95, "sure and right")):
        ax.plot(p, -np.log(p), "o", color=VERMILION)
        text = f"{words}: {-np.log(p):.2f}"
        side = "right" if p > 0.9 else "left"
        ax.annotate(text, (p, -np.log(p)), (8, 16), textcoords="offset points", ha=side)
    ax.set(xlabel="Probability given to the true class", ylabel="Loss")
    return titled(ax, title, "Log-loss punishes confident mistakes most")


def plot_substitution(
    drops: pd.DataFrame, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """The drops of ``substitution_drops()`` against the number of copies."""
    ax = axes(ax, (7, 3.8))
    ax.plot(drops.iloc[:, -1], "D-", color=GREEN, label="strong, all copies shuffled together")
    alone = drops.filter(like="strong").max(axis=1)
    ax.plot(alone, "o-", color=BLUE, label="strong, best copy alone")
    ax.plot(drops["weak"], "s-", color=ORANGE, label="weak")
    ax.set(xlabel="Copies of the strong feature", ylabel="Fall in accuracy when shuffled")
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False, loc="right", bbox_to_anchor=(1, 0.6))
    return titled(ax, title, "Copies hide a strong feature, unless they are shuffled together")


def plot_shuffles(
    pair: pd.DataFrame,
    y: pd.Series,
    classes: Sequence[str],
    ax: Any = None,
    *,
    title: str | None = None,
    random_state: Seed = 0,
) -> list[Axes]:
    """Two related features by class, on three axes: as they are, with one shuffled, and both."""
    panels = grid(ax, 3, (3.4, 3.4), 3, title)
    first, second = pair.to_numpy().T
    order = as_generator(random_state).permutation(len(pair))
    views = {
        "As they are": (first, second),
        "One shuffled: the other still tells": (first[order], second),
        "Shuffled together: neither tells": (first[order], second[order]),
    }
    for panel, (view, (across, up)) in zip(panels, views.items(), strict=True):
        for label, (colour, marker) in enumerate(_CLASS_LOOKS):
            rows = np.asarray(y) == label
            words = plain(classes[label])
            panel.plot(across[rows], up[rows], marker, color=colour, ms=4, alpha=0.7, label=words)
        axes(panel).set(title=view, xlabel=plain(pair.columns[0]))
    panels[0].set_ylabel(plain(pair.columns[1]))
    panels[0].legend(frameon=False)
    return list(panels)


def plot_differenced(
    series: pd.Series, order: float, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """A dated series after differencing of this order, with its mean."""
    ax = axes(ax, (7.5, 3))
    differenced = fractional_difference(series, order)
    ax.plot(differenced, color=BLUE, linewidth=0.9)
    ax.axhline(differenced.mean(), color=GREY, linestyle="--", linewidth=0.8)
    label = plain(series.name) + (", differenced" if order else "")
    ax.set(ylabel=label, xlim=series.index[[0, -1]])
    return titled(ax, title, f"Order {order:g}")


def plot_trade_off(
    trade_off: pd.DataFrame,
    alpha: float = 0.05,
    ax: Axes | None = None,
    *,
    title: str | None = None,
) -> Axes:
    """The memory kept and the test's p-value by order, from ``order_trade_off``."""
    ax = axes(ax, (7, 3.6))
    ax.plot(trade_off["memory"], "o-", color=BLUE, label="Memory kept")
    ax.plot(trade_off["p_value"], "s-", color=ORANGE, label="p-value (small: stationary)")
    ax.axhline(alpha, color=GREY, linestyle=":", label=f"p = {alpha:g}")
    ax.set(xlabel="Order of differencing", ylabel="Correlation, or probability")
    finding = "No order makes the series stationary"
    passing = trade_off[trade_off["p_value"] < alpha]
    if len(passing):
        order = passing.index[0]
        memory = passing["memory"].iloc[0]
        ax.axvline(order, color=VERMILION, linestyle="--", linewidth=0.8)
        finding = f"Order {order:g} is the first to pass, and keeps a memory of {memory:.2f}"
    ax.legend(frameon=False)
    return titled(ax, title, finding)


def plot_trades(
    index: pd.Series, trades: "Trades", ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """The index over the dates given, with each signal marked by how its trade ended."""
    ax = axes(ax, (8, 3.6))
    ax.plot(index, color=GREY, linewidth=0.8)
    won = trades.y.reindex(index.index)
    for label, words, colour, marker in ((1, "won", BLUE, "o"), (0, "lost", ORANGE, "v")):
        ax.plot(index[won == label], marker, color=colour, ms=5, label=f"Signal; the trade {words}")
    ax.set_ylabel("Index level")
    ax.legend(frameon=False)
    return titled(ax, title, "Trades on neighbouring days win or lose together")
