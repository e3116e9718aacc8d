"""Where a price file keeps its dates, tickers and prices, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...base.errors import InputError
from ...base.words import fold, name, names
from ..errors import AmbiguousInput
from .dates import is_date
from .labels import PRICES, Field, field_of, find, may_be_ticker, split_label
from .numbers import is_missing, is_number
from .sheet import HEAD_ROWS, Row, Sheet

_COUNTERS = ("index", "x", "id", "row", "no", "no.", "#", "level_0", "...1")
# A quick test that spares most columns of a wide file the slower one for dates.
_PLAIN_NUMBERS = re.compile(r"(?: *+\d{1,7}+(?:[.,]\d++)?+(?= |$))*+ *")


class Source(NamedTuple):
    """A column of prices. With no ticker, a column of tickers or the file's name supplies it."""

    position: int
    ticker: str | None
    field: Field = Field.PRICE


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
    dated = _date_columns(head, date_column)
    first = _first_data_row(head, dated[0])
    above = [p for p in range(first) if any(head[p])][-4:]
    top = _label_row(head, above, dated[0])
    header = [""] * len(head[0])
    below = []
    if top is not None:
        header = [_without_placeholder(label) for label in sheet.header(top)]
        below = [head[p] for p in above if p > top]
    context = [head[p] for p in above if p != top]
    header = _unmerged_header(header, below, dated[0])
    labels = [label or f"column {p + 1}" for p, label in enumerate(header)]
    rows = [row for row in head[first:] if row[dated[0]] or any(map(is_number, row))]
    cells = list(zip(*rows[:: max(len(rows) // 8, 1)], strict=True))

    def filled(position: int) -> list[str]:
        return [row[position] for row in rows if row[position]]

    if date_column is None:
        dated = _chosen_dates(dated, header, labels, rows)
    others = [p for p in range(len(header)) if p not in dated]
    texts = dict.fromkeys(p for p in others if _is_text(cells[p]))
    field_column = next((p for p in texts if _holds_fields(filled(p))), None)
    priced = [label for label in header if field_of(label) in PRICES]

    def holds_tickers(position: int) -> bool:
        if field_of(header[position]) is not Field.TICKER:
            return False
        if position in texts or not all(map(is_number, filled(position))):
            return True
        # Over decimals, or with no price beside it, "Stock" or "TIC" heads a column of prices.
        if not all(map(str.isalnum, cells[position])):
            return False
        if may_be_ticker(header[position]):
            return not all(map(may_be_ticker, priced))
        return bool(priced)

    keys = [p for p in others if holds_tickers(p)]
    if ticker_column is not None:
        keys = [find(ticker_column, labels)]
    keys.sort(key=lambda p: not re.search("tic|symbol", header[p].lower()))
    keyed = bool(keys)
    keys = keys[:1]
    if not keyed:
        keys = [p for p in texts if p != field_column]

    def holds_values(position: int) -> bool:
        if position == field_column or (keyed and position in keys):
            return False
        if not header[position]:
            return _holds_prices(filled(position))
        # A named column of text stays, as its numbers may begin further down.
        numbers_the_rows = header[position].lower() in _COUNTERS and _counts(filled(position))
        return not numbers_the_rows

    values = [p for p in others if holds_values(p)]
    sources, guessed = _price_sources(values, texts, header, labels, column, keyed)
    if not keyed:
        sources = _with_tickers(sources, context, header)
    blocks: dict[int, list[Source]] = {}
    for source in sources:
        own = max((p for p in dated if p < source.position), default=dated[0])
        blocks.setdefault(own, []).append(source)
    return Layout(first, labels, blocks, keys, keyed, field_column, guessed)


def _without_placeholder(label: str) -> str:
    """pandas writes "Unnamed: 3" where a column had no label."""
    if re.match(r"Unnamed: \d", label):
        return ""
    return label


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


def _date_columns(head: list[Row], wanted: str | None) -> list[int]:
    """The columns that hold dates, the fullest first."""
    filled = [row for row in head if len(row) - row.count("") > 1]
    if not filled:
        raise InputError(
            "Its rows have one cell each. Prices need a date and a price side by side."
        )
    if wanted is not None:
        numbered = [f"column {p + 1}" for p in range(len(head[0]))]
        if wanted in numbered:
            return [numbered.index(wanted)]
        labelled = (row for row in filled if fold(wanted) in map(fold, row))
        return [find(wanted, next(labelled, filled[0]))]
    sample = filled[len(filled) // 2 :: max(len(filled) // 12, 1)] + filled[1:2]
    # Bare numbers are dates only under a label that says so.
    named = set()
    for row in list(filter(any, head))[:12]:
        for position, cell in enumerate(row):
            is_word = cell != "" and not cell[0].isdigit()
            if not is_word or field_of(cell) is not Field.DATE:
                continue
            if position == 0 or not may_be_ticker(cell):
                named.add(position)
    found = {}
    for position, cells in enumerate(zip(*sample, strict=True)):
        counted = position in named
        if not counted and _PLAIN_NUMBERS.fullmatch(" ".join(cells)):
            continue
        if any(is_date(cell, counted) for cell in cells):
            dates = sum(is_date(row[position], counted) for row in filled)
            if dates > sum(is_number(row[position]) for row in filled) / 2:
                found[position] = dates
    if any(sum(map(is_date, row[:50])) > max(len(row[:50]) / 2, 3) for row in filled[:3]):
        raise InputError("Its dates run along a row. Transpose it, so that each row is a date.")
    if not found:
        raise AmbiguousInput(
            f"No column holds dates in the first {HEAD_ROWS} rows. It starts with "
            f"{names(filled[0])}.",
            "date_column",
            "LABEL",
        )
    return sorted(found, key=lambda position: found[position] < max(found.values()) / 2)


def _first_data_row(head: list[Row], date: int) -> int:
    """The row where the data begin, below any titles, export details and labels."""
    filled = [p for p, row in enumerate(head) if any(row)]
    dated = [p for p in filled if is_date(head[p][date], counted=True)]
    if not dated:
        raise InputError(f"Column {date + 1} holds no dates. Write them like 2024-01-31.")

    def has_number(position: int) -> bool:
        return any(is_number(cell) for p, cell in enumerate(head[position]) if p != date)

    def is_labels(position: int) -> bool:
        row = head[position]
        words = sum(not is_missing(cell) for cell in row)
        return field_of(row[date]) is Field.DATE or (words > 1 and not has_number(position))

    def is_labelled(position: int) -> bool:
        return position > 0 and field_of(head[position - 1][date]) is Field.DATE

    # A dated line of export details has labels before the next date. A row of data has not.
    first = dated[0]
    for position, following in pairwise([*dated, 0]):
        if not has_number(position):
            continue
        if is_labelled(position) or not any(map(is_labels, range(position + 1, following))):
            first = position
            break

    # Rows with only gaps are data too, and so are rows whose date is mistyped or missing.
    numeric = [p for p, cell in enumerate(head[first]) if is_number(cell) and p != date]
    earlier = filled[: filled.index(first)]
    while earlier:
        position = earlier.pop()
        row = head[position]
        if not all(is_number(row[p]) or is_missing(row[p]) for p in numeric):
            break
        mistyped = re.match(r"[\d#]", row[date]) or any(map(is_labels, earlier[-1:]))
        if position not in dated and not (
            mistyped and has_number(position) and not field_of(row[date])
        ):
            break
        first = position
    return first


def _label_row(head: list[Row], above: list[int], date: int) -> int | None:
    """Of the rows above the data, the one that labels the columns."""

    def merit(position: int) -> tuple[bool, bool, int, int]:
        row = head[position]
        others = row[:date] + row[date + 1 :]
        fields = [field_of(cell) for cell in others]
        priced = any(field in PRICES for field in fields)
        full = sum(map(bool, others)) >= most / 2
        over_dates = field_of(row[date]) is Field.DATE
        return full and priced, full and over_dates, len(set(others) - {""}), position

    def is_detail(position: int) -> bool:
        return any(is_date(cell) for cell in head[position][:4])

    sizes = {p: sum(map(bool, head[p])) - bool(head[p][date]) for p in above if not is_detail(p)}
    most = max(sizes.values(), default=0)
    return max((p for p, size in sizes.items() if size), key=merit, default=None)


def _unmerged_header(header: Row, below: list[Row], date: int) -> Row:
    """The labels, with fields that a workbook merges over their tickers spread out again."""
    if not below or not any(field_of(label) in PRICES for label in header):
        return header
    labels = list(header)
    for position, label in enumerate(_unmerged(header)):
        if position != date and below[0][position]:
            labels[position] = label
    return labels


def _chosen_dates(dated: list[int], header: Row, labels: list[str], rows: list[Row]) -> list[int]:
    """One column of dates, or one for each block of a table that has several side by side."""
    if len(dated) == 1:
        return dated
    ordered = sorted(dated)
    widths = {b - a for a, b in zip(ordered, [*ordered[1:], len(header)], strict=True)}
    apart = min(widths) > 1
    bare = [re.sub(r"[\W\d_]+$", "", header[p]).lower() for p in ordered]
    if apart and len(set(bare)) == 1:
        return ordered
    named = [p for p, label in zip(ordered, bare, strict=True) if field_of(label) is Field.DATE]
    if len(named) == 1:
        return named
    if apart and len(widths) == 1:
        return ordered
    found = [labels[position] for position in ordered]
    columns = [[row[position] for row in rows] for position in ordered]
    if all(column == columns[0] for column in columns):
        return ordered[:1]
    raise AmbiguousInput(f"Several columns hold dates: {names(found)}.", "date_column", found[0])


def _unmerged(row: Row) -> Row:
    """A header row with each merged cell repeated over the columns that it spans."""
    spread = row[:1]
    for cell in row[1:]:
        spread.append(cell or spread[-1])
    return spread


def _price_sources(
    values: list[int],
    texts: Collection[int],
    header: Row,
    labels: list[str],
    column: str | Sequence[str] | None,
    keyed: bool,
) -> tuple[list[Source], bool]:
    """The columns to read, and whether they are a guess."""
    if isinstance(column, str):
        label = labels[find(column, labels)]
        ticker = None
        if label in header and not field_of(label):
            ticker = label
        kind = Field.ADJUSTED if field_of(label) is Field.ADJUSTED else Field.PRICE
        return [Source(p, ticker, kind) for p, other in enumerate(labels) if other == label], False
    if column is not None:
        positions = [find(label, labels) for label in column]
        return [Source(p, labels[p]) for p in positions], False

    fields = _fields({p: header[p] for p in values}, texts, keyed)
    unknown = [p for p in values if fields[p] is None and p not in texts]
    quoted = sum(field is Field.OTHER for field in fields.values())
    priced = [Source(p, None, field) for p, field in fields.items() if field in PRICES]
    priced = [source for source in priced if source.field is not Field.PRICE] or priced
    for field in PRICES:
        rivals = {fold(labels[s.position]): labels[s.position] for s in priced if s.field is field}
        if rivals and field is Field.PRICE and not quoted:
            # "Value" beside AAPL and MSFT may be the price, or just one more series.
            rivals |= {labels[p]: labels[p] for p in unknown if may_be_ticker(labels[p])}
        found = list(rivals.values())
        if len(found) > 1:
            raise AmbiguousInput(f"The price may be any of {names(found)}.", "column", *found[:2])
    if priced:
        return priced, False

    splits = {}
    for position in values:
        split = split_label(header[position])
        if split is not None:
            splits[position] = split
    joined = [Source(p, *split) for p, split in splits.items() if split[1] in PRICES]
    owners = {source.ticker for source in joined}
    with_bars = any(ticker in owners and field is Field.OTHER for ticker, field in splits.values())
    if joined and (with_bars or all(p in splits for p in unknown)):
        return joined, False

    unnamed = [p for p in unknown if not header[p]]
    if not unknown or quoted >= max(len(unknown), 2) or (unnamed and len(unknown) > 1):
        choices = [labels[p] for p in values if p not in texts]
        if not choices:
            raise InputError("No column beside the dates holds numbers.")
        example = labels[(unnamed or unknown or values)[0]]
        raise AmbiguousInput(
            f"No label names a closing price: {names(choices, 8)}.", "column", example
        )
    return [Source(p, header[p] or None) for p in values if fields[p] is None], True


def _fields(labels: dict[int, str], texts: Collection[int], keyed: bool) -> dict[int, Field | None]:
    """What each label names. Among tickers, short words such as LOW and NAV are tickers too."""
    fields = {p: field_of(label) for p, label in labels.items()}
    fields |= {p: None for p, field in fields.items() if field is Field.TICKER and p not in texts}
    unknown = [label for p, label in labels.items() if fields[p] is None and p not in texts]
    words = {p: label for p, label in labels.items() if fields[p]}
    many = len(unknown) >= len(labels) / 2
    if keyed or not (many or (unknown and all(map(may_be_ticker, words.values())))):
        return fields
    capitals = any(map(str.isupper, unknown))
    if not any(map(may_be_ticker, unknown)) and list(map(fold, words.values())) == ["value"]:
        return dict.fromkeys(fields)  # beside Growth or Momentum, Value is one more fund
    for position, word in words.items():
        if not capitals:
            word = word.upper()
        if may_be_ticker(word):
            fields[position] = None
    return fields


def _with_tickers(sources: list[Source], context: list[Row], header: Row) -> list[Source]:
    """Name the sources from another header row, as in Price over Ticker or Ticker over Price."""
    if any(source.ticker for source in sources):
        return sources
    several = len({source.field for source in sources}) < len(sources)
    # A row that calls itself Ticker first, then the rows nearest to the data.
    candidates = [row for row in context if field_of(row[0]) is Field.TICKER]
    if several:
        candidates += context[::-1]
    for row in candidates:
        spread = _unmerged(row)
        named = [source._replace(ticker=spread[source.position]) for source in sources]
        distinct = {(source.ticker, source.field) for source in named if source.ticker}
        if len(distinct) == len(sources):
            return named
    if several:
        label = header[sources[0].position]
        raise InputError(f"Several columns are called {name(label)}. Name each by its ticker.")
    return sources
