"""``course mark``."""

import tempfile
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError


def mark(
    notebook: Annotated[Path, typer.Argument(help="Your own lab, as you have saved it.")],
    course: Annotated[
        Path | None, typer.Option(help="The clone of the course, if you are not inside it.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The feedback page. Default: in a temporary folder.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the feedback in a browser.")] = True,
) -> None:
    """Mark your own lab, and open its feedback. It needs a clone of the course, for the key.

    The notebook may run with all of your own access, so use `course grade` for other people's.
    """
    from ..base.saving import write_text
    from ..classroom.student.self_marking import find_course, mark_notebook
    from ..grading import Course

    if not notebook.is_file():
        raise InputError(f"There is no file {notebook}. Give the path of a lab's .ipynb file.")
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise InputError("--out is the name of the feedback page, so it must end in .html.")
    clone = Course.open(course or find_course())
    typer.echo(f"Marking {notebook.name}. This can take a few minutes.\n")
    marked = mark_notebook(notebook.resolve(), clone)

    width = max(len(each.item.title) for each in marked.outcome.marks)
    earned = 0.0
    possible = 0.0
    for each in marked.outcome.marks:
        if each.points is None:
            score = f"needs a person to mark it ({each.item.maximum:g} points)"
        else:
            score = f"{each.points:g} / {each.item.maximum:g}"
            earned += each.points
            possible += each.item.maximum
        typer.echo(f"{each.item.title:<{width}}  {score}")
    typer.echo(f"\n{marked.lab}: {earned:g} out of {possible:g}.")

    page = out or Path(tempfile.mkdtemp(prefix="course-feedback-"), f"{marked.lab}.html")
    write_text(marked.page, page)
    typer.echo(f"Feedback: {page}")
    if browser:
        webbrowser.open(page.resolve().as_uri())
