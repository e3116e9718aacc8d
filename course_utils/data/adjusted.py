"""The record, in a table's ``attrs``, of which columns are known to be adjusted for splits.

It names the tickers, so a column that is added or renamed later is not trusted with the rest.
It is one string, because pandas copies ``attrs`` at every step and writes them to Parquet.
"""

import json
from collections.abc import Iterable

import pandas as pd


def mark_adjusted(prices: pd.DataFrame, tickers: Iterable[object]) -> pd.DataFrame:
    """The same table, with these tickers on record as adjusted."""
    known = sorted(map(str, tickers))
    if known:
        prices.attrs["adjusted"] = json.dumps(known)
    return prices


def adjusted_tickers(prices: pd.DataFrame | pd.Series) -> frozenset[str]:
    """The tickers on record as adjusted."""
    record = prices.attrs.get("adjusted")
    if isinstance(record, str) and record.startswith("["):
        return frozenset(json.loads(record))
    return frozenset()
