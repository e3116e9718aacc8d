"""Putting features on one scale."""

from typing import Any

import numpy as np
import pandas as pd

from ..base.validation.tables import TableLike, as_table, check_varies, matching_columns


def standardise(X: TableLike, *, like: TableLike | None = None) -> Any:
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
    """
    table = source = as_table(X)
    if like is not None:
        columns = None if isinstance(X, pd.Series) else table.columns
        source = matching_columns(as_table(like, "like"), columns, table.values.shape[1], "like")
    check_varies(source, "X" if like is None else "like")
    scaled = (table.values - source.values.mean(axis=0)) / source.values.std(axis=0)
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(scaled, X.index, X.columns, copy=False)
    if isinstance(X, pd.Series):
        return pd.Series(scaled[:, 0], X.index, name=X.name, copy=False)
    return scaled.reshape(np.shape(X))
