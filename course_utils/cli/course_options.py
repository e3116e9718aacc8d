"""The arguments that the instructor's commands share."""

from pathlib import Path
from typing import Annotated

import typer

Lab = Annotated[str, typer.Argument(help="A lab in source/, such as lab1_clustering.")]
CourseFolder = Annotated[Path, typer.Option(help="The course folder.")]
