"""``course regimes``."""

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
    "method": Annotated[Text, option("NAME", "student (the default), kmeans, hmm or jump.")],
    "penalty": Annotated[Number, option("COST", "Of a switch, for --method jump. By default 20.")],
}
STUDY = {
    "warm_up": Annotated[Whole, option("N", "Returns to learn from before the first label.")],
    "cost": Annotated[Number, option("SHARE", "Of each trade. By default 0.001.")],
    "cash_percent": Annotated[
        Text, option("3|FILE:COLUMN", "Yearly interest on cash in percent, fixed or by date.")
    ],
    "save_model": Annotated[Path | None, option("FILE.json", "Save the fit, for --model.")],
}


@with_options(MODEL | STUDY | shared.SELECTION | shared.OUTPUTS | shared.READ_PRICES)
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
    model: Annotated[
        Path | None, option("FILE.json", "Label the prices with a saved fit, without refitting.")
    ] = None,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Find the market regimes in one price history.

    With no FILE and no --tickers, it uses the bundled S&P 500 index.
    """
    from .analyse_files import check_outputs, chosen_prices

    options = context.params | options
    sources = [*(feature or ()), options["cash_percent"] or ""]
    side_files = [Path(source.rpartition(":")[0]) for source in sources if ":" in source]
    check_outputs(options, file, *side_files)
    _check_model_target(options["save_model"])
    bundled = partial(_bundled_index, options["start"])
    prices, origin = chosen_prices(file, options, bundled, bool(side_files))
    if prices.shape[1] > 1:
        cause = f"Regimes need one ticker, and there are {prices.shape[1]:,}: {names(prices)}."
        raise data.AmbiguousInput(cause, "tickers", prices.columns[0])
    if model is None:
        _print_study(prices, origin, options)
    else:
        _print_saved_model(model, prices, origin, options)


def _print_study(prices: "pd.DataFrame", origin: str, options: dict[str, Any]) -> None:
    from .. import regimes as library
    from ..reports.regime_summary import label_table, study_in_words
    from .analyse_files import deliver

    features = _features(options)
    settings = {key: options[key] for key in MODEL if options[key] is not None}
    study = library.study_regimes(
        prices,
        features=features,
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
        model.fit(prices, features).save(options["save_model"])
        summary.append(f"Wrote {options['save_model']}")
    title = f"Regimes of {prices.columns[0]}"
    labels = label_table(study.found, study.tracked)
    deliver(title, origin, summary, "", labels, lambda: reports.regime_sections(study), options)


def _print_saved_model(
    path: Path, prices: "pd.DataFrame", origin: str, options: dict[str, Any]
) -> None:
    from ..regimes import RegimeModel
    from ..reports.regime_summary import label_table
    from .analyse_files import deliver

    _refuse(options, [*MODEL, *STUDY, "report", "choose"], "with --model")
    model = RegimeModel.load(path)
    known = model.track(prices, _features(options))
    summary = [known.today, *known.history.notes]
    labels = label_table(model.regimes_, known)
    deliver(f"Regimes of {prices.columns[0]}", origin, summary, "", labels, list, options)


def _refuse(options: dict[str, Any], unwanted: list[str], occasion: str) -> None:
    for key in unwanted:
        if options[key] is not None and options[key] is not False:
            raise InputError(f"{flag_of(key)} does not apply {occasion}.")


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
