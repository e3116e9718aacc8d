"""A table of holdings. Only its values are read, and no other column may contradict them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.words import name, names, normalise
from ..errors import NoHeader
from .labels import ticker_position
from .numbers import CURRENCY_CODES, is_number
from .sheet import Row, open_sheet
from .tables import Grid

# Labels and cells are matched without case, accents, spaces or punctuation.
_CURRENCY = f"({CURRENCY_CODES.lower()})"
_VALUE = re.compile(
    f"((market|mkt|current|position)?val(ue)?|(markt|kurs)?wert|valeur|valor)(in)?{_CURRENCY}?"
)
_WEIGHT = re.compile("(portfolio)?weight(s|ing)?|allocation|gewicht(ung)?|poids|peso")
_QUANTITY = re.compile(".*(shares|quantit|qty|units|stuck|anzahl|menge|cantidad).*|position")
_SIDE = re.compile("side|direction|sign|longshort|ls|buysell|bs|(is)?short|seite|richtung")
_CURRENCY_LABEL = re.compile(".*(currency|ccy|wahrung|devise|moneda).*|curr?")
_DATE = re.compile("date|asof(date)?|datum|stichtag")
_LONG = re.compile("long|l|buy|b|kauf|1|no|false")
_SHORT = re.compile("(sell|sold)?short(sale|sell|position)?|sell|sold|(leer)?verkauf")
_DERIVATIVE = re.compile("(put|call|option|future|warrant)s?")

_TICKER = re.compile(r"(?!TOTAL|SUMME|GESAMT)[A-Z][A-Z0-9.=-]*")
_DIGITS = re.compile(r"[eE][-+]?\d+|[\d\s.,'’()+−-]")
_NEEDED = "a header row, with a column Ticker and one column Value or Weight"


def read_holdings(
    path: str | Path, *, encoding: str | None = None, decimal: str | None = None
) -> tuple[pd.Series, list[str]]:
    """The value of each row by ticker, and the labels of the columns that were not used.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> rows = ["Symbol,Shares,Market Value", "XOM,50,6000", "JPM,-20,-4000"]
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "holdings.csv"
    ...     _ = path.write_text("\\n".join(rows))
    ...     values, unused = read_holdings(path)
    >>> values.to_dict(), unused
    ({'XOM': 6000.0, 'JPM': -4000.0}, ['Shares'])
    """
    with open_sheet(path, None, encoding) as opened:
        try:
            grid = Grid.of(opened, _is_header)
        except NoHeader as error:
            raise InputError(f"{error} It needs {_NEEDED}.") from None
        value = _value_position(grid.labels)
        ticker = ticker_position(grid.labels) or 0
        if ticker == value:
            raise InputError(f"It needs {_NEEDED}. Its columns are {names(grid.labels, 12)}.")
        grid = _without_footer(grid, ticker)
        tickers = grid.text(ticker)
        values = grid.values(value, decimal)
        _refuse_first(grid, ticker, tickers == "", "Give its ticker, or delete the row.")
        is_missing = [not isinstance(number, float) or np.isnan(number) for number in values]
        _refuse_first(grid, value, np.array(is_missing), "Give its value, or delete the row.")

        others = [p for p in range(len(grid.labels)) if p not in (ticker, value)]
        _refuse_mixed_units(grid, value, others)
        for position in others:
            _refuse_other_meaning(grid, position, values)
    return pd.Series(values, tickers, dtype=float), [grid.labels[p] for p in others]


def _matching(pattern: re.Pattern[str], cells: Row | np.ndarray) -> np.ndarray:
    return np.array([bool(pattern.fullmatch(normalise(cell))) for cell in cells])


def _is_header(row: Row) -> bool:
    if any(map(is_number, row)):
        return False
    has_amount = any(_matching(label, row).any() for label in (_VALUE, _WEIGHT, _QUANTITY))
    is_title = row[0] and not any(row[1:])
    return not is_title and (has_amount or ticker_position(row) is not None)


def _value_position(labels: Row) -> int:
    """The one column of values, or else the one of weights."""
    found = np.flatnonzero(_matching(_VALUE, labels))
    if not len(found):
        found = np.flatnonzero(_matching(_WEIGHT, labels))
    if len(found) != 1:
        raise InputError(
            f"It needs {_NEEDED}: what each holding is worth, not its number of shares or its "
            f"price. Its columns are {names(labels, 12)}."
        )
    return int(found[0])


def _without_footer(grid: Grid, ticker: int) -> Grid:
    """A last holding is no footer, even if it has no value or is called SUM."""
    end = len(grid.without_footer().row_numbers)
    for row, cell in enumerate(grid.text(ticker)):
        if _TICKER.fullmatch(cell):
            end = max(end, row + 1)
    columns = [column[:end] for column in grid.columns]
    return Grid(grid.sheet, grid.labels, columns, grid.row_numbers[:end])


def _refuse_mixed_units(grid: Grid, value: int, others: list[int]) -> None:
    advice = "Give every value in one currency, in a column such as 'Value (USD)'."
    units = {_DIGITS.sub("", cell) for cell in grid.text(value) if cell != "0"}
    if len(units - {""}) > 1 or units == {"", "%"}:
        shown = names(sorted(unit or "none" for unit in units))
        raise InputError(f"Column {name(grid.labels[value])} mixes units: {shown}. {advice}")
    label = normalise(grid.labels[value])
    if _WEIGHT.fullmatch(label) or re.search(f"{_CURRENCY}$", label):
        return
    for position in others:
        cells = sorted({cell.upper() for cell in grid.text(position)} - {""})
        has_codes = _matching(re.compile(_CURRENCY), cells).sum() > 1
        is_named = _CURRENCY_LABEL.fullmatch(normalise(grid.labels[position]))
        if has_codes or (is_named and len(cells) > 1):
            column = name(grid.labels[position])
            raise InputError(f"Column {column} has several currencies: {names(cells)}. {advice}")


def _refuse_other_meaning(grid: Grid, position: int, values: np.ndarray) -> None:
    """Refuse a column by which a value has another sign, date or kind of holding."""
    label = normalise(grid.labels[position])
    cells = grid.text(position)
    is_negative = np.array([is_number(cell) and bool(re.search("[-−(]", cell)) for cell in cells])
    says_short = _matching(_SHORT, cells)
    says_long = np.zeros(len(cells), bool)
    if _SIDE.fullmatch(label):
        says_long = _matching(_LONG, cells) & ~is_negative
        if label.endswith("short") and label != "longshort":  # a flag, in which 1 is short
            says_long = _matching(re.compile("0|no?|false"), cells)
        says_short = ~says_long & (cells != "")
    elif _QUANTITY.fullmatch(label) or _WEIGHT.fullmatch(label):
        says_short |= is_negative
    _refuse_first(
        grid,
        position,
        (says_short & (values > 0)) | (says_long & (values < 0)),
        "The sign of its value does not agree. Make the value of each short position negative, "
        "and of each long one positive, or delete that column.",
    )
    advice = "The value of a derivative is not its exposure. Give that, and delete the column."
    _refuse_first(grid, position, _matching(_DERIVATIVE, cells), advice)
    if _DATE.fullmatch(label):
        advice = "Keep the holdings of one date. If these are dates of purchase, delete the column."
        _refuse_first(grid, position, cells != cells[0], advice)


def _refuse_first(grid: Grid, position: int, is_wrong: np.ndarray, advice: str) -> None:
    if is_wrong.any():
        row = int(is_wrong.argmax())
        cell = grid.text(position)[row]
        content = f"holds {name(cell)}" if cell else "is empty"
        raise InputError(f"{grid.where(row, position)} {content}. {advice}")
