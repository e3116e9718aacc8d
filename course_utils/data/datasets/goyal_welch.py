"""The monthly sheet of Amit Goyal and Ivo Welch's workbook of stock market predictors."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.validation.tables import repeated
from ...base.words import name, names, normalise
from ..errors import NoHeader, naming
from ..readers.tables import read_table

#: The columns that the 14 predictors and the excess return are built from.
COLUMNS = (
    *("Index", "D12", "E12", "b/m", "tbl", "AAA", "BAA", "lty"),
    *("ntis", "Rfree", "infl", "ltr", "corpr", "svar"),
)


def load_goyal_welch(
    path: str | Path,
    *,
    sheet: str = "Monthly",
    encoding: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read ``PredictorData<year>.xlsx`` from Amit Goyal's website, or its monthly sheet as CSV.

    The workbook does not come with the course: download it yourself. ``encoding`` and
    ``decimal`` are those of :func:`read_table`.

    Returns
    -------
    DataFrame
        The ``COLUMNS`` as floats, a row a month, dated at month ends, oldest first. A series is
        NaN before it begins.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["yyyymm," + ",".join(COLUMNS), "194501" + ",0.5" * len(COLUMNS)]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "monthly.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     table = load_goyal_welch(path)
    >>> table.shape, str(table.index[0].date())
    ((1, 14), '1945-01-31')
    """
    try:
        table = read_table(
            path,
            sheet=sheet,
            is_header=lambda cells: "yyyymm" in map(normalise, cells),
            encoding=encoding,
            decimal=decimal,
        )
    except NoHeader as error:
        raise InputError(
            f"{error} The Goyal-Welch workbook's monthly sheet has a column 'yyyymm'."
        ) from None
    with naming(Path(path)):
        table = _wanted_columns(table)
        table = table[list(COLUMNS)].set_axis(_months(table["yyyymm"])).sort_index()
        check_months(table.index)
    return table


def check_months(dates: pd.Index) -> None:
    """Refuse dates that are not consecutive months: a lag of one row must be a lag of one month."""
    if not isinstance(dates, pd.DatetimeIndex) or dates.hasnans:
        raise InputError("The index must hold dates, one a month.")
    steps = np.diff(dates.year * 12 + dates.month)
    if (steps != 1).any():
        row = int((steps != 1).argmax())
        raise InputError(
            f"There must be one row for every month, oldest first, but {dates[row]:%Y-%m} is "
            f"followed by {dates[row + 1]:%Y-%m}."
        )


def _wanted_columns(table: pd.DataFrame) -> pd.DataFrame:
    spelling = {normalise(column): column for column in ("yyyymm", *COLUMNS)}
    table = table.rename(columns=lambda label: spelling.get(normalise(label), label))
    absent = [column for column in COLUMNS if column not in table]
    if absent:
        raise InputError(f"There is no column {names(absent)}, which the predictors need.")
    table = table[list(spelling.values())]
    twice = repeated(table.columns)
    if twice:
        raise InputError(f"More than one column is called {twice}. Keep one.")
    for column, values in table.items():
        if values.dtype.kind != "f":
            example = name(values.dropna().iloc[0])
            raise InputError(f"Column {name(column)} must hold numbers, not text like {example}.")
    return table


def _months(yyyymm: pd.Series) -> pd.DatetimeIndex:
    text = yyyymm.map("{:.10g}".format)
    months = pd.to_datetime(text.where(text.str.len() == 6), format="%Y%m", errors="coerce")
    if months.hasnans:
        row = months.isna().idxmax()
        found = "nothing" if pd.isna(yyyymm[row]) else text[row]
        raise InputError(f"Row {row} has {found} under 'yyyymm', not a month such as 194501.")
    return pd.DatetimeIndex(months + pd.offsets.MonthEnd(), name="date")
