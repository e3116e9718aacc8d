"""The rows of one price file into a table of dates by tickers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import InputError
from ...base.words import name, names
from ..adjusted import adjusted_tickers, mark_adjusted
from ..errors import MAX_VALUES, AmbiguousInput, check_size
from .dates import Dates, parse_dates
from .labels import PRICES, Field, field_of, may_be_ticker, parse_words
from .numbers import count_numbers, is_number, parse_numbers, shown_marks
from .price_layout import Layout, Source
from .sheet import Sheet

#: The key in a table's ``attrs`` which says that its file names no ticker.
NAMED_AFTER_FILE = "named_after_file"


@dataclass(frozen=True)
class PriceGrid:
    """A price file's cells, and the arguments of ``read_prices`` that say how to read them."""

    sheet: Sheet
    layout: Layout
    #: The ticker, if the file names none.
    default_name: str
    date_order: str | None
    decimal: str | None
    duplicates: str | None
    timezone: str | None

    def prices(self) -> pd.DataFrame:
        """A column a ticker."""
        blocks = [self._block(date, sources) for date, sources in self.layout.blocks.items()]
        if len(blocks) == 1:
            return blocks[0]
        joined = pd.concat(blocks, axis="columns", sort=True)
        return mark_adjusted(joined, frozenset().union(*map(adjusted_tickers, blocks)))

    @cached_property
    def columns(self) -> dict[int, pa.ChunkedArray]:
        """The columns that the layout needs, by position."""
        layout = self.layout
        priced = [source.position for source in chain(*layout.blocks.values())]
        worded = {*layout.blocks, *layout.keys, layout.field_column}
        positions = sorted(position for position in {*priced, *worded} if position is not None)
        if self.decimal:
            marks = {self.decimal}
        else:
            top = self.sheet.head[layout.first_row :][:10]
            marks = shown_marks(row[position] for row, position in product(top, priced[:10]))
        # Columns can be read straight into numbers once their decimal mark is known.
        numeric = []
        if len(marks) == 1:
            numeric = [position for position in priced if position not in worded]
        read = self.sheet.columns(positions, layout.first_row, numeric, min(marks, default="."))
        columns = dict(zip(positions, read, strict=True))
        if layout.keyed or layout.field_column is not None:
            named_once = list(layout.blocks)
            if layout.keyed:
                named_once.append(layout.keys[0])
            for position in named_once:
                columns[position] = self._filled_down(columns[position], position)
        return columns

    def _filled_down(self, column: pa.ChunkedArray, position: int) -> pa.ChunkedArray:
        """A column that names each date or ticker once for a run of rows, with it on every row."""
        top = [row[position] for row in self.sheet.head[self.layout.first_row :] if any(row)]
        if top.count("") < max(len(top) / 3, 2):
            return column
        return pc.fill_null_forward(pc.if_else(pc.equal(column, ""), None, column)).fill_null("")

    def _where(self, row: int, position: int) -> str:
        label = name(self.layout.labels[position])
        return f"Row {self.layout.first_row + row + 1} of column {label}"

    def _block(self, date: int, sources: list[Source]) -> pd.DataFrame:
        """The prices that belong to one column of dates."""
        where = partial(self._where, position=date)
        dates = parse_dates(self.columns[date], self.date_order, self.timezone, where)
        if dates.zoned and self.timezone is None:
            _refuse_sundays(dates, where)
        sources = [source for source in sources if not self._is_remark(source)]
        rows = self._dated_rows(dates, date, sources)
        stamps = dates.codes[rows]
        days, day_of_stamp = np.unique(
            dates.distinct.to_numpy().astype("M8[D]"), return_inverse=True
        )
        days = days[~np.isnat(days)]
        day = day_of_stamp[stamps]
        values = self._numbers(sources, rows)
        if self.layout.guessed:
            self._refuse_bars(sources, values)

        key = self._key(day, len(days), rows)
        if key is None:
            tickers = [source.ticker or self.default_name for source in sources]
            slot = day
            offered = [source.field for source in sources]
        else:
            if len({source.field for source in sources}) < len(sources):
                found = [self.layout.labels[source.position] for source in sources]
                raise AmbiguousInput(
                    f"No label names a closing price: {names(found, 8)}.", "column", found[0]
                )
            owner, owners = key
            check_size(len(owners) * len(days), MAX_VALUES, "prices (dates times tickers)")
            tickers = owners * len(sources)
            slot = owner.astype(int) * len(days) + day
            offered = []
            for source in sources:
                offered += [source.field] * len(owners)

        layers = []
        fields = []
        for field, chosen in self._rows_by_field(rows).items():
            own_dates = dates._replace(codes=stamps[chosen])
            layers.append(
                _pivot(values[:, chosen], slot[chosen], own_dates, days, tickers, self.duplicates)
            )
            fields += [field or own for own in offered]
        grid = layers[0] if len(layers) == 1 else np.concatenate(layers)
        best, grid = _best_fields(tickers * len(layers), fields, grid)
        index = pd.DatetimeIndex(days.astype("M8[us]"), name="date")
        prices = pd.DataFrame(grid.T, index, [ticker for ticker, _ in best], copy=False)
        if key is None and not any(source.ticker for source in sources):
            prices.attrs[NAMED_AFTER_FILE] = True
        return mark_adjusted(prices, (ticker for ticker, field in best if field is Field.ADJUSTED))

    def _is_remark(self, source: Source) -> bool:
        """Whether a column taken for a ticker holds words and no number at all."""
        if not self.layout.guessed or self.columns[source.position].type != pa.string():
            return False
        top = [row[source.position] for row in self.sheet.head[self.layout.first_row :][:3]]
        if any(map(is_number, top)) or any(cell.startswith("#") for cell in top):
            return False
        numbers, others = count_numbers(self.columns[source.position])
        return others > 0 and numbers == 0

    def _dated_rows(self, dates: Dates, date: int, sources: list[Source]) -> np.ndarray | slice:
        """The rows with a date. The others must be empty, notes, repeated headers or totals."""
        undated = dates.distinct.isna()[dates.codes]
        if self.sheet.cut_off and not undated[-1]:
            raise InputError(f"Row {self.sheet.cut_off} stops short. Was the file cut off?")
        if not undated.any():
            return slice(None)
        rows = np.flatnonzero(~undated)
        texts = dates.texts.to_pylist()
        worded = np.array([re.fullmatch(r"[^\W\d]\D*", text) is not None for text in texts])
        suspects = np.flatnonzero(undated)
        if rows.size:
            suspects = suspects[(suspects < rows[-1]) | ~worded[dates.codes[suspects]]]
        for source in sources:
            cells = self.columns[source.position].take(suspects).to_pylist()
            for row, cell in zip(suspects.tolist(), cells, strict=True):
                text = texts[dates.codes[row]]
                cell = str(cell).strip()
                label = self.layout.labels[source.position]
                if text == self.layout.labels[date]:
                    if cell not in (label, ""):
                        raise InputError(
                            f"{self._where(row, source.position)} holds {name(cell[:40])}, as if "
                            "a second table began there. Keep one table a file."
                        )
                elif is_number(cell):
                    held = f"holds {name(text[:40])}, which is not a date like the others"
                    if not text:
                        held = "is empty"
                    raise InputError(
                        f"{self._where(row, date)} {held}, "
                        "but the row has a price. Mend or delete the row."
                    )
        return rows

    def _numbers(self, sources: list[Source], rows: np.ndarray | slice) -> np.ndarray:
        """Sources by rows. All text is parsed at once, so that it shares one decimal mark."""
        columns = [_taken(self.columns[source.position], rows) for source in sources]
        size = len(columns[0])
        values = np.empty((len(sources), size))
        texts = []
        for number, column in enumerate(columns):
            if column.type != pa.string():
                values[number] = column.to_numpy()
                continue
            texts.append(number)
            if size and column[-1].as_py().rstrip().endswith("%"):
                raise InputError(
                    f"Column {name(self.layout.labels[sources[number].position])} holds "
                    "percentages, which look like returns, not prices. Use a file of prices."
                )

        def where(cell: int) -> str:
            column, row = divmod(cell, size)
            if not isinstance(rows, slice):
                row = rows[row]
            return self._where(row, sources[texts[column]].position)

        if texts and size:
            chunks = []
            for number in texts:
                chunks += columns[number].chunks
            cells = pa.chunked_array(chunks)
            numbers = parse_numbers(cells, self.sheet, self.decimal, where)
            values[texts] = numbers.reshape(len(texts), size)
        return values

    def _refuse_bars(self, sources: list[Source], values: np.ndarray) -> None:
        """Refuse to take one stock's open, high, low and close for four stocks."""
        values = values[:, :500]
        labels = [self.layout.labels[source.position] for source in sources]
        tickers = all(may_be_ticker(w) and len(w) > 1 and not field_of(w) for w in labels)
        if tickers or not 4 <= len(sources) <= 12 or values.shape[1] < 5:
            return
        above = (values[:, None] >= values).mean(axis=2) > 0.95
        with np.errstate(all="ignore"):
            close_by = (np.abs(values[:, None] / values - 1) < 0.1).mean(axis=2) > 0.8
        bounds = above & close_by
        for high, low in np.argwhere(bounds & ~above.T):
            between = np.flatnonzero(bounds[high] & bounds[:, low] & ~above[:, high] & ~above[low])
            crossing = ~(above | above.T)[np.ix_(between, between)]
            if crossing.any():
                found = [labels[p] for p in (high, low, *between)]
                raise AmbiguousInput(
                    f"Columns {names(found)} look like one stock's high, low, open and close, "
                    "and no label names the close.",
                    "column",
                    found[-1],
                )

    def _key(
        self, day: np.ndarray, days: int, rows: np.ndarray | slice
    ) -> tuple[np.ndarray, list[str]] | None:
        """Each row's ticker as a code, and the tickers, if the file is in long form."""
        if not self.layout.keyed and (len(day) <= days or not self.layout.keys):
            return None
        for position in self.layout.keys:
            codes, owners = parse_words(_taken(self.columns[position], rows))
            if self.layout.keyed and "" in owners:
                row = np.arange(len(self.columns[position]))[rows][codes == owners.index("")][0]
                raise InputError(f"{self._where(row, position)} has no ticker. Fill it in.")
            if self.layout.keyed:
                return codes, owners
            if any(re.match(r"\d\d?:\d\d", owner) for owner in owners):
                if self.duplicates is not None:
                    continue
                label = name(self.layout.labels[position])
                cause = f"Its rows are intraday: {label} holds times. Which row closes each day?"
                raise AmbiguousInput(cause, "duplicates", "last", "first")
            fields = 1 if self.layout.field_column is None else 10
            pairs = len(pd.unique(codes.astype(int) * days + day))
            if "" not in owners and pairs > days and pairs * fields > 0.9 * len(day):
                return codes, owners
        return None

    def _rows_by_field(self, rows: np.ndarray | slice) -> dict[Field | None, np.ndarray | slice]:
        if self.layout.field_column is None:
            return {None: slice(None)}
        codes, words = parse_words(_taken(self.columns[self.layout.field_column], rows))
        fields = [field_of(word) for word in words]
        if not any(field in PRICES for field in fields):
            raise InputError(f"None of its fields is a closing price: {names(words, 8)}.")
        return {
            field: np.array([other is field for other in fields])[codes]
            for field in PRICES
            if field in fields
        }


def _refuse_sundays(dates: Dates, where: Callable[[int], str]) -> None:
    """Midnight at an exchange east of the file's zone falls on the day before: Sunday."""
    clock = dates.distinct
    sundays = (clock.day_of_week == 6) & (clock.hour >= 10)
    if sundays.any() and not (clock.day_of_week == 5).any():
        row = int(sundays[dates.codes].argmax())
        held = f"{where(row)} holds {name(dates.texts[dates.codes[row]].as_py()[:40])}"
        cause = f"{held}, a Sunday, so not in the exchange's time zone."
        raise AmbiguousInput(cause, "timezone", "Asia/Tokyo", "Europe/London")


def _pivot(
    values: np.ndarray,
    slots: np.ndarray,
    dates: Dates,
    days: np.ndarray,
    tickers: list[str],
    duplicates: str | None,
) -> np.ndarray:
    """Sources by rows into tickers by days, where ``slots`` has each row's place.

    Rows may repeat a date as long as their prices agree.
    """
    size = len(tickers) // len(values) * len(days)
    if np.array_equal(slots, np.arange(size)):
        return values.reshape(len(tickers), len(days))
    grid = np.full((len(values), size), np.nan)
    taken = np.zeros(size, dtype=bool)
    taken[slots] = True
    if taken.sum() == len(slots):
        grid[:, slots] = values
        return grid.reshape(len(tickers), len(days))
    times = dates.distinct.to_numpy()[dates.codes]
    order = np.argsort(times, kind="stable")
    if duplicates == "first":
        order = order[::-1]
    for source, (placed, prices) in enumerate(zip(grid, values, strict=True)):
        rows = order[~np.isnan(prices[order])]
        last = rows[~pd.Index(slots[rows]).duplicated(keep="last")]
        placed[slots[last]] = prices[last]
        clashes = rows[~np.isclose(placed[slots[rows]], prices[rows], rtol=1e-6, atol=0)]
        if clashes.size and duplicates is None:
            slot = slots[clashes[0]]
            ticker, day = divmod(source * size + slot, len(days))
            cause = (
                f"{name(tickers[ticker])} has two prices on {days[day]}: "
                f"{prices[clashes[0]]:.10g} and {placed[slot]:.10g}."
            )
            if len(set(times[slots == slot])) > 1:
                raise AmbiguousInput(f"{cause} The day's last is its close.", "duplicates", "last")
            if len(clashes) > max(len(rows) / 3, 3):
                cause += " Most dates repeat, as if a column held tickers."
                raise AmbiguousInput(cause, "ticker_column", "LABEL")
            raise AmbiguousInput(cause, "duplicates", "first", "last")
    return grid.reshape(len(tickers), len(days))


def _taken(column: pa.ChunkedArray, rows: np.ndarray | slice) -> pa.ChunkedArray:
    if isinstance(rows, slice):
        return column
    return column.take(rows)


def _best_fields(
    tickers: list[str], fields: list[Field], grid: np.ndarray
) -> tuple[list[tuple[str, Field]], np.ndarray]:
    """Each ticker with the best field that has values, and those values.

    Two fields are never spliced.
    """
    if len(set(fields)) == 1:
        return list(zip(tickers, fields, strict=True)), grid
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
    chosen = [rows[0] for rows in offers.values()]
    return [(tickers[row], fields[row]) for row in chosen], grid[chosen]
