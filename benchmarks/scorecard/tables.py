"""A scorecard's table in Markdown."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    """One measure, by method. ``best`` is ``max``, ``min`` or None; ``spec`` formats a figure."""

    measure: str
    figures: Mapping[str, float]
    best: Callable[..., float] | None = max
    spec: str = ".2f"


def table(rows: Sequence[Row]) -> str:
    """The methods in columns. A figure that rounds to the best is in bold."""
    methods: list[str] = []
    for row in rows:
        methods += [method for method in row.figures if method not in methods]
    lines = [["", *methods], ["---", *["--:"] * len(methods)]]
    for measure, figures, best, spec in rows:
        shown = {method: format(figure, spec) for method, figure in figures.items()}
        winning = format(best(figures.values()), spec) if best else None
        cells = (shown.get(method, "-") for method in methods)
        lines.append([measure, *(f"**{cell}**" if cell == winning else cell for cell in cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
