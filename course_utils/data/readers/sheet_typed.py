"""Workbooks and Parquet files, whose cells have types."""

import itertools
import re
import warnings
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ...base.errors import InputError
from ...base.words import names
from ..problems import MAX_BYTES, MAX_VALUES, AmbiguousInput, check_size
from .sheet import HEAD_ROWS, Sheet, columns_of, find, padded

_NOTES = re.compile(r"read ?me|notes?|about|info|cover|disclaimer", re.IGNORECASE)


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
        self.head = padded([list(map(_as_text, row)) for row in top])
        if any(isinstance(value, float) and value % 1 for row in top for value in row):
            self.decimal = "."

    def columns(
        self, positions: Sequence[int], start: int, numeric: Collection[int] = (), mark: str = "."
    ) -> list[pa.ChunkedArray]:
        return columns_of((list(map(_as_text, row)) for row in self._values[start:]), positions)


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


class ParquetSheet(Sheet):
    decimal = "."

    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        try:
            shape = parquet.read_metadata(path)
            check_size(shape.num_rows * shape.num_columns, MAX_VALUES, "cells")
            frame = pd.read_parquet(path)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"It cannot be opened as Parquet ({error}).") from None
        levels = frame.columns.to_frame(index=False)
        header = [list(map(str, levels.iloc[:, level])) for level in range(levels.shape[1])]
        self._columns = [values for _, values in frame.items()]
        if any(frame.index.names) or frame.index.dtype.kind != "i":
            # The rows that DataFrame.to_csv would write.
            blank = [""] * (frame.index.nlevels - 1)
            labels = [str(label or "") for label in frame.index.names]
            if len(header) == 1:
                header = [labels + header[0]]
            else:
                kinds = [str(kind or "") for kind in frame.columns.names]
                header = [[k, *blank, *row] for k, row in zip(kinds, header, strict=True)]
                header.append(labels)
            self._columns[:0] = [
                v
                for _, v in frame.index.to_frame(
                    name=list(range(len(labels))) if blank else 0
                ).items()
            ]
        self._header_rows = len(header)
        top = [map(_as_text, column.array[:HEAD_ROWS].tolist()) for column in self._columns]
        self.head = padded(header + [list(row) for row in zip(*top, strict=True)])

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
