"""What goes back to a learning management system: a student's total, and their feedback."""

import io
import re
import zipfile
from dataclasses import dataclass

import nbformat
from nbformat import NotebookNode


@dataclass(frozen=True)
class Total:
    """A student's mark, with everything that a system may know them by."""

    student: str
    first_name: str
    last_name: str
    email: str
    number: str
    points: float


@dataclass(frozen=True)
class Feedback:
    """A feedback page as HTML, and the worked solutions if they go with it."""

    lab: str
    page: str
    solutions: NotebookNode | None = None

    def files(self) -> dict[str, bytes]:
        """Each as a file, by its name."""
        files = {f"{self.lab}_feedback.html": self.page.encode()}
        if self.solutions:
            files[f"{self.lab}_solutions.ipynb"] = nbformat.writes(self.solutions).encode()
        return files


def zipped(files: dict[str, bytes]) -> bytes:
    """A zip file with these files in it."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def scale_to(pattern: str, heading: str, maximum: float) -> float:
    """The factor from the lab's points to those that the pattern finds in a column's heading."""
    stated = re.search(pattern, heading)
    if stated and float(stated[1]) and maximum:
        return float(stated[1]) / maximum
    return 1.0
