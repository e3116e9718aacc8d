"""The default rule: keep a cluster that the model needs, or that is related to the target.

Clusters stand in for one another, so a model seldom provably needs any one of them, and on a
small table the test of a drop has little power. A correlation has neither weakness, but misses
interactions. So each test covers for the other.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, compress
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from ..inputs.groups import Groups
from ..inputs.rows import Rows
from .correlation import RankedRows
from .measurement import Measurement
from .members import best_first
from .result import ClusterImportance, Relevance

#: Shuffles other clusters, with the models and rows that gave the result.
Measure: TypeAlias = Callable[[Groups], Measurement]


def with_relevance(
    result: ClusterImportance, rows: Rows, block: int | None, classifies: bool, measure: Measure
) -> ClusterImportance:
    """The result, with what ``rule="relevant"`` finds on these rows. Other rules need nothing."""
    if result.rule != "relevant":
        return result
    clusters = [rows.X.columns.get_indexer(cluster) for cluster in result.clusters]
    ranked = RankedRows(rows, block, classifies)
    by_column = ranked.p_values()
    by_cluster = _cluster_p_values(by_column, clusters)
    q_values = false_discovery_control(by_cluster)
    members = best_first(clusters, by_column, ranked, rows, block, classifies)

    reasons = pd.Series("", result.drops.columns, dtype=object, name="reason")
    # Two tests share alpha, so that pure noise passes either in at most that share of tables.
    # Skill alone is not enough: a model can follow a random walk for a while by luck.
    needed = result.significant.to_numpy()
    has_skill = result.model_p_value <= result.alpha / 2
    needs_some = needed.any() or _add_up(result, np.ones(len(clusters), dtype=bool))
    if (has_skill and needs_some) or q_values.min() <= result.alpha / 2:
        kept = needed | (q_values <= result.alpha)
        # The clusters left out get a second chance, so its false discoveries add to the first's.
        kept, partial_p_values = _with_partly_related(kept, members, ranked, result.alpha / 2)
        reasons[kept] = "related"
        reasons[needed] = "needed"
        if has_skill:
            together = _needed_together(kept, partial_p_values, result, measure)
            reasons[together] = "needed together"

    relevance = Relevance(
        reasons=reasons,
        p_values=pd.Series(by_cluster, reasons.index, name="correlation_p_value"),
        members=[list(rows.X.columns[cluster]) for cluster in members],
    )
    return replace(result, relevance=relevance)


def _cluster_p_values(by_column: np.ndarray, clusters: list[np.ndarray]) -> np.ndarray:
    """Simes's test that any member is related. It loses little power if they are near copies."""
    p_values = np.empty(len(clusters))
    for position, cluster in enumerate(clusters):
        ascending = np.sort(by_column[cluster])
        places = np.arange(1, len(cluster) + 1)
        p_values[position] = (ascending * len(cluster) / places).min()
    return p_values


def _with_partly_related(
    kept: np.ndarray, members: list[np.ndarray], ranked: RankedRows, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """Add clusters that are related to what the kept ones leave unexplained, until none is.

    Strong signals are noise to a weak one, which shows once they are taken out of the target.
    The p-values of the last round come too.
    """
    while True:
        best_members = np.array([cluster[0] for cluster in members])[kept]
        p_values = _cluster_p_values(ranked.p_values(given=best_members), members)
        p_values[kept] = 0
        passes = false_discovery_control(p_values) <= alpha
        if np.array_equal(passes, kept):
            return kept, p_values
        kept = passes


def _needed_together(
    kept: np.ndarray, p_values: np.ndarray, result: ClusterImportance, measure: Measure
) -> np.ndarray:
    """Clusters that are too faint to pass alone, but that a skilled model needs as a whole.

    While the drops of those left out add up to more than chance, the one with the most evidence
    is added: the smallest product of ``p_values`` and the p-value of its drop.
    """
    left_out = ~kept
    if not _add_up(result, left_out) or not _matter_as_one(result, left_out, measure):
        return np.zeros_like(kept)
    products = p_values * result.p_values.to_numpy()
    for cluster in products.argsort(kind="stable"):
        if not left_out[cluster]:
            continue
        if not _add_up(result, left_out):
            break
        left_out[cluster] = False
    return ~kept & ~left_out


def _matter_as_one(result: ClusterImportance, wanted: np.ndarray, measure: Measure) -> bool:
    """Whether the loss rises when these clusters are shuffled as one.

    A model can set correlated noise columns against one another. Each then has a drop, but
    they have none as a whole.
    """
    columns = list(chain.from_iterable(compress(result.clusters, wanted)))
    measured = measure(Groups(["left out"], [columns], result.columns))
    return bool(measured.drop.p_values()[0] <= result.alpha)


def _add_up(result: ClusterImportance, wanted: np.ndarray) -> bool:
    """Whether the drops of these clusters add up to more than chance.

    It is a second look at the same drops, so it gets half of alpha.
    """
    total = result.mean_drop.to_numpy()[wanted].sum()
    error = np.linalg.norm(result.standard_error.to_numpy()[wanted])
    return bool(error > 0 and ndtr(-total / error) <= result.alpha / 2)
