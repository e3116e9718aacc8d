"""``course peers``."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count, names
from . import analyse_options as shared
from .analyse_options import option, with_options

if TYPE_CHECKING:
    import pandas as pd


@with_options(shared.SELECTION | shared.OUTPUTS | shared.READ_PRICES)
def peers(
    context: typer.Context,
    file: shared.PriceFile = None,
    large_us: Annotated[
        bool, typer.Option("--large-us", help="Download 54 large US stocks from Yahoo.")
    ] = False,
    k: Annotated[
        int | None, option("N", "How many groups. By default, chosen.", "--k", "-k")
    ] = None,
    by: Annotated[
        str,
        option("NAME", "Or residual_correlation, correlation or beta_volatility."),
    ] = "robust_residual_correlation",
    of: Annotated[list[str] | None, option("A,B", "Also rank these stocks' nearest peers.")] = None,
    hedge: Annotated[
        bool, typer.Option("--hedge", help="Also hedge the stocks in --of with their peers.")
    ] = False,
    market: Annotated[
        str | None, option("TICKER|FILE", "An index to take as the market, such as SPY.")
    ] = None,
    features: Annotated[
        Path | None, option("FILE", "A table of tickers and numbers, such as fundamentals.")
    ] = None,
    sectors: Annotated[
        Path | None, option("FILE", "A table of tickers and sectors to compare with.")
    ] = None,
    splits: Annotated[
        str | None, option("skip|keep", "What to do with jumps that look like unadjusted splits.")
    ] = None,
    min_history: Annotated[int | None, option("N", "The fewest returns a stock may have.")] = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Group stocks that behave alike.

    With no FILE and no --tickers, it uses 54 bundled stocks. Downloads cover the last five years
    unless --start is given.
    """
    from ..data.readers.sheet import PARQUET, TEXT, WORKBOOKS
    from ..peers import check_peers, compare_sectors, find_peers, hedge_with_peers, peer_drift
    from ..reports.peer_summary import nearest_lines
    from .analyse_files import (
        check_outputs,
        chosen_prices,
        deliver,
        five_years_before,
        optional,
        read_side_file,
    )

    market_file = Path(market).expanduser() if market else None
    suffixes = (*TEXT, *WORKBOOKS, *PARQUET)
    if market_file and not market_file.is_file() and market_file.suffix.lower() not in suffixes:
        market_file = None
    check_outputs(options, file, sectors, features, market_file)
    if hedge and not of:
        raise InputError("--hedge needs the stocks to hedge. Name them with --of.")
    known = None if file or options["tickers"] else data.load_sectors()
    if large_us:
        if known is None:
            raise InputError("--large-us takes the place of FILE and --tickers. Give only one.")
        known = data.large_us_stocks()
        options["tickers"] = list(known.index)
    if sectors is not None:
        known = read_side_file(partial(data.read_sectors, sectors), options)
    if options["tickers"] and file is None and options["start"] is None:
        options["start"] = five_years_before(options["end"])
    if options["tickers"] and market and not market_file:
        options["tickers"] = [*options["tickers"], market]
    has_side_files = any((sectors, features, market_file))
    prices, origin = chosen_prices(file, options, data.load_stocks, has_side_files)
    index = (
        read_side_file(partial(data.read_prices, market_file), options) if market_file else market
    )
    table, unused = (None, []) if features is None else _by_ticker(features, options)

    settings: dict[str, Any] = {"market": index, "splits": splits, "min_history": min_history}
    found = find_peers(prices, k=k, by=by, features=table, random_state=seed, **settings)
    asked = [t.strip() for given in of or () for t in given.split(",") if t.strip()]
    tickers = [found.labels.index[found.position(ticker)] for ticker in asked]
    hedged = hedge_with_peers(prices, tickers, **settings) if hedge else None
    check = check_peers(found, random_state=seed)
    agreement = None if known is None else compare_sectors(found, known)
    stocks = prices.columns[prices.columns.isin([*found.labels.index, *found.left_out.index])]
    labels = found.features.reindex(stocks).round(4).rename_axis("ticker")
    labels.insert(0, "group", found.labels.astype("Int64"))
    labels["left_out"] = found.left_out
    summary = [*nearest_lines(found, tickers), found, f"Check: {check.verdict}"]
    summary += [] if agreement is None else [agreement.headline()]
    summary += [] if hedged is None else [hedged]
    summary += [f"Features left out (not numbers): {names(unused)}."] if unused else []

    def page() -> "list[reports.Section]":
        drift = optional(peer_drift, found)
        return reports.peer_sections(found, check, drift, agreement, tickers or None, hedged)

    title = f"Peers among {count(len(stocks), 'stock')}"
    deliver(title, origin, summary, check.verdict, labels, page, context.params | options)


def _by_ticker(file: Path, options: dict[str, Any]) -> "tuple[pd.DataFrame, list[str]]":
    """A table's columns of numbers by ticker, and the labels of its other columns."""
    from ..data.readers.labels import ticker_position
    from .analyse_files import read_side_file

    table = read_side_file(partial(data.read_table, file), options)
    table = table.set_index(table.columns[ticker_position(list(table.columns)) or 0])
    numbers = table.select_dtypes("number")
    return numbers, [label for label in table.columns if label not in numbers.columns]
