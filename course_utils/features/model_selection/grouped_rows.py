"""Rows that belong together, such as the visits of one patient, and folds that keep them so."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ...base.errors import InputError
from ...base.validation.dates import row_dates
from ...base.words import name
from ..inputs.rows import Rows, aligned
from .timeline import Fold


def with_groups(rows: Rows, groups: ArrayLike) -> Rows:
    """The rows with these labels as their groups.

    Undated rows that are sorted by group resemble their neighbours for that reason, so they are
    no longer taken to be in time order.
    """
    numbers, _ = pd.factorize(aligned(groups, rows.X, "groups"))
    if numbers.min() < 0:
        raise InputError(f"groups is missing in row {name(rows.X.index[numbers.argmin()])}.")
    dates = rows.dates
    if (np.diff(numbers) >= 0).all():
        dates = row_dates(rows.X)
    if rows.groups is not None:
        numbers = _joined_by_copies(numbers, rows.groups)
    return replace(rows, dates=dates, groups=numbers)


def without_shared_groups(folds: list[Fold], groups: np.ndarray, seed: int) -> list[Fold]:
    """Folds in time, each cut in two by group so that it can train on the other groups' rows."""
    places = np.random.default_rng(seed).permutation(groups.max() + 1)
    halves = places[groups] % 2
    apart = []
    for train, test in folds:
        for half in (0, 1):
            held_out = test[halves[test] == half]
            others = train[~np.isin(groups[train], groups[held_out])]
            if len(held_out) > 1 and len(others) > 1:
                apart.append((others, held_out))
    if not apart:
        raise InputError("Holding out whole groups in time order leaves no training rows.")
    return apart


def _joined_by_copies(groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Groups that hold copies of one row become one, unless that would swallow most rows."""
    holds = csr_array((np.ones(len(groups)), (groups, copies)))
    _, components = connected_components(holds @ holds.T, directed=False)
    joined = components[groups]
    if np.bincount(joined).max() > len(groups) / 2:
        return groups
    return joined
