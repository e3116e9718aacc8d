"""Checks of what the clustering functions are given: k, starting centres and labels."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int
from ..base.validation.tables import (
    LabelsLike,
    Table,
    TableLike,
    as_table,
    matching_columns,
    matching_rows,
)
from ..base.words import count, name


def check_k(table: Table, k: object) -> int:
    """``k`` as an ``int``, if the table has at least that many distinct rows."""
    k = check_int(k, "k")
    values = table.values
    if len(set(values[: 4 * k, 0].tolist())) < k:  # the first few rows nearly always settle it
        distinct = len(values) - int(pd.DataFrame(values).duplicated().sum())
        if distinct < k:
            raise InputError(
                f"k = {k} clusters need at least {k} different rows, but X has only "
                f"{count(distinct, 'distinct row')}. Choose a smaller k, or bring more data."
            )
    return k


def check_init(table: Table, k: int, init: TableLike) -> np.ndarray:
    """Starting centres as an array of shape (k, features)."""
    if isinstance(init, str):
        raise InputError(f"init takes starting centres, not {init!r}. Leave it out for k-means++.")
    centres = rows_like(init, table.columns, table.values.shape[1], "init").values
    if len(centres) != k:
        raise InputError(f"init has {count(len(centres), 'centre')}, but k = {k} needs {k}.")
    return centres


def rows_like(X: TableLike, columns: pd.Index | None, width: int, argument: str) -> Table:
    """More rows with known features. A Series is one feature, whatever its name."""
    if isinstance(X, pd.Series):
        columns = None
    return matching_columns(as_table(X, argument), columns, width, argument)


def cluster_numbers(
    labels: LabelsLike,
    rows: int | None = None,
    index: pd.Index | None = None,
    argument: str = "labels",
) -> tuple[np.ndarray, np.ndarray | pd.Index]:
    """Labels of any kind as 0, 1, 2, ..., and the label that each number stands for.

    There must be ``rows`` of them, if that is given. A Series is put in the order of ``index``.
    """
    if not isinstance(labels, pd.Series | np.ndarray):
        labels = np.asarray(labels, dtype=object)
    if labels.ndim != 1:
        raise InputError(
            f"{argument} must be a list, array or Series with one label a row, such as "
            "kmeans(X, k).labels."
        )
    if rows is not None and len(labels) != rows:
        fault = f"{count(len(labels), 'label')} for {count(rows, 'row')}"
        raise InputError(f"{argument} has {fault}. Both must cover the same rows.")
    labels = matching_rows(labels, index, argument)
    numbers, names = pd.factorize(labels)
    if (numbers < 0).any():
        row = int(numbers.argmin())
        where = str(row)
        if isinstance(labels, pd.Series):
            where = name(labels.index[row])
        raise InputError(f"Row {where} has no cluster in {argument}. Drop it, or give it one.")
    return numbers, names


def by_cluster(clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts rows by cluster, in which cluster c is ``edges[c]:edges[c + 1]``."""
    order = clusters.argsort(kind="stable")
    ends = np.bincount(clusters).cumsum()
    return order, np.concatenate(([0], ends))
