"""Columns of categories or text: telling them from numbers, and encoding them for a model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from ...base.time_order import MAX_CLASSES
from ...base.validation.tables import TableLike, TableValues, as_table
from .scales import extreme_scale

#: A model tells apart this many of a column's commonest categories. The rest count as missing.
MAX_CATEGORIES = 250
#: Numbers beyond 2 to this power, or all under its inverse, are rescaled for clustering.
MAX_EXPONENT = 100


def is_categorical(column: pd.Series) -> bool:
    """Whether it holds categories or text. Numbers spoilt by a few words are neither."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind != "O" or pd.api.types.infer_dtype(column.dropna()) != "string":
        return False
    numbers = pd.to_numeric(column.drop_duplicates(), errors="coerce")
    return numbers.count() <= MAX_CLASSES


def as_numbers(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The checked values with categories as 0, 1, 2, ..., and which columns are categorical.

    Columns of huge or tiny numbers are multiplied by a power of two, so that they can be squared.
    """
    categorical = np.zeros(X.shape[1], dtype=bool)
    coded = X.copy(deep=False)
    for position, dtype in enumerate(X.dtypes):
        if dtype.kind == "O" and is_categorical(X.iloc[:, position]):
            categorical[position] = True
            codes, _ = X.iloc[:, position].factorize()
            coded.isetitem(position, np.where(codes < 0, np.nan, codes))
        elif dtype.kind == "f":
            values = X.iloc[:, position].to_numpy(float, na_value=np.nan)
            _, exponent = np.frexp(np.abs(values[np.isfinite(values)]).max(initial=0))
            if abs(exponent) > MAX_EXPONENT:
                coded.isetitem(position, np.ldexp(values, -exponent))
    return as_table(coded, allow_missing=True).values, categorical


@dataclass(eq=False, repr=False)
class CategoryEncoder(TransformerMixin, BaseEstimator):
    """Categories as ``"codes"`` for trees, pandas' ``"category"`` for boosting, or ``"one_hot"``.

    Other columns stay in their places. All lose their names, some of which LightGBM refuses.
    For trees and boosting, columns on an extreme scale are standardised.
    """

    encoding: Literal["codes", "category", "one_hot"] = "codes"

    def fit(self, X: TableLike, y: object = None) -> "CategoryEncoder":
        """Learn each column's categories, commonest first, or its scale if that is extreme."""
        self.scales_ = [extreme_scale(column) for _, column in pd.DataFrame(X).items()]
        self.categories_: list[pd.Index | None] = []
        for _, column in pd.DataFrame(X).items():
            if is_categorical(column):
                commonest = column.astype(object).value_counts().index[:MAX_CATEGORIES]
                self.categories_.append(pd.Index(commonest, dtype=object))
            else:
                self.categories_.append(None)
        return self

    def transform(self, X: TableLike) -> TableValues:
        """The encoded table."""
        parts = []
        columns = (column for _, column in pd.DataFrame(X).items())
        for column, known, scale in zip(columns, self.categories_, self.scales_, strict=True):
            if known is None:
                values = column.to_numpy(float, na_value=np.nan)
                if scale is not None and self.encoding != "one_hot":
                    values = scale.standardised(values)
                parts.append(values)
                continue
            codes = known.get_indexer(column.astype(object))
            if self.encoding == "category":
                parts.append(pd.Categorical.from_codes(codes, range(len(known))))
            elif self.encoding == "one_hot":
                parts.extend(codes == code for code in range(len(known)))
            else:
                parts.append(codes)
        if self.encoding == "category":
            return pd.DataFrame({f"x{position}": part for position, part in enumerate(parts)})
        return np.column_stack(parts).astype(float)
