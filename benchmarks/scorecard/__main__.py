"""Write the pages in docs/scorecard/: ``python -m benchmarks.scorecard [TOPIC ...]``.

Each topic is a module whose ``section(outside)`` gives its Markdown. ``outside`` is the folder of
real files that may not be redistributed.
"""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from ..page import PAGE, machine

TITLES = {"regimes": "regimes", "peers": "peers", "features": "feature selection"}


def main(
    outside: Annotated[Path, typer.Option(envvar="COURSE_OUTSIDE_DATA", exists=True)],
    topics: Annotated[list[str] | None, typer.Argument(help=", ".join(TITLES))] = None,
) -> None:
    unknown = set(topics or ()) - set(TITLES)
    if unknown:
        raise typer.BadParameter(f"{', '.join(unknown)}: the topics are {', '.join(TITLES)}")
    for topic in topics or TITLES:
        text = importlib.import_module(f"{__package__}.{topic}").section(outside).strip()
        page = f"# Scorecard: {TITLES[topic]}\n\n{text}\n\nMeasured on {machine()}.\n"
        (PAGE.parent / "scorecard" / f"{topic}.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
