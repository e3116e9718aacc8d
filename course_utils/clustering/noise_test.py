"""Whether clusters have a higher silhouette than the same method reaches on noise."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..base.compute.threads import map_threads
from ..base.errors import InputError
from ..base.time_order import in_time_order
from ..base.validation.dates import row_dates
from ..base.validation.tables import Table
from ..base.verdicts import monte_carlo_p_value
from .clusterers import Clusterer, cluster_sizes
from .null_models import DRAWS, null_models
from .silhouette import mean_silhouette

#: A large table is tested by the median of this many samples, so that no lucky one decides.
SAMPLES = 11
#: A kind of noise that comes close gets this many tables in all.
CLOSE_DRAWS = 199
#: With that many tables, a p-value in this range could cross 0.05 with another seed.
CLOSE_P_VALUES = (0.02, 0.10)
#: Above this p-value from the first tables, more of them would not bring it down to 0.05.
HOPELESS_P_VALUE = 0.2


@dataclass(frozen=True, eq=False)
class NoiseTest:
    """The tables of noise, a p-value for each kind, and what was set against them."""

    tables: pd.DataFrame
    p_values: pd.Series
    silhouette: float
    rows: int
    is_close: bool


@dataclass(frozen=True, eq=False)
class _Sample:
    X: np.ndarray
    labels: np.ndarray
    silhouette: float


def compare_with_noise(
    X: np.ndarray, labels: np.ndarray, clusterer: Clusterer, size: int, rng: np.random.Generator
) -> NoiseTest:
    """Set the silhouette of about ``size`` rows against tables of each kind of noise."""
    samples = _samples(X, labels, clusterer, size, rng)
    sample = samples[len(samples) // 2]
    # Another seed's median would most likely fall between the quartiles of these samples.
    low, high = np.quantile([each.silhouette for each in samples], [0.25, 0.75])
    sizes = cluster_sizes(sample.labels)
    draws = null_models(sample.X)

    def score(job: tuple[str, np.random.Generator]) -> tuple[str, float, int]:
        kind, rng = job
        noise = draws[kind](rng)
        found = clusterer.labels(noise, rng)
        return kind, mean_silhouette(noise, found), min(cluster_sizes(found), default=0)

    def score_tables(kinds: list[str], each: int) -> pd.DataFrame:
        repeated = np.repeat(kinds, each).tolist()
        jobs = zip(repeated, rng.spawn(len(repeated)), strict=True)
        scores = map_threads(score, jobs, clusterer.operations * sample.X.size)
        tables = pd.DataFrame(scores, columns=["reference", "silhouette", "smallest"])
        # Noise that scores well by cutting off a few outliers is another kind of result.
        tables["comparable"] = 2 * tables["smallest"] >= min(sizes, default=0)
        return tables

    tables = score_tables(list(draws), DRAWS)
    if len(sizes) < 2:  # fewer than 2 clusters beat nothing
        ones = pd.Series(1.0, pd.Index(list(draws), name="reference"), name="p-value")
        return NoiseTest(tables, ones, 0.0, len(sample.X), is_close=False)

    is_close = False
    close_kinds = _kinds_within_reach(tables, low)
    if close_kinds and _p_values(tables, high).max() <= HOPELESS_P_VALUE:
        more = score_tables(close_kinds, CLOSE_DRAWS - DRAWS)
        tables = pd.concat([tables, more], ignore_index=True)
        could_fail = _p_values(tables, low)[close_kinds].max() >= CLOSE_P_VALUES[0]
        could_pass = _p_values(tables, high).max() <= CLOSE_P_VALUES[1]
        is_close = bool(could_fail and could_pass)
    p_values = _p_values(tables, sample.silhouette)
    return NoiseTest(tables, p_values, sample.silhouette, len(sample.X), is_close)


def independent_rows(table: Table, labels: np.ndarray) -> int:
    """How many independent rows the table is worth: ``rows * (1 - rho) / (1 + rho)``.

    ``rho`` is the correlation between one row's offset from its centre and the next row's, for
    rows that have dates or are in time order. Other rows are taken as independent.
    """
    rows = len(labels)
    frame = pd.DataFrame(table.values, table.index)
    dates = None
    with suppress(InputError):  # dates that cannot be read leave the order of the rows to go by
        dates = row_dates(frame)
    if dates is None and not in_time_order(table.values):
        return rows

    centres = frame.groupby(labels).transform("mean").to_numpy()
    offsets = table.values - centres
    if dates is not None:
        offsets = offsets[dates.argsort(kind="stable")]
    squares = (offsets**2).sum()
    if squares == 0:
        return rows
    rho = (offsets[1:] * offsets[:-1]).sum() / squares
    if rho < 2 / np.sqrt(rows):  # no more than chance gives
        return rows
    return int(rows * (1 - rho) / (1 + rho))


def sample_rows(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of about ``size`` random rows, with at least one from each cluster."""
    if len(labels) <= size:
        return np.arange(len(labels))
    rows = rng.choice(len(labels), size, replace=False)
    clusters = np.flatnonzero(np.bincount(labels + 1)) - 1
    missed = np.setdiff1d(clusters, labels[rows])
    first_rows = [np.argmax(labels == cluster) for cluster in missed]
    return np.append(rows, first_rows).astype(np.intp)


def _samples(
    X: np.ndarray, labels: np.ndarray, clusterer: Clusterer, size: int, rng: np.random.Generator
) -> list[_Sample]:
    """The whole table, or samples of it by rising silhouette, clustered afresh as noise is."""
    if len(X) <= size:
        return [_Sample(X, labels, mean_silhouette(X, labels))]
    samples = []
    for _ in range(SAMPLES):
        rows = X[sample_rows(labels, size, rng)]
        found = clusterer.labels(rows, rng)
        samples.append(_Sample(rows, found, mean_silhouette(rows, found)))
    return sorted(samples, key=lambda sample: sample.silhouette)


def _p_values(tables: pd.DataFrame, silhouette: float) -> pd.Series:
    as_good = tables["comparable"] & (tables["silhouette"] >= silhouette)
    p_values = as_good.groupby(tables["reference"], sort=False).apply(monte_carlo_p_value)
    return p_values.rename("p-value")


def _kinds_within_reach(tables: pd.DataFrame, silhouette: float) -> list[str]:
    """The kinds whose best table is within a standard deviation of this silhouette, or above."""
    scores = tables[tables["comparable"]].groupby("reference", sort=False)["silhouette"]
    reach = scores.max() + scores.std().fillna(0)
    return list(reach.index[reach >= silhouette])
