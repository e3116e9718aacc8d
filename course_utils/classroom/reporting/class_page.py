"""One page on how a class did in a lab, for planning the next session."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ...base.words import count
from ...grading import LabResults, Mark, Outcome, Status
from ...plots.style import BLUE, GREY, axes, plain
from ...reports import Picture, Section, write_page

#: Below this share of the lab's points, a student is listed as needing help.
STRUGGLING = 0.6


def write_class_page(results: LabResults, similar_pairs: int, path: Path) -> None:
    """Who needs help with what, the distribution, every mistake, and the reflections."""
    scored = [outcome for outcome in results.outcomes if outcome.marks]
    marked = [outcome for outcome in results.outcomes if outcome.total is not None]
    sections = [Section("Who needs help", _needing_help(scored))] if scored else []
    if marked:
        totals = np.array([outcome.total for outcome in marked])
        middle = f"Mean {totals.mean():.1f}, median {np.median(totals):g}"
        sections += [
            Section(
                "Marks",
                [
                    f"{middle}, from {totals.min():g} to {totals.max():g}, out of "
                    f"{results.maximum:g}. Students without a mark are not counted.",
                    Picture(_plot_totals(totals, results.maximum), "The class's totals."),
                ],
            ),
        ]
    if scored:
        mistakes = _mistakes(scored)
        shares = Picture(_plot_shares(_shares_earned(scored)), "Hardest at the top.")
        order = (
            "Every hint that was given, starting with the item on which most students lost points."
        )
        sections += [
            Section("Hardest items", [shares]),
            Section("Mistakes", [order, mistakes] if len(mistakes) else ["There were none."]),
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
    if similar_pairs:
        listed = f"similar.csv lists {count(similar_pairs, 'pair')}. No mark is changed by it."
        sections.append(Section("Similar work", [listed]))
    if written:
        sections.append(
            Section("Reflections", [pd.DataFrame(written, columns=["student", "reflection"])])
        )
    write_page(path, f"Class report: {results.lab}", sections, subtitle=results.headline())


def _shares_earned(marked: list[Outcome]) -> pd.Series:
    """The mean share of each item's points, hardest first. Extra credit does not count."""
    rows = [
        {m.item.title: min(points / m.item.maximum, 1) for m, points in _given(o)} for o in marked
    ]
    return pd.DataFrame(rows).mean().sort_values(kind="stable")


def _given(outcome: Outcome) -> list[tuple[Mark, float]]:
    """The items that are worth points and have a mark."""
    return [(m, m.points) for m in outcome.marks if m.points is not None and m.item.maximum]


def _lost(outcome: Outcome) -> list[tuple[Mark, float]]:
    return [(mark, points) for mark, points in _given(outcome) if points < mark.item.maximum]


def _needing_help(scored: list[Outcome]) -> list[str | pd.DataFrame]:
    """Lowest first. Lateness and written answers that wait for a mark count for nothing."""
    rows = []
    for outcome in scored:
        earned = sum(points for _, points in _given(outcome))
        possible = sum(mark.item.maximum for mark, _ in _given(outcome))
        if earned < STRUGGLING * possible:
            lost = [f"{m.item.title} ({p:g} of {m.item.maximum:g})" for m, p in _lost(outcome)]
            name = " ".join(filter(None, [outcome.first_name, outcome.last_name]))
            rows.append(
                (outcome.student, name, earned, "; ".join(lost) if earned else "every item")
            )
    table = pd.DataFrame(rows, columns=["student", "name", "points", "needs help with"])
    who = count(len(rows), "student") if rows else "Nobody"
    return [
        f"{who} earned under {STRUGGLING:.0%} of the points marked so far, lateness aside.",
        table.sort_values("points", kind="stable"),
    ]


def _mistakes(scored: list[Outcome]) -> pd.DataFrame:
    who: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for outcome in scored:
        for mark, _ in _lost(outcome):
            for hint in dict.fromkeys(mark.hints or ["(marked by hand)"]):
                who[mark.item.title][hint].append(outcome.student)
    items = sorted(who, key=lambda item: -len(set().union(*who[item].values())))
    rows = [
        (item, len(students), hint, ", ".join(students))
        for item in items
        for hint, students in sorted(who[item].items(), key=lambda pair: -len(pair[1]))
    ]
    return pd.DataFrame(rows, columns=["item", "students", "the hint they got", "who"])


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
