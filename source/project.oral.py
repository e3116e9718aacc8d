"""Three questions for a five-minute oral on a student's own project, with their answers.

``course rubric project`` puts them on the marker's page. This file is never released. The figures
come from the master's own solutions, so they are true whatever the student's functions gave.
"""

from pathlib import Path
from typing import Any

import nbformat
import numpy as np
import pandas as pd

from course_utils.exercises.personal import Variant, question_for
from course_utils.exercises.project import Project
from course_utils.exercises.question_generator import Draw, seeded

DECAY = 0.94
HORIZON = 21

SOLUTIONS: dict[str, Any] = {}
for cell in nbformat.read(Path(__file__).parent / "project" / "project.ipynb", 4).cells:
    if cell.id in ("setup_imports", "answer_3", "answer_5", "answer_6", "answer_8"):
        exec(cell.source, SOLUTIONS)


def questions(variant: Variant) -> list[tuple[str, str]]:
    """One each on the forecast, the hedge and the features. Each has two forms."""
    project = question_for("project", variant).case
    draw = seeded("oral", project.question)
    return [ask(project, draw) for ask in (_forecast, _hedge, _purge)]


def _day(date: pd.Timestamp) -> str:
    return f"{date:%A} {date.day} {date:%B %Y}"


def _forecast(project: Project, draw: Draw) -> tuple[str, str]:
    prices, stock, test_start = project.load()
    returns = 100 * np.log(prices[stock]).diff().dropna()
    forecast = SOLUTIONS["ewma_forecast"](returns, test_start, DECAY)
    day = returns.loc[test_start:].abs().idxmax()
    move = round(returns[day], 1)
    variance = round(forecast[day], 2)
    opening = (
        f"{stock}'s largest move in your test years was {move:+.1f}%, on {_day(day)}. "
        f"The EWMA's variance for that day was {variance:.2f}."
    )
    if draw(0, 1):
        following = DECAY * variance + (1 - DECAY) * move**2
        return (
            f"{opening} What was it for the next day, and why is that not the one that you scored "
            "against this move?",
            f"{DECAY} × {variance:.2f} + {1 - DECAY:.2f} × {abs(move):.1f}² = {following:.1f}. "
            "It has seen the move, so that would be look-ahead. Their code shifts it by a day.",
        )
    loss = np.log(variance) + move**2 / variance
    return (
        f"{opening} What was that day's QLIKE, and which forecast would have made it lowest?",
        f"ln {variance:.2f} + {abs(move):.1f}² / {variance:.2f} = {loss:.1f}. The squared return "
        f"itself, {move**2:.0f}, would. A forecast that is too low costs more than one that is "
        "too high by the same factor, so a few such days can decide the ranking.",
    )


def _hedge(project: Project, draw: Draw) -> tuple[str, str]:
    prices, stock, test_start = project.load()
    simple = prices.pct_change().dropna()
    others = simple.drop(columns=stock)
    peers = SOLUTIONS["choose_peers"](prices, stock, test_start, 3)
    legs = others[peers].assign(market=others.mean(axis=1))
    removed = round(SOLUTIONS["variance_removed"](simple[stock], legs, test_start), 2)
    opening = (
        f"The market and {', '.join(peers)} remove {removed:.2f} of {stock}'s variance "
        "on your test days."
    )
    if draw(0, 1):
        volatility = round(100 * simple[stock].loc[test_start:].std() * np.sqrt(252))
        left = volatility * np.sqrt(1 - removed)
        return (
            f"{opening} Unhedged, its volatility was {volatility}%. What is it with the hedge, "
            "and what kind of risk is that?",
            f"{volatility}% × √(1 − {removed:.2f}) = {left:.0f}%: the share is of the variance, "
            f"not of the volatility. It is what these legs do not share, such as {stock}'s news.",
        )
    alone = round(SOLUTIONS["variance_removed"](simple[stock], legs[["market"]], test_start), 2)
    return (
        f"{opening} What did the peers themselves add? Would the figure rise or fall if you "
        "fitted the ratios on the test days, and why did you not?",
        f"The market alone removes {alone:.2f}, so they add {removed - alone:.2f}. It would rise, "
        "as a regression minimises the variance that is left on its own days. Nobody could have "
        f"known those ratios at the start of {project.test_year}.",
    )


def _purge(project: Project, draw: Draw) -> tuple[str, str]:
    prices, _, start = project.load()
    part = "test"
    if draw(0, 1):
        part = "validation"
        start = prices.loc[str(project.test_year - 3) :].index[0]
    last = SOLUTIONS["purge"](prices.index, start, HORIZON)[-1]
    return (
        f"Your {part} days start on {_day(start)}. About when is the last row that you could "
        "train on before them, and why? Your features look back 63 days: does that need a gap too?",
        f"{_day(last)}. The {HORIZON} rows after it have targets that use {part} returns. The "
        "features need no gap: they use only what was known on their own day.",
    )
