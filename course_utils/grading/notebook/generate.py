"""nbgrader's ``generate_assignment``, for a folder that holds more than the lab.

nbgrader converts every notebook beside a master and copies every other file. The two methods here
take the master alone, and the files that it names for students. ``course release`` uses the
subclass, and the same methods are patched into nbgrader for its own command and for Formgrader.
"""

import shutil
from pathlib import Path

from nbgrader.converters import GenerateAssignment

from ...base.exams import is_exam
from .lab_files import find_master, sort_files

_init_notebooks = GenerateAssignment.init_notebooks
_init_assignment = GenerateAssignment.init_assignment


def init_notebooks(converter: GenerateAssignment) -> None:
    """List only the master of each lab. A pattern such as ``*`` leaves out the exams."""
    _init_notebooks(converter)
    for folder, notebooks in list(converter.assignments.items()):
        lab = Path(folder).name
        if is_exam(lab) and lab != converter.coursedir.assignment_id:
            del converter.assignments[folder]
            continue
        master = find_master(Path(folder))
        chosen = [notebook for notebook in notebooks if Path(notebook) == master]
        if chosen:
            converter.assignments[folder] = chosen
        else:
            converter.log.warning("Only the master %s is ever released.", master)
            del converter.assignments[folder]


def init_assignment(converter: GenerateAssignment, assignment_id: str, student_id: str) -> None:
    """Enter the lab in the gradebook as nbgrader does, and copy the files that students get."""
    directory = converter.coursedir
    ignored = directory.ignore
    directory.ignore = ["*"]
    try:
        _init_assignment(converter, assignment_id, student_id)
    finally:
        directory.ignore = ignored

    files = sort_files(Path(converter.notebooks[0]), directory, converter.config)
    release = Path(directory.format_path(directory.release_directory, student_id, assignment_id))
    for name, path in files.released.items():
        (release / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, release / name)
    for line in files.describe():
        converter.log.warning("%s: %s", assignment_id, line)


class GenerateLab(GenerateAssignment):
    """Generate a lab where nbgrader has not been patched."""

    init_notebooks = init_notebooks
    init_assignment = init_assignment


PATCHES = [
    (GenerateAssignment, "init_notebooks", init_notebooks),
    (GenerateAssignment, "init_assignment", init_assignment),
]
