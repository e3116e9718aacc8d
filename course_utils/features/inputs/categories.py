"""Columns of categories or text: their association with others, and encoding them for a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ...base.validation.tables import as_table
from ...base.time_order import MAX_CLASSES

#: A model tells apart this many of a column's commonest categories. The rest count as missing.
MAX_CATEGORIES = 250


def is_categorical(column: pd.Series) -> bool:
    """Whether it holds categories or text. Numbers spoilt by a few words are neither."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind != "O" or pd.api.types.infer_dtype(column.dropna()) != "string":
        return False
    return pd.to_numeric(column.drop_duplicates(), errors="coerce").count() <= MAX_CLASSES


def as_numbers(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The checked values with categories as 0, 1, 2, ..., and which columns are categorical."""
    categorical = np.array([dtype.kind == "O" for dtype in X.dtypes])
    X = X.copy(deep=False)
    for position in np.flatnonzero(categorical):
        categorical[position] = is_categorical(column := X.iloc[:, position])
        if categorical[position]:
            codes = column.factorize()[0]
            X.isetitem(position, np.where(codes < 0, np.nan, codes))
    return as_table(X, allow_missing=True).values, categorical


def association(codes: np.ndarray, other: np.ndarray, categorical: bool) -> float:
    """From 0 to 1, like ``|rho|``: the correlation ratio, or Cramér's V if both are categorical.

    What chance alone gives is taken off the square, or many categories would go with anything.
    """
    both = ~np.isnan(codes + other)
    _, codes, sizes = np.unique(codes[both], return_inverse=True, return_counts=True)
    other, n = other[both], len(codes)
    if not 1 < len(sizes) < n or not np.ptp(other):
        return 0.0
    if categorical:
        _, other, totals = np.unique(other, return_inverse=True, return_counts=True)
        cells, counts = np.unique(codes * len(totals) + other, return_counts=True)
        fewer, more = sorted([len(sizes), len(totals)])
        expected = sizes[cells // len(totals)] * totals[cells % len(totals)]
        square = ((counts**2 / expected).sum() - 1) / (fewer - 1)
    else:
        centred, more = other - other.mean(), len(sizes)
        square = (np.bincount(codes, centred) ** 2 / sizes).sum() / (centred**2).sum()
    chance = (more - 1) / (n - 1)
    return float(np.sqrt(np.clip((square - chance) / (1 - chance), 0, 1))) if more < n else 0.0


@dataclass(eq=False, repr=False)
class CategoryEncoder(TransformerMixin, BaseEstimator):
    """Categories as ``"codes"`` for trees, pandas' ``"category"`` for boosting, or ``"one_hot"``.

    Other columns stay in their places. All lose their names, some of which LightGBM refuses.
    """

    encoding: str = "codes"

    def fit(self, X: Any, y: Any = None) -> "CategoryEncoder":
        """Learn each column's categories, commonest first."""
        columns = (column for _, column in pd.DataFrame(X).items())
        self.categories_ = [
            pd.Index(column.astype(object).value_counts().index[:MAX_CATEGORIES], dtype=object)
            if is_categorical(column)
            else None
            for column in columns
        ]
        return self

    def transform(self, X: Any) -> Any:
        """The encoded table."""
        parts = []
        for (_, column), known in zip(pd.DataFrame(X).items(), self.categories_, strict=True):
            if known is None:
                parts.append(column.to_numpy(float, na_value=np.nan))
                continue
            codes = known.get_indexer(column.astype(object))
            if self.encoding == "category":
                parts.append(pd.Categorical.from_codes(codes, range(len(known))))
            elif self.encoding == "one_hot":
                parts.extend(codes == np.arange(len(known))[:, None])
            else:
                parts.append(codes)
        if self.encoding == "category":
            return pd.DataFrame({f"x{position}": part for position, part in enumerate(parts)})
        return np.column_stack(parts).astype(float)
