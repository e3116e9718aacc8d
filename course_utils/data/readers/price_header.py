"""Finding the dates, the first row of data and the labels in the top of a price file."""

import re

from ...base.errors import InputError
from ...base.words import names
from ..problems import AmbiguousInput
from .date_cells import is_date
from .number_cells import is_missing, is_number
from .price_words import PRICES, Field, field_of, may_be_ticker
from .sheet import HEAD_ROWS, Row, find
from .word_cells import folded

# A quick test that spares most columns of a wide file the slower one for dates.
_PLAIN_NUMBERS = re.compile(r"(?: *+\d{1,7}+(?:[.,]\d++)?+(?= |$))*+ *")


def date_columns(head: list[Row], wanted: str | None) -> list[int]:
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
        labelled = (row for row in filled if folded(wanted) in map(folded, row))
        return [find(wanted, next(labelled, filled[0]))]
    sample = filled[len(filled) // 2 :: max(len(filled) // 12, 1)] + filled[1:2]
    # Bare numbers are dates only under a label that says so.
    named = {
        position
        for row in list(filter(any, head))[:12]
        for position, cell in enumerate(row)
        if not cell[:1].isdigit()
        and cell
        and field_of(cell) is Field.DATE
        and not (may_be_ticker(cell) and position)
    }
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


def first_data_row(head: list[Row], date: int) -> int:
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
    first = next(
        (
            p
            for p, following in zip(dated, [*dated[1:], 0], strict=True)
            if has_number(p)
            and (is_labelled(p) or not any(map(is_labels, range(p + 1, following))))
        ),
        dated[0],
    )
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


def label_row(head: list[Row], above: list[int], date: int) -> int | None:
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


def completed(header: Row, below: list[Row], date: int) -> Row:
    """The labels, with fields that a workbook merges over their tickers spread out again."""
    if not below or not any(field_of(label) in PRICES for label in header):
        return header
    return [
        label if p != date and below[0][p] else header[p]
        for p, label in enumerate(spread_out(header))
    ]


def chosen_dates(dated: list[int], header: Row, labels: list[str]) -> list[int]:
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
    raise AmbiguousInput(f"Several columns hold dates: {names(found)}.", "date_column", found[0])


def spread_out(row: Row) -> Row:
    """A header row with each merged cell repeated over the columns that it spans."""
    spread = row[:1]
    for cell in row[1:]:
        spread.append(cell or spread[-1])
    return spread
