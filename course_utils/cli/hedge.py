"""``course hedge``."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count, name, names
from . import analyse_options as shared
from .analyse_options import option, with_options
from .peer_options import MarketOption, MinHistory, SplitsOption, as_file, listed

if TYPE_CHECKING:
    import pandas as pd

    from ..markets.stock_splits import Splits


@with_options(shared.SELECTION | {"report": shared.OUTPUTS["report"]} | shared.READ_PRICES)
def hedge(
    context: typer.Context,
    holdings: Annotated[
        str, option("A=60,B=40|FILE", "The value held in each ticker, or a table of them.")
    ],
    file: shared.PriceFile = None,
    using: Annotated[
        list[str] | None, option("A,B", "What may be sold. By default, all that is not held.")
    ] = None,
    market: MarketOption = None,
    splits: SplitsOption = None,
    min_history: MinHistory = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Say what to sell against a portfolio.

    With no FILE and no --tickers, it uses 54 bundled stocks. --tickers with no FILE downloads
    those tickers, the holdings and the instruments, for five years unless --start is given.
    """
    from ..peers import hedge_portfolio
    from ..reports.peer_summary import portfolio_lines
    from .analyse_files import (
        check_outputs,
        chosen_prices,
        deliver,
        five_years_before,
        read_side_file,
    )

    options["labels"] = None
    holdings_file = as_file(holdings)
    market_file = as_file(market)
    check_outputs(options, file, holdings_file, market_file)
    weights, file_notes = _holdings(holdings, options)
    instruments = listed(using)
    if options["tickers"]:
        needed = [*map(str, weights.index), *(instruments or ())]
        if market and not market_file:
            needed.append(market)
        options["tickers"] = [*options["tickers"], *needed]
        if file is None and options["start"] is None:
            options["start"] = five_years_before(options["end"])
    has_side_files = any((holdings_file, market_file))
    prices, origin = chosen_prices(file, options, data.load_stocks, has_side_files)
    index: pd.DataFrame | str | None = market
    if market_file:
        index = read_side_file(partial(data.read_prices, market_file), options)

    hedged = hedge_portfolio(
        prices,
        weights,
        instruments,
        market=index,
        splits=cast("Splits | None", splits),
        min_history=min_history,
        random_state=seed,
    )
    hedged = replace(hedged, notes=(*hedged.notes, *file_notes))

    def page() -> "list[reports.Section]":
        return reports.hedge_sections(hedged)

    title = f"A hedge for {count(len(hedged.holdings), 'holding')}"
    summary = portfolio_lines(hedged)
    deliver(title, origin, summary, "", hedged.amounts.to_frame(), page, context.params | options)


def _holdings(given: str, options: dict[str, Any]) -> "tuple[pd.Series, list[str]]":
    """The value held by ticker, and a note on any columns of a file that were not used."""
    from ..data.readers.holdings_files import read_holdings
    from .analyse_files import read_side_file

    file = as_file(given)
    if file is None:
        return _typed_holdings(given), []
    values, unused = read_side_file(partial(read_holdings, file), options)
    if not unused:
        return values, []
    return values, [f"Columns of {file.name} that were not used: {names(unused, len(unused))}."]


def _typed_holdings(text: str) -> "pd.Series":
    """``XOM=60,JPM=40`` as numbers by ticker."""
    import pandas as pd

    tickers = []
    values = []
    for item in listed([text]) or ():
        ticker, _, value = item.rpartition("=")
        problem = InputError(
            "--holdings takes a file, or tickers with the value held in each, such as "
            f"XOM=6000,JPM=4000 with no thousands separators. It cannot read {name(item)}."
        )
        if not ticker:
            raise problem
        try:
            values.append(float(value))
        except ValueError:
            raise problem from None
        tickers.append(ticker.strip())
    return pd.Series(values, tickers, dtype=float)
