"""The page on the regimes of one price history: the answer first, then the evidence."""

import pandas as pd

from ..base.results import Result
from ..plots import regimes as plots
from ..regimes import Regimes, RegimeStudy
from .page import Block, Picture, Section
from .regime_summary import answer_in_words, past_in_words, record_in_words, trading_in_words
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
    "p_value": "p-value",
}


def regime_sections(study: RegimeStudy) -> list[Section]:
    """The sections of the page on a result of ``study_regimes``, for :func:`write_page`.

    Examples
    --------
    >>> from course_utils import load_index
    >>> from course_utils.regimes import study_regimes
    >>> sections = regime_sections(study_regimes(load_index()["2017":"2017"]))
    >>> sections[0].heading
    'The answer'
    """
    sections = [_answer(study), _trust(study), _next_steps(study), _forecast(study)]
    record = study.forecast.risk_record(study.level)
    if len(record.outcomes) > 1:
        breaches = Picture(plots.plot_breaches(record), "Each limit was set before its loss.")
        sections.append(Section("The value at risk", [_worded(record, "Measure"), breaches]))
    if study.found is not None and study.tracked is not None:
        sections.append(_tracking(study.found, study.tracked))
    if study.backtest is not None:
        wealth = Picture(
            plots.plot_backtest(study.backtest), "Labels are acted on next, and costs paid."
        )
        blocks: list[Block] = [study.backtest.headline(), _worded(study.backtest, "Strategy")]
        sections.append(Section("Did trading on it pay?", [*blocks, wealth]))
    if study.choice is not None:
        scores = _worded(study.choice, "Candidate")
        sections.append(Section("How the settings were chosen", [study.choice.headline(), scores]))
    if study.found is not None:
        sections.append(_hindsight(study.found))
    if study.check is not None:
        caption = "The real history beside the same returns in random order."
        shuffles = Picture(plots.plot_regime_check(study.check), caption)
        sections.append(Section("Is it more than chance?", [shuffles]))
    return [*sections, *jump_sections(study.forecast.history.jumps)]


def _answer(study: RegimeStudy) -> Section:
    blocks: list[Block] = [*answer_in_words(study)]
    if study.backtest is not None:
        blocks.append(trading_in_words(study.backtest))
    if study.latest is not None and study.latest.can_name_level:
        caption = "Prices, shaded by regime. The dot is the last."
        blocks.append(Picture(plots.plot_regimes(study.latest), caption))
    return Section("The answer", blocks)


def _trust(study: RegimeStudy) -> Section:
    blocks = record_in_words(study)
    if study.check is not None:
        blocks += [study.check.verdict, *study.check.reasons]
    if study.found is not None and study.tracked is not None:
        blocks.append(_agreement(study.found, study.tracked))
    notes = study.forecast.notes
    if study.latest is not None:
        notes = study.latest.notes
    return Section("How far to trust it", [*blocks, *study.omissions, *notes])


def _agreement(found: Regimes, tracked: Regimes) -> str:
    changed = (tracked.labels != found.labels.reindex(tracked.labels.index)).mean()
    return (
        f"Hindsight gives {changed:.0%} of the dates another label than they had at the time. "
        "The names are relative to this asset's own past."
    )


def _forecast(study: RegimeStudy) -> Section:
    caption = "The combined forecast is the one to use. The others are simpler rivals."
    lines = Picture(plots.plot_forecast(study.forecast), caption)
    return Section("The volatility forecast", [_worded(study.forecast, "Forecast by"), lines])


def _tracking(found: Regimes, tracked: Regimes) -> Section:
    strips = plots.plot_regime_strips({"with hindsight": found, "as known then": tracked})
    chances = plots.plot_probabilities(tracked)
    blocks: list[Block] = [
        _worded(tracked, "Regime"),
        Picture(chances, "How likely each regime was, using only the prices up to each date."),
        Picture(strips, "Only the lower strip could have been traded on."),
    ]
    return Section("What could be known at the time", blocks)


def _hindsight(found: Regimes) -> Section:
    blocks: list[Block] = [
        past_in_words(found),
        _worded(found, "Regime"),
        Picture(plots.plot_regime_scatter(found), "Each date's volatility and return, by regime."),
        Picture(plots.plot_transitions(found), "How often each regime leads to each other."),
    ]
    return Section("The regimes, with hindsight", blocks)


def _next_steps(study: RegimeStudy) -> Section:
    steps = []
    if study.forecast.horizon == 1:
        steps.append("Look further ahead with --horizon 20.")
    if study.level == 0.99:
        steps.append("Set another limit with --level 0.95.")
    if study.found is not None and not study.found.recipe.model.takes_returns:
        steps.append("Leave out --method: the default follows volatility more closely.")
    if study.tracked is not None and study.choice is None:
        steps.append("Add --choose, to pick the number of regimes out of sample.")
    if study.forecast.history.features_given.empty:
        steps.append("Add evidence of your own, such as --feature vix.csv:Close.")
    if study.backtest is not None and study.cost is None:
        steps.append("Set your own trading cost with --cost.")
    if study.backtest is not None and study.cash_rate is None:
        steps.append("Let cash earn interest with --cash-percent.")
    steps.append("Label new prices with --model, from a fit that --save-model has kept.")
    return Section("What to try next", [tuple(steps)])


def _worded(result: Result, rows: str) -> pd.DataFrame:
    """A result's table, headed in words."""
    table = result.formatted_table().rename_axis(rows)
    return table.rename(columns=lambda c: _WORDS.get(c) or c.replace("_", " ").capitalize())
