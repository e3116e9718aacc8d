"""Regimes on simulated markets with any share of calm days, scored against the truth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from course_utils.regimes import Regimes, find_regimes, simulate_market, track_regimes
from course_utils.regimes.models import MethodName

from .tables import Row, table

#: The volatilities of the three regimes. The first are as far apart as the default's prior.
FAMILIES = {
    "10, 21 and 44%": (0.10, 0.21, 0.44),
    "10, 15 and 22%": (0.10, 0.15, 0.22),
    "8, 22 and 60%": (0.08, 0.22, 0.60),
}
METHODS: dict[str, MethodName] = {"Default": "averaged", "student": "student"}
#: The default's constants were chosen on seeds below 100.
HELD_OUT_SEEDS = range(2000, 2080)
DAYS = 2520
#: A market counts if each regime holds for this many days.
FEWEST_DAYS = 25


def markets(volatilities: tuple[float, ...], seeds: range) -> Iterator[tuple[pd.Series, pd.Series]]:
    """Ten years of prices and true labels. Half have uneven spells, and half start in any state."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        durations = [100.0] * 3
        if seed % 2 == 1:
            durations = np.exp(rng.uniform(np.log(40), np.log(400), 3)).tolist()
        skipped = 1000 * (seed // 2 % 2)
        market = simulate_market(
            skipped + DAYS,
            volatilities=volatilities,
            drifts=(0, 0, 0),
            durations=durations,
            degrees=5,
            random_state=rng,
        )
        truth = market.labels.iloc[skipped:]
        days_in_each = truth.iloc[20:].value_counts()
        if len(days_in_each) == 3 and days_in_each.min() >= FEWEST_DAYS:
            yield market.prices.iloc[skipped:], truth


def marked(regimes: Regimes, truth: pd.Series) -> pd.DataFrame:
    """Whether each date's label is right, and whether it had a probability over 90%."""
    right = regimes.labels == truth[regimes.labels.index]
    return pd.DataFrame({"right": right, "sure": regimes.probabilities.max(axis=1) > 0.9})


def scores(volatilities: tuple[float, ...], method: MethodName, seeds: range) -> dict[str, float]:
    figures = {}
    drawn = list(markets(volatilities, seeds))
    for view, workflow in {"with hindsight": find_regimes, "tracked": track_regimes}.items():
        marks = [marked(workflow(prices, method=method), truth) for prices, truth in drawn]
        accuracies = pd.Series([each["right"].mean() for each in marks])
        days = pd.concat(marks)
        figures[f"Accuracy {view}: median market"] = accuracies.median()
        figures[f"Accuracy {view}: worst market"] = accuracies.min()
        figures[f"Markets at least 85% right, {view}"] = (accuracies >= 0.85).mean()
        figures[f"Days with a probability over 90%, {view}"] = days["sure"].mean()
        figures[f"Of those, right, {view}"] = days.loc[days["sure"], "right"].mean()
    return figures


def section(seeds: range = HELD_OUT_SEEDS) -> str:
    parts = []
    for family, volatilities in FAMILIES.items():
        by_method = {title: scores(volatilities, name, seeds) for title, name in METHODS.items()}
        rows = []
        for measure, figures in pd.DataFrame(by_method).iterrows():
            is_a_score = not str(measure).startswith("Days")
            best = max if is_a_score else _neither
            rows.append(Row(str(measure), figures.to_dict(), best, ".1%"))
        count = len(list(markets(volatilities, seeds)))
        parts.append(f"Volatilities of {family}, {count} markets:\n\n{table(rows)}")
    tables = "\n\n".join(parts)
    return f"""\
## Known regimes with any share of calm days

Each market has ten years of Student's t returns with 5 degrees of freedom. Half have spells of 100
days, and half have mean spells drawn from 40 to 400 days. Half start calm, and half in any regime.
A market counts if each regime holds for {FEWEST_DAYS} days. None of these seeds was used for
tuning. `student` is one fit alone, without the default's rival readings.

{tables}

A label can be a level off until the history has clearly shown every level. That can take years,
and even hindsight can miss a level that held for only a few weeks. The default says so by keeping
its probabilities under 90%."""


def _neither(figures: object) -> float:
    """Stands in for ``max`` in a row that has no best figure."""
    return np.inf
