"""Whether the clusters that a method found are more than it finds in anything."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..base.compute.threads import map_threads
from ..base.errors import InputError
from ..base.validation.seeds import Seed, as_generator
from ..base.validation.tables import Table, TableLike, as_table
from ..base.verdicts import SIGNIFICANT, Verdict, monte_carlo_p_value
from ..base.words import count
from .agreement import adjusted_rand_of_numbers
from .clusterers import Clusterer, KMeansClusterer, SklearnClusterer, cluster_sizes
from .inputs import check_k
from .null_models import NOISE_NAMES, score_noise
from .silhouette import mean_silhouette

#: The least agreement (adjusted Rand index) that counts as finding the same clusters again.
STABLE = 0.8
#: Larger tables are sampled down to about this many rows for each kind of check.
STABILITY_ROWS = 5_000
NOISE_ROWS = 1_000
REPEATS = 20
SAMPLES = 11
#: The most times that features are left out.
FEATURE_GROUPS = 10
MAX_CLUSTERS = 100
MAX_FEATURES = 1_000

_SUMMARIES = {"starts": "median", "resamples": "mean", "features": "min"}
_QUESTIONS = {
    "starts": "Same clusters from other starts?",
    "resamples": "Same clusters from resampled rows?",
    "features": "Same clusters with a feature left out?",
    "noise": "Silhouette higher than in noise?",
}


@dataclass(frozen=True, eq=False, repr=False)
class ClusterCheck(Verdict):
    """The verdict on one clustering, and the checks that it follows from.

    Attributes
    ----------
    labels : array or Series of shape (rows,)
        The clusters that were checked: by default those of ``kmeans(X, k)`` with the same seed.
    silhouette : float
        Their mean silhouette.
    results : dict
        For each check, ``"pass"``, ``"fail"``, ``"caution"`` or ``"not run"``.
    agreements : dict of Series
        For ``"starts"``, ``"resamples"`` and ``"features"``, each repeat's adjusted Rand index with
        ``labels``. The last is indexed by the features left out.
    stabilities : Series
        The median agreement over starts, the mean over resamples and the lowest over features.
    noise : DataFrame
        A row for each table of noise: its ``reference``, ``silhouette``, ``smallest`` cluster, and
        whether that cluster is large enough for the table to be ``comparable``.
    p_values : Series
        One for each kind of noise. The clusters have to beat them all: ``p_value`` is the largest.
    tested_silhouette, tested_rows
        The silhouette that was set against noise, and the number of rows behind it. They are those
        of the whole table unless it was sampled.
    """

    labels: Any
    silhouette: float
    results: dict[str, str]
    agreements: dict[str, pd.Series]
    stabilities: pd.Series
    noise: pd.DataFrame
    p_values: pd.Series
    tested_silhouette: float
    tested_rows: int

    @property
    def stability(self) -> float:
        """The lower of the stabilities across starts and across resamples."""
        return float(self.stabilities[["starts", "resamples"]].min())

    @property
    def failed(self) -> tuple[str, ...]:
        """Which of ``"starts"``, ``"resamples"`` and ``"noise"`` the clusters failed."""
        return tuple(check for check, result in self.results.items() if result == "fail")

    def table(self) -> pd.DataFrame:
        columns = {
            "question": _QUESTIONS,
            "measure": ["agreement"] * 3 + ["p-value"],
            "value": [*self.stabilities, self.p_value],
            "needs": [f"at least {STABLE}"] * 3 + [f"at most {SIGNIFICANT}"],
            "result": self.results,
        }
        return pd.DataFrame(columns, pd.Index(list(_QUESTIONS), name="check"))


def check_clusters(
    X: TableLike, k: int | None = None, clusterer: Any = None, *, random_state: Seed = 0
) -> ClusterCheck:
    """Test the clusters of ``kmeans(X, k)`` or of another method, and give a verdict.

    The clusters are *supported* if they pass three checks:

    - **starts**: the method finds much the same clusters from most other starts.
    - **resamples**: it does so on rows drawn with replacement.
    - **noise**: their mean silhouette is higher than the method reaches on Gaussian, uniform,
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
        The number of clusters, at least 2. It may be left to a ``clusterer``.
    clusterer : scikit-learn clusterer or mixture, optional
        Copies of it are fitted, with k as their ``n_clusters`` or ``n_components``. If it has
        neither, the clusters that it finds are checked, with a caution if there are not k.
    random_state : int, Generator, RandomState or None
        The seed of the starts, samples and noise.
    """
    table = as_table(X)
    rng = as_generator(random_state)
    method = _method(table, k, clusterer)
    labels = method.first_labels(table.values, rng)
    silhouette = mean_silhouette(table.values, labels)
    rng = rng.spawn(1)[0]

    rows = _sample(labels, STABILITY_ROWS, rng)
    repeats = _agreements(Table(table.values[rows], None, table.columns), labels[rows], method, rng)
    stabilities = pd.Series({check: repeats[check].agg(how) for check, how in _SUMMARIES.items()})

    score = silhouette
    tested = table.values
    tested_labels = labels
    size = max(min(NOISE_ROWS, _independent_rows(table, labels)), 4 * max(labels.max() + 1, 2))
    if size < len(labels):
        score, tested, tested_labels = _typical_sample(table.values, labels, method, size, rng)
    noise = score_noise(tested, method, rng)
    sizes = cluster_sizes(tested_labels)
    noise["comparable"] = 2 * noise["smallest"] >= min(sizes, default=0)
    as_good = noise["comparable"] & (noise["silhouette"] >= score)
    as_good |= len(sizes) < 2  # fewer than 2 clusters beat nothing
    p_values = as_good.groupby(noise["reference"], sort=False).apply(monte_carlo_p_value)

    results = _results(stabilities, p_values.max())
    check = ClusterCheck(
        supported="fail" not in results.values(),
        verdict=_verdict(results, len(cluster_sizes(labels)), method.name),
        reasons=(),
        p_value=float(p_values.max()),
        labels=table.by_row(labels, "cluster"),
        silhouette=silhouette,
        results=results,
        agreements=repeats,
        stabilities=stabilities.rename("agreement"),
        noise=noise,
        p_values=p_values.rename("p-value"),
        tested_silhouette=score,
        tested_rows=len(tested),
    )
    return replace(check, reasons=tuple(_reasons(check, labels, k, method.name)))


def _method(table: Table, k: Any, clusterer: Any) -> Clusterer:
    rows, features = table.values.shape
    if k is not None or clusterer is None:
        k = check_k(table, k)
    if k == 1:
        raise InputError("One cluster has nothing to be told apart from: k must be at least 2.")
    if k == rows:
        raise InputError(f"With k = {k}, each of the {rows} rows is a cluster. Choose a smaller k.")
    if (k or 0) > MAX_CLUSTERS or features > MAX_FEATURES:
        raise InputError(
            f"check_clusters takes at most {MAX_CLUSTERS} clusters and {MAX_FEATURES:,} "
            f"features, and was given k = {k} and {features:,} features."
        )
    check_k(table, 2)  # noise cannot be shaped like a single point
    return KMeansClusterer(k) if clusterer is None else SklearnClusterer(clusterer, k)


def _agreements(
    table: Table, labels: np.ndarray, clusterer: Clusterer, rng: np.random.Generator
) -> dict[str, pd.Series]:
    """Adjusted Rand indices between ``labels`` and the clusters of each repeat.

    ``"features"`` leaves out each feature in turn, or each tenth of them. ``"starts"`` runs from
    other starts, if the method has any. ``"resamples"`` fits rows drawn with replacement.
    """
    X = table.values
    width = table.values.shape[1]

    def agreement(rows: np.ndarray | slice, found: np.ndarray) -> float:
        return adjusted_rand_of_numbers(labels[rows] + 1, found + 1)  # -1 is one more group

    def refit(X: np.ndarray, n_init: int = 10) -> float:
        return agreement(slice(None), clusterer.labels(X, rng, n_init))

    def resample(rng: np.random.Generator) -> float:
        return agreement(*clusterer.resampled(X, rng.integers(len(X), size=len(X)), rng))

    groups = np.array_split(rng.permutation(width), min(width, FEATURE_GROUPS)) if width > 1 else []
    features = {table.column_names(np.sort(out)): refit(np.delete(X, out, 1)) for out in groups}
    starts = [refit(X, n_init=1) for _ in range(REPEATS if clusterer.is_random else 0)]
    resamples = map_threads(resample, rng.spawn(REPEATS), clusterer.operations * X.size)
    found = {"starts": starts, "resamples": resamples, "features": features}
    return {check: pd.Series(values, dtype=float) for check, values in found.items()}


def _results(stabilities: pd.Series, p_value: float) -> dict[str, str]:
    results = {}
    for check, value in stabilities.items():
        low = "caution" if check == "features" else "fail"  # real clusters may lie in one feature
        results[check] = "not run" if np.isnan(value) else "pass" if value >= STABLE else low
    return {**results, "noise": "pass" if p_value <= SIGNIFICANT else "fail"}


def _verdict(results: dict[str, str], found: int, method: str) -> str:
    if found < 2:
        return f"Not supported: {method} finds {'only one cluster' if found else 'no cluster'}."
    if results["noise"] == "fail":
        return f"Not supported: these {found} clusters are no better than {method} finds in noise."
    if "fail" in results.values():
        return f"Not supported: these {found} clusters beat noise, but they are unstable."
    return f"Supported: these {found} clusters beat noise and are stable."


def _reasons(check: ClusterCheck, labels: np.ndarray, k: int | None, method: str) -> Iterator[str]:
    sizes = cluster_sizes(labels)
    if outside := len(labels) - sizes.sum():
        yield f"{method} leaves {count(outside, 'row')} in no cluster, with a silhouette of 0."
    if len(sizes) < 2:
        yield "At least 2 clusters are needed, so that there is something to tell apart."
        return
    silhouette = f"Their silhouette, {check.silhouette:.2f}"
    if check.tested_rows < len(labels):
        silhouette += f" ({check.tested_silhouette:.2f} on the {check.tested_rows:,} rows tested)"
    if kinds := [NOISE_NAMES[kind] for kind, p in check.p_values.items() if p > SIGNIFICANT]:
        listed = " or ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))
        yield f"{silhouette}, is within reach of {listed} noise of the same shape."
    else:
        yield f"{silhouette}, is higher than noise of the same shape gives."
    for name, change in ("starts", "Other starts"), ("resamples", "Resampled rows"):
        if outcome := {"pass": "much the same", "fail": "different"}.get(check.results[name]):
            yield f"{change} give {outcome} clusters."
    if k not in (None, len(sizes)):
        yield f"{method} finds {len(sizes)} clusters, not k = {k}. The verdict is on those."
    if check.supported and check.results["features"] == "caution":
        yield (
            f"Without feature {check.agreements['features'].idxmin()} the clusters change. That "
            "does not count against them, but make sure that you trust that feature."
        )
    if sizes.min() < 5:
        yield f"One cluster has only {count(sizes.min(), 'row')}: look for outliers."


def _typical_sample(
    X: np.ndarray, labels: np.ndarray, method: Clusterer, size: int, rng: np.random.Generator
) -> tuple[float, np.ndarray, np.ndarray]:
    """The silhouette, rows and labels of the median of several samples, so no lucky one decides.

    Each sample is clustered afresh, as each table of noise is.
    """
    samples = []
    for _ in range(SAMPLES):
        rows = X[_sample(labels, size, rng)]
        found = method.labels(rows, rng)
        samples.append((mean_silhouette(rows, found), rows, found))
    return sorted(samples, key=lambda sample: sample[0])[SAMPLES // 2]


def _sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of about ``size`` random rows, with at least one from each cluster."""
    if len(labels) <= size:
        return np.arange(len(labels))
    rows = rng.choice(len(labels), size, replace=False)
    missed = np.flatnonzero(np.bincount(labels + 1)) - 1
    missed = missed[~np.isin(missed, labels[rows])]
    return np.append(rows, [np.argmax(labels == cluster) for cluster in missed]).astype(np.intp)


def _independent_rows(table: Table, labels: np.ndarray) -> int:
    """How many independent rows the table is worth: ``rows * (1 - rho) / (1 + rho)`` if dated.

    ``rho`` is the correlation between one date's offset from its centre and the next date's.
    """
    if not isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex):
        return len(labels)
    centres = pd.DataFrame(table.values).groupby(labels).transform("mean").to_numpy()
    offsets = (table.values - centres)[table.index.argsort(kind="stable")]
    rho = (offsets[1:] * offsets[:-1]).sum() / ((offsets**2).sum() or 1)
    if rho < 2 / np.sqrt(len(labels)):  # no more than chance gives
        return len(labels)
    return int(len(labels) * (1 - rho) / (1 + rho))
