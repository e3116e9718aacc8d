"""Sliders for the number of peer groups."""

import ipywidgets
import pandas as pd
from matplotlib.axes import Axes

from ..peers import find_peers
from ..peers.similarity import ROBUST, Measure
from ..plots.peers import plot_peer_map, plot_peer_tree
from .redraw import slider_figure


def explore_peers(prices: pd.DataFrame, *, by: Measure = ROBUST, most: int = 8) -> ipywidgets.VBox:
    """Move k from 2 to ``most``, on the map for beta and volatility and otherwise on the tree.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> slider = explore_peers(load_stocks(), most=3)
    """
    stocks = len(find_peers(prices, k=2, by=by).labels)
    found = {k: find_peers(prices, k=k, by=by) for k in range(2, min(most, stocks - 1) + 1)}

    def draw(ax: Axes, k: int) -> None:
        if found[k].tree is None:
            plot_peer_map(found[k], most_names=12, ax=ax)
        else:
            plot_peer_tree(found[k], ax=ax)
        ax.xaxis.set_label_coords(0.5, -0.08)  # spares measuring every name on each redraw

    size = (7, 4.5) if found[2].tree is None else (9, 4)
    return slider_figure(draw, list(found), description="Groups, k", size=size)
