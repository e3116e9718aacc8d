"""Run the benchmarks: ``python -m benchmarks [--write] [TOPIC ...]``."""

import importlib
import subprocess
import sys
from typing import Annotated

import typer

from .page import TITLES, line, write_section


def main(
    topics: Annotated[list[str] | None, typer.Argument(help=", ".join(TITLES))] = None,
    write: Annotated[bool, typer.Option(help="Update docs/performance.md.")] = False,
) -> None:
    topics = topics or list(TITLES)
    unknown = set(topics) - set(TITLES)
    if unknown:
        raise typer.BadParameter(f"{', '.join(unknown)}: the topics are {', '.join(TITLES)}")
    if len(topics) > 1:  # a process each, so that no topic inherits another's threads or memory
        command = [sys.executable, "-m", "benchmarks"]
        if write:
            command.append("--write")
        statuses = [subprocess.run([*command, topic]).returncode for topic in topics]
        raise typer.Exit(int(any(statuses)))
    module = importlib.import_module(f"benchmarks.bench_{topics[0]}")
    rows = []
    for row in module.measure():
        print(line(row), row.missed_target(), flush=True)
        rows.append(row)
    if write:
        write_section(topics[0], module.__doc__ or "", rows)


if __name__ == "__main__":
    typer.run(main)
