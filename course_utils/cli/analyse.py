"""``course regimes``, ``course peers`` and ``course features``."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..base.words import count, names
from . import analyse_options as shared
from .analyse_options import option


def regimes(
    context: typer.Context,
    file: shared.PriceFile = None,
    tickers: shared.Tickers = None,
    start: shared.Start = None,
    end: shared.End = None,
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
    labels: shared.Labels = None,
    report: shared.Report = None,
    column: shared.Column = None,
    date_column: shared.DateColumn = None,
    ticker_column: shared.TickerColumn = None,
    date_order: shared.DateOrder = None,
    decimal: shared.Decimal = None,
    duplicates: shared.Duplicates = None,
    timezone: shared.Timezone = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
) -> None:
    """Find the market regimes in one price history.

    With no FILE and no --tickers, it uses the bundled S&P 500 index.
    """
    from .. import data
    from .analyse_files import check_outputs, chosen_prices, deliver
    from .analyse_runs import run_regimes

    check_outputs(labels, report, file)
    prices, origin = chosen_prices(
        context.params,
        lambda: (data.load_index(None) if start else data.load_index()).to_frame(),
    )
    if prices.shape[1] > 1:
        cause = f"Regimes need one ticker, and there are {prices.shape[1]:,}: {names(prices)}."
        raise data.AmbiguousInput(cause, "tickers", prices.columns[0])
    recipe = {"k": k, "window": window, "method": method, "penalty": penalty}
    findings = run_regimes(prices.iloc[:, 0], warm_up, seed, **recipe)
    deliver(findings, f"Regimes of {prices.columns[0]}", origin, context.params)


def peers(
    context: typer.Context,
    file: shared.PriceFile = None,
    tickers: shared.Tickers = None,
    large_us: Annotated[
        bool, typer.Option("--large-us", help="Download 54 large US stocks from Yahoo.")
    ] = False,
    start: shared.Start = None,
    end: shared.End = None,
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
    labels: shared.Labels = None,
    report: shared.Report = None,
    column: shared.Column = None,
    date_column: shared.DateColumn = None,
    ticker_column: shared.TickerColumn = None,
    date_order: shared.DateOrder = None,
    decimal: shared.Decimal = None,
    duplicates: shared.Duplicates = None,
    timezone: shared.Timezone = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
) -> None:
    """Group stocks that behave alike.

    With no FILE and no --tickers, it uses 54 bundled stocks. Downloads cover the last five years
    unless --start is given.
    """
    from .. import data
    from .analyse_files import check_outputs, chosen_prices, deliver, five_years_before
    from .analyse_runs import run_peers

    check_outputs(labels, report, file, sectors)
    options = dict(context.params)
    known = None if file or tickers else data.load_sectors()
    if large_us:
        if file or tickers:
            raise InputError("--large-us takes the place of FILE and --tickers. Give only one.")
        known = data.large_us_stocks()
        options["tickers"] = list(known.index)
    if sectors is not None:
        known = data.read_sectors(sectors, encoding=encoding)
    if options["tickers"] and file is None and start is None:
        options["start"] = five_years_before(end)
    prices, origin = chosen_prices(options, data.load_stocks)
    findings = run_peers(
        prices, known, of, seed, k=k, by=by, splits=splits, min_history=min_history
    )
    deliver(findings, f"Peers among {count(prices.shape[1], 'stock')}", origin, context.params)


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
    labels: shared.Labels = None,
    report: shared.Report = None,
    date_column: shared.DateColumn = None,
    date_order: shared.DateOrder = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
) -> None:
    """Select the clusters of features that predict a target (cMDA).

    With no TABLE, it uses the breast cancer data.
    """
    from .. import data
    from .analyse_files import check_outputs, deliver
    from .analyse_runs import run_features

    check_outputs(labels, report, table)
    if table is None:
        if any([target, drop, date_column, date_order, decimal, sheet, encoding]):
            raise InputError("Name the table too: course features TABLE --target COLUMN.")
        X, y = data.load_breast_cancer()
        read, origin = data.FeatureTable(X, y.rename("benign")), "the breast cancer data"
    elif target is None:
        raise InputError("Name the column to predict: --target COLUMN.")
    else:
        read = data.read_features(
            table,
            target,
            drop=drop or (),
            date_column=date_column,
            date_order=date_order,
            decimal=decimal,
            sheet=sheet,
            encoding=encoding,
        )
        origin = table.name
    findings = run_features(
        read, n_clusters=k, task=task, horizon=horizon, n_runs=runs, random_state=seed
    )
    deliver(findings, f"Features that predict {read.y.name}", origin, context.params)
