"""The result of cMDA, and the rules that select clusters from it."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.arguments import check_int, check_option
from ..base.errors import InputError
from ..base.results import Result
from ..base.words import count, names
from .groups import Cluster
from .losses import Losses
from .ranks import instability_curve, rank_scores, run_ranks


@dataclass(frozen=True, eq=False, repr=False)
class ClusterImportance(Result):
    """How much a model relies on each cluster. Clusters are in the order they were given.

    Attributes
    ----------
    clusters : list of lists of column names
    drops : DataFrame, runs by clusters
        The fall in score, which is the rise in loss, when the cluster is shuffled.
    scores : Series
        ``(1 / r_j) / sum(1 / r)`` for mean ranks ``r``.
    standard_error : Series
        Of the mean drop, over samples of validation rows. More runs do not shrink it.
    p_values : Series
        One-sided, that the mean drop is above zero; not yet multiplied by the clusters' number.
    model_p_value : float
        One-sided, that the model's predictions move with the target at all.
    significant, chosen : Series of bool
        Whether the cluster passes the test, and whether the rule selects it.
    selected : list
        The columns of the chosen clusters, in the order of ``X``.
    baseline : float
        The loss with nothing shuffled; with a scorer, minus its score.
    """

    clusters: list[Cluster]
    drops: pd.DataFrame
    scores: pd.Series
    standard_error: pd.Series
    p_values: pd.Series
    model_p_value: float
    significant: pd.Series
    chosen: pd.Series
    baseline: float
    loss: str
    rule: str
    alpha: float
    columns: pd.Index

    formats: ClassVar[dict[str, str]] = {
        "mean_rank": ".2f",
        "mean_drop": ".4g",
        "standard_error": ".2g",
        "p_value": ".2g",
    }

    @property
    def names(self) -> list[Hashable]:
        """The name of each cluster."""
        return list(self.scores.index)

    @property
    def selected(self) -> list[Hashable]:
        """The columns of the chosen clusters, in the order of ``X``."""
        return self._columns_of(self.chosen)

    @property
    def mean_drop(self) -> pd.Series:
        """Each cluster's drop, averaged over the runs."""
        return self.drops.mean().rename("mean_drop")

    @property
    def ranks(self) -> pd.DataFrame:
        """Runs by clusters: 1 for the largest drop; ties share their mean rank."""
        return run_ranks(self.drops)

    @property
    def instability(self) -> pd.Series:
        """By k: the root mean variance of the ranks of the k best clusters."""
        return instability_curve(self.drops)

    def top(self, n: int) -> list[Hashable]:
        """The columns of the ``n`` best clusters, and of any that tie with the last of them."""
        return self._columns_of(
            self.scores.rank(method="min", ascending=False) <= check_int(n, "n")
        )

    def headline(self) -> str:
        plain = all(len(cluster) == 1 for cluster in self.clusters)
        unit, n_clusters = "feature" if plain else "cluster", len(self.clusters)
        if self.chosen.any():
            features = "" if plain else f" ({count(len(self.selected), 'feature')})"
            untested = " The rank rule does not test them against chance." * (self.rule == "rank")
            return (
                f"Selected {self.chosen.sum()} of {count(n_clusters, unit)}{features}, by "
                f"{self.loss} over {count(len(self.drops), 'run')}.{untested}{self._passed_over()}"
            )
        if self.rule == "tested" and self.standard_error.isna().all():
            why = "the validation rows all have one date, which leaves nothing to test with"
        elif self.rule == "tested" and self.model_p_value > self.alpha:
            why = (
                "the model's predictions are no closer to the target than chance allows "
                f"(p = {self.model_p_value:.2f})"
            )
        elif self.scores.nunique() == 1:
            why = f"the scores are all tied, so no {unit} is above the mean"
        else:
            why = f"no leading {unit} has a drop that can be told from zero"
        return (
            f"Found nothing to select among {count(n_clusters, unit)}: {why}.{self._passed_over()}"
        )

    def table(self) -> pd.DataFrame:
        """The clusters from best to worst."""
        table = pd.DataFrame(
            {
                "features": [len(cluster) for cluster in self.clusters],
                "score": self.scores,
                "mean_rank": self.ranks.mean(),
                "mean_drop": self.mean_drop,
                "standard_error": self.standard_error,
                "p_value": self.p_values,
                "selected": self.chosen,
            }
        )
        return table.sort_values(["score", "mean_drop"], ascending=False)

    def _passed_over(self) -> str:
        left_out = self.scores[self.significant & ~self.chosen].sort_values(ascending=False)
        if left_out.empty:
            return ""
        return f"\nPassed the test, but scored below the mean: {names(left_out.index, 3)}."

    def _columns_of(self, wanted: pd.Series) -> list[Hashable]:
        clusters = (cluster for cluster, keep in zip(self.clusters, wanted, strict=True) if keep)
        members = {column for cluster in clusters for column in cluster}
        return [column for column in self.columns if column in members]


def check_rule(rule: str, alpha: float) -> None:
    """Refuse an unknown rule or an impossible level, before any long work starts."""
    check_option(rule, "rule", ("tested", "rank"))
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"alpha must be between 0 and 1, such as 0.05, not {alpha!r}.")


def select(
    losses: Losses, groups: dict[Hashable, Cluster], columns: pd.Index, rule: str, alpha: float
) -> ClusterImportance:
    """Score the clusters and apply the rule.

    ``"rank"`` keeps clusters whose score exceeds the mean, 1 / K. ``"tested"`` also requires
    that the model has some skill (p <= alpha) and that the cluster's drop is above zero
    (p <= alpha / K). If all clusters tie, that test alone decides.
    """
    index = pd.Index(list(groups), name="cluster", tupleize_cols=False)
    # Batched arithmetic can differ in its last digits where the model ignores a cluster.
    real = np.abs(losses.drops) > 1e-12 * abs(losses.baseline)
    drops = pd.DataFrame(np.where(real, losses.drops, 0.0), columns=index).rename_axis("run")
    scores = rank_scores(drops)
    p_values = pd.Series(
        np.where(real.any(axis=0), losses.tested_drop.p_values(), 1), index, name="p_value"
    )
    model_p_value = float(losses.skill.p_values()[0])

    significant = (p_values <= alpha / len(index)) & (drops.mean() > 0) & (model_p_value <= alpha)
    chosen = scores > 1 / len(index) + 1e-12
    if rule == "tested":
        chosen = significant & (chosen | (scores.nunique() == 1))
    return ClusterImportance(
        clusters=list(groups.values()),
        drops=drops,
        scores=scores,
        standard_error=pd.Series(np.sqrt(losses.drop.variance), index, name="standard_error"),
        p_values=p_values,
        model_p_value=model_p_value,
        significant=significant.rename("significant"),
        chosen=chosen.rename("selected"),
        baseline=losses.baseline,
        loss=losses.loss,
        rule=rule,
        alpha=alpha,
        columns=columns,
    )
