"""Whether the clusters that a method found are more than it finds in anything."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..base.errors import InputError
from ..base.validation.seeds import Seed, as_generator
from ..base.validation.tables import Table, TableLike, as_table
from ..base.verdicts import SIGNIFICANT
from .agreement import adjusted_rand_of_numbers
from .check_result import ClusterCheck, Outcome
from .check_wording import reasons_for, verdict_for
from .clusterers import Clusterer, KMeansClusterer, SklearnClusterer, cluster_sizes
from .gaps import pairs_without_gap
from .inputs import check_k
from .noise_test import compare_with_noise, independent_rows, sample_rows
from .silhouette import mean_silhouette
from .stability import STABLE, close_calls, repeat_clustering, summarise
from .ties import columns_behind_split

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


#: Larger tables are sampled down to about this many rows for each kind of check.
STABILITY_ROWS = 5_000
NOISE_ROWS = 1_000
MAX_CLUSTERS = 100
MAX_FEATURES = 1_000
#: The search for another k goes up to this, and checks this many of the best in full.
LARGEST_OTHER_K = 10
OTHER_KS_CHECKED = 2
#: Further fits that show whether the gaps depend on the seed.
GAP_REFITS = 8
#: This many of them must have the other outcome. One alone can be a freak cut.
GAP_REVERSALS = 2


def check_clusters(
    X: TableLike,
    k: int | None = None,
    clusterer: "BaseEstimator | None" = None,
    *,
    random_state: Seed = 0,
) -> ClusterCheck:
    """Test the clusters of ``kmeans(X, k)`` or of another method, and give a verdict.

    The clusters are *supported* if they pass four checks:

    - **starts**: the method finds much the same clusters from most other starts.
    - **resamples**: it does so on rows drawn with replacement.
    - **noise**: their mean silhouette is higher than the method reaches on Gaussian, uniform,
      heavy-tailed and one-peaked noise of the same shape. Noise that scores well only by cutting
      off a cluster under half the size of the smallest one here does not count.
    - **gaps**: there is a gap between each two clusters, so no cut runs through one peak.

    A fifth, **features**, leaves out each feature in turn. It can only raise a caution.

    If the clusters fail, other k are tried, and ``supported_k`` gives one that passes. A verdict
    that another seed could reverse is ``borderline``, and says so.

    Clusters that only sort the rows by a column with a few values, such as yes and no, cannot be
    told from noise in that column. They are not supported, and the verdict says why.

    Rows that have dates, or that resemble their neighbours as a time series does, are not
    independent. They count for only as many independent rows as they are worth.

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

    Examples
    --------
    >>> from course_utils.clustering import simulate_blobs
    >>> X = simulate_blobs([[0, 0], [8, 0], [4, 7]])
    >>> check_clusters(X, 3).verdict
    'Supported: these 3 clusters beat noise and are stable.'
    >>> check_clusters(X, 4).supported_k
    3
    """
    table = as_table(X)
    method = _method(table, k, clusterer)
    check = _run_checks(table, method, as_generator(random_state))
    if not check.supported and method.takes_k:
        other_k = _find_supported_k(table, check, clusterer, random_state)
        check = replace(check, supported_k=other_k)
    return replace(
        check,
        verdict=verdict_for(check, method.name),
        reasons=tuple(reasons_for(check, k, method.name)),
    )


def _run_checks(table: Table, method: Clusterer, rng: np.random.Generator) -> ClusterCheck:
    """The evidence on one clustering, not yet put into words."""
    X = table.values
    labels = method.first_labels(X, rng)
    rng = rng.spawn(1)[0]

    rows = sample_rows(labels, STABILITY_ROWS, rng)
    agreements = repeat_clustering(Table(X[rows], None, table.columns), labels[rows], method, rng)
    stabilities = summarise(agreements)
    results = {check: _outcome(check, value) for check, value in stabilities.items()}
    close = close_calls(agreements)

    independent = independent_rows(table, labels)
    fewest_rows = 4 * max(labels.max() + 1, 2)
    size = max(min(NOISE_ROWS, independent), fewest_rows)
    noise = compare_with_noise(X, labels, method, size, rng)
    p_value = float(noise.p_values.max())
    results["noise"] = "pass" if p_value <= SIGNIFICANT else "fail"
    if noise.is_close:
        close.append("noise")

    without_gap = []
    results["gaps"] = "not run"  # there is no sense in looking for gaps in plain noise
    if results["noise"] == "pass" or noise.is_close:
        without_gap = pairs_without_gap(X, labels, independent / len(X))
        results["gaps"] = "fail" if without_gap else "pass"
        if _gaps_hang_on_seed(X[rows], labels[rows], method, independent / len(X), rng):
            close.append("gaps")

    # One-peaked noise keeps a column's steps, so it splits along a few values as the table does.
    split_along: tuple[str, ...] = ()
    if list(noise.p_values.index[noise.p_values > SIGNIFICANT]) == ["one_peak"]:
        split_along = columns_behind_split(table, labels)

    supported = "fail" not in results.values()
    return ClusterCheck(
        supported=supported,
        verdict="",
        reasons=(),
        p_value=p_value,
        labels=table.by_row(labels, "cluster"),
        silhouette=mean_silhouette(X, labels),
        results=results,
        agreements=agreements,
        stabilities=stabilities,
        noise=noise.tables,
        p_values=noise.p_values,
        tested_silhouette=noise.silhouette,
        tested_rows=noise.rows,
        without_gap=tuple(without_gap),
        close_calls=tuple(close),
        supported_k=len(cluster_sizes(labels)) if supported else None,
        split_along=split_along,
    )


def _gaps_hang_on_seed(
    X: np.ndarray, labels: np.ndarray, method: Clusterer, row_worth: float, rng: np.random.Generator
) -> bool:
    """Another seed may end at slightly other clusters, which may gain or lose a gap."""
    if not method.is_random:
        return False
    all_have_gaps = not pairs_without_gap(X, labels, row_worth)
    reversals = 0
    for _ in range(GAP_REFITS):
        found = method.labels(X, rng)
        if adjusted_rand_of_numbers(labels + 1, found + 1) == 1:
            continue
        if all_have_gaps != (not pairs_without_gap(X, found, row_worth)):
            reversals += 1
    return reversals >= GAP_REVERSALS


def _outcome(check: str, stability: float) -> Outcome:
    if np.isnan(stability):
        return "not run"
    if stability >= STABLE:
        return "pass"
    if check == "features":  # real clusters may lie in one feature
        return "caution"
    return "fail"


def _find_supported_k(
    table: Table, failed: ClusterCheck, clusterer: "BaseEstimator | None", random_state: Seed
) -> int | None:
    """Another k that clearly passes. Those with gaps and the highest silhouettes are checked."""
    rng = as_generator(random_state)
    labels = np.asarray(failed.labels)
    failed_k = len(cluster_sizes(labels))
    X = table.values[sample_rows(labels, NOISE_ROWS, rng)]
    distinct_rows = len(np.unique(X, axis=0))
    largest = min(max(LARGEST_OTHER_K, failed_k + 2), MAX_CLUSTERS, distinct_rows, len(X) // 4)

    silhouettes = {}
    for k in range(2, largest + 1):
        if k == failed_k:
            continue
        found = _method(table, k, clusterer).labels(X, rng)
        if len(cluster_sizes(found)) == k and not pairs_without_gap(X, found):
            silhouettes[k] = mean_silhouette(X, found)

    best_first = sorted(silhouettes, key=lambda k: -silhouettes[k])
    for k in best_first[:OTHER_KS_CHECKED]:
        check = _run_checks(table, _method(table, k, clusterer), as_generator(random_state))
        if check.supported and not check.borderline:
            return k
    return None


def _method(table: Table, k: int | None, clusterer: "BaseEstimator | None") -> Clusterer:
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
    if clusterer is None:
        return KMeansClusterer(check_k(table, k))
    return SklearnClusterer(clusterer, k)
