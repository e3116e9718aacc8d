"""Downloaded histories on disk: a Parquet file a symbol, replaced whole and never added to.

Yahoo rewrites every adjusted close after a dividend or split, so rows from two downloads must
not meet. A history is served only until the day ends at its exchange.
"""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ...base.saving import replacing

FORMAT = 1


@dataclass(frozen=True)
class History:
    """Adjusted closes from ``start`` (``None``: the first there is) to the day before ``fetched``.

    ``fetched`` is in the exchange's time zone.
    """

    closes: pd.Series
    start: pd.Timestamp | None
    fetched: pd.Timestamp

    def serves(self, start: pd.Timestamp | None, now: pd.Timestamp) -> bool:
        """Whether it reaches back to ``start`` and no day has ended since it was fetched."""
        reaches = self.start is None or (start is not None and self.start <= start)
        return reaches and now.tz_convert(self.fetched.tz).date() == self.fetched.date()


def load_history(folder: Path, symbol: str) -> History | None:
    """The stored history, unless there is none, it is damaged, or its format is another."""
    try:
        with _file(folder, symbol).open("rb") as stream:
            table = parquet.ParquetFile(stream).read()
        about = json.loads(table.schema.metadata[b"course"])
        if about["format"] != FORMAT:
            return None
        start = None
        if about["start"]:
            start = pd.Timestamp(about["start"])
        return History(
            pd.Series(table["close"].to_numpy(), pd.DatetimeIndex(table["date"].to_numpy())),
            start,
            pd.Timestamp(about["fetched"]).tz_convert(about["zone"]),
        )
    except (OSError, pa.ArrowException, KeyError, TypeError, ValueError):
        return None


def store_history(folder: Path, symbol: str, history: History) -> None:
    """Replace the stored history, or warn that it cannot be."""
    start = None
    if history.start is not None:
        start = history.start.isoformat()
    about = {
        "format": FORMAT,
        "start": start,
        "fetched": history.fetched.isoformat(),
        "zone": str(history.fetched.tz),
    }
    columns = {"date": history.closes.index.to_numpy(), "close": history.closes.to_numpy()}
    try:
        with replacing(_file(folder, symbol)) as scratch:
            parquet.write_table(pa.table(columns, metadata={"course": json.dumps(about)}), scratch)
    except OSError as error:
        warnings.warn(f"Prices are not being cached in {folder}: {error.strerror}.", stacklevel=3)


def _file(folder: Path, symbol: str) -> Path:
    # The prefix keeps Windows from taking tickers such as CON.DE and PRN for devices.
    return folder / f"closes-{quote(symbol, safe='')}.parquet"
