"""What ``course peers`` and ``course hedge`` read in the same way."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from .. import data
from .analyse_options import option

if TYPE_CHECKING:
    import pandas as pd

MarketOption = Annotated[
    str | None, option("TICKER|FILE", "An index to take as the market, such as SPY.")
]
SplitsOption = Annotated[
    str | None, option("skip|keep", "What to do with jumps that look like unadjusted splits.")
]
MinHistory = Annotated[int | None, option("N", "The fewest returns a stock may have.")]


def listed(values: list[str] | None) -> list[str] | None:
    """The items of an option that may be repeated, and may hold several with commas between."""
    if not values:
        return None
    items = [item.strip() for item in ",".join(values).split(",")]
    return [item for item in items if item]


def as_file(value: str | None) -> Path | None:
    """The path, if an option that takes a file or tickers was given a file."""
    from ..data.readers.sheet import PARQUET, TEXT, WORKBOOKS

    if not value:
        return None
    path = Path(value).expanduser()
    if os.path.isfile(path) or path.suffix.lower() in (*TEXT, *WORKBOOKS, *PARQUET):
        return path
    return None


def by_ticker(file: Path, options: dict[str, Any]) -> "tuple[pd.DataFrame, list[str]]":
    """A table's columns of numbers by ticker, and the labels of its other columns."""
    from ..data.readers.labels import ticker_position
    from .analyse_files import read_side_file

    table = read_side_file(partial(data.read_table, file), options)
    table = table.set_index(table.columns[ticker_position(list(table.columns)) or 0])
    numbers = table.select_dtypes("number")
    return numbers, [label for label in table.columns if label not in numbers.columns]
