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

    from ..regimes import Regimes

Number, Whole = float | None, int | None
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
    import pandas as pd

    from ..regimes import RegimeModel
    from .analyse_files import check_outputs, chosen_prices, deliver

    sources = [*(feature or ()), options["cash_percent"] or ""]
    side_files = [Path(source.rpartition(":")[0]) for source in sources if ":" in source]
    check_outputs(options, file, *side_files)
    if (target := options["save_model"]) and target.exists():
        try:
            RegimeModel.load(target)
        except InputError:
            raise InputError(f"--save-model would overwrite {target}, which is no model.") from None
    prices, origin = chosen_prices(
        file,
        options,
        lambda: (data.load_index(None) if options["start"] else data.load_index()).to_frame(),
        bool(side_files),
    )
    if prices.shape[1] > 1:
        cause = f"Regimes need one ticker, and there are {prices.shape[1]:,}: {names(prices)}."
        raise data.AmbiguousInput(cause, "tickers", prices.columns[0])
    columns = [_column(source, "--feature", options) for source in feature or ()]
    features = pd.concat(columns, axis=1, sort=True) if columns else None
    if model is None:
        summary, labels, page = _study(prices, features, choose, seed, options)
    else:
        given = [key for key in (*MODEL, *STUDY, "report") if options[key] is not None]
        if given := given + ["choose"] * choose + ["seed"] * bool(seed):
            raise InputError(f"{flag_of(given[0])} does not apply with --model.")
        saved = RegimeModel.load(model)
        known = saved.track(prices, features)
        labels = _labels(saved.regimes_, known, since=saved.regimes_.states.index[-1])
        summary, page = [known.today, *known.history.notes], list
    deliver(
        f"Regimes of {prices.columns[0]}",
        origin,
        summary,
        "",
        labels,
        page,
        context.params | options,
    )


def _study(
    prices: "pd.DataFrame", features: Any, choose: bool, seed: int, options: dict[str, Any]
) -> "tuple[list[Any], pd.DataFrame, Any]":
    """Fit, track, check, forecast and trade: what to print, the labels, and the page."""
    from .. import regimes as library
    from ..reports.regime_summary import trading_in_words

    settings = {key: options[key] for key in MODEL if options[key] is not None}
    tracking = {"features": features, "warm_up": options["warm_up"], "random_state": seed}
    trading: dict[str, Any] = {} if options["cost"] is None else {"cost": options["cost"]}
    if rate := options["cash_percent"]:
        try:
            trading["cash_rate"] = float(rate) / 100
        except ValueError:
            trading["cash_rate"] = _column(rate, "--cash-percent", options) / 100
    choice = library.choose_regimes(prices, **settings, **tracking) if choose else None
    settings |= choice.best if choice else {}
    model = library.RegimeModel(**settings, random_state=seed).fit(prices, features)
    found = model.regimes_
    check = library.check_regimes(found, random_state=seed)
    tracked: Any = None
    backtest: Any = None
    try:
        tracked = (
            choice.tracked if choice else library.track_regimes(prices, **settings, **tracking)
        )
        backtest = library.backtest_regimes(prices, tracked, **trading)
    except InputError as error:
        if trading:
            raise
        backtest = f"{'Not traded' if tracked else 'No labels as known on each day'}: {error}"
    summary: list[Any] = [found]
    if tracked:
        past = str(found).replace(f"{found.today}\n", "")
        summary = [tracked.today, library.forecast_volatility(tracked).headline(), past]
    summary += [*([choice] if choice else []), f"Check: {check.headline()}"]
    summary.append(backtest if isinstance(backtest, str) else trading_in_words(backtest))
    if options["save_model"]:
        model.save(options["save_model"])
        summary.append(f"Wrote {options['save_model']}")
    known, traded = (tracked, backtest) if tracked else (backtest, None)
    return (
        summary,
        _labels(found, tracked),
        lambda: reports.regime_sections(found, check, known, traded, choice),
    )


def _labels(found: "Regimes", known: "Regimes | None", since: Any = None) -> "pd.DataFrame":
    labels = found.labels.to_frame("regime_with_hindsight")
    if known is None:
        return labels.assign(regime_known_that_day=None).rename_axis("date")
    then = known.probabilities.add_prefix("probability_").round(4)
    then.insert(0, "regime_known_that_day", known.labels)
    return labels.join(then.loc[since:], how="outer").rename_axis("date")


def _column(source: str, flag: str, options: dict[str, Any]) -> "pd.Series":
    from ..data.readers.dated_columns import read_column
    from .analyse_files import read_side_file

    path, _, column = source.rpartition(":")
    if not (path and column):
        raise InputError(f"{flag} takes a file and its column, as vix.csv:Close, not {source!r}.")
    return read_side_file(partial(read_column, path, column), options)
