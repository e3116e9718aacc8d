"""``course regimes``."""

from typing import Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import names
from . import analyse_options as shared
from .analyse_options import option, with_options


@with_options(shared.SELECTION | shared.OUTPUTS | shared.READ_PRICES)
def regimes(
    context: typer.Context,
    file: shared.PriceFile = None,
    k: Annotated[int, option("N", "How many regimes.", "--k", "-k")] = 3,
    window: Annotated[int, option("N", "How many returns each feature looks back over.")] = 20,
    method: Annotated[str, option("NAME", "The model, such as kmeans, hmm or jump.")] = "kmeans",
    penalty: Annotated[
        float | None, option("COST", "Of a switch, for --method jump. By default 20.")
    ] = None,
    warm_up: Annotated[
        int | None, option("N", "Prices to learn from before the first same-day label.")
    ] = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Find the market regimes in one price history.

    With no FILE and no --tickers, it uses the bundled S&P 500 index.
    """
    from ..regimes import backtest_regimes, check_regimes, find_regimes, track_regimes
    from .analyse_files import check_outputs, chosen_prices, deliver, optional

    check_outputs(options, file)
    prices, origin = chosen_prices(
        file,
        options,
        lambda: (data.load_index(None) if options["start"] else data.load_index()).to_frame(),
    )
    if prices.shape[1] > 1:
        cause = f"Regimes need one ticker, and there are {prices.shape[1]:,}: {names(prices)}."
        raise data.AmbiguousInput(cause, "tickers", prices.columns[0])
    recipe: dict[str, Any] = {"k": k, "window": window, "method": method, "penalty": penalty}
    found = find_regimes(prices, random_state=seed, **recipe)
    check = check_regimes(found, random_state=seed)
    labels = found.labels.to_frame("regime_with_hindsight").assign(regime_known_that_day=None)
    try:
        tracked = track_regimes(prices, warm_up=warm_up, random_state=seed, **recipe)
        labels["regime_known_that_day"] = tracked.labels
        known = f"Using only the prices known at the time, the last day is {tracked.current}."
    except InputError as error:
        tracked, known = None, f"No labels as known on each day: {error}"

    def page() -> "list[reports.Section]":
        backtest = optional(backtest_regimes, prices, tracked) if tracked else None
        return reports.regime_sections(found, check, tracked or known, backtest)

    title, summary = f"Regimes of {prices.columns[0]}", [found, f"Check: {check.verdict}", known]
    deliver(title, origin, summary, check.verdict, labels.rename_axis("date"), page, context.params)
