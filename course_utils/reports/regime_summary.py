"""Regimes in words, for the terminal and a page. It loads no plotting library."""

import json
from collections.abc import Callable
from typing import Any

import pandas as pd

from ..base.words import name
from ..markets import Backtest
from ..regimes import Regimes, RegimeStudy
from ..regimes.forecast import SHORTFALL_LEVEL
from ..regimes.result import TOO_SHORT_TO_NAME


def study_in_words(study: RegimeStudy) -> list[str]:
    """The paragraphs that ``course regimes`` prints, the answer first."""
    paragraphs = [*answer_in_words(study), "\n".join(record_in_words(study))]
    if study.found is None:
        paragraphs.extend(study.forecast.notes)
    else:
        table = study.found.formatted_table().to_string()
        paragraphs.append(f"{past_in_words(study.found)}\n{table}")
    if study.choice is not None:
        paragraphs.append(str(study.choice))
    if study.check is not None:
        paragraphs.append(f"Check: {study.check.headline()}")
    if study.backtest is not None:
        paragraphs.append(trading_in_words(study.backtest))
    return [*paragraphs, *study.omissions]


def answer_in_words(study: RegimeStudy) -> list[str]:
    """The forecast with its limits, and then the last date's regime."""
    outlook = study.forecast.outlook(study.level)
    if study.latest is None:
        return [outlook, TOO_SHORT_TO_NAME]
    return [outlook, study.latest.today]


def record_in_words(study: RegimeStudy) -> list[str]:
    """How the forecast and the value at risk have done so far."""
    return [study.forecast.record, study.forecast.risk_record(study.level).headline()]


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
        f"{held_fall:.0%}. {backtest.description} {backtest.verdict}"
    )


def current_in_words(table: pd.DataFrame, horizon: int, level: float) -> list[str]:
    """A table of ``current_regimes`` for the terminal, with its units and its notes."""
    formats: dict[str, Callable[[Any], object]] = {
        "date": name,
        "regime": str,
        "probability": _probability,
        "changed": {True: "yes", False: "no"}.get,
        "volatility": "{:.1%}".format,
        "value_at_risk": "{:.2%}".format,
        "expected_shortfall": "{:.2%}".format,
        "period": str,
    }
    shown = pd.DataFrame(index=table.index)
    for column, as_text in formats.items():
        cells = ["-" if pd.isna(value) else as_text(value) for value in table[column]]
        shown[column.replace("_", " ")] = cells
    span = "period" if horizon == 1 else f"{horizon} periods"
    units = (
        f"The yearly volatility, the {100 * level:g}% value at risk and the 97.5% expected "
        f"shortfall are forecasts for the next {span}."
    )
    paragraphs = [shown.reset_index().to_string(index=False), units]
    for note, tickers in table.groupby("note", sort=False).groups.items():
        if note:
            paragraphs.append(f"{', '.join(map(str, tickers))}: {note}")
    return paragraphs


def current_as_json(table: pd.DataFrame, horizon: int, level: float) -> str:
    """A table of ``current_regimes`` as a list of objects, with null for what is missing."""
    rows = table.rename(index=str).reset_index()
    rows["horizon"] = horizon
    rows["value_at_risk_level"] = level
    rows["expected_shortfall_level"] = SHORTFALL_LEVEL
    rows["date"] = rows["date"].dt.strftime("%Y-%m-%d")
    return json.dumps(json.loads(rows.to_json(orient="records")), indent=2)


def _probability(chance: float) -> str:
    if chance > 0.99:
        return ">99%"
    return f"{chance:.0%}"


def label_table(found: Regimes | None, known: Regimes | None) -> pd.DataFrame:
    """Each date's regime with hindsight, and its regime and probabilities as known that day."""
    if found is None:
        columns = ["date", "regime_with_hindsight", "regime_known_that_day"]
        return pd.DataFrame(columns=columns).set_index("date")
    labels = found.labels.to_frame("regime_with_hindsight")
    if known is None:
        return labels.assign(regime_known_that_day=None).rename_axis("date")
    then = known.probabilities.add_prefix("probability_").round(4)
    then.insert(0, "regime_known_that_day", known.labels)
    if known.hindsight:
        then = then.loc[labels.index[-1] :]  # a saved model knew its fitted dates' later prices
    return labels.join(then, how="outer").rename_axis("date")
