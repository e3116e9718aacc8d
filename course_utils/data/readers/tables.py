"""A table with one header row, as people save it: as text, or as numbers where it has them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import InputError
from ...base.validation.arguments import check_option
from ...base.validation.tables import repeated
from ...base.words import name, names
from ..errors import NoHeader
from .labels import parse_words, ticker_position
from .numbers import count_numbers, is_missing, is_number, parse_numbers
from .sheet import HEAD_ROWS, Row, Sheet, open_sheet

HeaderTest = Callable[[Row], bool]

_SUMMARY = re.compile(r"(\w+ )?totals?|sum|mean|average|summe|gesamt", re.IGNORECASE)
_DOTTED_DATE = re.compile(r"\d+\.\d\d?\.\d+")
_TRUTHS = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0, "vrai": 1.0, "faux": 0.0}


def read_cells(
    path: str | Path,
    *,
    is_header: HeaderTest | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The cells of a CSV, workbook or Parquet file as trimmed text, with ``""`` where empty.

    Rows above the header and empty rows are left out. Nothing is converted: ``007`` and ``NA``
    stay as they are. The index is each row's number in a spreadsheet.

    Parameters
    ----------
    is_header
        Given a row's cells, says whether it is the header. By default that is the first full row.
    sheet
        Needed if a workbook has several. Other kinds of file ignore it.
    encoding
        Of a text file that is not UTF-8.

    Raises
    ------
    NoHeader
        If ``is_header`` accepts none of the first 80 rows.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["Code,Mark", "007,NA"]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "marks.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     cells = read_cells(path)
    >>> cells.loc[2].tolist()
    ['007', 'NA']
    """
    with open_sheet(path, sheet, encoding, spaces=False) as opened:
        grid = Grid.of(opened, is_header)
        return grid.frame([grid.text(position) for position in range(len(grid.labels))])


def read_table(
    path: str | Path,
    *,
    is_header: HeaderTest | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Like :func:`read_cells`, but columns of numbers, in any style, become floats.

    Missing values are NaN. Notes and a row of totals below the table are left out. ``decimal``
    (``"."`` or ``","``) settles a file whose numbers all look like ``1,234``.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["Ticker;Size", "KO;1.250,5", "XOM;980,25"]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "sizes.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     table = read_table(path)
    >>> table["Size"].tolist()
    [1250.5, 980.25]
    """
    with open_sheet(path, sheet, encoding) as opened:
        grid = Grid.of(opened, is_header).without_footer()
        return grid.frame([grid.values(position, decimal) for position in range(len(grid.labels))])


def read_sectors(path: str | Path, *, encoding: str | None = None) -> pd.Series:
    """Sectors by ticker, from a table with a column of each, such as Symbol and GICS Sector.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["Symbol,GICS Sector", "XOM,Energy"]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "sectors.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     sectors = read_sectors(path)
    >>> sectors.to_dict()
    {'XOM': 'Energy'}
    """
    try:
        table = read_cells(path, is_header=lambda r: bool(_sector_columns(r)), encoding=encoding)
    except NoHeader as error:
        raise InputError(f"{error} It needs a column Ticker and a column Sector.") from None
    pairs = table.iloc[:, _sector_columns(list(table.columns))]
    pairs = pairs[(pairs != "").all(axis=1)].set_axis(["ticker", "sector"], axis=1)
    if pairs.empty:
        raise InputError(f"{Path(path).name} gives no ticker a sector.")
    codes, words = parse_words(pa.chunked_array([pairs["sector"].tolist()]))
    pairs = pairs.assign(sector=[words[code] for code in codes])
    sectors = pairs.drop_duplicates().set_index("ticker")["sector"]
    twice = repeated(sectors.index)
    if twice:
        raise InputError(f"{Path(path).name} gives more than one sector for {twice}.")
    return sectors


def _sector_columns(labels: list[str]) -> list[int]:
    """The positions of the tickers and of their sectors, if the labels name both."""
    ticker = ticker_position(labels)
    sectors = [p for p, label in enumerate(labels) if "sector" in label.lower()]
    if ticker is None or not sectors:
        return []
    return [ticker, sectors[0]]


@dataclass(frozen=True)
class Grid:
    """The filled rows below a header, before their cells are interpreted."""

    sheet: Sheet
    labels: list[str]
    columns: list[pa.ChunkedArray]
    row_numbers: np.ndarray

    @classmethod
    def of(cls, sheet: Sheet, is_header: HeaderTest | None) -> "Grid":
        top = _header_row(sheet.head, is_header)
        labels = sheet.header(top)
        columns = sheet.columns(range(len(labels)), top + 1)
        filled = np.array([_filled(column) for column in columns])
        kept = [p for p, label in enumerate(labels) if label or filled[p].any()]
        rows = np.flatnonzero(filled.any(axis=0))
        return cls(
            sheet,
            [labels[position] for position in kept],
            [columns[position].take(rows) for position in kept],
            rows + top + 2,
        )

    def without_footer(self) -> "Grid":
        """Without the notes and totals below the data, and fit to be read by column name."""
        twice = repeated(pd.Index([label for label in self.labels if label]))
        if twice:
            raise InputError(f"More than one column is called {twice}. Rename them.")
        end = len(self.row_numbers)
        while end and self._is_footer(end - 1):
            end -= 1
        if not end:
            raise InputError("There are no rows below the header.")
        if self.sheet.cut_off == self.row_numbers[end - 1]:
            raise InputError(f"Row {self.sheet.cut_off} stops short. Was the file cut off?")
        columns = [column[:end] for column in self.columns]
        return Grid(self.sheet, self.labels, columns, self.row_numbers[:end])

    def _is_footer(self, row: int) -> bool:
        cells = [str(column[row].as_py()).strip() for column in self.columns]
        cells = [cell for cell in cells if cell]
        note = len(cells) == 1 and len(self.columns) > 1 and not cells[0][0].isdigit()
        if note and not is_number(cells[0]):
            return True
        # "Average" may also be a value of a text column, but then it stands there more than once.
        first = self.columns[0]
        return bool(_SUMMARY.fullmatch(cells[0])) and (
            first.type == pa.string() and pc.sum(pc.equal(first, cells[0])).as_py() == 1
        )

    def where(self, row: int, position: int) -> str:
        """A cell's place, for a message."""
        return f"Row {self.row_numbers[row]} of column {name(self.labels[position])}"

    def text(self, position: int) -> np.ndarray:
        """A column as trimmed text."""
        column = self.columns[position]
        if column.type != pa.string():
            column = pc.if_else(pc.is_nan(column), "", column.cast(pa.string()))
        return pc.utf8_trim_whitespace(column).to_numpy()

    def values(self, position: int, decimal: str | None) -> np.ndarray:
        """A column as floats if it is mostly numbers or TRUE and FALSE, and otherwise as text."""
        if decimal is not None:
            check_option(decimal, "decimal", (".", ","))
        column = self.columns[position]
        numbers, others = count_numbers(column)
        if numbers >= others and not _DOTTED_DATE.fullmatch(str(column[0].as_py()).strip()):
            return parse_numbers(column, self.sheet, decimal, lambda row: self.where(row, position))
        codes, distinct = parse_words(column)
        if max(map(len, distinct)) == 1:  # grades a and A may well be two classes
            codes, distinct = pd.factorize(self.text(position))
        words = [np.nan if is_missing(word) and word != "None" else word for word in distinct]
        truths = [_TRUTHS.get(str(word).lower(), word) for word in words]
        if all(isinstance(truth, float) for truth in truths):
            return np.array(truths)[codes]
        return np.array(words, dtype=object)[codes]

    def frame(self, columns: list[np.ndarray]) -> pd.DataFrame:
        """The interpreted columns under their labels."""
        table = pd.DataFrame(dict(enumerate(columns)), pd.Index(self.row_numbers, name="row"))
        return table.set_axis(self.labels, axis="columns")


def _filled(column: pa.ChunkedArray) -> np.ndarray:
    if column.type != pa.string():
        return ~np.isnan(column.to_numpy())
    return pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()


def _header_row(head: list[Row], is_header: HeaderTest | None) -> int:
    if is_header is not None:
        for position, row in enumerate(head):
            if any(row) and is_header(row):
                return position
        start = next(filter(any, head))
        raise NoHeader(
            f"None of its first {HEAD_ROWS} rows is the header that was expected. "
            f"It starts with {names(filter(None, start), 12)}."
        )
    sizes = [sum(map(bool, row)) for row in head]
    full = [position for position, size in enumerate(sizes) if size > max(sizes) / 2]
    # Of the rows above the numbers, the names are more varied than groups or units are.
    numeric = next((p for p in full if any(map(is_number, head[p]))), 0)
    above = [position for position in full if position < numeric] or full[:1]
    return max(above, key=lambda position: len(set(head[position]) - {""}))
