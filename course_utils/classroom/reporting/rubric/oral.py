"""Questions for an oral on a student's own numbers, for the marker's page alone."""

import runpy
from collections.abc import Callable

from ....base.errors import InputError
from ....exercises.personal import Variant
from ....grading import Course
from ....grading.autograde.autograded import Json

#: Each question with its answer.
Oral = list[tuple[str, str]]


def read_oral(course: Course, lab: str) -> Callable[[list[Json]], Oral]:
    """A function from the cells of an autograded notebook to its questions.

    They come from ``questions(variant)`` in ``source/LAB.oral.py``. There are none without that
    file, or for a notebook that showed no personal numbers.
    """
    path = course.source(lab).with_name(f"{lab}.oral.py")
    if not path.is_file():
        return lambda cells: []
    try:
        questions = runpy.run_path(str(path))["questions"]
    except Exception as error:
        raise InputError(f"{path} does not give a function `questions`: {error!r}") from error

    def oral(cells: list[Json]) -> Oral:
        for cell in cells:
            variant = cell["metadata"].get("course", {}).get("variant")
            if variant and variant["student"]:
                try:
                    return questions(Variant(**variant))
                except Exception as error:
                    raise InputError(f"{path} fails for {variant}: {error!r}") from error
        return []

    return oral
