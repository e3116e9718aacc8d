"""The sector of each ticker, from a file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...base.errors import InputError
from ...base.words import names
from ..problems import NoHeader
from .price_words import Field, field_of
from .tables import read_cells
from .word_cells import parse_words


def read_sectors(path: str | Path, *, encoding: str | None = None) -> pd.Series:
    """Sectors by ticker, from a table with a column of each, such as Symbol and GICS Sector."""
    try:
        table = read_cells(path, is_header=lambda row: bool(_positions(row)), encoding=encoding)
    except NoHeader as error:
        raise InputError(f"{error} It needs a column Ticker and a column Sector.") from None
    pairs = table.iloc[:, _positions(list(table.columns))].set_axis(["ticker", "sector"], axis=1)
    pairs = pairs[(pairs != "").all(axis=1)]
    if pairs.empty:
        raise InputError(f"{Path(path).name} gives no ticker a sector.")
    codes, words = parse_words(pa.chunked_array([pairs["sector"].tolist()]))
    pairs = pairs.assign(sector=[words[code] for code in codes])
    sectors = pairs.drop_duplicates().set_index("ticker")["sector"]
    if sectors.index.has_duplicates:
        twice = sectors.index[sectors.index.duplicated()].unique()
        raise InputError(f"{Path(path).name} gives more than one sector for {names(twice)}.")
    return sectors


def _positions(labels: list[str]) -> list[int]:
    tickers = [p for p, label in enumerate(labels) if field_of(label) is Field.TICKER]
    tickers.sort(key=lambda p: labels[p].lower() not in ("ticker", "symbol"))
    sectors = [p for p, label in enumerate(labels) if "sector" in label.lower()]
    return [tickers[0], sectors[0]] if tickers and sectors else []
