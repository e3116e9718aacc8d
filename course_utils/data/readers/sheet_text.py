"""Delimited text, with any separator."""

import csv
import gzip
import io
import itertools
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from ...base.errors import InputError
from ...base.words import name
from ..problems import MAX_BYTES, AmbiguousInput, check_size
from .sheet import COMMON_GAPS, HEAD_ROWS, Row, Sheet, columns_of, padded


class TextSheet(Sheet):
    def __init__(self, path: Path, encoding: str | None, spaces: bool) -> None:
        self._data = _unpacked(path)
        if encoding is not None:
            with _decoding(encoding):
                self._data = self._data.decode(encoding).encode()
        lines = list(itertools.islice(self._lines(), HEAD_ROWS))
        if any("\0" in line for line in lines):
            raise AmbiguousInput(
                "It holds zero bytes, so it is not UTF-8 text.", "encoding", "utf-16"
            )
        if re.match(r"\s*<(!doctype|html|\?xml)", "".join(lines[:5]), re.IGNORECASE):
            raise InputError("It is a web page, not a table. Did the download fail?")
        self.separator = _separator(lines, spaces)
        rows = list(itertools.islice(self._rows(), HEAD_ROWS))
        self.head = padded(rows)
        self._widths = [len(row) for row in rows]
        # Arrow keeps the spaces that follow a separator, and then misses an opening quote.
        self._spaced = self.separator == " " or any(f'{self.separator} "' in s for s in lines)

    def _lines(self) -> Iterator[str]:
        with _decoding("UTF-8"):
            yield from io.TextIOWrapper(io.BytesIO(self._data), "utf-8-sig", newline="")

    def _rows(self) -> Iterator[Row]:
        assert self.separator
        reader = csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True)
        try:
            for row in reader:
                yield [] if row and row[0].lower() == "sep=" else row
        except csv.Error:
            raise InputError(
                f"A cell that reaches line {reader.line_num} is too long. Is a quote left open?"
            ) from None

    def header(self, position: int) -> Row:
        labels, below = self.head[position], self.head[position + 1 :]
        width = self._widths[position]
        longer = [row for row in below if any(row[width:])]
        if not longer:
            return labels
        # R's write.table leaves out the label over the row names, which it quotes.
        first = next(itertools.islice(self._lines(), position + 1, None))
        if first.startswith('"') and set(self._widths[position + 1 :]) <= {0, width + 1}:
            return ["", *labels[:-1]]
        if len(longer) == sum(map(any, below)) and all(labels[:width]) and width > 1:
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
            for types in [text | dict.fromkeys(numeric, pa.float64())] * bool(numeric) + [text]:
                with suppress(pa.ArrowInvalid):
                    return self._even_columns(types, start, width, mark)
        # Rows differ in length, which only this slower reader takes.
        return columns_of(self._checked_rows(start), positions)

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


@contextmanager
def _decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        cause = f"It is not {encoding} text. Save it as CSV UTF-8, or name its encoding."
        raise AmbiguousInput(cause, "encoding", "cp1252", "utf-16") from None
    except LookupError:
        raise InputError(f"There is no encoding called {name(encoding)}.") from None


def _unpacked(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    unpacked = io.BytesIO()
    try:
        with gzip.open(path) as packed:
            while piece := packed.read(1 << 22):
                unpacked.write(piece)
                check_size(unpacked.tell(), MAX_BYTES, "bytes once unpacked")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"It cannot be unpacked: {error}.") from None
    return unpacked.getvalue()
