"""One page on how a class did in a lab, for planning the next session."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..base.words import count
from ..grading import LabResults, Outcome, Status
from ..plots.style import BLUE, GREY, axes, plain
from ..reports import Picture, Section, write_page

MAX_MISTAKES = 15


def write_class_page(results: LabResults, path: Path) -> None:
    """The distribution, the hardest items, the commonest mistakes and the reflections."""
    marked = [outcome for outcome in results.outcomes if outcome.total is not None]
    sections = []
    if marked:
        totals = np.array([outcome.total for outcome in marked])
        middle = f"Mean {totals.mean():.1f}, median {np.median(totals):g}"
        shares = _shares_earned(marked)
        mistakes = _mistakes(marked)
        sections += [
            Section(
                "Marks",
                [
                    f"{middle}, from {totals.min():g} to {totals.max():g}, out of "
                    f"{results.maximum:g}. Students without a mark are not counted.",
                    Picture(_plot_totals(totals, results.maximum), "The class's totals."),
                ],
            ),
            Section("Hardest items", [Picture(_plot_shares(shares), "Hardest at the top.")]),
            Section("Commonest mistakes", [mistakes if len(mistakes) else "There were none."]),
        ]
    waiting = [
        (outcome.student, str(outcome.status), "; ".join(outcome.reasons))
        for outcome in results.outcomes
        if outcome.status is not Status.GRADED
    ]
    written = [
        (o.student, text) for o in results.outcomes if (text := o.reflection.strip()).strip(".")
    ]
    if waiting:
        sections.append(
            Section("To follow up", [pd.DataFrame(waiting, columns=["student", "status", "why"])])
        )
    if written:
        sections.append(
            Section("Reflections", [pd.DataFrame(written, columns=["student", "reflection"])])
        )
    write_page(path, f"Class report: {results.lab}", sections, subtitle=results.headline())


def _shares_earned(marked: list[Outcome]) -> pd.Series:
    """The mean share of each item's points, hardest first. Extra credit does not count."""
    rows = [
        {m.item.title: min((m.points or 0) / m.item.maximum, 1) for m in o.marks if m.item.maximum}
        for o in marked
    ]
    return pd.DataFrame(rows).mean().sort_values(kind="stable")


def _mistakes(marked: list[Outcome]) -> pd.DataFrame:
    given = Counter(
        (mark.item.title, hint) for o in marked for mark in o.marks for hint in set(mark.hints)
    )
    ranked = sorted(given, key=lambda mistake: (-given[mistake], mistake))[:MAX_MISTAKES]
    rows = [(given[mistake], *mistake) for mistake in ranked]
    return pd.DataFrame(rows, columns=["students", "item", "the hint they got"])


def _plot_totals(totals: np.ndarray, maximum: float) -> Axes:
    ax = axes(None, (7, 3))
    edges = np.linspace(0, max(maximum, totals.max(), 1), 21).tolist()
    ax.hist(totals, bins=edges, color=BLUE, edgecolor="white")
    ax.axvline(float(np.median(totals)), color=GREY, linestyle="--", label="median")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Total (points)", ylabel="Students", title=count(len(totals), "marked student"))
    ax.legend(frameon=False)
    return ax


def _plot_shares(shares: pd.Series) -> Axes:
    ax = axes(None, (7, 1 + 0.3 * len(shares)))
    bars = ax.barh([plain(title) for title in shares.index], shares.to_numpy(), color=BLUE)
    ax.bar_label(bars, fmt="{:.0%}", padding=3)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Share of the item's points that the class earned", xlim=(0, 1.08))
    ax.invert_yaxis()
    return ax
