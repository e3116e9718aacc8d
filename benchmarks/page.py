"""The performance page: a short table, then a section a topic. A run replaces its topic's part."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from .harness import Race, Reading, Row

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"

TITLES = {
    "clustering": "k-means, the silhouette and checks",
    "regimes": "Regimes",
    "peers": "Peers",
    "features": "Feature selection",
    "files": "Files and commands",
    "grading": "Grading",
    "large_class": "A large class",
    "waiting": "Lessons, start-up and compilation",
    "interrupts": "Ctrl+C",
}

RACES = "| Work | Ours | Peers | Ratio |\n|---|--:|---|--:|"
READINGS = "| Work | Measured |\n|---|--:|"
INTRODUCTION = """\
# Performance

This page shows how long the package takes, beside the libraries that do the same work (its
*peers*). The ratio is the fastest peer's time divided by ours: at 2x we take half as long, and
below 1x we are slower. Both sides are timed in one run, and their answers must agree. Follow a
row's link for its method and for more cases.

{headlines}

Unless a section says otherwise, a time is the median of the calls that fit in a second, after one
to warm up. Every side has all the cores, and the BLAS kernels that suit the processor. Ratios move
by a fifth between runs, and at times by half.

To measure on your own computer, run `make bench`, which rewrites this page.
`make bench TOPICS="regimes peers"` rewrites only those sections.
"""


def line(row: Row) -> str:
    """One row of a Markdown table."""
    if isinstance(row, Reading):
        return f"| {row.work} | {_figure(row.value)} {row.unit} |"
    peers = "; ".join(f"{name} {_time(taken)}" for name, taken in row.peers.items())
    return f"| {row.work} | {_time(row.ours)} | {peers} | {_figure(row.ratio)}x |"


def write_section(topic: str, method: str, rows: Sequence[Row]) -> None:
    """Put this topic's figures on the page, leaving the other sections as they are."""
    headlines = [row for row in rows if isinstance(row, Race) and row.headline]
    parts = [f"## {TITLES[topic]}", method.strip().replace("``", "`")]
    for kind, header in {Race: RACES, Reading: READINGS}.items():
        lines = [line(row) for row in rows if isinstance(row, kind) and row not in headlines]
        if lines:
            parts.append("\n".join([header, *lines]))
    parts.append(f"Measured by `make bench TOPICS={topic}`, on {machine()}.")
    introduction = INTRODUCTION.format(headlines=_headline_table(topic, headlines))
    replace_section(PAGE, introduction, list(TITLES.values()), "\n\n".join(parts))


def _headline_table(topic: str, headlines: list[Race]) -> str:
    """The table that opens the page, with these rows in place of the topic's old ones."""
    opening = PAGE.read_text(encoding="utf-8").split("\n## ")[0]
    lines = [RACES]
    for name, title in TITLES.items():
        anchor = re.sub("[,+]", "", title).lower().replace(" ", "-")
        link = f"](#{anchor})"
        if name == topic:
            lines += [line(replace(row, work=f"[{row.work}{link}")) for row in headlines]
        else:
            lines += [text for text in opening.splitlines() if link in text]
    return "\n".join(lines)


def replace_section(page: Path, introduction: str, titles: list[str], section: str) -> None:
    """Write a page whose ``##`` sections come in the order of the titles, with this one new."""
    old = ""
    if page.exists():
        old = page.read_text(encoding="utf-8")
    found = [*re.split(r"(?m)^(?=## )", old)[1:], section]
    sections = {text.splitlines()[0][3:]: text.strip() for text in found}
    body = "\n\n".join(sections[title] for title in titles if title in sections)
    page.write_text(f"{introduction}\n{body}\n", encoding="utf-8")


def machine() -> str:
    """The processor and the versions that the figures were measured with."""
    processor = platform.machine()
    info = Path("/proc/cpuinfo")
    if info.exists():
        model = re.search(r"model name\s*: (.+)", info.read_text())
        if model:
            processor = model[1]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "pandas", "scikit-learn"))
    return f"{os.cpu_count()} cores of {processor}; Python {platform.python_version()}, {libraries}"


def _figure(value: float) -> str:
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.3g}"


def _time(seconds: float) -> str:
    if seconds >= 1:
        return f"{_figure(seconds)} s"
    return f"{_figure(seconds * 1000)} ms"
