"""Cells into numbers, with one decimal mark settled for all of them."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import InputError
from ...base.words import name
from ..errors import AmbiguousInput
from .sheet import COMMON_GAPS, Sheet

DecimalMark = Literal[".", ","]

# These patterns are read both by Python's re and by Arrow's RE2.
_MISSING = r"(?i)^(|\.+|-+|–|—|\?|n\.?[/ ]?a\.?|nan|nat|<na>|null|none|nd|#n/a.*|#nv|#n/[dbv])$"
CURRENCY_CODES = "USD|EUR|GBP|GBX|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr|zł|Kč"
_ORNAMENT = f"(US|[ACR])?[$€£¥₹₩₽]|{CURRENCY_CODES}"
_SPACE = "[ '’\u00a0\u202f\u2009]"


def _style(mark: str, group: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(({group}\d\d)*({group}\d{{3}})+|({_SPACE}\d{{3}})+)"
    return rf"^[-+]?((\d+|{groups})({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$"


_STYLES = {".": _style(r"\.", ","), ",": _style(",", r"\.")}
_EITHER_WAY = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_NUMBER = re.compile(
    rf"[-+−(]?(?:{_ORNAMENT})?{_SPACE}*[-+−]?([.,]?\d[\d.,{_SPACE[1:-1]}]*(?:[eE][-+]?\d+)?)"
    rf"{_SPACE}*(?:{_ORNAMENT}|%)?\)?"
)
_is_missing = re.compile(_MISSING).match


def is_missing(cell: str) -> bool:
    """Whether a trimmed cell is one of the usual ways to write "no value"."""
    return _is_missing(cell) is not None


def is_number(cell: str) -> bool:
    """Whether a trimmed cell looks like a number in some style."""
    return _NUMBER.fullmatch(cell) is not None


def count_numbers(cells: pa.ChunkedArray) -> tuple[int, int]:
    """How many cells of a column look like numbers, and how many hold other text."""
    if cells.type != pa.string():
        return len(cells), 0
    try:
        return len(cells.cast(pa.float64())), 0
    except pa.ArrowInvalid:
        text = pc.utf8_trim_whitespace(cells)
        numbers = int(_matches(text, f"^(?:{_NUMBER.pattern})$").sum())
        return numbers, len(text) - numbers - int(_matches(text, _MISSING).sum())


def parse_numbers(
    cells: pa.ChunkedArray, sheet: Sheet, decimal: str | None, where: Callable[[int], str]
) -> np.ndarray:
    """The cells as floats, with NaN for missing values and ``12%`` as 0.12.

    ``where`` words a cell's position for a message.

    Raises
    ------
    InputError
        If a cell is not a number, or nothing shows whether ``1,234`` has a decimal mark.
    """
    if cells.type != pa.string():
        return cells.to_numpy()
    decimal = sheet.decimal or decimal
    plain = None
    if decimal != ",":
        plain = _plain(cells)
    if plain is not None:
        # One cell such as 12.5 shows that the point is the decimal mark.
        spread = cells.take(np.arange(0, len(cells), len(cells) // 50 + 1)).to_pylist()
        if (
            decimal
            or shown_marks(map(str.strip, spread)) == {"."}
            or not _matches(cells, _EITHER_WAY).any()
        ):
            return plain
    text = pc.utf8_trim_whitespace(cells)
    missing = _matches(text, _MISSING)
    percent = pc.ends_with(text, "%").to_numpy()
    text = _bare(text)
    fits = {mark: _matches(text, style) | missing for mark, style in _STYLES.items()}

    def quote(position: int) -> str:
        return f"{where(position)} holds {name(cells[position].as_py().strip()[:40])}"

    fitting = fits["."] | fits[","]
    if not fitting.all():
        raise InputError(
            f"{quote(int(fitting.argmin()))}, which is not a number. Mend it or leave it empty."
        )
    decimal = decimal or _decimal_mark(text, fits, sheet, quote)
    if not fits[decimal].all():
        raise InputError(
            f"{quote(int(fits[decimal].argmin()))}, but the decimal mark of the other numbers "
            f"is {name(decimal)}. Write them all one way."
        )
    thousands = "," if decimal == "." else "."
    text = pc.replace_substring(text, thousands, "")
    text = pc.replace_substring(_without(text, _SPACE), ",", ".")
    values = pc.if_else(missing, None, text).cast(pa.float64()).to_numpy()
    return np.where(percent, values / 100, values)


def _plain(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The values, if every cell is a number as a program writes it or a common gap."""
    try:
        filled = pc.if_else(pc.is_in(cells, pa.array(COMMON_GAPS)), None, cells)
        return filled.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _bare(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without currency and per cent signs, and with accountants' brackets as a minus."""
    if not _matches(text, r"[^-0-9.,]").any():
        return text
    text = _without(text, f"{_SPACE}*({_ORNAMENT}|%){_SPACE}*")
    return pc.replace_substring_regex(text, r"^\((.*)\)$|^−(.*)$", r"-\1\2")


def _decimal_mark(
    text: pa.ChunkedArray, fits: dict[str, np.ndarray], sheet: Sheet, quote: Callable[[int], str]
) -> str:
    if fits["."].sum() != fits[","].sum() or not fits["."].all():
        return max(fits, key=lambda mark: fits[mark].sum())
    doubtful = _matches(text, _EITHER_WAY)
    if not doubtful.any():
        return "."
    shown = shown_marks(cell for row in sheet.head for cell in row[:100])
    if len(shown) == 1:
        return shown.pop()
    if sheet.separator in (",", " ") and not _matches(text, ",").any():
        return "."
    cause = f"{quote(int(doubtful.argmax()))}, where the mark may set off decimals or thousands."
    raise AmbiguousInput(cause, "decimal", ".", ",")


def shown_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks of the cells that can be read one way only."""
    marks = set()
    for number in filter(None, map(_NUMBER.fullmatch, cells)):
        digits = re.sub(f"{_ORNAMENT}|[%()−]", "", number.group()).strip()
        fitting = [mark for mark, style in _STYLES.items() if re.match(style, digits)]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks


def _matches(text: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy()


def _without(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.replace_substring_regex(text, pattern, "")
