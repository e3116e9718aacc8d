"""Names beside the points of a scatter plot, none on top of another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from .style import GREY, plain

FONT_SIZE = 7.5
MARKER_RADIUS = 3.0
LONGEST_NAME = 16
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
#: How far from its point a name may sit, in typographic points. Past the first it gets a line.
_REACHES = (3.5, 11.0, 19.0)
_STRESSED_REACHES = (14.0, 26.0, 40.0, 56.0)
_BACKING = {"bbox": {"pad": 0.7, "facecolor": "white", "edgecolor": "none"}, "zorder": 5}
_TEXT = {"ha": "center", "va": "center_baseline", "fontsize": FONT_SIZE, "in_layout": False}
_LINE: dict[str, Any] = {
    "bbox": {"pad": 0, "visible": False},
    "arrowprops": {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0, "shrinkB": 2},
}


def label_points(
    ax: Axes,
    points: np.ndarray,
    names: Sequence[object],
    order: Sequence[int],
    avoid: Bbox | None = None,
    stressed: int = 0,
) -> None:
    """Name the points at ``order``, first come first served.

    Each name takes the nearest free place around its point that is inside the axes and
    outside ``avoid``, such as a legend's box. A name with no free place is left off.
    The first ``stressed`` names stand on white and may cover points, so a crowd cannot hide them.
    Call this once the limits of the axes are final.
    """
    ax.autoscale_view()
    scale = 72 / ax.figure.dpi
    spots = ax.transData.transform(points) * scale
    lowest, highest = ax.bbox.get_points() * scale
    centres = spots  # the boxes already taken
    halves = np.full_like(spots, MARKER_RADIUS)
    if avoid is not None:
        corners = avoid.get_points() * scale
        centres = np.vstack([centres, corners.mean(axis=0)])
        halves = np.vstack([halves, (corners[1] - corners[0]) / 2])
    font = FontProperties(size=FONT_SIZE)
    slant = np.where(np.abs(_SIDES).sum(axis=1) == 2, 0.9, 1.0)[:, None]
    for turn, i in enumerate(order):
        name = str(names[i])
        if len(name) > LONGEST_NAME:
            name = name[: LONGEST_NAME - 1] + "…"
        width = text_to_path.get_text_width_height_descent(name, font, ismath=False)[0]
        half = np.array([width / 2 + 0.7, FONT_SIZE / 2])
        reaches = _STRESSED_REACHES if turn < stressed else _REACHES
        offsets = np.concatenate([_SIDES * (half + reach * slant) for reach in reaches])
        places = spots[i] + offsets
        clashes = (np.abs(places[:, None] - centres) < half + halves).all(axis=2)
        if turn < stressed:
            clashes[:, np.setdiff1d(range(len(spots)), order[:stressed])] = False
        inside = ((places - half > lowest) & (places + half < highest)).all(axis=1)
        free = np.flatnonzero(inside & ~clashes.any(axis=1))
        if not free.size:
            continue
        look: dict[str, Any] = _TEXT
        if free[0] >= len(_SIDES):  # beyond the first reach
            look = _TEXT | _LINE
        if turn < stressed:
            look = _TEXT | _BACKING | {"arrowprops": _LINE["arrowprops"] | {"color": "black"}}
        ax.annotate(plain(name), points[i], offsets[free[0]], "data", "offset points", **look)
        centres = np.vstack([centres, places[free[0]]])
        halves = np.vstack([halves, half])
