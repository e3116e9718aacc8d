"""Set the methods side by side, and against the truth where it is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.words import name, names
from .result import Regimes


@dataclass(frozen=True, eq=False, repr=False)
class RegimeComparison(Result):
    """Several labellings, on the dates that they share.

    Attributes
    ----------
    labels : DataFrame
        A column a labelling.
    agreement : DataFrame
        For each pair, the share of dates on which they give the same name.
    scores : DataFrame
        A row a labelling: each regime's share, and ``switches``. Against a truth, also
        ``accuracy``; ``detected``, the share of true switches for which the label moved to
        the new regime before it ended; and ``lag``, the median number of periods that this took.

    Examples
    --------
    >>> from course_utils import find_regimes, load_index
    >>> results = {m: find_regimes(load_index(), method=m) for m in ("kmeans", "jump")}
    >>> compare_regimes(results).scores["switches"].idxmin()
    'jump'
    """

    labels: pd.DataFrame
    agreement: pd.DataFrame
    scores: pd.DataFrame
    true_switches: int | None

    formats: ClassVar[dict[str, str]] = {"accuracy": ".1%", "detected": ".0%", "lag": ".1f"}

    def headline(self) -> str:
        dates = self.labels.index
        unanimous = self.labels.eq(self.labels.iloc[:, 0], axis=0).all(axis=1).mean()
        text = f"{len(dates):,} dates from {name(dates[0])} to {name(dates[-1])}."
        if self.labels.shape[1] > 1:
            text += f" All give the same label on {unanimous:.0%} of them."
        if self.true_switches is not None:
            text += f" The true regime switches {self.true_switches:,} times."
        return text

    def table(self) -> pd.DataFrame:
        return self.scores

    def formatted_table(self) -> pd.DataFrame:
        shown = super().formatted_table()
        shares = self.scores.columns[: self.scores.columns.get_loc("switches")]
        shown[shares] = self.scores[shares].map("{:.1%}".format)
        return shown


def compare_regimes(
    results: Mapping[str, Regimes], *, truth: pd.Series | None = None
) -> RegimeComparison:
    """Compare results of ``find_regimes`` or ``track_regimes`` that have the same ``k``.

    Parameters
    ----------
    results : dict
        Each result under a name of your choice: ``{"k-means": ..., "jump": ...}``.
    truth : Series of regime names by date, optional
        Such as the ``labels`` of :func:`simulate_market`.

    Examples
    --------
    >>> from course_utils.regimes import find_regimes, simulate_market
    >>> market = simulate_market()
    >>> results = {m: find_regimes(market.prices, method=m) for m in ("student", "kmeans")}
    >>> compare_regimes(results, truth=market.labels).scores["accuracy"].idxmax()
    'student'
    """
    given = []
    if isinstance(results, Mapping):
        given = list(results.values())
    if not given or not all(isinstance(result, Regimes) for result in given):
        raise InputError(
            "Give a dict of results by name: compare_regimes({'k-means': find_regimes(prices), "
            "'jump': find_regimes(prices, method='jump')})."
        )
    regimes = given[0].names
    if any(result.names != regimes for result in given):
        raise InputError("The results have different k, so their labels cannot be compared.")
    labels = pd.concat({key: found.labels for key, found in results.items()}, axis=1, join="inner")
    if truth is not None:
        _check_truth(truth, regimes)
        labels, truth = labels.align(truth.dropna(), join="inner", axis=0)
    if labels.empty:
        raise InputError("There is no date that all the labellings share.")

    agreement = pd.DataFrame({key: labels.eq(labels[key], axis=0).mean() for key in results})
    scores = pd.DataFrame({regime: labels.eq(regime).mean() for regime in regimes})
    scores["switches"] = [len(_spell_starts(labels[key])) for key in results]
    if truth is None:
        return RegimeComparison(labels, agreement, scores, None)
    lags = pd.DataFrame({key: _detection_lags(labels[key], truth) for key in results})
    scores["accuracy"] = labels.eq(truth, axis=0).mean()
    scores["detected"] = lags.notna().mean()
    scores["lag"] = lags.median()
    return RegimeComparison(labels, agreement, scores, len(lags))


def _check_truth(truth: pd.Series, regimes: tuple[str, ...]) -> None:
    if not isinstance(truth, pd.Series) or truth.index.has_duplicates:
        raise InputError("truth must be a Series with one regime name a date: market.labels.")
    unknown = [label for label in truth.dropna().unique() if label not in regimes]
    if unknown:
        raise InputError(f"truth holds {names(unknown)}; the regimes are {names(regimes, 12)}.")


def _spell_starts(labels: pd.Series) -> np.ndarray:
    """The positions at which the label changes."""
    values = labels.to_numpy(dtype=object)
    return np.flatnonzero(values[1:] != values[:-1]) + 1


def _detection_lags(labels: pd.Series, truth: pd.Series) -> np.ndarray:
    """For each true switch, the periods until the label is first right; NaN if it never is.

    A label that sat in the new regime all through the old one has detected nothing.
    """
    starts = _spell_starts(truth)
    true = truth.to_numpy(dtype=object)
    spells = np.split(labels.to_numpy(dtype=object), starts)
    lags = np.full(len(starts), np.nan)
    for switch, new in enumerate(true[starts]):
        right = spells[switch + 1] == new
        right_already = spells[switch] == new
        if right.any() and not right_already.all():
            lags[switch] = right.argmax()
    return lags
