"""Sliders over regimes. Each refits or redraws one picture."""

import ipywidgets
import numpy as np
from matplotlib.axes import Axes

from ..plots.regimes import plot_backtest, plot_regimes
from ..plots.timelines import WIDE
from ..regimes import Regimes, backtest_regimes, find_regimes
from ..regimes.history import Prices
from .redraw import slider_figure

PENALTIES = (0, 1, 2, 5, 10, 20, 50, 100, 200)
BASIS_POINTS = (0, 5, 10, 20, 30, 50, 100)


def penalty_slider(prices: Prices, *, k: int = 3, window: int = 20) -> ipywidgets.VBox:
    """Raise the jump model's penalty from 0, which is k-means, and watch short spells vanish."""

    def draw(ax: Axes, penalty: float) -> None:
        found = find_regimes(prices, k=k, window=window, method="jump", penalty=penalty)
        plot_regimes(found, ax, title=f"Penalty {penalty}: {found.switches:,} switches")

    return slider_figure(draw, PENALTIES, description="Penalty for a switch", size=WIDE)


def history_slider(prices: Prices, *, k: int = 3, window: int = 20) -> ipywidgets.VBox:
    """Let the prices end later and later, and watch hindsight relabel the same early dates."""
    whole = find_regimes(prices, k=k, window=window, method="kmeans")
    dates = whole.history.returns.index
    shortest = min(len(dates) - 1, max(k * window, whole.recipe.fewest_returns, len(dates) // 9))
    ends = dates[np.linspace(shortest, len(dates) - 1, 17).astype(int)]

    def draw(ax: Axes, end: str) -> None:
        found = find_regimes(whole.prices.loc[:end], k=k, window=window, method="kmeans")
        roughest = found.summary["volatility"].iloc[-1]
        title = f"With prices to {end}, {found.names[-1]} means a volatility of {roughest:.0%}"
        plot_regimes(found, ax, later=whole.prices.loc[end:], title=title)

    options = ends.strftime("%Y-%m-%d").unique()
    return slider_figure(draw, options, description="Last price", size=WIDE)


def cost_slider(prices: Prices, tracked: Regimes) -> ipywidgets.VBox:
    """Raise the cost of trading on tracked regimes, and watch the rule's wealth sink."""

    def draw(ax: Axes, cost: float) -> None:
        backtest = backtest_regimes(prices, tracked, cost=cost)
        rule, hold = backtest.summary["sharpe"]
        title = f"At a cost of {cost:.2%}, the Sharpe ratio is {rule:.2f} against {hold:.2f}"
        plot_backtest(backtest, ax, title=title)

    costs = {f"{points / 10_000:.2%}": points / 10_000 for points in BASIS_POINTS}
    return slider_figure(draw, costs, description="Cost of a trade", size=WIDE)
