"""Where a price file keeps its dates, tickers and prices, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .number_cells import is_missing, is_number
from .price_header import chosen_dates, completed, date_columns, first_data_row, label_row
from .price_sources import Source, price_sources, with_tickers
from .price_words import PRICES, Field, field_of, may_be_ticker
from .sheet import Sheet, find

_COUNTERS = ("index", "x", "id", "row", "no", "no.", "#", "level_0", "...1")


@dataclass(frozen=True)
class Layout:
    """Positions count from 0."""

    first_row: int
    labels: list[str]
    #: The columns of prices that belong to each column of dates.
    blocks: dict[int, list[Source]]
    #: Text columns that may say whose price a row holds, the likeliest first.
    keys: list[int]
    #: Whether the first of them surely does.
    keyed: bool
    #: A column that says which field a row holds, as stacked tables have.
    field_column: int | None
    #: Whether columns were taken for tickers only because no label named a price.
    guessed: bool


def find_layout(
    sheet: Sheet,
    column: str | Sequence[str] | None,
    date_column: str | None,
    ticker_column: str | None,
) -> Layout:
    """Find the data's first row, then the header above it, then the meaning of each column."""
    head = sheet.head
    dated = date_columns(head, date_column)
    first = first_data_row(head, dated[0])
    above = [p for p in range(first) if any(head[p])][-4:]
    top = label_row(head, above, dated[0])
    header = [""] * len(head[0]) if top is None else sheet.header(top)
    header = ["" if re.match(r"Unnamed: \d", label) else label for label in header]
    context = [head[p] for p in above if p != top]
    header = completed(header, [head[p] for p in above if top is not None and p > top], dated[0])
    labels = [label or f"column {p + 1}" for p, label in enumerate(header)]
    rows = [row for row in head[first:] if row[dated[0]] or any(map(is_number, row))]
    cells = list(zip(*rows[:: max(len(rows) // 8, 1)], strict=True))

    def filled(position: int) -> list[str]:
        return [row[position] for row in rows if row[position]]

    if date_column is None:
        dated = chosen_dates(dated, header, labels)
    others = [p for p in range(len(header)) if p not in dated]
    texts = dict.fromkeys(p for p in others if _is_text(cells[p]))
    field_column = next((p for p in texts if _holds_fields(filled(p))), None)
    priced = any(field_of(label) in PRICES and not may_be_ticker(label) for label in header)
    # Over decimals, or with no price beside it, "Stock" or "TIC" heads a column of prices.
    keys = [
        p
        for p in others
        if field_of(header[p]) is Field.TICKER
        and (
            p in texts
            or (priced and all(map(str.isalnum, cells[p])))
            or not all(map(is_number, filled(p)))
        )
    ]
    if ticker_column is not None:
        keys = [find(ticker_column, labels)]
    keys.sort(key=lambda p: not re.search("tic|symbol", header[p].lower()))
    keyed = bool(keys)
    keys = keys[:1] or [p for p in texts if p != field_column]
    # A named column of text stays, as its numbers may begin further down.
    values = [
        p
        for p in others
        if p != field_column
        and not (keyed and p in keys)
        and (header[p] or _holds_prices(filled(p)))
        and not (header[p].lower() in _COUNTERS and _counts(filled(p)))
    ]
    sources, guessed = price_sources(values, texts, header, labels, column)
    if not keyed:
        sources = with_tickers(sources, context, header)
    blocks: dict[int, list[Source]] = {}
    for source in sources:
        own = max((p for p in dated if p < source.position), default=dated[0])
        blocks.setdefault(own, []).append(source)
    return Layout(first, labels, blocks, keys, keyed, field_column, guessed)


def _is_text(cells: Sequence[str]) -> bool:
    return not any(map(is_number, cells)) and not all(map(is_missing, cells))


def _holds_fields(cells: list[str]) -> bool:
    fields = [field_of(cell) for cell in cells if not may_be_ticker(cell)]
    return sum(field in (*PRICES, Field.OTHER) for field in fields) > len(cells) / 2


def _holds_prices(cells: list[str]) -> bool:
    return any(map(is_number, cells)) and not _counts(cells)


def _counts(cells: list[str]) -> bool:
    """Whether a column numbers the rows."""
    if not cells or not all(cell.isdecimal() for cell in cells):
        return False
    steps = Counter(int(b) - int(a) for a, b in zip(cells, cells[1:], strict=False))
    counted = max(steps[1], steps[-1])
    return counted >= (len(cells) - 1) / 2 and (counted > 3 or int(cells[0]) <= 1)
