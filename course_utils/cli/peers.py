"""``course peers``."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import names
from . import analyse_options as shared
from .analyse_options import option, with_options
from .peer_options import MarketOption, MinHistory, SplitsOption, as_file, by_ticker, listed

if TYPE_CHECKING:
    import pandas as pd

    from ..markets.stock_splits import Splits
    from ..peers.similarity import Measure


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
        bool, typer.Option("--hedge", help="Also say what to sell against each stock in --of.")
    ] = False,
    market: MarketOption = None,
    features: Annotated[
        Path | None, option("FILE", "A table of tickers and numbers, such as fundamentals.")
    ] = None,
    sectors: Annotated[
        Path | None, option("FILE", "A table of tickers and sectors to compare with.")
    ] = None,
    splits: SplitsOption = None,
    min_history: MinHistory = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Group stocks that behave alike.

    With no FILE and no --tickers, it uses 54 bundled stocks. Downloads cover the last five years
    unless --start is given.
    """
    from ..peers import peer_drift, study_peers
    from ..reports.peer_summary import study_lines
    from .analyse_files import (
        check_outputs,
        chosen_prices,
        deliver,
        five_years_before,
        optional,
        read_side_file,
    )

    market_file = as_file(market)
    check_outputs(options, file, sectors, features, market_file)
    if hedge and not of:
        raise InputError("--hedge needs the stocks to hedge. Name them with --of.")
    if any(re.search(r"=[-+]?[\d.]+%?$", ticker) for ticker in listed(of) or ()):
        raise InputError("--of takes no weights. For a portfolio, use: course hedge --holdings.")
    known = None
    if not file and not options["tickers"]:
        known = data.load_sectors()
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
    index: pd.DataFrame | str | None = market
    if market_file:
        index = read_side_file(partial(data.read_prices, market_file), options)
    table = None
    unused: list[str] = []
    if features is not None:
        table, unused = by_ticker(features, options)

    study = study_peers(
        prices,
        k,
        of=listed(of),
        hedge=hedge,
        sectors=known,
        by=cast("Measure", by),
        market=index,
        features=table,
        splits=cast("Splits | None", splits),
        min_history=min_history,
        random_state=seed,
    )
    summary = study_lines(study)
    if unused:
        summary.append(f"Features left out (not numbers): {names(unused)}.")

    def page() -> "list[reports.Section]":
        drift = optional(peer_drift, study.peers)
        return reports.peer_sections(
            study.peers, study.check, drift, study.agreement, study.tickers or None, study.hedge
        )

    title = f"Peers among {len(study.labels):,} {study.peers.panel.kind}"
    verdict = study.check.verdict
    deliver(title, origin, summary, verdict, study.labels, page, context.params | options)
