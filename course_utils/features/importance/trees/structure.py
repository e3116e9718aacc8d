"""The one form into which every library's trees are read."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike
from sklearn.base import BaseEstimator, is_classifier

from ....base.validation.tables import TableValues

#: "mean" for a forest. The others say how boosting's sum becomes a prediction.
Link: TypeAlias = Literal["mean", "identity", "log", "logit"]
_LOG_LINKS = ("poisson", "gamma", "tweedie")


class Tree(NamedTuple):
    """Arrays with an entry for each node. Parents come before their children."""

    left: np.ndarray  # negative at a leaf
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray  # values up to this go left
    missing_left: np.ndarray
    cover: np.ndarray  # the weight of the training rows that came here
    value: np.ndarray  # (nodes, outputs)
    output: int = 0  # the first output that `value` adds to: boosting has trees for each class
    categories: Mapping[int, ArrayLike] = {}  # by node: the codes that go left, if no threshold


class Ensemble(NamedTuple):
    """Some trees, and rows as the trees see them: float32 or float64, with categories as codes."""

    trees: list[Tree]
    X: np.ndarray
    link: Link
    first_margin: np.ndarray | None = None  # of the first row, if the sum starts from a constant


def is_unpatched(model: BaseEstimator) -> bool:
    """Whether it predicts with its class's own methods."""
    return not {"predict", "predict_proba", "decision_function", "transform"} & set(vars(model))


def link_of(model: BaseEstimator, loss: object) -> Link:
    """The link of a boosting model with this loss or objective."""
    if is_classifier(model):
        return "logit"
    if any(name in str(loss) for name in _LOG_LINKS):
        return "log"
    return "identity"


def with_codes(X: TableValues, categories: Iterable[list[object]], dtype: DTypeLike) -> np.ndarray:
    """A copy as numbers. Each categorical column in turn is coded by its training categories."""
    table = pd.DataFrame(X).copy(deep=False)
    known = iter(categories)
    for position, kind in enumerate(table.dtypes):
        if isinstance(kind, pd.CategoricalDtype):
            codes = table.iloc[:, position].cat.set_categories(next(known, kind.categories))
            table.isetitem(position, codes.cat.codes.where(codes.notna()))
    return table.to_numpy(dtype, copy=True, na_value=np.nan)


def set_bits(words: np.ndarray) -> np.ndarray:
    """The positions of the ones in a set of bits that is stored as 32-bit words."""
    return np.flatnonzero(np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little"))
