"""Opening a file of any supported format."""

from pathlib import Path

from ...base.errors import InputError
from ..problems import MAX_BYTES, check_size
from .sheet import HEAD_ROWS, Sheet
from .sheet_text import TextSheet
from .sheet_typed import ParquetSheet, WorkbookSheet

TEXT = (".csv", ".tsv", ".txt", ".gz")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def open_sheet(
    path: Path, *, sheet: str | None = None, encoding: str | None = None, spaces: bool = False
) -> Sheet:
    """Open a file by its extension. ``spaces`` lets a space separate cells if nothing else does."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    check_size(path.stat().st_size, MAX_BYTES, "bytes")
    suffix = path.suffix.lower()
    if suffix in (".zip", ".7z", ".rar", ".bz2", ".xz", ".numbers", ".json", ".pdf"):
        raise InputError(f"A {suffix} file cannot be read. Unpack it, or save it as CSV or xlsx.")
    opened: Sheet
    if suffix in WORKBOOKS:
        opened = WorkbookSheet(path, sheet)
    elif suffix in PARQUET:
        opened = ParquetSheet(path)
    else:
        opened = TextSheet(path, encoding, spaces)
    if not any(map(any, opened.head)):
        raise InputError(f"It is empty, or its first {HEAD_ROWS} rows are.")
    return opened
