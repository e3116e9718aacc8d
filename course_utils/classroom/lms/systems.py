"""The learning management systems that the course knows. Each is a module with the same jobs."""

from pathlib import PurePosixPath
from typing import Protocol

from . import blackboard, brightspace, canvas, moodle
from .upload import Upload


class System(Protocol):
    """What the module of each system provides."""

    def read_name(self, path: PurePosixPath) -> list[Upload]:
        """Every way to read a path in a download as this system's name, the likeliest first."""


#: Canvas comes last, since a student's own file name can look like one of its names.
SYSTEMS: dict[str, System] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}
