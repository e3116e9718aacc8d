"""The performance page: a section a topic, each replaced whole when its topic is run."""

import os
import platform
import re
from collections.abc import Sequence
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
}

INTRODUCTION = """\
# Performance

`make bench` writes this page, and `make bench TOPICS="regimes peers"` rewrites those sections.
Each piece of work is timed beside its peers in one run, after checking that the answers agree.
Unless a section says otherwise, a time is the median of the calls that fit in a second, after
one to warm up. A ratio is the fastest peer's time over ours. One that misses its target, and a
reading over its limit, is marked **short**.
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
    parts = [f"## {TITLES[topic]}", method.strip().replace("``", "`")]
    headers = {
        Race: "| Work | Ours | Peers | Ratio | Target |\n|---|--:|---|--:|--:|",
        Reading: "| Reading | Value | Limit |\n|---|--:|--:|",
    }
    for kind, header in headers.items():
        if lines := [line(row) for row in rows if isinstance(row, kind)]:
            parts.append("\n".join([header, *lines]))
    parts.append(f"Topic `{topic}`, on {machine()}.")
    replace_section(PAGE, INTRODUCTION, list(TITLES.values()), "\n\n".join(parts))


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
