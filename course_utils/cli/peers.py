"""``course peers``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count
from . import analyse_options as shared
from .analyse_options import option, with_options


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
        str, option("NAME", "beta_volatility, correlation or residual_correlation.")
    ] = "beta_volatility",
    of: Annotated[str | None, option("TICKER", "Also rank this stock's nearest peers.")] = None,
    sectors: Annotated[
        Path | None, option("FILE", "A table of tickers and sectors to compare with.")
    ] = None,
    splits: Annotated[
        str, option("skip|keep", "What to do with jumps that look like unadjusted splits.")
    ] = "skip",
    min_history: Annotated[int | None, option("N", "The fewest returns a stock may have.")] = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Group stocks that behave alike.

    With no FILE and no --tickers, it uses 54 bundled stocks. Downloads cover the last five years
    unless --start is given.
    """
    from ..peers import check_peers, compare_sectors, find_peers, peer_drift
    from .analyse_files import check_outputs, chosen_prices, deliver, five_years_before, optional

    check_outputs(options, file, sectors)
    known = None if file or options["tickers"] else data.load_sectors()
    if large_us:
        if known is None:
            raise InputError("--large-us takes the place of FILE and --tickers. Give only one.")
        known = data.large_us_stocks()
        options["tickers"] = list(known.index)
    if sectors is not None:
        known = data.read_sectors(sectors, encoding=options["encoding"])
    if options["tickers"] and file is None and options["start"] is None:
        options["start"] = five_years_before(options["end"])
    prices, origin = chosen_prices(file, options, data.load_stocks)

    found = find_peers(
        prices, k=k, by=by, splits=splits, min_history=min_history, random_state=seed
    )
    nearest = None if of is None else ", ".join(map(str, found.peers_of(of).index))
    check = check_peers(found, random_state=seed)
    agreement = None if known is None else compare_sectors(found, known)
    labels = found.features.reindex(prices.columns).round(4).rename_axis("ticker")
    labels.insert(0, "group", found.labels.astype("Int64"))
    labels["left_out"] = found.left_out
    summary = [found, f"Check: {check.verdict}"]
    summary += [] if agreement is None else [agreement.headline()]
    summary += [] if of is None else [f"Nearest to {of}: {nearest}."]

    def page() -> "list[reports.Section]":
        return reports.peer_sections(found, check, optional(peer_drift, found), agreement, of)

    title = f"Peers among {count(prices.shape[1], 'stock')}"
    deliver(title, origin, summary, check.verdict, labels, page, context.params)
