"""The findings of ``check_clusters``, in sentences."""

from collections.abc import Iterator

import numpy as np

from ..base.verdicts import SIGNIFICANT
from ..base.words import count, listing
from .check_result import ClusterCheck
from .clusterers import cluster_sizes
from .null_models import NOISE_NAMES

_CHANGES = {"starts": "Other starts", "resamples": "Resampled rows"}


def verdict_for(check: ClusterCheck, method: str) -> str:
    """The conclusion, in one sentence."""
    found = len(cluster_sizes(np.asarray(check.labels)))
    if found == 0:
        return f"Not supported: {method} finds no cluster."
    if found == 1:
        return f"Not supported: {method} finds only one cluster."
    these = f"these {found} clusters"
    if check.split_along:
        return f"Cannot be judged: {these} follow {_features(check)}, with only a few values."
    if check.borderline:
        outcome = "pass" if check.supported else "fail"
        return f"Borderline: {these} only just {outcome}, and another seed could reverse that."
    if "noise" in check.failed:
        return f"Not supported: {these} are no better than {method} finds in noise."
    if "starts" in check.failed or "resamples" in check.failed:
        return f"Not supported: {these} beat noise, but they are unstable."
    if "gaps" in check.failed:
        return f"Not supported: {these} beat noise, but not all have a gap between them."
    return f"Supported: {these} beat noise and are stable."


def reasons_for(check: ClusterCheck, k: int | None, method: str) -> Iterator[str]:
    """What the verdict rests on, and what to be careful of. ``k`` is what the user asked for."""
    sizes = cluster_sizes(np.asarray(check.labels))
    outside = len(check.labels) - sizes.sum()
    if outside > 0:
        yield f"{method} leaves {count(outside, 'row')} in no cluster, with a silhouette of 0."
    if len(sizes) < 2:
        yield "At least 2 clusters are needed, so that there is something to tell apart."
        return
    yield _against_noise(check)
    for name, change in _CHANGES.items():
        if check.results[name] == "pass":
            yield f"{change} give much the same clusters."
        elif check.results[name] == "fail":
            yield f"{change} give different clusters."
    if check.without_gap:
        yield _missing_gaps(check.without_gap)
    if check.borderline:
        yield f"It is close on {listing(check.close_calls)}. Do not rely on these clusters yet."
    elif "noise" in check.close_calls:
        yield "The noise check is borderline: another seed could reverse it, but not the verdict."
    if not check.supported and check.supported_k is not None:
        yield f"The data do support k = {check.supported_k}."
    if k not in (None, len(sizes)):
        yield f"{method} finds {len(sizes)} clusters, not k = {k}. The verdict is on those."
    if check.supported and check.results["features"] == "caution":
        yield (
            f"Without feature {check.agreements['features'].idxmin()} the clusters change. That "
            "does not count against them, but make sure that you trust that feature."
        )
    if sizes.min() < 5:
        yield f"One cluster has only {count(sizes.min(), 'row')}: look for outliers."


def _against_noise(check: ClusterCheck) -> str:
    silhouette = f"Their silhouette, {check.silhouette:.2f}"
    if check.tested_rows < len(check.labels):
        silhouette += f" ({check.tested_silhouette:.2f} on the {check.tested_rows:,} rows tested)"
    if check.split_along:
        return (
            f"{silhouette}, is higher than smooth noise gives. But tossed coins or dice would "
            "split as cleanly, so only you can say whether those values mark real groups."
        )
    as_good = [NOISE_NAMES[kind] for kind, p in check.p_values.items() if p > SIGNIFICANT]
    if as_good:
        return f"{silhouette}, is within reach of {listing(as_good, 'or')} noise of the same shape."
    return f"{silhouette}, is higher than noise of the same shape gives."


def _features(check: ClusterCheck) -> str:
    if len(check.split_along) == 1:
        return f"feature {check.split_along[0]}"
    return f"features {listing(check.split_along)}"


def _missing_gaps(pairs: tuple[tuple[int, int], ...]) -> str:
    first, second = pairs[0]
    sentence = f"No gap shows between clusters {first} and {second}: they look like one group, cut."
    if len(pairs) > 1:
        sentence += f" The same goes for {count(len(pairs) - 1, 'other pair')}."
    return sentence
