"""One page on how a class did in a lab, for planning the next session."""

from collections import Counter, defaultdict
from collections.abc import Sequence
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
    totals = np.array([outcome.total for outcome in scored if outcome.total is not None])
    names = _names(results.outcomes)

    sections = []
    if scored:
        sections.append(_who_needs_help(scored, names))
    if len(totals):
        sections.append(_marks(totals, results.maximum))
    if scored:
        shares = Picture(_plot_shares(_shares_earned(scored)), "Hardest at the top.")
        sections.append(Section("Hardest items", [shares]))
        sections.append(_mistakes(scored, names))

    waiting = []
    reflections = []
    for outcome in results.outcomes:
        if outcome.status is not Status.GRADED:
            why = "; ".join(outcome.reasons)
            waiting.append((_full_name(outcome), outcome.student, str(outcome.status), why))
        if outcome.reflection.strip().strip("."):
            reflections.append(f"{names[outcome.student]}: {outcome.reflection.strip()}")
    if waiting:
        table = pd.DataFrame(waiting, columns=["name", "id", "status", "why"])
        sections.append(Section("To follow up", [table]))
    if similar_pairs:
        listed = f"similar.csv lists {count(similar_pairs, 'pair')}. No mark is changed by it."
        sections.append(Section("Similar work", [listed]))
    if reflections:
        sections.append(Section("Reflections", [tuple(reflections)]))
    write_page(path, f"Class report: {results.lab}", sections, subtitle=results.headline())


def _full_name(outcome: Outcome) -> str:
    return " ".join(filter(None, [outcome.first_name, outcome.last_name]))


def _names(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """What to call each student: their name, with their id if that is needed to tell them apart."""
    bearers = Counter(_full_name(outcome) for outcome in outcomes)
    names = {}
    for outcome in outcomes:
        name = _full_name(outcome)
        if not name:
            name = outcome.student
        elif bearers[name] > 1:
            name = f"{name} ({outcome.student})"
        names[outcome.student] = name
    return names


def _marks(totals: np.ndarray, maximum: float) -> Section:
    summary = (
        f"Mean {totals.mean():.1f}, median {np.median(totals):g}, from {totals.min():g} to "
        f"{totals.max():g}, out of {maximum:g}. Students without a mark are not counted."
    )
    histogram = Picture(_plot_totals(totals, maximum), "The class's totals.")
    return Section("Marks", [summary, histogram])


def _shares_earned(scored: list[Outcome]) -> pd.Series:
    """The mean share of each item's points, hardest first. Extra credit does not count."""
    rows = []
    for outcome in scored:
        shares = {}
        for mark, points in _given(outcome):
            shares[mark.item.title] = min(points / mark.item.maximum, 1)
        rows.append(shares)
    return pd.DataFrame(rows).mean().sort_values(kind="stable")


def _given(outcome: Outcome) -> list[tuple[Mark, float]]:
    """The items that are worth points and have a mark."""
    return [(m, m.points) for m in outcome.marks if m.points is not None and m.item.maximum]


def _lost(outcome: Outcome) -> list[tuple[Mark, float]]:
    return [(mark, points) for mark, points in _given(outcome) if points < mark.item.maximum]


def _who_needs_help(scored: list[Outcome], names: dict[str, str]) -> Section:
    """Lowest first. Lateness and written answers that wait for a mark count for nothing."""
    rows = []
    for outcome in scored:
        earned = sum(points for _, points in _given(outcome))
        possible = sum(mark.item.maximum for mark, _ in _given(outcome))
        if earned >= STRUGGLING * possible:
            continue
        lost = [f"{m.item.title} ({p:g} of {m.item.maximum:g})" for m, p in _lost(outcome)]
        if not earned:
            lost = ["every item"]
        rows.append((names[outcome.student], earned, "\n".join(lost)))
    table = pd.DataFrame(rows, columns=["student", "points", "needs help with"])

    who = "Nobody"
    if rows:
        who = count(len(rows), "student")
    summary = f"{who} earned under {STRUGGLING:.0%} of the points marked so far, lateness aside."
    return Section("Who needs help", [summary, table.sort_values("points", kind="stable")])


def _mistakes(scored: list[Outcome], names: dict[str, str]) -> Section:
    """Who got each hint. An example differs by student, so only a hint's first line counts."""
    who: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    losers: Counter[str] = Counter()
    for outcome in scored:
        for mark, _ in _lost(outcome):
            losers[mark.item.title] += 1
            sentences = [hint.partition("\n")[0] for hint in mark.hints]
            for sentence in dict.fromkeys(sentences or ["(marked by hand)"]):
                who[mark.item.title][sentence].append(names[outcome.student])
    if not who:
        return Section("Mistakes", ["There were none."])

    blocks: list[str | tuple[str, ...]] = [
        "Every hint that was given, starting with the item on which most students lost points."
    ]
    for item, number in losers.most_common():
        lines = []
        commonest_first = sorted(who[item].items(), key=lambda pair: -len(pair[1]))
        for sentence, students in commonest_first:
            lines.append(f"{sentence}\n{count(len(students), 'student')}: {', '.join(students)}")
        blocks.append(f"{item}: {count(number, 'student')} lost points.")
        blocks.append(tuple(lines))
    return Section("Mistakes", blocks)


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
