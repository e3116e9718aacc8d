"""Corrections to nbgrader itself, for its commands and Formgrader as well as for ours.

nbgrader has no setting for how it reads a time or finds a student, so those two functions are
replaced. tests/grading/test_safeguards.py checks each route against the installed nbgrader.
"""

import sys
from contextlib import suppress
from functools import partial

from nbgrader import api
from traitlets.config import Config

from .nbgrader_plugins import formgrader
from .notebook.preprocessors import CheckMarkers, FillPoints
from .records.students import same_id
from .records.times import parse_utc

_find_exactly = api.Gradebook.find_student


def install(config: Config) -> None:
    """Check each master before it is released, and correct nbgrader in this process."""
    generate = config.GenerateAssignment
    ours = [CheckMarkers, FillPoints]
    if isinstance(generate.preprocessors, list):
        generate.preprocessors = list(dict.fromkeys([*ours, *generate.preprocessors]))
    else:  # traitlets will add them to nbgrader's default list
        generate.preprocessors.prepend(ours)
    formgrader.install(config)
    api.Gradebook.find_student = _find_student
    for name, module in list(sys.modules.items()):
        if name.startswith("nbgrader.") and hasattr(module, "parse_utc"):
            vars(module)["parse_utc"] = partial(_parse_time, config)


def _parse_time(config: Config, time: str | None) -> object:
    """nbgrader's own takes the offset -0500 for 500 seconds, and an unknown zone for UTC."""
    return parse_utc(time, config.Exchange.get("timezone", "UTC"))


def _find_student(gradebook: api.Gradebook, student_id: str) -> api.Student:
    """So that adding ``Eve9`` fills in the details of ``eve9``, and makes no second student."""
    with suppress(api.MissingEntry):
        return _find_exactly(gradebook, student_id)
    twin = same_id(gradebook, student_id)
    return twin or _find_exactly(gradebook, student_id)
