"""Write docs/scorecard.md: ``python -m benchmarks.scorecard [TOPIC ...]``.

Each topic is a module whose ``section(outside)`` gives its Markdown. ``outside`` is the folder of
real files that may not be redistributed.
"""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from ..page import PAGE, machine, replace_section

TITLES = {"regimes": "Regimes", "peers": "Peers", "features": "Feature selection"}
INTRODUCTION = """\
# Scorecard

How right our default answers are, beside other methods on the same data. `make scorecard` writes
this page, and `make scorecard TOPICS=peers` one section. Real prices that may not be redistributed
are read from the folder named by `COURSE_OUTSIDE_DATA`. The best figure of a row is in **bold**.
"""


def main(
    outside: Annotated[Path, typer.Option(envvar="COURSE_OUTSIDE_DATA", exists=True)],
    topics: Annotated[list[str] | None, typer.Argument(help=", ".join(TITLES))] = None,
) -> None:
    if unknown := set(topics or ()) - set(TITLES):
        raise typer.BadParameter(f"{', '.join(unknown)}: the topics are {', '.join(TITLES)}")
    for topic in topics or TITLES:
        text = importlib.import_module(f"{__package__}.{topic}").section(outside).strip()
        section = f"## {TITLES[topic]}\n\n{text}\n\nMeasured on {machine()}."
        replace_section(PAGE.with_name("scorecard.md"), INTRODUCTION, [*TITLES.values()], section)


if __name__ == "__main__":
    typer.run(main)
