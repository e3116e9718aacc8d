"""The list of everything in nbgrader that is replaced, because it has no setting for it."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial

from nbgrader import api
from traitlets.config import Config

from ..notebook import generate
from ..records.people import same_id
from ..times import parse_utc
from . import releasing

#: A class or module of nbgrader, the name of one of its attributes, and what takes its place.
Patch = tuple[object, str, object]

_find_exactly = api.Gradebook.find_student


def patches(config: Config) -> Iterator[Patch]:
    """The replacements for the parts of nbgrader that this process has loaded."""
    yield api.Gradebook, "find_student", _find_student
    yield from generate.PATCHES
    yield from releasing.PATCHES
    for name, module in list(sys.modules.items()):
        if name.startswith("nbgrader.") and hasattr(module, "parse_utc"):
            yield module, "parse_utc", partial(_parse_time, config)
    if "nbgrader.server_extensions.formgrader.formgrader" in sys.modules:
        from . import formgrader  # it loads all of grading, which most commands do not need

        yield from formgrader.PATCHES


def _parse_time(config: Config, time: str | None) -> datetime | None:
    """nbgrader's own takes the offset -0500 for 500 seconds, and an unknown zone for UTC."""
    return parse_utc(time, config.Exchange.get("timezone", "UTC"))


def _find_student(gradebook: api.Gradebook, student_id: str) -> api.Student:
    """So that adding ``Eve9`` fills in the details of ``eve9``, and makes no second student."""
    with suppress(api.MissingEntry):
        return _find_exactly(gradebook, student_id)
    twin = same_id(gradebook, student_id)
    if twin:
        return twin
    return _find_exactly(gradebook, student_id)  # raises nbgrader's own error
