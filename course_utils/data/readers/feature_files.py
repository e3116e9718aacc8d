"""A table of features and a target, from a file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.time_order import holds_panel_years
from ...base.words import count, fold, name, names
from ..errors import NoHeader
from .dated_columns import date_position, dates_of, holds_dates
from .dates import DateOrder, check_date_options
from .labels import find
from .numbers import DecimalMark
from .sheet import open_sheet
from .tables import Grid

_ROW_NAME = re.compile(r"id|index|row|row[ _]?(id|number)|unnamed: \d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """``X`` (rows, features) and ``y`` (rows,), and a sentence on each thing left out.

    ``read_features`` returns one.

    Examples
    --------
    >>> table = FeatureTable(pd.DataFrame({"size": [10, 30]}), pd.Series([1, 0]))
    >>> table.X.shape, table.notes
    ((2, 1), ())
    """

    X: pd.DataFrame
    y: pd.Series
    notes: tuple[str, ...] = ()


def read_features(
    path: str | Path,
    target: str,
    *,
    drop: Sequence[str] = (),
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> FeatureTable:
    """Read a table with a row an observation, for :func:`compare_selections`.

    Every column of numbers or categories but ``target`` and those in ``drop`` is a feature. A
    column of dates becomes the index and sorts the rows, so that they are split in time order.
    Names, row numbers, totals and rows with no target are left out, and ``notes`` says so. The
    other arguments are those of :func:`read_prices`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["id,size,beta,won", "1,10,0.5,1", "2,30,1.5,0"]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "trades.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     table = read_features(path, "won")
    >>> table.X.columns.tolist(), table.notes
    (['size', 'beta'], ("Left out (row numbers): 'id'.",))
    """
    check_date_options(date_order, None)
    with open_sheet(path, sheet, encoding) as opened:
        wanted = fold(target)
        grid = Grid.of(opened, None)
        if wanted not in map(fold, grid.labels):
            with suppress(NoHeader):  # find() below lists the columns that there are
                grid = Grid.of(opened, lambda row: wanted in map(fold, row))
        grid = grid.without_footer()
        goal = find(target, grid.labels)
        if isinstance(drop, str):
            drop = [drop]
        dropped = {find(label, grid.labels) for label in drop}
        rest = [p for p in range(len(grid.labels)) if p != goal and p not in dropped]
        dated = date_position(grid, rest) if date_column is None else find(date_column, grid.labels)

        features = {}
        left_out = {}
        for position in rest:
            if position == dated:
                continue
            label = grid.labels[position]
            values = None
            if not holds_dates(grid, position):
                values = grid.values(position, decimal)
            reason = _unfit(label, values)
            if reason:
                left_out[label or f"column {position + 1}"] = reason
            else:
                features[label] = values
        years = [
            label for label in features if holds_panel_years(pd.Series(features[label], name=label))
        ]
        if dated is None and years:
            dated = find(years[0], grid.labels)
            del features[years[0]]
        if len(features) < 2:
            raise InputError(
                f"Beside the target it has {count(len(features), 'column')} of numbers or "
                "categories, and at least two are needed."
            )
        index = pd.Index(grid.row_numbers, name="row")
        y = pd.Series(grid.values(goal, decimal), index, name=grid.labels[goal])
        known = y.notna().to_numpy()
        if not known.any():
            raise InputError(f"The target, {name(y.name)}, is empty.")
        X = pd.DataFrame(features, index)
        unknown = int((~known).sum())
        totals = _ends_in_totals(pd.concat([X, y], axis=1))
        if totals:
            known = known & (index != index[-1])
        X = X[known]
        y = y[known]
        if dated is not None:
            # Only the order of the rows matters, so moments from all zones go on one clock.
            dates = dates_of(grid, dated, date_order, "UTC", known)
            X = X.set_axis(dates).sort_index(kind="stable")
            y = y.set_axis(dates).sort_index(kind="stable")

    notes = []
    for reason in dict.fromkeys(left_out.values()):
        columns = [label for label in left_out if left_out[label] == reason]
        notes.append(f"Left out ({reason}): {names(columns, 10)}.")
    if unknown:
        notes.append(f"Left out (no target): {count(unknown, 'row')}.")
    if totals:
        notes.append(f"Left out (totals or averages): row {index[-1]}.")
    whole = y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53
    if whole:
        y = y.astype(int)
    return FeatureTable(X, y, tuple(notes))


def _unfit(label: str, values: np.ndarray | None) -> str | None:
    """Why a column is no feature, if it is not."""
    if not label:
        return "no label"
    if values is None:
        return "dates"
    if values.dtype.kind != "f":
        texts = pd.Series(values)
        if texts.nunique() > texts.count() / 2:
            return "names, not categories"
        return None
    if np.isnan(values).all():
        return "empty"
    whole = (values == values.round()).all()
    if _ROW_NAME.fullmatch(label) and whole and len(np.unique(values)) == len(values):
        return "row numbers"
    return None


def _ends_in_totals(table: pd.DataFrame) -> bool:
    """Whether each number in the last row is the sum or the mean of those above, as rounded."""
    numbers = table.select_dtypes("number")
    above = numbers.iloc[:-1]
    last = numbers.iloc[-1].dropna()
    # Each value was rounded by up to half of its last digit; errors add up as a square root.
    digit = last.map(_last_digit)
    digit = np.minimum(digit, above.std() / 100)
    is_sum = (last - above.sum()).abs() <= digit * len(above) ** 0.5
    is_mean = (last - above.mean()).abs() <= digit
    varies = above[last.index].nunique() > 1
    matches = (is_sum | is_mean)[varies.index[varies]]
    # Columns of 0 and 1 could match by chance, but not with a value that they never hold.
    is_new = (above[last.index] != last).all().any()
    return bool(len(above) >= 10 and len(matches) >= 2 and matches.all() and is_new)


def _last_digit(value: float) -> float:
    """The worth of a number's last digit: 0.01 for 1.25."""
    decimals = f"{value:.9f}".rstrip("0").split(".")[1]
    return 10.0 ** -len(decimals)
