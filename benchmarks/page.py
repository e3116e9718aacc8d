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

RACES = "| Work | Ours | Peers | Ratio | Target |\n|---|--:|---|--:|--:|"
READINGS = "| Reading | Value | Limit |\n|---|--:|--:|"
INTRODUCTION = """\
# Performance

A ratio is the fastest peer's time over ours, side by side in one run, after checking that the
answers agree. Each row leads to its method and to more cases.

{headlines}

Unless a section says otherwise, a time is the median of the calls that fit in a second, after one
to warm up. Every side has all the cores, and the BLAS kernels that suit the processor. Ratios move
by a fifth between runs, and at times by half. One that misses its target, and a reading over its
limit, is marked **short**.
`make bench` writes this page, and `make bench TOPICS="regimes peers"` those parts of it.
"""


def line(row: Row) -> str:
    """One row of a Markdown table."""
    if isinstance(row, Race):
        peers = "; ".join(f"{name} {_time(taken)}" for name, taken in row.peers.items())
        ratio = f"{_figure(row.ratio)}x" + " **short**" * (row.ratio < row.wanted)
        return f"| {row.work} | {_time(row.ours)} | {peers} | {ratio} | {row.wanted:.3g}x |"
    limit = "" if row.limit is None else f"{_figure(row.limit)} {row.unit}"
    over = " **short**" * (row.limit is not None and row.value > row.limit)
    return f"| {row.work} | {_figure(row.value)} {row.unit}{over} | {limit} |"


def write_section(topic: str, method: str, rows: Sequence[Row]) -> None:
    """Put this topic's figures on the page, leaving the other sections as they are."""
    headlines = [row for row in rows if isinstance(row, Race) and row.headline]
    parts = [f"## {TITLES[topic]}", method.strip().replace("``", "`")]
    for kind, header in {Race: RACES, Reading: READINGS}.items():
        if lines := [line(row) for row in rows if isinstance(row, kind) and row not in headlines]:
            parts.append("\n".join([header, *lines]))
    parts.append(f"Topic `{topic}`, on {machine()}.")
    introduction = INTRODUCTION.format(headlines=_headline_table(topic, headlines))
    replace_section(PAGE, introduction, list(TITLES.values()), "\n\n".join(parts))


def _headline_table(topic: str, headlines: list[Race]) -> str:
    """The table that opens the page, with these rows in place of the topic's old ones."""
    old, lines = PAGE.read_text(encoding="utf-8").split("\n## ")[0].splitlines(), [RACES]
    for name, title in TITLES.items():
        link = f"](#{re.sub('[,+]', '', title).lower().replace(' ', '-')})"
        new = [line(replace(row, work=f"[{row.work}{link}")) for row in headlines]
        lines += new if name == topic else [text for text in old if link in text]
    return "\n".join(lines)


def replace_section(page: Path, introduction: str, titles: list[str], section: str) -> None:
    """Write a page whose ``##`` sections come in the order of the titles, with this one new."""
    old = page.read_text(encoding="utf-8") if page.exists() else ""
    found = [*re.split(r"(?m)^(?=## )", old)[1:], section]
    sections = {text.splitlines()[0][3:]: text.strip() for text in found}
    body = "\n\n".join(sections[title] for title in titles if title in sections)
    page.write_text(f"{introduction}\n{body}\n", encoding="utf-8")


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "pandas", "scikit-learn"))
    processor = model[1] if model else platform.machine()
    return f"{os.cpu_count()} cores of {processor}; Python {platform.python_version()}, {libraries}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _time(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 1 else f"{_figure(seconds * 1000)} ms"
