"""Features, target, weights, dates and clusters, checked and lined up."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ...base.errors import InputError
from ...base.validation.tables import matching_rows, repeated
from ...base.words import count, name, names
from ...base.time_order import in_time_order

Cluster = list[Hashable]

_ISO_DATE = r"(?:1[6-9]|2[01])\d\d[-/]\d\d?(?:[-/]\d\d?(?:[ T].*)?)?"
_OTHER_DATE = (
    r"(?i)\d\d?[-/.]\d\d?[-/.]\d{2,4}(?: .*)?|\d{4}\.\d\d?\.\d\d?|\d{4}[- ]?Q[1-4]"
    r"|(?:\d\d?[- ])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ][\d, ]{2,}"
)
_NAMES_OF_TIME = {"date", "datetime", "time", "timestamp", "day", "week", "month", "year"}


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled rows. ``y``, ``weights`` and ``dates`` are in the order of the rows of ``X``.

    Undated rows that are in time order have their positions for dates.
    """

    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray | None
    dates: pd.Index | None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, positions: np.ndarray) -> "Rows":
        """The rows at these positions."""
        weights = None if self.weights is None else self.weights[positions]
        dates = None if self.dates is None else self.dates[positions]
        return Rows(self.X.iloc[positions], self.y[positions], weights, dates)

    def shares(self) -> np.ndarray:
        """Each row's share of the total weight."""
        weights = np.ones(len(self)) if self.weights is None else self.weights
        if not weights.any():
            raise InputError("sample_weight is zero for all of the rows to be scored.")
        return weights / weights.sum()


def as_rows(X: Any, y: Any, sample_weight: Any = None) -> Rows:
    """Check the three inputs. A pandas ``y`` or weight is matched to ``X`` by its index."""
    if isinstance(X, Rows):
        return X
    frame = as_frame(X)
    target = aligned(y, X, "y")
    if target.dtype.kind in "mMc":
        raise InputError(f"y must hold classes or real numbers, not {target.dtype}.")
    bad = pd.isna(target) | (np.isinf(target) if target.dtype.kind == "f" else False)
    if bad.any():
        raise InputError(
            f"y is missing or infinite in {count(int(bad.sum()), 'row')}, first in row "
            f"{name(frame.index[bad.argmax()])}. Drop those rows from X and y."
        )
    if target.dtype == object and pd.api.types.infer_dtype(target).startswith("mixed-integer"):
        raise InputError("y mixes numbers and text. Make it one or the other: y.astype(str).")
    # After a pipeline step that returns arrays, the row labels survive only in y.
    if not isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame):
        X = frame = frame.set_axis(y.index)
    weights = None if sample_weight is None else _weights(sample_weight, X, frame.index)
    dates = row_dates(frame)
    if dates is None and in_time_order(frame, target):
        dates = pd.RangeIndex(len(frame))
    return Rows(frame, target, weights, dates)


def as_frame(X: Any) -> pd.DataFrame:
    """``X`` as a DataFrame with distinct column names. An array's columns are 0, 1, 2, ..."""
    if issparse(X):
        raise InputError("X is sparse. Make it dense first: X.toarray().")
    if not isinstance(X, pd.DataFrame):
        values = np.asarray(X)
        if values.ndim != 2:
            raise InputError("X must be a table: a row an observation and a column a feature.")
        X = pd.DataFrame(values, columns=getattr(X, "columns", None), copy=False).infer_objects()
    if X.empty:
        raise InputError(f"X is empty: {count(len(X), 'row')} and {count(X.shape[1], 'column')}.")
    if twice := repeated(X.columns):
        raise InputError(f"More than one column is named {twice}. Rename or drop one.")
    return X


def aligned(values: Any, X: Any, argument: str) -> np.ndarray:
    """One value for each row of ``X``: by label if both are pandas objects, else by position."""
    shape, n_rows = np.asarray(values).shape, X.shape[0] if hasattr(X, "shape") else len(X)
    if not shape or shape[1:] not in ((), (1,)):
        raise InputError(f"{argument} must be one column of values, one for each row of X.")
    if shape[0] != n_rows:
        raise InputError(f"X has {count(n_rows, 'row')} but {argument} has {shape[0]:,}.")
    index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
    array = np.asarray(matching_rows(values, index, argument)).ravel()
    if array.dtype != object:
        return array
    inferred = pd.Series(array, dtype=object).infer_objects().to_numpy()
    return inferred if inferred.dtype.kind in "biuf" else array


def _weights(sample_weight: Any, X: Any, index: pd.Index) -> np.ndarray:
    weights = pd.to_numeric(aligned(sample_weight, X, "sample_weight"), errors="coerce")
    weights = np.array(weights, dtype=float)
    bad = ~np.isfinite(weights) | (weights < 0)
    if bad.any():
        raise InputError(
            f"sample_weight must be a number of at least 0, and is not in row "
            f"{name(index[bad.argmax()])}."
        )
    if not weights.any():
        raise InputError("sample_weight is zero for every row. At least one weight must be above.")
    return weights


def row_dates(table: Any) -> pd.Index | None:
    """The date of each row, if the index has dates: a time series is not independent draws.

    Dates may be timestamps, periods, durations, ``date`` objects, ISO text, numbers such as
    20240131 or 202401, or any numbers in an index named like "date" or "year". They may be
    one level of a ``MultiIndex``, in any order, and may repeat.
    """
    if not isinstance(table, pd.Series | pd.DataFrame):
        return None
    levels = [table.index.get_level_values(level) for level in range(table.index.nlevels)]
    for level in sorted(levels, key=lambda level: level.dtype.kind != "M"):
        if (dates := as_dates(level)) is not None:
            if dates.hasnans:
                raise InputError(f"Row {int(dates.isna().argmax())} (counting from 0) has no date.")
            return dates
    return None


def as_dates(labels: pd.Index) -> pd.Index | None:
    """The labels as values that sort in time order, or ``None`` if they are not dates."""
    if isinstance(labels, pd.CategoricalIndex):
        labels = pd.Index(np.asarray(labels), name=labels.name)
    if isinstance(labels, pd.PeriodIndex):
        return labels.to_timestamp()
    if isinstance(labels, pd.DatetimeIndex | pd.TimedeltaIndex):
        return labels
    if labels.inferred_type in ("date", "datetime", "datetime64"):
        return pd.to_datetime(labels, utc=getattr(labels[0], "tzinfo", None) is not None)
    if labels.inferred_type == "string":
        return _from_text(labels)
    if labels.dtype.kind in "iuf" and len(labels):
        return _from_numbers(labels)
    return None


def date_numbers(dates: pd.Index | None, n_rows: int) -> np.ndarray:
    """0 for rows of the first date, 1 for the second, ...; without dates, each row's position."""
    return np.arange(n_rows) if dates is None else pd.factorize(dates, sort=True)[0]


def _from_text(labels: pd.Index) -> pd.Index | None:
    text = labels.str.strip()
    present = text.dropna()
    is_date = present.str.fullmatch(_ISO_DATE) | present.str.fullmatch(_OTHER_DATE)
    if present.str.fullmatch(r"\d{6}|\d{8}").all() and not text.hasnans:
        return _from_numbers(text.astype(int))
    if is_date.mean() < 0.5:
        return None
    dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce").tz_localize(None)
    unread = dates.isna() & text.notna()
    if unread.any():
        raise InputError(
            f"The rows are labelled with text such as {name(labels[unread][0])}, whose order in "
            "time is not certain. Make dates of it: X.index = pd.to_datetime(X.index, format=...). "
            "If it is not a date, drop it: X.reset_index(drop=True)."
        )
    return dates


def _from_numbers(labels: pd.Index) -> pd.Index | None:
    for spelling, first, last in (("%Y%m%d", 1800_01_01, 2200_01_01), ("%Y%m", 1800_01, 2200_01)):
        if labels.dtype.kind != "f" and first <= labels.min() and labels.max() <= last:
            dates = pd.to_datetime(labels.astype(str), format=spelling, errors="coerce")
            if not dates.hasnans:
                return dates
    return labels if str(labels.name).strip().lower() in _NAMES_OF_TIME else None


@dataclass(frozen=True, eq=False)
class Groups:
    """Checked clusters, their names, and all the columns of ``X``."""

    names: list[Hashable]
    clusters: list[Cluster]
    columns: pd.Index


def as_groups(clusters: Any, columns: pd.Index | None) -> Groups:
    """The clusters, checked against the columns if known. ``None`` gives each column its own."""
    if isinstance(clusters, Groups):
        return clusters
    if clusters is None and columns is not None:
        return Groups(list(columns), [[column] for column in columns], columns)
    if hasattr(clusters, "clusters") and hasattr(clusters, "names"):
        columns = clusters.columns if columns is None else columns
        clusters = dict(zip(clusters.names, clusters.clusters, strict=True))
    if isinstance(clusters, str | pd.Series) or not isinstance(clusters, Iterable):
        raise InputError(
            "clusters must be the result of cluster_features, lists of column names, or a "
            "dictionary from topic to column names."
        )
    topics = list(clusters) if isinstance(clusters, Mapping) else None
    given = clusters.values() if isinstance(clusters, Mapping) else clusters
    members = [_members(cluster, columns) for cluster in given]
    if not members:
        raise InputError("clusters is empty. Pass None to take each feature alone.")
    every = pd.Index([column for cluster in members for column in cluster], tupleize_cols=False)
    if twice := repeated(every):
        raise InputError(f"Column {twice} is listed more than once in clusters.")
    labels = topics or distinct(map(default_name, members))
    return Groups(list(labels), members, every if columns is None else columns)


def default_name(cluster: Sequence[Hashable]) -> str:
    """``"beta"`` for that feature alone, ``"beta + 3 more"`` for it and three others."""
    return str(cluster[0]) + (f" + {len(cluster) - 1} more" if len(cluster) > 1 else "")


def distinct(labels: Iterable[str]) -> list[str]:
    """The labels, with a prime added to any that repeats an earlier one."""
    seen: dict[str, None] = {}
    for label in labels:
        while label in seen:
            label += "'"
        seen[label] = None
    return list(seen)


def _members(cluster: Any, columns: pd.Index | None) -> Cluster:
    alone = isinstance(cluster, str) or not isinstance(cluster, Iterable)
    members = [cluster] if alone else list(cluster)
    if isinstance(cluster, set | frozenset):
        members.sort(key=str)
    if not members:
        raise InputError("One of the clusters is empty.")
    for member in members:
        if not isinstance(member, Hashable) or (columns is not None and member not in columns):
            known = "" if columns is None else f" The columns are {names(columns)}."
            raise InputError(f"clusters lists {name(member)}, which is not a column of X.{known}")
    return members
