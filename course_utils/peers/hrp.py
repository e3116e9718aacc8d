"""Hierarchical risk parity (López de Prado, 2016): portfolio weights from the peer tree."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.arguments import check_option
from ..base.results import Result
from ..clustering import leaf_order
from ..clustering.hierarchy import merge_tree
from .clustering import renumbered_leaves
from .panel import Panel, clean_returns
from .similarity import measure

TREES = ("correlation", "residual_correlation")


@dataclass(frozen=True, eq=False, repr=False)
class RiskParity(Result):
    """A portfolio.

    Attributes
    ----------
    weights : Series
        By ticker, in the order of the price columns. They are positive and add up to 1.
    volatility : Series
        Each stock's yearly volatility.
    order : Index
        The tickers along the tree.
    tree : array of shape (stocks - 1, 4)
    panel : Panel
        The returns that were used, with ``left_out`` and ``jumps``.
    """

    weights: pd.Series
    volatility: pd.Series
    order: pd.Index
    tree: np.ndarray
    panel: Panel

    formats: ClassVar[dict[str, str]] = {"weight": ".2%", "volatility": ".1%"}

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or skipped, a sentence each."""
        return self.panel.notes

    def headline(self) -> str:
        weights = self.weights
        found = (
            f"Hierarchical risk parity on {self.panel.span()} gives {len(weights):,} stocks "
            f"weights from {weights.min():.2%} to {weights.max():.2%}; equal weight is "
            f"{1 / len(weights):.2%}."
        )
        return "\n".join([found, *self.notes])

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"weight": self.weights, "volatility": self.volatility})
        return table.sort_values("weight", ascending=False)


def risk_parity(
    prices: pd.DataFrame,
    *,
    by: str = "correlation",
    optimal_order: bool = False,
    splits: str = "skip",
    min_history: int | None = None,
) -> RiskParity:
    """Hierarchical risk parity weights, as of the last date.

    Line the stocks up along the tree that ``find_peers`` builds. Cut the line in half, and share
    the money between the halves in inverse proportion to their variances. Repeat in each half.
    A stock that has stopped trading cannot be bought, so it is left out.

    Parameters
    ----------
    prices : DataFrame of shape (dates, stocks)
    by : {"correlation", "residual_correlation"}
        Which tree lines the stocks up. Variances always come from the returns themselves.
    optimal_order : bool
        Flip branches so that neighbours are as alike as they can be, as skfolio does by default.
        This takes minutes for thousands of stocks.
    splits, min_history
        As in ``find_peers``.
    """
    check_option(by, "by", TREES)
    panel = clean_returns(prices, splits=splits, min_history=min_history, trading_only=True)
    returns, market = panel.returns.to_numpy(), panel.market.to_numpy()
    plain = measure(returns, market, "correlation", panel.min_history)
    lined = plain if by == "correlation" else measure(returns, market, by, panel.min_history)
    assert plain.correlation is not None and lined.distances is not None
    tree = merge_tree(lined.distances, "ward")
    if optimal_order:
        from scipy.cluster.hierarchy import optimal_leaf_ordering
        from scipy.spatial.distance import squareform

        tree = optimal_leaf_ordering(tree, squareform(lined.distances, checks=False))
    order, tickers = leaf_order(tree), panel.returns.columns
    volatility = plain.features[:, 1] * np.sqrt(panel.periods_per_year)
    weights = np.empty(len(order))
    weights[order] = bisect(plain.correlation[np.ix_(order, order)], volatility[order])
    given = panel.positions(prices.columns)
    return RiskParity(
        pd.Series(weights, tickers, name="weight").iloc[given],
        pd.Series(volatility, tickers, name="volatility").iloc[given],
        tickers[order],
        renumbered_leaves(tree, given),
        panel,
    )


def bisect(correlation: np.ndarray, volatility: np.ndarray) -> np.ndarray:
    """The weights of stocks that are already lined up, by halving the line again and again."""
    inverse = 1 / volatility
    precision = np.concatenate([[0], np.cumsum(inverse**2)])

    def variance(start: int, stop: int) -> float:
        """Of a run of stocks, held in proportion to 1 / variance: w' C w, with C = s rho s."""
        scaled = inverse[start:stop] / (precision[stop] - precision[start])
        # Correlations measured on different dates can disagree so far as to give less than 0.
        return max(scaled @ correlation[start:stop, start:stop] @ scaled, 1e-18)

    def share(money: float, start: int, stop: int) -> list[float]:
        if stop - start == 1:
            return [money]
        middle = (start + stop) // 2
        left, right = variance(start, middle), variance(middle, stop)
        first, second = money * (right / (left + right)), money * (left / (left + right))
        return share(first, start, middle) + share(second, middle, stop)

    return np.array(share(1.0, 0, len(volatility)))
