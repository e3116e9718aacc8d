"""The latest regime and risk of several assets, a row each."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.words import name
from .forecast import VolatilityForecast, check_horizon, forecast_history
from .history import Prices, ShortHistoryError, read_history
from .result import TOO_SHORT_TO_NAME, Regimes
from .track import track_regimes
from .value_at_risk import tail_share

COLUMNS = (
    "date",
    "regime",
    "probability",
    "changed",
    "volatility",
    "value_at_risk",
    "expected_shortfall",
    "period",
    "note",
)


def current_regimes(
    prices: Prices, *, horizon: int = 1, level: float = 0.99, **options: Any
) -> pd.DataFrame:
    """Track and forecast each asset on its own, and give its last date's figures.

    Parameters
    ----------
    prices : DataFrame with a column a ticker, or Series
    horizon, level
        Of :func:`forecast_volatility`, and of its value at risk.
    **options
        The other arguments of :func:`track_regimes`.

    Returns
    -------
    DataFrame with a row a ticker
        The ``date``; its ``regime``, that regime's ``probability`` and whether it ``changed`` on
        that date; the yearly ``volatility`` forecast, the ``value_at_risk`` and the 97.5%
        ``expected_shortfall``; the ``period`` that the horizon counts, such as ``"day"``. A figure
        that cannot be given is missing, and ``note`` says why.

    Examples
    --------
    >>> from course_utils import load_long_stocks
    >>> table = current_regimes(load_long_stocks().loc[:"2020-03-16", ["KO", "XOM"]])
    >>> table["regime"].to_dict()
    {'KO': 'crisis', 'XOM': 'crisis'}
    """
    horizon = check_horizon(horizon)
    tail_share(level)
    if not isinstance(prices, pd.DataFrame) or prices.columns.nlevels > 1 or prices.empty:
        prices = read_history(prices).prices.to_frame()
    rows = []
    failures = []
    latest = prices.dropna(how="all").index.max()
    for _, series in prices.items():
        try:
            row = _track_and_forecast(series, horizon, level, options)
        except InputError as error:
            rows.append({"note": str(error)})
            failures.append(error)
            continue
        last = series.dropna().index.max()
        if last < latest:
            stop = f"The prices stop on {name(last)}, and others go on to {name(latest)}."
            row["note"] = f"{stop} {row['note']}".strip()
        rows.append(row)
    if len(failures) == len(rows):
        raise failures[0]
    return as_table(rows, list(prices.columns))


def current_row(
    regimes: Regimes | None, forecast: VolatilityForecast, level: float
) -> dict[str, Any]:
    """The last date's figures, by the names in ``COLUMNS``."""
    history = forecast.history
    if regimes is not None:  # a saved model adds notes of its own
        history = regimes.history
    row = {
        "date": forecast.forecasts.index[-1],
        "volatility": forecast.forecasts["combined"].iloc[-1],
        "value_at_risk": forecast.value_at_risk(level).iloc[-1],
        "expected_shortfall": forecast.expected_shortfall().iloc[-1],
        "period": history.period,
    }
    notes = list(history.notes)
    if row["date"] < history.prices.index[-1]:
        notes.append(f"The prices after {name(row['date'])} give no return.")
    if regimes is None or not regimes.can_name_level:
        notes.insert(0, TOO_SHORT_TO_NAME)
    else:
        row["regime"] = regimes.current
        row["changed"] = regimes.states.iloc[-2:].nunique() == 2
        if regimes.recipe.model.has_probabilities:
            row["probability"] = regimes.probabilities[regimes.current].iloc[-1]
    row["note"] = " ".join(notes)
    return row


def as_table(rows: list[dict[str, Any]], tickers: list[object]) -> pd.DataFrame:
    """Rows as the table of :func:`current_regimes`."""
    table = pd.DataFrame(rows, index=pd.Index(tickers, name="ticker"), columns=list(COLUMNS))
    return table.astype({"changed": "boolean", "probability": np.float64})


def _track_and_forecast(
    prices: pd.Series, horizon: int, level: float, options: dict[str, Any]
) -> dict[str, Any]:
    history = read_history(prices, options.get("features"))
    tracked = None
    with suppress(ShortHistoryError):
        tracked = track_regimes(prices, **options)
    return current_row(tracked, forecast_history(history, tracked, horizon), level)
