"""The picture of a cluster tree, for stocks and features alike."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.validation.arguments import check_option
from ..clustering import leaf_order
from .style import GREY, axes, cluster_colour, plain, titled

SMALLEST_FONT = 5.0
LARGEST_FONT = 9.0


def plot_tree(
    tree: ArrayLike,
    names: Iterable[object] | None = None,
    labels: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    orientation: Literal["top", "right"] = "top",
) -> Axes:
    """Draw a dendrogram, each cluster in its colour and the cut as a dashed line.

    Parameters
    ----------
    tree : array of shape (n - 1, 4)
        A SciPy linkage matrix.
    names : n labels, optional
        The name of each leaf. They are left off when there is no room to read them.
    labels : n whole numbers, optional
        The cluster (0, 1, 2, ...) of each leaf.
    orientation : {"top", "right"}
        Where the root is. The i-th leaf from the left, or from the top, is at coordinate i,
        so the tree lines up with an image of a matrix in the same order.
    """
    check_option(orientation, "orientation", ("top", "right"))
    merges = np.asarray(tree, dtype=float)
    n = len(merges) + 1
    leaves = []
    if names is not None:
        leaves = list(names)
    clusters = np.full(n, -1)
    if labels is not None:
        clusters = np.asarray(labels, dtype=int)
    if len(clusters) != n or (names is not None and len(leaves) != n):
        raise InputError(f"The tree has {n} leaves, so it needs {n} names and {n} labels.")

    order = leaf_order(merges)
    links, owners = _links(merges, order, clusters)
    if leaves:
        leaves = [leaves[leaf] for leaf in order]
    top = 1.05 * merges[:, 2].max() or 1.0
    if orientation == "top":
        ax = axes(ax, (9, 4))
        ax.set(xlim=(-0.5, n - 0.5), ylim=(0, top), ylabel="Distance at the merge")
        ax.spines["bottom"].set_visible(False)
        name_rows(ax, "x", leaves)
        draw_cut = ax.axhline
    else:
        ax = axes(ax, (7, float(np.clip(0.17 * n + 1, 3, 12))))
        ax.set(ylim=(n - 0.5, -0.5), xlim=(0, top), xlabel="Distance at the merge")
        ax.spines["left"].set_visible(False)
        name_rows(ax, "y", leaves)
        draw_cut = ax.axvline  # type: ignore[assignment]
        links = links[..., ::-1]

    colours = [GREY if owner < 0 else cluster_colour(owner) for owner in owners]
    width = 1.2 if n < 150 else 0.6
    ax.add_collection(LineCollection(list(links), colors=colours, linewidths=width))
    within = merges[owners >= 0, 2]
    between = merges[owners < 0, 2]
    if within.size and between.size and within.max() < between.min():
        draw_cut((within.max() + between.min()) / 2, color=GREY, linestyle="--", linewidth=0.8)
    return titled(ax, title)


def name_rows(ax: Axes, side: str, names: list[object]) -> None:
    """Write names at 0, 1, 2, ... along the "x" or "y" axis, if they fit at a readable size."""
    if side == "x":
        axis: Axis = ax.xaxis
        pixels = ax.bbox.width
    else:
        axis = ax.yaxis
        pixels = ax.bbox.height
    room = pixels * 72 / ax.figure.dpi  # in typographic points
    size = min(LARGEST_FONT, 0.9 * room / max(len(names), 1))
    shown = names if size >= SMALLEST_FONT else []
    axis.set_ticks(range(len(shown)), [plain(name) for name in shown])
    letters = len(shown) * max((len(str(name)) + 1 for name in shown), default=0)
    crowded = side == "x" and 0.7 * size * letters > room
    axis.set_tick_params(length=0, labelsize=size, labelrotation=90 if crowded else 0)


def _links(
    merges: np.ndarray, order: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The four corners of each merge's bracket, and its cluster (-1 if it joins two)."""
    n = len(order)
    place = np.r_[np.argsort(order), np.zeros(n - 1)]
    height = np.r_[np.zeros(n), merges[:, 2]]
    owner = np.r_[clusters, np.full(n - 1, -1)]
    children = merges[:, :2].astype(int)
    for node, (left, right) in enumerate(children, start=n):
        place[node] = (place[left] + place[right]) / 2
        if owner[left] == owner[right]:
            owner[node] = owner[left]
    corners = children[:, [0, 0, 1, 1]]
    rise = height[corners]
    rise[:, 1:3] = merges[:, 2:3]
    return np.stack([place[corners], rise], axis=-1), owner[n:]
