"""A file as a grid of cells, be it delimited text, a workbook or Parquet."""

import csv
import gzip
import io
import itertools
import re
import warnings
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ...base.errors import InputError
from ...base.words import name, names
from ..errors import MAX_BYTES, MAX_COLUMNS, MAX_VALUES, AmbiguousInput, check_size, naming
from .labels import find

Row = list[str]

HEAD_ROWS = 80  # the header is looked for in these
COMMON_GAPS = ["", ".", "-", "NA", "N/A", "n/a", "null", "#N/A", "#N/A N/A"]
TEXT = (".csv", ".tsv", ".txt", ".gz")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_NOTES = re.compile(r"read ?me|notes?|about|info|cover|disclaimer", re.IGNORECASE)


class Sheet(ABC):
    """The first rows of a file, to find its layout in, and then the columns that are wanted."""

    #: The first rows as trimmed text, all of one length. Empty rows keep their place.
    head: list[Row]
    #: The decimal mark, where the format settles it.
    decimal: str | None = None
    separator = ""
    #: The number of the last row, if it alone is short and has no line end.
    cut_off: int | None = None

    def header(self, position: int) -> Row:
        """A row of the head, with each label over its column."""
        return self.head[position]

    @abstractmethod
    def columns(
        self, positions: Sequence[int], start: int, numeric: Collection[int] = (), mark: str = "."
    ) -> list[pa.ChunkedArray]:
        """These columns from row ``start`` (counting from 0): untrimmed text, or floats.

        Those in ``numeric`` are expected to be plain numbers with this decimal mark. If they all
        are, they may come as floats, which is quicker.
        """


@contextmanager
def open_sheet(
    path: str | Path, sheet: str | None, encoding: str | None, *, spaces: bool = True
) -> Iterator[Sheet]:
    """Open a file by its extension, and put its name in front of any complaint about it.

    ``spaces`` lets a space separate cells if nothing else does.
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    with naming(path):
        if not path.is_file():
            raise InputError(f"There is no file at {path}.")
        check_size(path.stat().st_size, MAX_BYTES, "bytes")
        opened: Sheet
        if suffix in WORKBOOKS and not _is_text_named_xls(path):
            opened = WorkbookSheet(path, sheet)
        elif suffix in PARQUET:
            opened = ParquetSheet(path)
        elif suffix in (".zip", ".7z", ".rar", ".bz2", ".xz", ".numbers", ".json", ".pdf"):
            raise InputError(
                f"A {suffix} file cannot be read. Unpack it, or save it as CSV or xlsx."
            )
        else:
            opened = TextSheet(path, encoding, spaces)
        if not any(map(any, opened.head)):
            raise InputError(f"It is empty, or its first {HEAD_ROWS} rows are.")
        yield opened


def _is_text_named_xls(path: Path) -> bool:
    """Some systems, Blackboard among them, name delimited text .xls so that Excel opens it."""
    if path.suffix.lower() != ".xls":
        return False
    with path.open("rb") as file:
        start = file.read(4)
    # A compound file, a zip file, or the bare records of the earliest versions of Excel.
    return not start.startswith((b"\xd0\xcf\x11\xe0", b"PK", b"\x09\x08", b"\x09\x04"))


class TextSheet(Sheet):
    def __init__(self, path: Path, encoding: str | None, spaces: bool) -> None:
        self._data = _as_utf8(path, encoding)
        lines = list(itertools.islice(self._lines(), HEAD_ROWS))
        if any("\0" in line for line in lines):
            raise AmbiguousInput(
                "It holds zero bytes, so it is not UTF-8 text.", "encoding", "utf-16"
            )
        if re.match(r"\s*<(!doctype|html|\?xml)", "".join(lines[:5]), re.IGNORECASE):
            raise InputError("It is a web page, not a table. Did the download fail?")
        self.separator = _separator(lines, spaces)
        rows = list(itertools.islice(self._rows(), HEAD_ROWS))
        self.head = _padded(rows)
        self._widths = [len(row) for row in rows]
        # Arrow keeps the spaces that follow a separator, and then misses an opening quote.
        self._spaced = self.separator == " " or any(f'{self.separator} "' in s for s in lines)

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8-sig", newline="")

    def _rows(self) -> Iterator[Row]:
        reader = csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True)
        try:
            for row in reader:
                if row and row[0].lower() == "sep=":
                    row = []
                yield row
        except csv.Error:
            raise InputError(
                f"A cell that reaches line {reader.line_num} is too long. Is a quote left open?"
            ) from None

    def header(self, position: int) -> Row:
        labels = self.head[position]
        below = self.head[position + 1 :]
        width = self._widths[position]
        longer = [row for row in below if any(row[width:])]
        if not longer:
            return labels
        # R's write.table leaves out the label over the row names, which it quotes.
        first = next(itertools.islice(self._lines(), position + 1, None))
        if first.startswith('"') and set(self._widths[position + 1 :]) <= {0, width + 1}:
            return ["", *labels[:-1]]
        spilt = longer[0][width][:1].isdigit() or len(longer) == sum(map(any, below))
        if spilt and all(labels[:width]) and width > 1:
            raise self._too_long(self.head.index(longer[0]) + 1, width)
        return labels

    def _too_long(self, number: int, width: int) -> InputError:
        return InputError(
            f"Row {number} has more cells than the {width} of the header. "
            f"A cell that holds {name(self.separator)} needs quotes around it."
        )

    def columns(
        self, positions: Sequence[int], start: int, numeric: Collection[int] = (), mark: str = "."
    ) -> list[pa.ChunkedArray]:
        widths = self._widths[start:]
        width = max(widths, default=0)
        even = max(positions) < width == max(self._widths[max(start - 1, 0) : start + 1], default=0)
        if even and not self._spaced:
            text = dict.fromkeys(positions, pa.string())
            attempts = [text]
            if numeric:  # numbers first, and text if some cell is no number
                attempts.insert(0, text | dict.fromkeys(numeric, pa.float64()))
            for types in attempts:
                with suppress(pa.ArrowInvalid):
                    return self._even_columns(types, start, width, mark)
        # Rows differ in length, which only this slower reader takes.
        return _columns_of(self._checked_rows(start), positions)

    def _even_columns(
        self, types: dict[int, pa.DataType], start: int, width: int, mark: str
    ) -> list[pa.ChunkedArray]:
        wanted = {str(position): kind for position, kind in types.items()}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(self._data),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(width))),
                skip_rows_after_names=start,
                # Many columns read faster in few large blocks.
                block_size=max(1 << 21, width << 9, min(width << 13, len(self._data) // 2 + 1)),
                use_threads=len(self._data) > 1 << 21,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in self._data,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=list(wanted),
                column_types=wanted,
                decimal_point=mark,
                null_values=COMMON_GAPS,
            ),
        )
        return table.columns

    def _checked_rows(self, start: int) -> Iterator[Row]:
        width = max(self._widths[: start + 1])
        short = []
        for number, row in enumerate(itertools.islice(self._rows(), start, None), start + 1):
            if any(cell.strip() for cell in row[width:]):
                raise self._too_long(number, width)
            if 0 < len(row) < width:
                short.append(number)
            yield row
        if short and short == [number] and not self._data.endswith((b"\n", b"\r")):
            self.cut_off = number


def _separator(lines: list[str], spaces: bool) -> str:
    """The separator that splits the most lines. Commas also stand inside cells, so come last."""
    text = "".join(lines)
    present = list(filter(text.__contains__, "\t;|,"))
    if len(present) == 1 and not (spaces and " " in text):
        return present[0]
    split = Counter[str]()
    for separator in present:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for _ in lines:
            try:
                split[separator] += len(next(rows, ())) > 1
            except csv.Error:
                continue  # a quote that closes in mid-cell: not this separator's line
    most = max(split.values(), default=0)
    if spaces and 2 * most < sum(" " in line.strip() for line in lines):
        return " "
    return next((mark for mark, rows in split.items() if most and rows >= 0.8 * most), ",")


def _as_utf8(path: Path, encoding: str | None) -> bytes:
    """A text file's contents, unpacked and in the one encoding that Arrow reads."""
    try:
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as packed:
                data = packed.read(MAX_BYTES + 1)
            check_size(len(data), MAX_BYTES, "bytes once unpacked")
        else:
            data = path.read_bytes()
        text = data.decode(encoding or "UTF-8")
        if encoding:
            return text.encode()
        return data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"It cannot be unpacked: {error}.") from None
    except UnicodeError:
        cause = f"It is not {encoding or 'UTF-8'} text. Save it as CSV UTF-8, or name its encoding."
        raise AmbiguousInput(cause, "encoding", "cp1252", "utf-16") from None
    except LookupError:
        raise InputError(f"There is no encoding called {name(encoding)}.") from None


class WorkbookSheet(Sheet):
    def __init__(self, path: Path, sheet: str | None) -> None:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as packed:
                    size = sum(member.file_size for member in packed.infolist())
                check_size(size, MAX_BYTES, "bytes once unpacked")
            with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
                titles = book.sheet_names
                if sheet is not None:
                    titles = [titles[find(sheet, titles, "sheet")]]
                titles = [title for title in titles if not _NOTES.fullmatch(title)] or titles
                tables = (s for s in map(book.get_sheet_by_name, titles) if s.width > 1)
                with warnings.catch_warnings():
                    # Newer versions ask for an argument that older ones lack.
                    warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
                    found = list(itertools.islice(tables, 2)) or [book.get_sheet_by_name(titles[0])]
                if len(found) > 1:
                    cause = f"It has several sheets: {names(titles, 8)}."
                    raise AmbiguousInput(cause, "sheet", found[0].name)
                if found[0].end:
                    last_row, last_column = found[0].end
                    check_size((last_row + 1) * (last_column + 1), MAX_VALUES, "cells")
                self._values = found[0].to_python(skip_empty_area=False)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(f"It cannot be opened as a workbook ({error}).") from None
        top = self._values[:HEAD_ROWS]
        self.head = _padded([list(map(_as_text, row)) for row in top])
        if any(isinstance(value, float) and value % 1 for row in top for value in row):
            self.decimal = "."

    def columns(
        self, positions: Sequence[int], start: int, numeric: Collection[int] = (), mark: str = "."
    ) -> list[pa.ChunkedArray]:
        return _columns_of((list(map(_as_text, row)) for row in self._values[start:]), positions)


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


class ParquetSheet(Sheet):
    """Laid out as ``DataFrame.to_csv`` would write it, less an index that counts the rows."""

    decimal = "."

    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        try:
            shape = parquet.read_metadata(path)
            check_size(shape.num_rows * shape.num_columns, MAX_VALUES, "cells")
            frame = pd.read_parquet(path)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"It cannot be opened as Parquet ({error}).") from None
        indexed = any(frame.index.names) or frame.index.dtype.kind != "i"
        labels = frame.iloc[:0].rename(columns=str).to_csv(index=indexed)
        header = list(csv.reader(io.StringIO(labels)))
        self._columns = []
        if indexed:
            for level in range(frame.index.nlevels):
                self._columns.append(frame.index.get_level_values(level).to_series())
        self._columns += [values for _, values in frame.items()]
        self._header_rows = len(header)
        top = [map(_as_text, column.array[:HEAD_ROWS].tolist()) for column in self._columns]
        self.head = _padded(header + [list(row) for row in zip(*top, strict=True)])

    def columns(
        self, positions: Sequence[int], start: int, numeric: Collection[int] = (), mark: str = "."
    ) -> list[pa.ChunkedArray]:
        skipped = max(start - self._header_rows, 0)
        return [_typed(self._columns[position].iloc[skipped:]) for position in positions]


def _typed(values: pd.Series) -> pa.ChunkedArray:
    if values.dtype.kind == "f":
        return pa.chunked_array([values.to_numpy(dtype=float, na_value=float("nan"))])
    codes, distinct = values.factorize()
    texts = pa.array(["", *map(str, distinct)], pa.string())
    return pa.chunked_array([texts.take(codes + 1)])


def _padded(rows: list[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    check_size(width, MAX_COLUMNS, "columns")
    return [list(map(str.strip, row)) + [""] * (width - len(row)) for row in rows]


def _columns_of(rows: Iterable[Row], positions: Sequence[int]) -> list[pa.ChunkedArray]:
    """Turn rows into columns a batch at a time, so that few Python strings are alive at once."""
    rows = iter(rows)
    chunks: list[list[pa.Array]] = [[] for _ in positions]
    width = max(positions) + 1
    batch_size = max(500_000 // width, 100)
    while True:
        batch = list(itertools.islice(rows, batch_size))
        if not batch:
            break
        padded = [row + [""] * (width - len(row)) for row in batch]
        cells = list(zip(*padded, strict=False))
        for chunk, position in zip(chunks, positions, strict=True):
            chunk.append(pa.array(cells[position], pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]
