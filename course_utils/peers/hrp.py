"""Hierarchical risk parity (López de Prado, 2016): portfolio weights from the peer tree."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage, optimal_leaf_ordering
from scipy.spatial.distance import squareform

from ..base.errors import InputError
from ..base.results import Result
from ..base.validation.arguments import check_amount, check_option
from ..base.validation.seeds import Seed, check_seed
from ..base.words import names
from ..clustering import leaf_order
from ..markets.stock_splits import Splits, refuse_unsettled
from .clustering import renumbered_leaves
from .panel import Panel, clean_returns
from .similarity import TreeMeasure, measure_panel

Shrinkage: TypeAlias = float | Literal["ledoit_wolf"]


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
    max_weight : float
        The upper bound in force.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> print(f"{risk_parity(load_stocks()).weights.sum():.0%}")
    100%
    """

    weights: pd.Series
    volatility: pd.Series
    order: pd.Index
    tree: np.ndarray
    panel: Panel
    max_weight: float

    formats: ClassVar[dict[str, str]] = {"weight": ".2%", "volatility": ".1%"}

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, skipped or capped, a sentence each."""
        capped = self.weights.index[self.weights >= self.max_weight - 1e-12]
        notes = list(self.panel.notes)
        if len(capped):
            notes.append(f"Held at max_weight, {self.max_weight:.1%}: {names(capped)}.")
        return tuple(notes)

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
    by: TreeMeasure = "correlation",
    optimal_order: bool = False,
    min_weight: float = 0,
    max_weight: float | None = None,
    shrinkage: Shrinkage = 0,
    splits: Splits | None = None,
    min_history: int | None = None,
    random_state: Seed = 0,
) -> RiskParity:
    """Hierarchical risk parity weights, as of the last date.

    Line the stocks up along the tree that ``find_peers`` builds. Cut the line in half, and share
    the money between the halves in inverse proportion to their variances. Repeat in each half.
    A stock that has stopped trading cannot be bought, so it is left out.

    Parameters
    ----------
    prices : DataFrame of shape (dates, stocks)
    by : {"correlation", "residual_correlation", "robust_residual_correlation"}
        Which tree lines the stocks up. Variances always come from the returns themselves.
    optimal_order : bool
        Flip branches so that neighbours are as alike as they can be, as skfolio does by default.
        This takes minutes for thousands of stocks.
    min_weight, max_weight : float
        Bounds on each weight. The weights between them keep their proportions. By default the
        most is 2.5 times equal weight, but between 10% and 50%. ``max_weight=1`` is the
        published method.
    shrinkage : float from 0 to 1, or "ledoit_wolf"
        How far the covariance matrix is moved towards equal variances and no correlation.
    splits, min_history
        As in ``find_peers``, but a split-like jump in prices not known to be adjusted is refused
        until ``splits`` is given.
    random_state : int, Generator, RandomState or None
        Accepted for a uniform interface. Nothing is drawn, so it changes nothing.

    Examples
    --------
    >>> from course_utils import load_stocks
    >>> risk_parity(load_stocks()).weights.nlargest(1).round(2).to_dict()
    {'GIS': 0.07}
    """
    check_seed(random_state)
    check_settings(by, min_weight, max_weight, shrinkage)
    panel = clean_returns(prices, splits=splits, min_history=min_history, trading_only=True)
    refuse_unsettled(panel.jumps[panel.jumps["ticker"].isin(panel.returns.columns)], splits)
    plain = measure_panel(panel, "correlation")
    lined = plain if by == "correlation" else measure_panel(panel, by)
    assert plain.correlation is not None and lined.distances is not None
    distances = squareform(lined.distances, checks=False)
    tree = linkage(distances, "ward")
    if optimal_order:
        tree = optimal_leaf_ordering(tree, distances)
    order = leaf_order(tree)
    tickers = panel.returns.columns
    volatility = plain.features[:, 1] * np.sqrt(panel.periods_per_year)
    weights = np.empty(len(order))
    if shrinkage == "ledoit_wolf":
        from sklearn.covariance import ledoit_wolf_shrinkage

        centred = (panel.returns - panel.returns.mean()).fillna(0).to_numpy()
        shrinkage = ledoit_wolf_shrinkage(centred, assume_centered=True)
    correlation = plain.correlation[np.ix_(order, order)]
    weights[order] = bisect(*shrunk(correlation, volatility[order], float(shrinkage)))
    if max_weight is None:
        max_weight = default_cap(len(order))
    weights = bounded(weights, min_weight, max_weight)
    given = panel.positions(prices.columns)
    return RiskParity(
        pd.Series(weights, tickers, name="weight").iloc[given],
        pd.Series(volatility, tickers, name="volatility").iloc[given],
        tickers[order],
        renumbered_leaves(tree, given),
        panel,
        max_weight,
    )


def check_settings(
    by: TreeMeasure, min_weight: float, max_weight: float | None, shrinkage: Shrinkage
) -> None:
    """Refuse settings of ``risk_parity`` that no prices could make right."""
    check_option(by, "by", get_args(TreeMeasure))
    advice = "It is a fraction, such as 0.05."
    check_amount(min_weight, "min_weight", most=1, advice=advice)
    if max_weight is not None:
        check_amount(max_weight, "max_weight", least=min_weight, most=1, advice=advice)
    if shrinkage != "ledoit_wolf":
        check_amount(shrinkage, "shrinkage", most=1, advice="Or pass 'ledoit_wolf'.")


def shrunk(
    correlation: np.ndarray, volatility: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """The correlations and volatilities of ``(1 - share) * C + share * mean variance * I``."""
    if not share:
        return correlation, volatility
    deviation = np.sqrt((1 - share) * volatility**2 + share * np.mean(volatility**2))
    scale = volatility / deviation
    correlation = (1 - share) * correlation * np.outer(scale, scale)
    np.fill_diagonal(correlation, 1)
    return correlation, deviation


def default_cap(stocks: int) -> float:
    """2.5 times equal weight, but between 10% and 50%."""
    return min(0.5, max(0.1, 2.5 / stocks))


def bounded(sizes: np.ndarray, least: float, most: float | None) -> np.ndarray:
    """``clip(c * sizes, least, most)``, for the c that makes the weights add up to 1."""
    if most is None:
        most = default_cap(len(sizes))
    if len(sizes) * least > 1 + 1e-9 or len(sizes) * most < 1 - 1e-9:
        raise InputError(
            f"{len(sizes):,} weights from {least:g} to {most:g} cannot add up to 1. "
            f"min_weight and max_weight must lie on either side of 1/{len(sizes)}."
        )
    weights = sizes / sizes.sum()
    if least <= weights.min() and weights.max() <= most:
        return weights

    def total(c: float) -> float:
        return np.clip(c * weights, least, most).sum()

    # The total is linear in c between the values at which a weight meets a bound.
    knots = np.sort(np.concatenate([least / weights, most / weights]))
    above = bisect_left(knots, 1.0, key=total)
    around = knots[max(above - 1, 0) : above + 1]
    scale = np.interp(1, [total(c) for c in around], around)
    return np.clip(scale * weights, least, most)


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
        left = variance(start, middle)
        right = variance(middle, stop)
        first = money * (right / (left + right))
        second = money * (left / (left + right))
        return share(first, start, middle) + share(second, middle, stop)

    return np.array(share(1.0, 0, len(volatility)))
