"""Regimes in words, for the terminal and a page. It loads no plotting library."""

import pandas as pd

from ..markets import Backtest
from ..regimes import Regimes, RegimeStudy


def study_in_words(study: RegimeStudy) -> list[str]:
    """The paragraphs that ``course regimes`` prints, the answer first."""
    paragraphs = [study.latest.today]
    if study.forecast is not None:
        paragraphs.append(study.forecast.headline())
    table = study.found.formatted_table().to_string()
    paragraphs.append(f"{past_in_words(study.found)}\n{table}")
    if study.choice is not None:
        paragraphs.append(str(study.choice))
    paragraphs.append(f"Check: {study.check.headline()}")
    if study.backtest is not None:
        paragraphs.append(trading_in_words(study.backtest))
    return [*paragraphs, *study.omissions]


def past_in_words(regimes: Regimes) -> str:
    """What stands above the table of regimes."""
    return "\n".join([regimes.description, regimes.units, *regimes.notes])


def trading_in_words(backtest: Backtest) -> str:
    """Whether the regime rule paid: in money, in its worst fall, and for its risk."""
    grown, held = backtest.wealth.iloc[-1]
    fall, held_fall = backtest.summary["max_drawdown"].abs()
    outcome = "more" if grown > held else "less"
    return (
        f"Trading on the regimes earned {outcome} than holding: "
        f"1 became {grown:,.2f}, against {held:,.2f}. Its worst fall was {fall:.0%}, against "
        f"{held_fall:.0%}. {backtest.verdict}"
    )


def label_table(found: Regimes, known: Regimes | None) -> pd.DataFrame:
    """Each date's regime with hindsight, and its regime and probabilities as known that day."""
    labels = found.labels.to_frame("regime_with_hindsight")
    if known is None:
        return labels.assign(regime_known_that_day=None).rename_axis("date")
    then = known.probabilities.add_prefix("probability_").round(4)
    then.insert(0, "regime_known_that_day", known.labels)
    if known.hindsight:
        then = then.loc[labels.index[-1] :]  # a saved model knew its fitted dates' later prices
    return labels.join(then, how="outer").rename_axis("date")
