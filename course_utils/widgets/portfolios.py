"""A slider for hierarchical risk parity on four stocks."""

import ipywidgets
import numpy as np
from matplotlib.axes import Axes

from ..peers.hrp import bisect
from ..plots.style import BLUE, GREY
from .redraw import slider_figure

VOLATILITIES = {"Bank A": 0.2, "Bank B": 0.2, "Food": 0.1, "Oil": 0.2}


def correlation_slider() -> ipywidgets.VBox:
    """Raise the correlation of two banks, and watch only HRP move money away from them.

    Examples
    --------
    >>> slider = correlation_slider()
    """
    volatility = np.array(list(VOLATILITIES.values()))
    places = np.arange(len(VOLATILITIES))

    def draw(ax: Axes, rho: float) -> None:
        correlation = np.eye(len(places))
        correlation[0, 1] = correlation[1, 0] = rho
        hrp = bisect(correlation, volatility)
        inverse = volatility**-2 / np.sum(volatility**-2)
        for shift, weights, label, colour in [
            (-0.2, hrp, "HRP", BLUE),
            (0.2, inverse, "inverse variance", GREY),
        ]:
            bars = ax.bar(places + shift, weights, 0.4, label=label, color=colour)
            ax.bar_label(bars, fmt="%.2f")
        ax.set_xticks(places, list(VOLATILITIES))
        ax.set(ylim=(0, 0.75), ylabel="Weight", title=f"HRP gives the banks {hrp[:2].sum():.0%}")
        ax.legend(frameon=False, loc="upper left")

    options = [0, 0.2, 0.4, 0.6, 0.8, 1]
    return slider_figure(draw, options, description="The banks' correlation", size=(7, 3.2))
