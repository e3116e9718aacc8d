"""Choosing the columns that hold prices, and whose they are, from their labels."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...base.errors import InputError
from ...base.words import name, names
from ..problems import AmbiguousInput
from .price_header import spread_out
from .price_words import PRICES, Field, field_of, may_be_ticker, split_label
from .sheet import Row, find
from .word_cells import folded


class Source(NamedTuple):
    """A column of prices. With no ticker, a column of tickers or the file's name supplies it."""

    position: int
    ticker: str | None
    field: Field = Field.PRICE


def price_sources(
    values: list[int],
    texts: Collection[int],
    header: Row,
    labels: list[str],
    column: str | Sequence[str] | None,
) -> tuple[list[Source], bool]:
    """The columns to read, and whether they are a guess."""
    if isinstance(column, str):
        label = labels[find(column, labels)]
        ticker = None if field_of(label) or label not in header else label
        return [Source(p, ticker) for p, other in enumerate(labels) if other == label], False
    if column is not None:
        return [Source(p, labels[p]) for p in (find(label, labels) for label in column)], False

    fields = _fields({p: header[p] for p in values}, texts)
    unknown = [p for p in values if fields[p] is None and p not in texts]
    quoted = sum(field is Field.OTHER for field in fields.values())
    priced = [Source(p, None, field) for p, field in fields.items() if field in PRICES]
    priced = [source for source in priced if source.field is not Field.PRICE] or priced
    for field in PRICES:
        rivals = {
            folded(labels[s.position]): labels[s.position] for s in priced if s.field is field
        }
        if rivals and field is Field.PRICE and not quoted:
            # "Value" beside AAPL and MSFT may be the price, or just one more series.
            rivals |= {labels[p]: labels[p] for p in unknown if may_be_ticker(labels[p])}
        if len(found := list(rivals.values())) > 1:
            raise AmbiguousInput(f"The price may be any of {names(found)}.", "column", *found[:2])
    if priced:
        return priced, False

    splits = {p: split for p in values if (split := split_label(header[p]))}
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


def _fields(labels: dict[int, str], texts: Collection[int]) -> dict[int, Field | None]:
    """What each label names. Among tickers, short words such as LOW and NAV are tickers too."""
    fields = {p: field_of(label) for p, label in labels.items()}
    fields |= {p: None for p, field in fields.items() if field is Field.TICKER and p not in texts}
    unknown = [label for p, label in labels.items() if fields[p] is None and p not in texts]
    words = {p: label for p, label in labels.items() if fields[p]}
    many = len(unknown) >= len(labels) / 2
    if not many and not (unknown and all(map(may_be_ticker, words.values()))):
        return fields
    capitals = any(map(str.isupper, unknown))
    return fields | {
        p: None for p, w in words.items() if may_be_ticker(w if capitals else w.upper())
    }


def with_tickers(sources: list[Source], context: list[Row], header: Row) -> list[Source]:
    """Name the sources from another header row, as in Price over Ticker or Ticker over Price."""
    if any(source.ticker for source in sources):
        return sources
    several = len({source.field for source in sources}) < len(sources)
    # A row that calls itself Ticker first, then the rows nearest to the data.
    declared = [row for row in context if field_of(row[0]) is Field.TICKER]
    for row in declared + (context[::-1] if several else []):
        spread = spread_out(row)
        named = [source._replace(ticker=spread[source.position]) for source in sources]
        distinct = {(source.ticker, source.field) for source in named if source.ticker}
        if len(distinct) == len(sources):
            return named
    if several:
        label = header[sources[0].position]
        raise InputError(f"Several columns are called {name(label)}. Name each by its ticker.")
    return sources
