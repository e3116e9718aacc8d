"""Prices from a file or a folder of files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.validation.arguments import check_option
from ...base.validation.prices import as_prices
from ...base.words import name
from ..adjusted import adjusted_tickers, mark_adjusted
from ..errors import MAX_BYTES, MAX_VALUES, check_size, naming
from .dates import DateOrder, check_date_options
from .numbers import DecimalMark
from .price_grid import NAMED_AFTER_FILE, PriceGrid
from .price_layout import find_layout
from .sheet import PARQUET, TEXT, WORKBOOKS, open_sheet


def read_prices(
    path: str | Path,
    *,
    column: str | Sequence[str] | None = None,
    date_column: str | None = None,
    ticker_column: str | None = None,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    duplicates: Literal["first", "last"] | None = None,
    timezone: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read prices from CSV, a workbook, Parquet, or a folder with a file a ticker.

    The table may be wide (a column a ticker), long (a row a date and ticker) or one stock's
    open, high, low and close. The adjusted close is taken where there is one. Most files need
    only ``path``: if one can be read in two ways, the error names the argument to add.

    Parameters
    ----------
    column
        The label of the price column, or a list of labels to read as one ticker each.
    date_column, ticker_column
        The labels of those columns. One without a label is called ``"column 1"`` and so on.
    date_order
        ``"dmy"``, ``"mdy"`` or ``"ymd"``, for dates that are all like 01/02/2024.
    decimal
        ``"."`` or ``","``, for numbers that are all like 1,234.
    duplicates
        ``"first"`` or ``"last"``: which price to keep when a date has several.
    timezone
        The exchange's, such as ``"Asia/Tokyo"``, if the file's times are in another zone.
    sheet
        Needed if a workbook has several.
    encoding
        Of a text file that is not UTF-8.

    Returns
    -------
    DataFrame of shape (dates, tickers)
        Floats on ascending dates without time or zone, with NaN for gaps. A file that names no
        ticker gives its own name to its column. Tickers read from an adjusted close are
        recorded in ``attrs``, so that their large moves are not taken for splits.

    Raises
    ------
    InputError
        If the file is ambiguous, damaged, too large, or holds returns.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["Date;KO;XOM", "30.01.2024;59,90;104,85", "31.01.2024;59,49;102,81"]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "prices.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     prices = read_prices(path)
    >>> prices["KO"].tolist()
    [59.9, 59.49]
    """
    if duplicates is not None:
        check_option(duplicates, "duplicates", ("first", "last"))
    if decimal is not None:
        check_option(decimal, "decimal", (".", ","))
    check_date_options(date_order, timezone)

    def read(file: Path) -> pd.DataFrame:
        with open_sheet(file, sheet, encoding) as opened:
            layout = find_layout(opened, column, date_column, ticker_column)
            grid = PriceGrid(opened, layout, _stem(file), date_order, decimal, duplicates, timezone)
            return grid.prices()

    path = Path(path).expanduser()
    if path.is_dir():
        tables = {file: read(file) for file in _files(path)}
        prices = _joined(tables)
    else:
        prices = read(path)
    with naming(path):
        checked = as_prices(prices)
    if NAMED_AFTER_FILE in prices.attrs:
        checked.attrs[NAMED_AFTER_FILE] = True
    return mark_adjusted(checked, adjusted_tickers(prices))


def _stem(file: Path) -> str:
    if file.suffix.lower() == ".gz":
        return Path(file.stem).stem
    return file.stem


def _files(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in (*TEXT, *WORKBOOKS, *PARQUET)
        and not file.name.lower().startswith((".", "~$", "readme", "license", "licence"))
        and file.is_file()
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no CSV, workbook or Parquet file.")
    check_size(sum(file.stat().st_size for file in files), MAX_BYTES, "bytes in the folder")
    return files


def _joined(tables: dict[Path, pd.DataFrame]) -> pd.DataFrame:
    """The files' tables side by side."""
    lone = [table.columns[0] for table in tables.values() if table.shape[1] == 1]
    # A label that every file shares is a word for "price", not a ticker.
    by_file = len(lone) == len(tables) > 1 and len(set(lone)) == 1
    origins: dict[str, Path] = {}
    adjusted: set[str] = set()
    for file, table in tables.items():
        known = adjusted_tickers(table)
        tickers = list(table.columns)
        if by_file:
            tickers = [_stem(file)]
            if known:
                known = frozenset(tickers)
        adjusted |= known
        for ticker in tickers:
            if ticker in origins:
                raise InputError(
                    f"{name(ticker)} is in both {origins[ticker].name} and {file.name}. "
                    "Keep one file a ticker."
                )
            origins[ticker] = file
    dates = pd.Index([], dtype="M8[us]", name="date")
    for table in tables.values():
        dates = dates.union(table.index)
    check_size(len(dates) * len(origins), MAX_VALUES, "prices (dates times tickers)")
    values = [table.reindex(dates).to_numpy().T for table in tables.values()]
    joined = pd.DataFrame(np.concatenate(values).T, dates, list(origins), copy=False)
    return mark_adjusted(joined, adjusted)
