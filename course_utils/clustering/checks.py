"""Whether the clusters that k-means found are more than it finds in anything."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.results import Result
from ..base.tables import Table, TableLike, as_table
from ..base.words import count
from .fitting import Seed, best_fit
from .inputs import check_k, check_seed
from .k_means import kmeans
from .references import score_noise
from .silhouette import mean_silhouette
from .stability import across_features, across_resamples, across_starts

#: The least agreement (adjusted Rand index) that counts as finding the same clusters again.
STABLE = 0.8
#: The largest p-value that counts as beating noise.
SIGNIFICANT = 0.05
#: Larger tables are sampled down to about this many rows for each kind of check.
STABILITY_ROWS, NOISE_ROWS = 5_000, 1_000
SAMPLES = 11
MAX_CLUSTERS, MAX_FEATURES = 100, 1_000

REFERENCE_NAMES = {
    "gaussian": "Gaussian",
    "uniform": "uniform",
    "heavy_tailed": "heavy-tailed",
    "one_peak": "one-peaked",
}
_QUESTIONS = {
    "starts": "Same clusters from other starts?",
    "resamples": "Same clusters from resampled rows?",
    "features": "Same clusters with a feature left out?",
    "noise": "Silhouette higher than in noise?",
}


@dataclass(frozen=True, eq=False, repr=False)
class ClusterCheck(Result):
    """The checks of one clustering, and the verdict that follows from them.

    Attributes
    ----------
    labels : array or Series of shape (rows,)
        The clusters that were checked: those of ``kmeans(X, k)`` with the same seed.
    silhouette : float
        Their mean silhouette.
    agreements : dict of Series
        For ``"starts"``, ``"resamples"`` and ``"features"``, each repeat's adjusted Rand index with
        ``labels``. The last is indexed by the features left out.
    noise : DataFrame
        A row for each table of noise: its ``reference``, ``silhouette``, ``smallest`` cluster, and
        whether that cluster is large enough for the table to be ``comparable``.
    tested_silhouette, tested_rows
        The silhouette that was set against noise, and the number of rows behind it. They are those
        of the whole table unless it was sampled.
    """

    labels: Any
    silhouette: float
    agreements: dict[str, pd.Series]
    noise: pd.DataFrame
    tested_silhouette: float
    tested_rows: int

    @cached_property
    def stabilities(self) -> pd.Series:
        """The median agreement over starts, the mean over resamples, the lowest over features."""
        summaries = {"starts": "median", "resamples": "mean", "features": "min"}
        values = {kind: self.agreements[kind].agg(how) for kind, how in summaries.items()}
        return pd.Series(values, name="agreement")

    @property
    def stability(self) -> float:
        """The lower of the stabilities across starts and across resamples."""
        return float(self.stabilities[["starts", "resamples"]].min())

    @cached_property
    def p_values(self) -> pd.Series:
        """For each kind of noise, ``(1 + tables that did as well) / (1 + tables)``."""
        as_good = self.noise["comparable"] & (self.noise["silhouette"] >= self.tested_silhouette)
        by_kind = as_good.groupby(self.noise["reference"], sort=False)
        return ((1 + by_kind.sum()) / (1 + by_kind.size())).rename("p-value")

    @property
    def p_value(self) -> float:
        """The largest of ``p_values``: the clusters have to beat every kind of noise."""
        return float(self.p_values.max())

    @property
    def failed(self) -> tuple[str, ...]:
        """Which of ``"starts"``, ``"resamples"`` and ``"noise"`` the clusters failed."""
        return tuple(check for check, result in self._results().items() if result == "fail")

    @property
    def supported(self) -> bool:
        """Whether the clusters beat noise and are stable across starts and resamples."""
        return not self.failed

    @property
    def verdict(self) -> str:
        """The conclusion, in a sentence."""
        clusters, failed = f"these {np.max(self.labels) + 1} clusters", self.failed
        if "noise" in failed:
            return f"Not supported: {clusters} are no better than k-means finds in noise."
        if failed:
            return f"Not supported: {clusters} beat noise, but they are unstable."
        return f"Supported: {clusters} beat noise and are stable."

    @property
    def reasons(self) -> tuple[str, ...]:
        """What the verdict rests on, and anything to be careful of, a sentence each."""
        return (self._noise_reason(), *self._stability_reasons(), *self._cautions())

    def headline(self) -> str:
        return "\n".join([self.verdict, *self.reasons])

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(
            {
                "question": _QUESTIONS,
                "measure": {**dict.fromkeys(self.agreements, "agreement"), "noise": "p-value"},
                "value": {**self.stabilities.to_dict(), "noise": self.p_value},
                "needs": {
                    **dict.fromkeys(self.agreements, f"at least {STABLE}"),
                    "noise": f"at most {SIGNIFICANT}",
                },
                "result": self._results(),
            }
        )
        return table.rename_axis("check")

    def _results(self) -> dict[str, str]:
        stable = self.stabilities >= STABLE
        results = {check: "pass" if passed else "fail" for check, passed in stable.items()}
        if not stable["features"]:  # real clusters may well show in one feature alone
            results["features"] = "caution" if len(self.agreements["features"]) else "not run"
        return {**results, "noise": "pass" if self.p_value <= SIGNIFICANT else "fail"}

    def _noise_reason(self) -> str:
        silhouette = f"Their silhouette, {self.silhouette:.2f}"
        if self.tested_rows < len(self.labels):
            silhouette += f" ({self.tested_silhouette:.2f} on the {self.tested_rows:,} rows tested)"
        kinds = [REFERENCE_NAMES[kind] for kind, p in self.p_values.items() if p > SIGNIFICANT]
        if not kinds:
            return f"{silhouette}, is higher than noise of the same shape gives."
        listed = " or ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))
        return f"{silhouette}, is within reach of {listed} noise of the same shape."

    def _stability_reasons(self) -> list[str]:
        changes = {"starts": "Other starts", "resamples": "Resampled rows"}
        return [
            f"{change} give {'different' if check in self.failed else 'much the same'} clusters."
            for check, change in changes.items()
        ]

    def _cautions(self) -> list[str]:
        cautions = []
        if self.supported and self._results()["features"] == "caution":
            cautions.append(
                f"Without feature {self.agreements['features'].idxmin()} the clusters change. That "
                "does not count against them, but make sure that you trust that feature."
            )
        smallest = int(np.bincount(self.labels).min())
        if smallest < 5:
            cautions.append(f"One cluster has only {count(smallest, 'row')}: look for outliers.")
        return cautions


def check_clusters(X: TableLike, k: int, *, random_state: Seed = 0) -> ClusterCheck:
    """Test the clusters of ``kmeans(X, k)``, and give a verdict with its reasons.

    The clusters are *supported* if they pass three checks:

    - **starts**: k-means finds much the same clusters from most other starts.
    - **resamples**: it does so on rows drawn with replacement.
    - **noise**: their mean silhouette is higher than k-means reaches on Gaussian, uniform,
      heavy-tailed and one-peaked noise of the same shape. Noise that scores well only by cutting
      off a cluster under half the size of the smallest one here does not count.

    A fourth, **features**, leaves out each feature in turn. It can only raise a caution.

    Rows are taken as independent, unless ``X`` is indexed by dates. Then the noise check uses only
    as many rows as they are worth, given how much each resembles the one before.

    Parameters
    ----------
    X : DataFrame, Series, array or list of shape (rows, features) or (rows,)
        Used as it is: ``standardise`` it first if the features have different units.
    k : int
        The number of clusters, at least 2.
    random_state : int
        The seed of the starts, samples and noise.
    """
    table = as_table(X)
    k = _check_size(table, check_k(table, k))
    fit = kmeans(X, k, random_state=random_state)
    values, labels = table.values, np.asarray(fit.labels)
    silhouette = mean_silhouette(values, labels)
    rng = np.random.default_rng(check_seed(random_state)).spawn(1)[0]

    rows = _sample(labels, STABILITY_ROWS, rng)
    repeat = values[rows], k, labels[rows], rng
    left_out = across_features(*repeat)
    agreements = {
        "starts": pd.Series(across_starts(*repeat)),
        "resamples": pd.Series(across_resamples(*repeat)),
        "features": pd.Series({table.column_names(j): a for j, a in left_out.items()}, dtype=float),
    }

    worth = _independent_rows(table, values - np.asarray(fit.centres)[labels])
    size = max(min(NOISE_ROWS, worth), 4 * k)
    if size < len(values):
        score, tested, tested_labels = _typical_sample(values, labels, size, rng)
    else:
        score, tested, tested_labels = silhouette, values, labels
    noise = score_noise(tested, k, rng)
    noise["comparable"] = 2 * noise["smallest"] >= np.bincount(tested_labels).min()
    return ClusterCheck(fit.labels, silhouette, agreements, noise, score, len(tested))


def _typical_sample(
    X: np.ndarray, labels: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[float, np.ndarray, np.ndarray]:
    """The silhouette, rows and labels of the median of several samples, so no lucky one decides.

    Each sample is clustered afresh, as each table of noise is.
    """
    samples = []
    for _ in range(SAMPLES):
        rows = X[_sample(labels, size, rng)]
        found = best_fit(rows, labels.max() + 1, random_state=rng).labels
        samples.append((mean_silhouette(rows, found), rows, found))
    return sorted(samples, key=lambda sample: sample[0])[SAMPLES // 2]


def _check_size(table: Table, k: int) -> int:
    rows, features = table.values.shape
    if k == 1:
        raise InputError("One cluster has nothing to be told apart from: k must be at least 2.")
    if k == rows:
        raise InputError(f"With k = {k}, each of the {rows} rows is a cluster. Choose a smaller k.")
    if k > MAX_CLUSTERS or features > MAX_FEATURES:
        raise InputError(
            f"check_clusters takes at most {MAX_CLUSTERS} clusters and {MAX_FEATURES:,} "
            f"features, and was given {k:,} and {features:,}."
        )
    return k


def _sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of about ``size`` random rows, with at least one from each cluster."""
    if len(labels) <= size:
        return np.arange(len(labels))
    rows = rng.choice(len(labels), size, replace=False)
    missed = np.flatnonzero(np.bincount(labels[rows], minlength=labels.max() + 1) == 0)
    return np.append(rows, [np.argmax(labels == cluster) for cluster in missed]).astype(np.intp)


def _independent_rows(table: Table, residuals: np.ndarray) -> int:
    """How many independent rows the table is worth: ``rows * (1 - rho) / (1 + rho)`` if dated.

    ``rho`` is the correlation between one date's offset from its centre and the next date's.
    """
    if not isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex) or not residuals.any():
        return len(residuals)
    residuals = residuals[table.index.argsort(kind="stable")]
    rho = (residuals[1:] * residuals[:-1]).sum() / (residuals**2).sum()
    if rho < 2 / np.sqrt(len(residuals)):  # no more than chance gives
        return len(residuals)
    return int(len(residuals) * (1 - rho) / (1 + rho))
