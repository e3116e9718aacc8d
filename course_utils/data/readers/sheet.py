"""A file as a grid of cells, whatever its format."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa
import pyarrow.csv

from ...base.errors import InputError
from ...base.words import name, names
from ..problems import MAX_COLUMNS, check_size
from .word_cells import folded

Row = list[str]

HEAD_ROWS = 80  # the header is looked for in these
COMMON_GAPS = ["", ".", "-", "NA", "N/A", "n/a", "null", "#N/A", "#N/A N/A"]


class Sheet(ABC):
    """The first rows of a file, to find its layout in, and then the columns that are wanted."""

    #: The first rows as trimmed text, all of one length. Empty rows keep their place.
    head: list[Row]
    #: The decimal mark, where the format settles it.
    decimal: str | None = None
    separator: str | None = None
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


def padded(rows: list[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    check_size(width, MAX_COLUMNS, "columns")
    return [list(map(str.strip, row)) + [""] * (width - len(row)) for row in rows]


def columns_of(rows: Iterable[Row], positions: Sequence[int]) -> list[pa.ChunkedArray]:
    """Turn rows into columns a batch at a time, so that few Python strings are alive at once."""
    rows = iter(rows)
    chunks: list[list[pa.Array]] = [[] for _ in positions]
    width = max(positions) + 1
    while batch := list(itertools.islice(rows, max(500_000 // width, 100))):
        cells = list(zip(*(row + [""] * (width - len(row)) for row in batch), strict=False))
        for chunk, position in zip(chunks, positions, strict=True):
            chunk.append(pa.array(cells[position], pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]


def find(wanted: str, labels: Sequence[str], noun: str = "column") -> int:
    """The position of a label, in another letter case if need be."""
    plain = [folded(label) for label in labels]
    if wanted in labels:
        return labels.index(wanted)
    if folded(str(wanted)) in plain:
        return plain.index(folded(str(wanted)))
    present = dict.fromkeys(filter(None, labels))
    raise InputError(f"No {noun} is called {name(wanted)}. There are {names(present, 12)}.")
