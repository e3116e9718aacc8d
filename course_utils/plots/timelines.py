"""The axes and legend of a picture of prices or wealth through time."""

import pandas as pd
from matplotlib import dates as mdates
from matplotlib import ticker
from matplotlib.axes import Axes

WIDE = (9, 3.8)


def legend_below(ax: Axes) -> None:
    """A legend under the dates, where it hides no line."""
    ax.legend(frameon=False, ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.09))


def log_scale(ax: Axes, values: pd.Series) -> None:
    """A log scale whose ticks are plain numbers, however narrow or wide the range."""
    ax.set_yscale("log")
    ratio = values.max() / values.min()
    locator: ticker.Locator
    if ratio > 1000:
        locator = ticker.LogLocator(subs=(1,))
    elif ratio > 12:
        locator = ticker.LogLocator(subs=(1, 2, 5))
    elif ratio > 3:
        locator = ticker.LogLocator(subs=(1, 1.5, 2, 3, 5, 7))
    else:
        locator = ticker.AutoLocator()
    ax.yaxis.set_major_locator(locator)
    ax.yaxis.set_major_formatter("{x:,.8g}")
    ax.yaxis.set_minor_locator(ticker.NullLocator())


def date_axis(ax: Axes, dates: pd.DatetimeIndex) -> None:
    """Short labels for dates, from the first to the last."""
    locator = mdates.AutoDateLocator(minticks=4, maxticks=10)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(mdates.ConciseDateFormatter(locator))
    ax.set_xlim(*mdates.date2num(dates[[0, -1]].to_numpy()))
