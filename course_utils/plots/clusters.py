"""Pictures of clusters and of k-means at work."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from ..base.errors import InputError
from ..base.validation.tables import LabelsLike, Table, TableLike, as_table
from ..clustering import KMeansTrace
from ..clustering.inputs import cluster_numbers, rows_like
from .style import (
    BLUE,
    GREY,
    ORANGE,
    Panels,
    axes,
    cluster_colour,
    cluster_marker,
    grid,
    plain,
    titled,
)

_CENTRE: dict[str, Any] = {"marker": "X", "markersize": 12, "mec": "black", "linestyle": ""}


def side_by_side(panels: int = 2, size: tuple[float, float] = (4.6, 3.9)) -> np.ndarray:
    """A row of axes, each of this size in inches, to pass as ``ax`` to other pictures."""
    return grid(None, panels, size, across=panels)


def plot_clusters(
    X: TableLike,
    labels: LabelsLike | None = None,
    centres: TableLike | None = None,
    ax: Axes | None = None,
    *,
    title: str | None = None,
) -> Axes:
    """The rows on their first two features (or on a line), with a cross at each centre.

    Each cluster has its own colour and marker. Without ``labels``, the rows are grey.
    """
    table = as_table(X)
    ax = _frame(table, ax)
    points = _in_plane(table.values)
    size = float(np.clip(60 / len(points) ** 0.5, 2, 9))
    dots: dict[str, Any] = {"linestyle": "", "markersize": size, "mew": 0, "alpha": 0.85}
    if labels is None:
        ax.plot(*points.T, marker="o", color=GREY, **dots)
    else:
        clusters, names = display_numbers(labels, table)
        for cluster, name in names.items():
            look = {"marker": cluster_marker(cluster), "color": cluster_colour(cluster), **dots}
            ax.plot(*points[clusters == cluster].T, label=name, **look)
        if list(names.values()) != [str(cluster) for cluster in names]:
            ax.legend(ax.lines[-len(names) :], names.values(), frameon=False)
    if centres is not None:
        middles = rows_like(centres, table.columns, table.values.shape[1], "centres").values
        for cluster, (x, y) in enumerate(_in_plane(middles, height=1)):
            ax.plot(x, y, color=cluster_colour(cluster), zorder=3, **_CENTRE)
    return titled(ax, title)


def plot_step(
    X: TableLike, trace: KMeansTrace, step: int, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """k-means after one step, counted from 1: each row is tied to its centre.

    After a move, arrows show where the centres came from.
    """
    if not 1 <= step <= len(trace):
        raise InputError(f"step must be from 1 to {len(trace)}, not {step}.")
    now = trace[step - 1]
    done = ""
    if now.action == "assign" and now.changed == 0:
        done = ", nothing changes"
    inertia = format(now.inertia, ",.0f" if now.inertia >= 100 else ".4g")
    ax = plot_clusters(X, now.labels, now.centres, ax)
    points = _in_plane(as_table(X).values)
    centres = _in_plane(now.centres, height=1)
    ties: Any = np.stack([points, centres[now.labels]], axis=1)
    colours = [cluster_colour(cluster) for cluster in now.labels]
    ax.add_collection(LineCollection(ties, colors=colours, linewidths=0.6, alpha=0.4, zorder=1))
    ax.update_datalim(_in_plane(trace[0].centres))  # so that every step has the same limits
    ax.autoscale_view()
    if now.action == "move":
        for old, new in zip(_in_plane(trace[step - 2].centres, height=1), centres, strict=True):
            arrow = {"arrowstyle": "->", "color": "black", "shrinkA": 0, "shrinkB": 7}
            if not np.array_equal(old, new):
                ax.annotate("", tuple(new), tuple(old), arrowprops=arrow, zorder=4)
    return titled(ax, title, f"Step {step}: {now.action}{done} (inertia {inertia})")


def plot_steps(
    X: TableLike,
    trace: KMeansTrace,
    steps: Sequence[int] | None = None,
    ax: Panels | None = None,
    *,
    title: str | None = None,
) -> np.ndarray:
    """A panel for each of some steps: by default the first three and the last."""
    if not steps:
        steps = sorted({1, 2, 3, len(trace)})
    on_a_line = trace[0].centres.shape[1] == 1
    if on_a_line:
        drawn = grid(ax, len(steps), size=(7, 1.35), across=1, title=title)
    else:
        drawn = grid(ax, len(steps), size=(4.6, 3.4), across=2, title=title)
    for panel, step in zip(drawn, steps, strict=True):
        plot_step(X, trace, step, panel).label_outer()
    return drawn


def plot_inertia(
    trace: KMeansTrace, ax: Axes | None = None, *, title: str | None = None, mark: int | None = None
) -> Axes:
    """The inertia after each step, with a ring around step ``mark``."""
    ax = axes(ax, (6, 3.4))
    steps = np.arange(1, len(trace) + 1)
    inertia = [step.inertia for step in trace]
    ax.plot(steps, inertia, color=GREY, linewidth=1)
    ax.plot(steps[::2], inertia[::2], "o", color=BLUE, label="after assigning")
    ax.plot(steps[1::2], inertia[1::2], "s", color=ORANGE, label="after moving")
    if mark is not None:
        ax.plot(mark, inertia[mark - 1], "o", markersize=14, fillstyle="none", color="black")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set(xlabel="Step", ylabel="Inertia (squared units)", ylim=(0, 1.1 * inertia[0] or 1))
    ax.legend(frameon=False, loc="upper right")
    return titled(ax, title, "No step raises the inertia")


def display_numbers(labels: LabelsLike, table: Table) -> tuple[np.ndarray, dict[int, str]]:
    """Each row's number in the palette, and each number's name. Cluster 2 keeps colour 2."""
    numbers, found = cluster_numbers(labels, len(table.values), table.index)
    names = pd.Index(found.tolist())
    if names.dtype.kind in "iu" and names.min() >= 0:
        return names.to_numpy()[numbers], {number: str(number) for number in sorted(names)}
    return numbers, dict(enumerate(map(plain, names)))


def _in_plane(values: np.ndarray, height: float = 0) -> np.ndarray:
    """The first two features, or the only one at this height."""
    if values.shape[1] > 1:
        return values[:, :2]
    return np.column_stack([values[:, 0], np.full(len(values), height)])


def _frame(table: Table, ax: Axes | None) -> Axes:
    names = ["Feature 0", "Feature 1"]
    if table.columns is not None:
        names = [plain(column) for column in table.columns]
    if table.values.shape[1] == 1:
        ax = axes(ax, (7, 1.6))
        ax.set(xlabel="Value" if table.columns is None else names[0], ylim=(-0.4, 1.5), yticks=[])
        ax.spines["left"].set_visible(False)
        ax.xaxis.set_major_locator(MaxNLocator(14, steps=[1, 2, 5, 10]))
    else:
        ax = axes(ax, (5.6, 4.2))
        ax.set(xlabel=names[0], ylabel=names[1])
        ax.locator_params(nbins=5)
    return ax
