"""``course regimes``, ``course peers`` and ``course features``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count, name, names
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
    from .analyse_files import check_outputs, chosen_prices, deliver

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
        backtest = _optional(backtest_regimes, prices, tracked) if tracked else None
        return reports.regime_sections(found, check, tracked or known, backtest)

    title, summary = f"Regimes of {prices.columns[0]}", [found, f"Check: {check.verdict}", known]
    deliver(title, origin, summary, check.verdict, labels.rename_axis("date"), page, context.params)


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
    from .analyse_files import check_outputs, chosen_prices, deliver, five_years_before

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
        return reports.peer_sections(found, check, _optional(peer_drift, found), agreement, of)

    title = f"Peers among {count(prices.shape[1], 'stock')}"
    deliver(title, origin, summary, check.verdict, labels, page, context.params)


@with_options(shared.OUTPUTS | shared.READ_TABLE)
def features(
    context: typer.Context,
    table: Annotated[
        Path | None,
        typer.Argument(metavar="TABLE", help="CSV, xlsx or Parquet, with a row an observation."),
    ] = None,
    target: Annotated[str | None, option("COLUMN", "The column to predict.")] = None,
    drop: Annotated[list[str] | None, option("COLUMN", "Leave this out. May be repeated.")] = None,
    k: Annotated[
        int | None, option("N", "How many clusters. By default, chosen.", "--k", "-k")
    ] = None,
    task: Annotated[
        str | None, option("NAME", "classification or regression. By default, from the target.")
    ] = None,
    horizon: Annotated[int, option("N", "How many dates ahead the target looks.")] = 0,
    runs: Annotated[int, typer.Option(min=2, metavar="N", help="Shuffles of each cluster.")] = 100,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Select the clusters of features that predict a target (cMDA).

    With no TABLE, it uses the breast cancer data.
    """
    import pandas as pd

    from ..features import compare_selections
    from .analyse_files import check_outputs, deliver

    check_outputs(options, table)
    reading = {key: options[key] for key in shared.READ_TABLE}
    if table is None:
        if any([target, drop, *reading.values()]):
            raise InputError("Name the table too: course features TABLE --target COLUMN.")
        X, y = data.load_breast_cancer()
        read, origin = data.FeatureTable(X, y.rename("benign")), "the breast cancer data"
    elif target is None:
        raise InputError("Name the column to predict: --target COLUMN.")
    else:
        read, origin = data.read_features(table, target, drop=drop or (), **reading), table.name

    compared = compare_selections(
        read.X, read.y, n_clusters=k, task=task, horizon=horizon, n_runs=runs, random_state=seed
    )
    cmda = compared.cmda
    members = dict(zip(cmda.names, cmda.clusters, strict=True))
    ranked = cmda.scores.sort_values(ascending=False, kind="stable").index
    rows = [(f, c, round(cmda.scores[c], 4), cmda.chosen[c]) for c in ranked for f in members[c]]
    labels = pd.DataFrame(rows, columns=["feature", "cluster", "cluster_score", "selected"])
    kind = f"{read.y.nunique()} classes" if "AUC" in compared.metrics else "a quantity"
    dated = isinstance(read.X.index, pd.DatetimeIndex)
    split = "are split in time order" if dated else "have no dates, so are split at random"
    opening = [
        f"{count(len(read.X), 'row')} and {count(read.X.shape[1], 'feature')}. "
        f"The target is {name(read.y.name)} ({kind}). Rows {split}.",
        *read.notes,
    ]
    chosen = [f"  {names(members[cluster], 4)}" for cluster in ranked if cmda.chosen[cluster]]
    summary = [
        "\n".join(opening),
        "\n".join([cmda.headline(), *chosen[:10]]),
        "Check: " + repr(compared).removeprefix(f"cMDA: {cmda.headline()}").lstrip(),
    ]

    def page() -> "list[reports.Section]":
        return reports.feature_sections(compared, opening)

    title, labels = f"Features that predict {read.y.name}", labels.set_index("feature")
    deliver(title, origin, summary, compared.headline(), labels, page, context.params)


def _optional(test: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a test that a report can do without, or why there is none."""
    try:
        return test(*arguments)
    except InputError as error:
        return f"Not tested: {error}"
