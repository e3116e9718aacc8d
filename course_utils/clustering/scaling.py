"""Putting features on one scale."""

import numpy as np
import pandas as pd

from ..base.validation.tables import (
    TableLike,
    TableValues,
    as_table,
    check_varies,
    matching_columns,
)


def standardise(X: TableLike, *, like: TableLike | None = None) -> TableValues | pd.Series:
    """Each value as ``(value - column mean) / column standard deviation``.

    The standard deviation divides by the number of rows, as scikit-learn's ``StandardScaler``
    does; pandas' ``.std()`` divides by one less.

    Parameters
    ----------
    X : DataFrame, Series, array or list of shape (rows, features) or (rows,)
    like : table with the same features, optional
        Take the means and standard deviations from these rows. ``standardise(new, like=past)``
        scales new rows without letting them affect the scale.

    Returns
    -------
    A DataFrame or Series with the labels of ``X``, or else an array of its shape.

    Examples
    --------
    >>> standardise([10, 30]).tolist()
    [-1.0, 1.0]
    >>> standardise([40], like=[10, 30]).tolist()
    [2.0]
    """
    table = as_table(X)
    if like is None:
        source = table
        check_varies(source, "X")
    else:
        columns = table.columns
        if isinstance(X, pd.Series):  # one feature, whatever its name
            columns = None
        source = matching_columns(as_table(like, "like"), columns, table.values.shape[1], "like")
        check_varies(source, "like")
    scaled = (table.values - source.values.mean(axis=0)) / source.values.std(axis=0)
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(scaled, X.index, X.columns, copy=False)
    if isinstance(X, pd.Series):
        return pd.Series(scaled[:, 0], X.index, name=X.name, copy=False)
    return scaled.reshape(np.shape(X))
