"""The page on the regimes of one price history: the answer first, then the evidence."""

import pandas as pd

from ..base.results import Result
from ..markets import Backtest
from ..plots import regimes as plots
from ..regimes import RegimeCheck, RegimeChoice, Regimes, VolatilityForecast, forecast_volatility
from .page import Block, Picture, Section
from .regime_summary import trading_in_words
from .stock_splits import jump_sections

_WORDS = {
    "share": "Share of dates",
    "volatility": "Yearly volatility",
    "mean_return": "Return over the window",
    "mean_duration": "Mean spell",
    "next_volatility": "Yearly volatility forecast",
    "qlike": "Forecast loss (QLIKE; lower is better)",
    "sharpe": "Sharpe ratio",
    "max_drawdown": "Worst fall",
    "mean_exposure": "Mean share invested",
    "k": "Regimes",
}


def regime_sections(
    found: Regimes,
    check: RegimeCheck,
    tracked: Regimes | str,
    backtest: Backtest | str | None,
    choice: RegimeChoice | None = None,
) -> list[Section]:
    """The page. Text for ``tracked`` or ``backtest`` says why there is none."""
    known = tracked if isinstance(tracked, Regimes) else found
    answer, trust = [known.today], [check.verdict, *check.reasons]
    evidence = []
    if isinstance(tracked, Regimes):
        forecast = forecast_volatility(tracked)
        expected, record = forecast.headline().splitlines()
        answer.append(expected)
        trust += [record, _agreement(found, tracked)]
        evidence += _tracking_sections(found, tracked, forecast)
    else:
        trust.append(tracked)
    if isinstance(backtest, Backtest):
        answer.append(trading_in_words(backtest))
        wealth = Picture(plots.plot_backtest(backtest), "Labels are acted on next, and costs paid.")
        blocks: list[Block] = [backtest.headline(), _worded(backtest, "Strategy"), wealth]
        evidence.append(Section("Did trading on it pay?", blocks))
    elif backtest:
        trust.append(backtest)
    if choice is not None:
        scores = _worded(choice, "Candidate")
        evidence.append(Section("How the settings were chosen", [choice.headline(), scores]))
    prices = Picture(plots.plot_regimes(known), "Prices, shaded by regime. The dot is the last.")
    hindsight: list[Block] = [
        found.headline().replace(f"{found.today}\n", ""),
        _worded(found, "Regime"),
        Picture(plots.plot_regime_scatter(found), "Each date's volatility and return, by regime."),
        Picture(plots.plot_transitions(found), "How often each regime leads to each other."),
    ]
    caption = "The real history beside the same returns in random order."
    shuffles = Picture(plots.plot_regime_check(check), caption)
    return [
        Section("The answer", [*answer, prices]),
        Section("How far to trust it", [*trust, *known.notes]),
        Section("What to try next", _next_steps(known, choice)),
        *evidence,
        Section("The regimes, with hindsight", hindsight),
        Section("Is it more than chance?", [shuffles]),
        *jump_sections(found.jumps),
    ]


def _agreement(found: Regimes, tracked: Regimes) -> str:
    changed = (tracked.labels != found.labels.reindex(tracked.labels.index)).mean()
    return (
        f"Hindsight gives {changed:.0%} of the dates another label than they had at the time. "
        "The names are relative to this asset's own past."
    )


def _tracking_sections(
    found: Regimes, tracked: Regimes, forecast: VolatilityForecast
) -> list[Section]:
    strips = plots.plot_regime_strips({"with hindsight": found, "as known then": tracked})
    chances = plots.plot_probabilities(tracked)
    known: list[Block] = [
        _worded(tracked, "Regime"),
        Picture(chances, "How likely each regime was, using only the prices up to each date."),
        Picture(strips, "Only the lower strip could have been traded on."),
    ]
    lines = Picture(plots.plot_forecast(forecast), "The volatility expected for the next period.")
    return [
        Section("What could be known at the time", known),
        Section("The volatility forecast", [_worded(forecast, "Forecast by"), lines]),
    ]


def _next_steps(known: Regimes, choice: RegimeChoice | None) -> list[Block]:
    steps = {
        "Leave out --method: the default follows volatility more closely.": (
            not known.recipe.model.takes_returns
        ),
        "Add --choose, to pick the number of regimes out of sample.": choice is None,
        "Add evidence of your own, such as --feature vix.csv:Close.": (
            known.history.features_given.empty
        ),
        "Set your own trading cost and interest with --cost and --cash-percent.": True,
        "Keep the fit with --save-model model.json, and label new prices with --model.": True,
    }
    return [tuple(step for step, applies in steps.items() if applies)]


def _worded(result: Result, rows: str) -> pd.DataFrame:
    """A result's table, headed in words."""
    table = result.formatted_table().rename_axis(rows)
    return table.rename(columns=lambda c: _WORDS.get(c) or c.replace("_", " ").capitalize())
