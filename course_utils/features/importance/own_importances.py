"""Selecting clusters from a table of importances that was made elsewhere."""

from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...base.errors import InputError
from ...base.validation.arguments import check_option
from ...base.validation.tables import TableLike, as_table, matching_columns
from ...base.words import count, names
from ..inputs.groups import ClustersLike, Groups, NamedClusters, as_groups
from ..inputs.rows import as_frame
from .result import ClusterImportance, check_rule


def select_clusters(
    importances: TableLike,
    clusters: ClustersLike | None = None,
    *,
    rule: Literal["rank", "tested"] | None = None,
    alpha: float | None = None,
    p_values: ArrayLike | None = None,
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

    Examples
    --------
    >>> runs = pd.DataFrame({"value": [0.9, 0.8], "size": [0.2, 0.0], "noise": [0.0, 0.1]})
    >>> select_clusters(runs).selected
    ['value']
    """
    if p_values is None and (rule == "tested" or alpha is not None or model_p_value is not None):
        raise InputError("rule='tested', alpha and model_p_value apply only if there are p_values.")
    if rule is None:
        rule = "rank" if p_values is None else "tested"
    if alpha is None:
        alpha = 0.05
    check_option(rule, "rule", ("tested", "rank"))
    check_rule(rule, alpha)
    if model_p_value is None:
        model_p_value = np.nan
    elif not (isinstance(model_p_value, Real) and 0 <= model_p_value <= 1):
        raise InputError(f"model_p_value must be from 0 to 1, not {model_p_value!r}.")
    table, groups = _by_cluster(importances, clusters)
    return ClusterImportance(
        clusters=groups.clusters,
        importances=table,
        drops=table,
        columns=groups.columns,
        rule=rule,
        alpha=alpha,
        p_values=_probabilities(p_values, table.columns),
        model_p_value=model_p_value,
    )


def _by_cluster(
    importances: TableLike, clusters: ClustersLike | None
) -> tuple[pd.DataFrame, Groups]:
    """The checked table, with a column for each cluster in turn, and the clusters."""
    table = as_table(importances, "importances")
    if np.ndim(importances) != 2:
        raise InputError("importances must be a table: a row a run, a column a cluster.")
    own = as_frame(importances).columns
    groups = as_groups(clusters, own if clusters is None else None)
    if len(own) != len(groups.names):
        found = f"{count(len(own), 'column')} for {count(len(groups.names), 'cluster')}"
        raise InputError(f"importances has {found}. Combine each cluster's columns into one.")
    if table.columns is None or isinstance(clusters, Mapping | NamedClusters):
        index = groups.index()
    else:
        index = pd.Index(list(own), name="cluster", tupleize_cols=False)
    values = matching_columns(table, index, len(index), "importances").values
    return pd.DataFrame(values, columns=index, copy=True).rename_axis("run"), groups


def _probabilities(p_values: ArrayLike | None, index: pd.Index) -> pd.Series:
    with suppress(ValueError, TypeError):
        p = pd.Series(p_values, index, float, "p_value")
        if p_values is None or (len(pd.Series(p_values)) == len(index) and p.between(0, 1).all()):
            return p
    raise InputError(f"p_values must hold a number from 0 to 1 for each of {names(index)}.")
