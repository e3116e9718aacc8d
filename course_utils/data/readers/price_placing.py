"""Putting each price in its place, when dates repeat or several fields are on offer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...base.words import name
from ..problems import AmbiguousInput
from .date_cells import Dates
from .price_words import Field


@dataclass(frozen=True)
class Cells:
    """Values (sources by rows), with each row's place in the result and its time stamp's code."""

    values: np.ndarray
    slots: np.ndarray
    stamps: np.ndarray

    def placed(
        self, dates: Dates, days: np.ndarray, tickers: list[str], duplicates: str | None
    ) -> np.ndarray:
        """Tickers by days. Rows may repeat a date as long as their prices agree."""
        size = len(tickers) // len(self.values) * len(days)
        if np.array_equal(self.slots, np.arange(size)):
            return self.values.reshape(len(tickers), len(days))
        grid = np.full((len(self.values), size), np.nan)
        taken = np.zeros(size, dtype=bool)
        taken[self.slots] = True
        if taken.sum() == len(self.slots):
            grid[:, self.slots] = self.values
            return grid.reshape(len(tickers), len(days))
        times = dates.distinct.to_numpy()[self.stamps]
        order = np.argsort(times, kind="stable")[:: -1 if duplicates == "first" else 1]
        for source, (placed, values) in enumerate(zip(grid, self.values, strict=True)):
            rows = order[~np.isnan(values[order])]
            last = rows[~pd.Index(self.slots[rows]).duplicated(keep="last")]
            placed[self.slots[last]] = values[last]
            clashes = rows[~np.isclose(placed[self.slots[rows]], values[rows], rtol=1e-6, atol=0)]
            if clashes.size and duplicates is None:
                slot = self.slots[clashes[0]]
                ticker, day = divmod(source * size + slot, len(days))
                cause = (
                    f"{name(tickers[ticker])} has two prices on {days[day]}: "
                    f"{values[clashes[0]]:.10g} and {placed[slot]:.10g}."
                )
                if len(set(times[self.slots == slot])) > 1:
                    raise AmbiguousInput(
                        f"{cause} The day's last is its close.", "duplicates", "last"
                    )
                if len(clashes) > max(len(rows) / 3, 3):
                    cause += " Most dates repeat, as if a column held tickers."
                    raise AmbiguousInput(cause, "ticker_column", "LABEL")
                raise AmbiguousInput(cause, "duplicates", "first", "last")
        return grid.reshape(len(tickers), len(days))


def best_fields(
    tickers: list[str], fields: list[Field], grid: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """For each ticker, the best field that has values. Two fields are never spliced."""
    if len(set(fields)) == 1:
        return tickers, grid
    present = (~np.isnan(grid)).sum(axis=1)
    offers: dict[str, list[int]] = {ticker: [] for ticker in tickers}
    for row in sorted(range(len(grid)), key=lambda row: (not present[row], fields[row].value)):
        offers[tickers[row]].append(row)
    for ticker, (best, *others) in offers.items():
        if others and present[best] < 0.9 * present[others[0]]:
            cause = (
                f"{name(ticker)} has {present[others[0]]:,} closes, but only {present[best]:,} "
                "adjusted ones."
            )
            raise AmbiguousInput(cause, "column", "Close", "Adj Close")
    return list(offers), grid[[rows[0] for rows in offers.values()]]
