"""``course regimes``."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import names
from . import analyse_options as shared
from .analyse_options import Text, option, with_options
from .wording import flag_of

if TYPE_CHECKING:
    import pandas as pd

Number = float | None
Whole = int | None
#: The arguments of ``RegimeModel``, under their own names.
MODEL = {
    "k": Annotated[Whole, option("N", "How many regimes. By default 3.", "--k", "-k")],
    "window": Annotated[Whole, option("N", "Returns in a date's volatility. By default 20.")],
    "method": Annotated[
        Text, option("NAME", "averaged (the default), student, kmeans, hmm or jump.")
    ],
    "penalty": Annotated[Number, option("COST", "Of a switch, for --method jump. By default 20.")],
}
TRACKING = {
    "warm_up": Annotated[Whole, option("N", "Returns to learn from before the first label.")],
}
TRADING = {
    "cost": Annotated[Number, option("SHARE", "Of each trade. By default 0.001.")],
    "cash_percent": Annotated[
        Text, option("3|FILE:COLUMN", "Yearly interest on cash in percent, fixed or by date.")
    ],
}


@with_options(MODEL | TRACKING | TRADING | shared.SELECTION | shared.OUTPUTS | shared.READ_PRICES)
def regimes(
    context: typer.Context,
    file: shared.PriceFile = None,
    feature: Annotated[
        list[str] | None,
        option("FILE:COLUMN", "A feature of your own, by date. Repeat it for several."),
    ] = None,
    choose: Annotated[
        bool, typer.Option("--choose", help="Choose k and any penalty, walking forward.")
    ] = False,
    horizon: Annotated[int, option("N", "How many periods ahead to forecast.")] = 1,
    level: Annotated[float, option("SHARE", "Of the value at risk.")] = 0.99,
    json: Annotated[
        bool, typer.Option("--json", help="Print each ticker's latest figures for a program.")
    ] = False,
    model: Annotated[
        Path | None, option("FILE.json", "Take the regime from this saved fit.")
    ] = None,
    save_model: Annotated[
        Path | None, option("FILE.json", "Save the fit or, with --model, that model moved on.")
    ] = None,
    closed: Annotated[
        list[str] | None,
        option(
            "DATE", "With --model, a day on which the market was closed. Repeat it for several."
        ),
    ] = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Forecast risk and find the market regimes in a price history.

    One ticker gets a whole study, and several get a row each. With no FILE and no --tickers, it
    uses the bundled S&P 500 index.
    """
    from .analyse_files import check_outputs, chosen_prices

    options = context.params | options | {"save_model": save_model}
    sources = [*(feature or ()), options["cash_percent"] or ""]
    side_files = [Path(source.rpartition(":")[0]) for source in sources if ":" in source]
    check_outputs(options, file, *side_files)
    _check_model_target(save_model)
    bundled = partial(_bundled_index, options["start"])
    prices, origin = chosen_prices(file, options, bundled, bool(side_files))
    if prices.shape[1] > 1:
        _refuse_several(prices, options)
    if model is None:
        _refuse(options, ["closed"], "without --model")
    if model is not None:
        _print_saved_model(model, prices, origin, options)
    elif json or prices.shape[1] > 1:
        _print_rows(prices, origin, options)
    else:
        _print_study(prices, origin, options)


def _print_study(prices: "pd.DataFrame", origin: str, options: dict[str, Any]) -> None:
    from .. import regimes as library
    from ..reports.regime_summary import label_table, study_in_words
    from .analyse_files import deliver

    features = _features(options)
    settings = _given(options, MODEL)
    study = library.study_regimes(
        prices,
        features=features,
        horizon=options["horizon"],
        level=options["level"],
        choose=options["choose"],
        warm_up=options["warm_up"],
        cost=options["cost"],
        cash_rate=_cash_rate(options),
        random_state=options["seed"],
        **settings,
    )
    summary = study_in_words(study)
    if options["save_model"]:
        if study.choice is not None:
            settings |= study.choice.best
        model = library.RegimeModel(**settings, random_state=options["seed"])
        model.fit(_for_model(prices, options), features).save(options["save_model"])
        summary.append(f"Wrote {options['save_model']}")
    title = f"Regimes of {prices.columns[0]}"
    labels = label_table(study.found, study.tracked)
    deliver(title, origin, summary, "", labels, lambda: reports.regime_sections(study), options)


def _print_rows(prices: "pd.DataFrame", origin: str, options: dict[str, Any]) -> None:
    from .. import regimes as library
    from ..reports.regime_summary import current_as_json, current_in_words
    from .analyse_files import deliver

    _refuse(options, [*TRADING, "choose", "report", "labels"], "with --json")
    features = _features(options)
    horizon = options["horizon"]
    level = options["level"]
    table = library.current_regimes(
        prices,
        horizon=horizon,
        level=level,
        features=features,
        random_state=options["seed"],
        **_given(options, MODEL | TRACKING),
    )
    if options["save_model"]:
        model = library.RegimeModel(**_given(options, MODEL), random_state=options["seed"])
        model.fit(_for_model(prices, options), features).save(options["save_model"])
    if options["json"]:
        typer.echo(current_as_json(table, horizon, level))
    else:
        summary = current_in_words(table, horizon, level)
        deliver(f"Regimes of {len(table):,} tickers", origin, summary, "", table, list, options)


def _print_saved_model(
    path: Path, prices: "pd.DataFrame", origin: str, options: dict[str, Any]
) -> None:
    from ..regimes import RegimeModel, forecast_volatility
    from ..regimes.current import as_table, current_row
    from ..regimes.joining import NO_NAME
    from ..reports.regime_summary import current_as_json, label_table
    from .analyse_files import deliver

    _refuse(options, [*MODEL, *TRACKING, *TRADING, "report", "choose"], "with --model")
    if options["json"]:
        _refuse(options, ["labels"], "with --json")
    model = RegimeModel.load(path)
    given = _for_model(prices, options)
    closed = options["closed"] or ()
    if options["save_model"]:
        known = model.update(given, _features(options), closed=closed).track()
    else:
        known = model.track(given, _features(options), closed=closed)
    ticker = known.prices.name
    if ticker == NO_NAME:
        ticker = prices.columns[0]
    forecast = forecast_volatility(known.prices, options["horizon"])
    row = current_row(known, forecast, options["level"])
    summary = [forecast.outlook(options["level"]), known.today, *known.history.notes]
    if options["save_model"]:
        model.save(options["save_model"])
        summary.append(f"Wrote {options['save_model']}")
    if options["json"]:
        table = as_table([row], [ticker])
        table["model_of"] = None
        if model.regimes_.prices.name not in (NO_NAME, ticker):
            table["model_of"] = model.regimes_.prices.name
        typer.echo(current_as_json(table, options["horizon"], options["level"]))
    else:
        labels = label_table(model.regimes_, known)
        deliver(f"Regimes of {ticker}", origin, summary, "", labels, list, options)


def _for_model(prices: "pd.DataFrame", options: dict[str, Any]) -> "pd.Series":
    """The one ticker's prices. A file's name, such as today.csv, is not taken for the asset's."""
    from ..data.readers.price_grid import NAMED_AFTER_FILE
    from ..regimes.joining import NO_NAME

    series = prices.iloc[:, 0]
    if prices.attrs.get(NAMED_AFTER_FILE) and not options["tickers"]:
        return series.rename(NO_NAME)
    return series


def _given(options: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """Those of these options that the user gave."""
    given = {}
    for key in keys:
        if options[key] not in (None, (), []) and options[key] is not False:
            given[key] = options[key]
    return given


def _refuse(options: dict[str, Any], unwanted: list[str], occasion: str) -> None:
    for key in _given(options, unwanted):
        raise InputError(f"{flag_of(key)} does not apply {occasion}.")


def _refuse_several(prices: "pd.DataFrame", options: dict[str, Any]) -> None:
    """Ask for one ticker, if an option needs that."""
    for key in _given(options, [*TRADING, "choose", "report", "labels", "model", "save_model"]):
        cause = f"{flag_of(key)} needs one ticker, and there are {prices.shape[1]:,}:"
        raise data.AmbiguousInput(f"{cause} {names(prices)}.", "tickers", prices.columns[0])


def _check_model_target(target: Path | None) -> None:
    if target is None or not target.exists():
        return
    from ..regimes import RegimeModel

    try:
        RegimeModel.load(target)
    except InputError as error:
        raise InputError(f"--save-model would overwrite a file. {error}") from None


def _bundled_index(start: str | None) -> "pd.DataFrame":
    """The index from its usual start or, if --start is to cut it, all of it."""
    if start:
        return data.load_index(None).to_frame()
    return data.load_index().to_frame()


def _features(options: dict[str, Any]) -> "pd.DataFrame | None":
    import pandas as pd

    if not options["feature"]:
        return None
    columns = [_column(source, "--feature", options) for source in options["feature"]]
    return pd.concat(columns, axis=1, sort=True)


def _cash_rate(options: dict[str, Any]) -> "float | pd.Series | None":
    percent = options["cash_percent"]
    if not percent:
        return None
    try:
        return float(percent) / 100
    except ValueError:
        return _column(percent, "--cash-percent", options) / 100


def _column(source: str, flag: str, options: dict[str, Any]) -> "pd.Series":
    from ..data.readers.dated_columns import read_column
    from .analyse_files import read_side_file

    path, _, column = source.rpartition(":")
    if not (path and column):
        raise InputError(f"{flag} takes a file and its column, as vix.csv:Close, not {source!r}.")
    return read_side_file(partial(read_column, path, column), options)
