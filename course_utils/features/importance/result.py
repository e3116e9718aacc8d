"""From any table of importances to ranks, scores and the clusters to keep."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int, check_option
from ...base.validation.tables import as_table, matching_columns
from ...base.words import count, names
from ..inputs.rows import Cluster, Groups, as_frame, as_groups


@dataclass(frozen=True, eq=False, repr=False)
class ClusterImportance(Result):
    """How much a model relies on each cluster. Clusters are in the order they were given.

    Attributes
    ----------
    clusters : list of lists of column names
    drops : DataFrame, runs by clusters
        The fall in score, which is the rise in loss, when the cluster is shuffled. Or the
        importances given to :func:`select_clusters`.
    p_values : Series
        One-sided, that the mean drop is above zero: ``mean_drop / standard_error`` in Student's t.
    model_p_value : float
        One-sided, that the model's predictions move with the target at all.
    baseline : float
        The loss with nothing shuffled; with a scorer, minus its score.
    """

    clusters: list[Cluster]
    drops: pd.DataFrame
    columns: pd.Index
    rule: str
    alpha: float
    p_values: pd.Series
    model_p_value: float
    baseline: float = np.nan
    loss: str = "importance"
    label: str = "Importance"  # of the drops, on a plot's axis
    measurement: Any = None  # from cluster_importance, for pooling folds

    formats: ClassVar[dict[str, str]] = {
        "mean_rank": ".2f",
        "mean_drop": ".4g",
        "standard_error": ".2g",
        "p_value": ".2g",
    }

    @cached_property
    def scores(self) -> pd.Series:
        """``(1 / r_j) / sum(1 / r)`` for mean ranks ``r``."""
        return rank_scores(self.drops)

    @property
    def q_values(self) -> pd.Series:
        """The lowest false discovery rate at which each cluster passes (Benjamini and Hochberg)."""
        q = pd.Series(false_discovery_control(self.p_values.fillna(1)), self.p_values.index)
        return q.where(self.p_values.notna()).rename("q_value")

    @property
    def significant(self) -> pd.Series:
        """Whether each cluster passes the test, which needs a model with some skill."""
        passes = (self.q_values <= self.alpha) & (self.mean_drop > 0)
        return (passes & (not self.model_p_value > self.alpha)).rename("significant")

    @cached_property
    def chosen(self) -> pd.Series:
        """Whether the rule selects each cluster."""
        above_mean = self.scores > 1 / len(self.clusters) + 1e-12
        return (self.significant if self.rule == "tested" else above_mean).rename("selected")

    @property
    def standard_error(self) -> pd.Series:
        """Of the mean drop, over samples of validation rows. More runs do not shrink it."""
        known = self.measurement and self.measurement.is_drop
        variance = self.measurement.drop.variance if known else np.nan
        return pd.Series(np.sqrt(variance), self.drops.columns, name="standard_error")

    @property
    def names(self) -> list[Hashable]:
        """The name of each cluster."""
        return list(self.drops.columns)

    @property
    def unit(self) -> str:
        """What was ranked: ``"cluster"``, or ``"feature"`` if each stands alone."""
        return "feature" if all(len(cluster) == 1 for cluster in self.clusters) else "cluster"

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
        places = self.scores.rank(method="min", ascending=False)
        return self._columns_of(places <= check_int(n, "n"))

    def headline(self) -> str:
        unit, among = self.unit, count(len(self.clusters), self.unit)
        if self.chosen.any():
            features = "" if unit == "feature" else f" ({count(len(self.selected), 'feature')})"
            untested = " The rank rule does not test them against chance." * (self.rule == "rank")
            if self.rule == "tested" and self.measurement and not self.measurement.is_drop:
                untested = " The test is of the rise in loss when each is shuffled."
            return (
                f"Selected {self.chosen.sum()} of {among}{features}, by "
                f"{self.loss} over {count(len(self.drops), 'run')}.{untested}{self._passed_over()}"
            )
        if self.rule == "tested" and self.measurement and not self.measurement.drop.freedom:
            why = "the validation rows all have one date, which leaves nothing to test with"
        elif self.rule == "tested" and self.model_p_value > self.alpha:
            why = (
                "the model's predictions are no closer to the target than chance allows "
                f"(p = {self.model_p_value:.2f})"
            )
        elif self.rule == "rank":
            why = f"the scores are all tied, so no {unit} is above the mean"
        else:
            why = f"no {unit} has a drop that can be told from zero"
        return f"Found nothing to select among {among}: {why}.{self._passed_over()}"

    def table(self) -> pd.DataFrame:
        """The clusters from best to worst."""
        columns = {
            "features": [len(cluster) for cluster in self.clusters],
            "score": self.scores,
            "mean_rank": self.ranks.mean(),
            "mean_drop": self.mean_drop,
            "standard_error": self.standard_error,
            "p_value": self.p_values,
            "selected": self.chosen,
        }
        return pd.DataFrame(columns).sort_values(["score", "mean_drop"], ascending=False)

    def _passed_over(self) -> str:
        left_out = self.scores[self.significant & ~self.chosen].sort_values(ascending=False)
        if left_out.empty:
            return ""
        return f"\nPassed the test, but scored below the mean: {names(left_out.index, 3)}."

    def _columns_of(self, wanted: pd.Series) -> list[Hashable]:
        members = set().union(*compress(self.clusters, wanted))
        return [column for column in self.columns if column in members]


def check_rule(rule: str, alpha: float) -> None:
    """Refuse an unknown rule or an impossible level."""
    check_option(rule, "rule", ("tested", "rank"))
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"alpha must be between 0 and 1, such as 0.05, not {alpha!r}.")


def select_clusters(
    importances: Any,
    clusters: Any = None,
    *,
    rule: str | None = None,
    alpha: float | None = None,
    p_values: Any = None,
    model_p_value: float | None = None,
) -> ClusterImportance:
    """Select clusters from any table of importances, such as your own SHAP values.

    Clusters are ranked in each run. With mean ranks ``r``, ``score_j = (1 / r_j) / sum(1 / r)``.

    Parameters
    ----------
    importances : (runs, clusters)
        Larger means more important. A run may be a seed, a fold or a resample.
    clusters : FeatureClusters, lists of column names, or a dict from topic to column names
        The features behind each column of the table. Named clusters are matched to a DataFrame
        by name, and otherwise by position. ``None`` takes each column as one feature.
    rule : {"rank", "tested"}, optional
        ``"rank"`` keeps scores above the mean, 1 / K. ``"tested"``, the default if there are
        ``p_values``, keeps those that pass the test at a false discovery rate of ``alpha``.
    alpha : float, optional
        The test's level, 0.05 by default.
    p_values : (clusters,), optional
        One-sided, that the importance is above zero. The runs alone cannot give these, since
        they share their rows.
    model_p_value : float, optional
        That the model has any skill. Above ``alpha``, no cluster passes the test.
    """
    if p_values is None and (rule == "tested" or alpha is not None or model_p_value is not None):
        raise InputError("rule='tested', alpha and model_p_value apply only if there are p_values.")
    rule = ("rank" if p_values is None else "tested") if rule is None else rule
    alpha = 0.05 if alpha is None else alpha
    check_rule(rule, alpha)
    skill = np.nan if model_p_value is None else model_p_value
    if model_p_value is not None and not (isinstance(skill, Real) and 0 <= skill <= 1):
        raise InputError(f"model_p_value must be from 0 to 1, not {skill!r}.")
    drops, groups = _by_cluster(importances, clusters)
    p = _probabilities(p_values, drops.columns)
    return ClusterImportance(groups.clusters, drops, groups.columns, rule, alpha, p, skill)


def run_ranks(drops: ArrayLike) -> pd.DataFrame:
    """The clusters' ranks in each run: 1 for the largest drop, and ties share their mean rank.

    Drops that differ only by rounding error are ties.
    """
    table = pd.DataFrame(drops, dtype=float)
    if np.ndim(drops) != 2 or table.empty or not np.isfinite(table.to_numpy()).all():
        raise InputError(
            "drops must be a table of finite numbers: a row a run, a column a cluster."
        )
    largest = np.abs(table.to_numpy()).max() or 1.0
    return (table / largest).round(12).rank(axis=1, ascending=False)


def rank_scores(drops: ArrayLike) -> pd.Series:
    """Each cluster's score, ``(1 / r_j) / sum(1 / r)``, where ``r_j`` is its mean rank.

    ``drops`` is the rise in loss, runs by clusters. The scores add up to 1.
    """
    inverse = 1 / run_ranks(drops).mean()
    return (inverse / inverse.sum()).rename("score")


def instability_curve(drops: ArrayLike) -> pd.Series:
    """How much the best k clusters' ranks vary between runs: ``sqrt((V_1 + ... + V_k) / k)``.

    ``V_j`` is the variance (ddof 0) of the rank of the j-th best cluster. Clusters with the same
    mean rank share their mean variance, so their order does not matter. ``drops`` is runs by
    clusters. The result is by k = 1, ..., clusters: zero means the same ranks in every run.
    """
    ranks = run_ranks(drops).to_numpy()
    means = ranks.mean(axis=0)
    variances = pd.Series(ranks.var(axis=0)).groupby(means).transform("mean").to_numpy()
    ks = pd.RangeIndex(1, len(means) + 1, name="k")
    return pd.Series(np.sqrt(variances[means.argsort()].cumsum() / ks), ks, name="instability")


def _by_cluster(importances: Any, clusters: Any) -> tuple[pd.DataFrame, Groups]:
    """The checked table, with a column for each cluster in turn, and the clusters."""
    table = as_table(importances, "importances")
    if np.ndim(importances) != 2:
        raise InputError("importances must be a table: a row a run, a column a cluster.")
    own = as_frame(importances).columns
    groups = as_groups(clusters, own if clusters is None else None)
    if len(own) != len(groups.names):
        found = f"{count(len(own), 'column')} for {count(len(groups.names), 'cluster')}"
        raise InputError(f"importances has {found}. Combine each cluster's columns into one.")
    named = table.columns is None or isinstance(clusters, Mapping) or hasattr(clusters, "names")
    index = pd.Index(groups.names if named else list(own), name="cluster", tupleize_cols=False)
    values = matching_columns(table, index, len(index), "importances").values
    return pd.DataFrame(values, columns=index, copy=True).rename_axis("run"), groups


def _probabilities(p_values: Any, index: pd.Index) -> pd.Series:
    with suppress(ValueError, TypeError):
        p = pd.Series(p_values, index, float, "p_value")
        if p_values is None or (len(p_values) == len(index) and p.between(0, 1).all()):
            return p
    raise InputError(f"p_values must hold a number from 0 to 1 for each of {names(index)}.")
