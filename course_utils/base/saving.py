"""Writing files so that a crash leaves the old one whole, and text stays text."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A scratch file that takes the place of ``path`` once the block ends without an error."""
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part")
    mode = 0o666
    if path.exists():
        # What replaces a private file is private from its first byte.
        mode = stat.S_IMODE(path.stat().st_mode) & 0o777 | stat.S_IRUSR | stat.S_IWUSR
    try:
        scratch.touch(mode)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: str | Path) -> None:
    """Write UTF-8 text, all of it or none."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(
    table: pd.DataFrame, path: str | Path, *, index: bool = True, encoding: str = "utf-8-sig"
) -> None:
    """Write a table, all of it or none, so that a spreadsheet runs none of it as a formula.

    Text that starts with ``=``, ``+``, ``-`` or ``@`` gets an apostrophe in front, in cells and
    in labels. Numbers are left alone and missing values are empty. The default encoding starts
    with the mark that tells Excel it is UTF-8.
    """
    if index:
        table = table.reset_index(allow_duplicates=True)
    safe = table.rename(columns=_inert)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind not in "biufmM":
            cells = [_inert(cell) for cell in safe.iloc[:, position]]
            safe.isetitem(position, pd.Series(cells, safe.index, dtype=object).array)
    with replacing(path) as scratch:
        safe.to_csv(scratch, index=False, encoding=encoding, lineterminator="\r\n")


def _inert(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    """Copy each file into the folder, under the relative path that is its key."""
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
