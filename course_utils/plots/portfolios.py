"""Pictures of portfolios and backtests. Each takes axes, or makes its own, and returns them."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..markets import Backtest
from ..peers import PortfolioHedge, RiskParity
from .style import BLUE, GREY, axes, plain, titled
from .timelines import WIDE, date_axis, legend_below, log_scale
from .trees import name_rows


def plot_weights(
    portfolio: RiskParity, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """Each stock's weight, along the tree, beside equal weight.

    Examples
    --------
    >>> from course_utils import load_stocks, risk_parity
    >>> ax = plot_weights(risk_parity(load_stocks()))
    """
    ax = axes(ax, (9, 3.5))
    weights = portfolio.weights.loc[portfolio.order]
    ax.bar(np.arange(len(weights)), weights, color=BLUE, label="HRP")
    ax.axhline(1 / len(weights), color=GREY, linestyle="--", label="equal weight")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(-0.6, len(weights) - 0.4), ylabel="Share of the portfolio")
    name_rows(ax, "x", list(weights.index))
    ax.legend(frameon=False)
    return titled(ax, title, "HRP weights, in the order of the tree")


def plot_backtest(
    backtest: Backtest,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    beside: Mapping[str, Backtest] | None = None,
) -> Axes:
    """What 1 grew to under each strategy, and under the first of any backtests ``beside`` it.

    Examples
    --------
    >>> from course_utils import backtest_hrp, load_stocks
    >>> ax = plot_backtest(backtest_hrp(load_stocks()))
    """
    ax = axes(ax, WIDE)
    wealth = backtest.wealth
    rule, *rivals, benchmark = wealth.columns
    suffix = " (may use hindsight)" if backtest.hindsight else ""
    ax.plot(wealth[benchmark], color=GREY, linewidth=1, label=benchmark)
    ax.plot(wealth[rule], color=BLUE, linewidth=1.4, label=rule + suffix)
    others = {rival: wealth[rival] for rival in rivals}
    if beside is not None:
        for label, other in beside.items():
            others[plain(label)] = other.wealth.iloc[:, 0]
    for (label, curve), dashes in zip(others.items(), cycle(("--", ":", "-."))):
        ax.plot(curve, color="black", linewidth=1, linestyle=dashes, label=label)
    log_scale(ax, pd.concat([wealth[rule], wealth[benchmark], *others.values()]))
    date_axis(ax, wealth.index)
    ax.set_ylabel("Value of 1 invested (log scale)")
    legend_below(ax)
    return titled(ax, title, f"{rule.capitalize()} beside {benchmark}, after costs")


def plot_hedge(hedge: PortfolioHedge, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """A portfolio's volatility over the past quarter, with and without its hedge, out of sample.

    Examples
    --------
    >>> from course_utils import hedge_portfolio, load_stocks
    >>> ax = plot_hedge(hedge_portfolio(load_stocks(), {"TXN": 0.5, "MU": 0.5}))
    """
    ax = axes(ax, WIDE)
    periods = hedge.periods_per_year
    window = min(max(periods // 4, 12), max(2, len(hedge.returns) // 2))
    returns = hedge.returns.rolling(hedge.days).sum()
    volatility = returns.rolling(window).std() * np.sqrt(periods / hedge.days)
    ax.plot(volatility["portfolio"], color=GREY, linestyle="--", label="unhedged")
    ax.plot(volatility["hedged"], color=BLUE, label="hedged")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(bottom=0)
    ax.set_ylabel(f"Yearly volatility, last {window} returns")
    date_axis(ax, volatility.index)
    legend_below(ax)
    finding = f"Out of sample, the hedge removed {hedge.variance_removed:z.0%} of the variance"
    return titled(ax, title, finding)
