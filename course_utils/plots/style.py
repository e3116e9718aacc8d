"""The colours and axes that every picture shares."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle

from ..base.errors import InputError

#: The axes for a picture of several panels, one for each.
Panels: TypeAlias = Axes | Sequence[Axes] | np.ndarray

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
VERMILION = "#D55E00"
SKY = "#56B4E9"
YELLOW = "#F0E442"
GREY = "#777777"
PALETTE = (BLUE, ORANGE, GREEN, PINK, VERMILION, SKY, YELLOW, "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")


def cluster_colour(cluster: int) -> str:
    """The colour of cluster 0, 1, 2, ...; past the palette, further distinct ones."""
    if cluster < len(PALETTE):
        return PALETTE[cluster]
    return to_hex(colormaps["tab20b"](cluster * 7 % 20))


def cluster_marker(cluster: int) -> str:
    """The marker of a cluster, so that colour is never the only cue."""
    return MARKERS[cluster % len(MARKERS)]


def axes(ax: Axes | None, size: tuple[float, float] = (7, 4)) -> Axes:
    """The given axes, or new ones of this size in inches, without the top and right frame."""
    if ax is None:
        _, ax = plt.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def grid(
    ax: Panels | None, panels: int, size: tuple[float, float], across: int, title: str | None = None
) -> np.ndarray:
    """The given axes, or new ones of this size in rows of ``across``, with a title over all."""
    if ax is None:
        across = min(across, panels)
        down = ceil(panels / across)
        figure = plt.figure(figsize=(size[0] * across, size[1] * down), layout="constrained")
        layout = figure.add_gridspec(down, across)
        ax = [figure.add_subplot(layout[panel]) for panel in range(panels)]
    drawn = np.ravel(np.asarray(ax))
    if len(drawn) != panels:
        raise InputError(f"This picture has {panels} panels, so ax must hold {panels} axes.")
    if title is not None:
        drawn[0].figure.suptitle(plain(title))
    return drawn


def plain(label: object) -> str:
    """A user's label as text that Matplotlib will not read as a formula."""
    return str(label).replace("$", r"\$")


def titled(ax: Axes, title: str | None, default: str = "", **place: Any) -> Axes:
    """The axes, with the user's title or else the picture's own. ``ax.set_title`` replaces it."""
    if title is None:
        title = default
    ax.set_title(plain(title), **place)
    return ax


def lanes(ax: Axes, labels: Iterable[object]) -> None:
    """Name the heights 0, 1, 2, ... from the top down."""
    shown = [plain(label) for label in labels]
    ax.set(yticks=range(len(shown)), yticklabels=shown, ylim=(len(shown) - 0.5, -0.5))


def outline_clusters(ax: Axes, labels: np.ndarray, **style: Any) -> None:
    """A box on the diagonal of a matrix's image round each run of one label."""
    edges = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
    for start, size in zip(edges - 0.5, np.diff(edges), strict=False):
        ax.add_patch(Rectangle((start, start), size, size, fill=False, linewidth=1.1, **style))
