"""The importance of each cluster, and the rules that say which to keep."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from numbers import Real
from typing import ClassVar, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int, check_option
from ...base.words import count, listing, names
from ..inputs.groups import Cluster, Groups
from .measurement import Measurement
from .ranks import instability_curve, rank_scores, run_ranks

Rule: TypeAlias = Literal["relevant", "tested", "rank"]


@dataclass(frozen=True, eq=False)
class Relevance:
    """What ``rule="relevant"`` found for each cluster."""

    reasons: pd.Series
    p_values: pd.Series  # of the correlation with the target
    members: list[Cluster]  # the most clearly related first


@dataclass(frozen=True, eq=False, repr=False)
class ClusterImportance(Result):
    """How much a model relies on each cluster. Clusters are in the order they were given.

    Attributes
    ----------
    clusters : list of lists of column names
    importances : DataFrame, runs by clusters
        What the clusters are ranked by: the drops, or the SHAP or LIME attributions.
    drops : DataFrame, runs by clusters
        The fall in score, which is the rise in loss, when the cluster is shuffled. Or the
        importances given to :func:`select_clusters`.
    p_values : Series
        One-sided, that the mean drop is above zero: ``mean_drop / standard_error`` in Student's t.
    reasons : Series
        Why the default rule keeps each cluster: ``"needed"`` by the model, ``"related"`` to the
        target, ``"needed together"`` with other faint clusters, or ``""`` if it is left out.
    model_p_value : float
        One-sided, that the model's predictions move with the target at all.
    baseline : float
        The loss with nothing shuffled; with a scorer, minus its score.

    Examples
    --------
    >>> from course_utils.features import select_clusters
    >>> result = select_clusters(pd.DataFrame({"value": [0.9, 0.8], "noise": [0.0, 0.1]}))
    >>> result.scores.round(2).to_dict()
    {'value': 0.67, 'noise': 0.33}
    """

    clusters: list[Cluster]
    importances: pd.DataFrame
    drops: pd.DataFrame
    columns: pd.Index
    rule: Rule
    alpha: float
    p_values: pd.Series
    model_p_value: float
    baseline: float = np.nan
    measure: str = "importance"  # the name of the importances
    label: str = "Importance"  # and their label on a plot's axis
    measurement: Measurement | None = None  # from cluster_importance, for pooling folds
    relevance: Relevance | None = None

    formats: ClassVar[dict[str, str]] = {
        "mean_rank": ".2f",
        "mean_drop": ".4g",
        "standard_error": ".2g",
        "p_value": ".2g",
        "correlation_p_value": ".2g",
    }

    @classmethod
    def from_measurement(
        cls, measurement: Measurement, groups: Groups, rule: Rule, alpha: float
    ) -> "ClusterImportance":
        """The result for what shuffling these clusters measured."""
        index = groups.index()
        p_values = pd.Series(measurement.drop.p_values(), index, name="p_value")
        is_used = measurement.drops.any(axis=0)
        return cls(
            clusters=groups.clusters,
            importances=pd.DataFrame(measurement.importances, columns=index).rename_axis("run"),
            drops=pd.DataFrame(measurement.drops, columns=index).rename_axis("run"),
            columns=groups.columns,
            rule=rule,
            alpha=alpha,
            p_values=p_values.where(is_used, 1),
            model_p_value=float(measurement.skill.p_values()[0]),
            baseline=measurement.baseline,
            measure=measurement.measure,
            label=measurement.label,
            measurement=measurement,
        )

    @property
    def loss(self) -> str:
        """The name of the loss whose rise is in ``drops``."""
        if self.measurement is None:
            return self.measure
        return self.measurement.loss

    @cached_property
    def scores(self) -> pd.Series:
        """``(1 / r_j) / sum(1 / r)`` for mean ranks ``r``."""
        return rank_scores(self.importances)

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
        if self.rule == "rank":
            above_mean = self.scores > 1 / len(self.clusters) + 1e-12
            return above_mean.rename("selected")
        return (self.reasons != "").rename("selected")

    @property
    def reasons(self) -> pd.Series:
        """Why each cluster is kept by a rule that tests it, or ``""`` if it is not."""
        if self.relevance is not None:
            return self.relevance.reasons
        return self.significant.map({True: "needed", False: ""}).rename("reason")

    @property
    def standard_error(self) -> pd.Series:
        """Of the mean drop, over samples of validation rows. More runs do not shrink it."""
        variance = np.full(len(self.clusters), np.nan)
        if self.measurement is not None:
            variance = self.measurement.drop.variance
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
        return run_ranks(self.importances)

    @property
    def instability(self) -> pd.Series:
        """By k: the root mean variance of the ranks of the k best clusters."""
        return instability_curve(self.importances)

    def top(self, n: int) -> list[Hashable]:
        """The columns of the ``n`` best clusters, and of any that tie with the last of them."""
        places = self.scores.rank(method="min", ascending=False)
        return self._columns_of(places <= check_int(n, "n"))

    def short_list(self, max_features: int) -> list[Hashable]:
        """Up to that many of the selected columns, best first: one from each cluster, then more."""
        selected = set(self.selected)
        ranked = [column for column in self.ranking if column in selected]
        return ranked[: check_int(max_features, "max_features")]

    @property
    def ranking(self) -> list[Hashable]:
        """Every cluster's best member, then every cluster's second best, and so on.

        By default, needed clusters come first, and within that the order is that of the scores.
        A cluster's best member is the most clearly related, along a line or a curve. Other rules
        take members as they come.
        """
        members = self.clusters
        is_needed = np.zeros(len(members), dtype=bool)
        if self.relevance is not None:
            members = self.relevance.members
            is_needed = (self.reasons == "needed").to_numpy()
        best_first = np.lexsort((-self.scores.to_numpy(), ~is_needed))
        ranking = []
        for place in range(max(map(len, members))):
            for cluster in best_first:
                ranking.extend(members[cluster][place : place + 1])
        return ranking

    def headline(self) -> str:
        among = count(len(self.clusters), self.unit)
        if not self.chosen.any():
            return (
                f"Found nothing to select among {among}: {self._why_none()}.{self._passed_over()}"
            )
        text = f"Selected {self.chosen.sum()} of {among}"
        if self.unit == "cluster":
            text += f" ({count(len(self.selected), 'feature')})"
        runs = count(len(self.drops), "run")
        if self.rule == "relevant":
            return f"{text}: {self._reasons_counted()}. Ranked by {self.measure} over {runs}."
        text += f", by {self.measure} over {runs}."
        if self.rule == "rank":
            text += " The rank rule does not test them against chance."
        elif self.measure != self.loss:
            text += " The test is of the rise in loss when each is shuffled."
        return text + self._passed_over()

    def _reasons_counted(self) -> str:
        wording = {
            "needed": "that the model needs",
            "related": "related to the target",
            "needed together": "needed only together",
        }
        counts = self.reasons.value_counts()
        return listing(f"{counts[key]} {words}" for key, words in wording.items() if key in counts)

    def _why_none(self) -> str:
        if self.rule == "rank":
            return f"the scores are all tied, so no {self.unit} is above the mean"
        if self.measurement is not None and self.measurement.drop.freedom == 0:
            return (
                "the validation rows all have one date or group, which leaves nothing to test with"
            )
        if self.rule == "relevant":
            return "neither the model nor any feature follows the target more than chance allows"
        if self.model_p_value > self.alpha:
            return (
                "the model's predictions are no closer to the target than chance allows "
                f"(p = {self.model_p_value:.2f})"
            )
        return f"no {self.unit} has a drop that can be told from zero"

    def table(self) -> pd.DataFrame:
        """The clusters from best to worst."""
        columns = {
            "features": [len(cluster) for cluster in self.clusters],
            "score": self.scores,
            "mean_rank": self.ranks.mean(),
            "mean_drop": self.mean_drop,
            "standard_error": self.standard_error,
            "p_value": self.p_values,
        }
        if self.relevance is not None:
            columns["correlation_p_value"] = self.relevance.p_values
            columns["reason"] = self.reasons
        columns["selected"] = self.chosen
        return pd.DataFrame(columns).sort_values(["score", "mean_drop"], ascending=False)

    def _passed_over(self) -> str:
        left_out = self.scores[self.significant & ~self.chosen].sort_values(ascending=False)
        if self.rule != "rank" or left_out.empty:
            return ""
        return f"\nPassed the test, but scored below the mean: {names(left_out.index, 3)}."

    def _columns_of(self, wanted: pd.Series) -> list[Hashable]:
        members = set(chain.from_iterable(compress(self.clusters, wanted)))
        return [column for column in self.columns if column in members]


def check_rule(rule: Rule, alpha: float) -> None:
    """Refuse an unknown rule or an impossible level."""
    check_option(rule, "rule", get_args(Rule))
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"alpha must be between 0 and 1, such as 0.05, not {alpha!r}.")
