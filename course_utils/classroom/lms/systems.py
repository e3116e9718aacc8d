"""The learning management systems that the course knows. Each is a module with the same jobs."""

from pathlib import PurePosixPath
from typing import Protocol

from . import blackboard, brightspace, canvas, moodle
from .outgoing import Feedback, Total
from .upload import Upload


class System(Protocol):
    """What the module of each system provides."""

    #: Where to upload the marks and the feedback, in a sentence for the instructor.
    IMPORT_MARKS: str
    UPLOAD_FEEDBACK: str

    def read_name(self, path: PurePosixPath) -> list[Upload]:
        """Every way to read a path in a download as this system's name, the likeliest first."""

    def mark_sheet(self, totals: list[Total], column: str, maximum: float) -> list[list[object]]:
        """The rows of the file that it imports marks from, with the headings first."""

    def feedback_files(self, name: str, feedback: Feedback) -> dict[str, bytes]:
        """What goes into its zip file for the upload of this name. Empty if it can take none."""


#: Canvas comes last, since a student's own file name can look like one of its names.
SYSTEMS: dict[str, System] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}
