"""The seeds of a term's personal numbers: one for each lab, drawn when it is first handed out.

Each copy carries its seed, so it keeps its numbers whatever happens in the course folder later.
A lab's seed says nothing of another's, so nobody can work out the exam's numbers beforehand.
"""

import re
import secrets
from pathlib import Path

import nbformat

from ...base.exams import is_exam
from ..course import Course
from ..notebook.submission import Submission
from .term_file import Term

ID_CELL = "student_id"
SEED_LINES = """

# Leave these lines as they are. They give you this term's numbers.
from course_utils.exercises import use_seed

use_seed("")"""
SEED_CALL = re.compile(r'use_seed\("\w*"\)')


def new_seed() -> str:
    return secrets.token_hex(5)


def current_seed(course: Course, term: Term, lab: str, is_out: bool = False) -> str:
    """The seed for the next copies, which is entered in ``term`` if the lab has none yet.

    A lab that went out before there were seeds stays as it is, with the seed "". ``is_out`` says
    so where the course folder does not show it.
    """
    seeds = term.labs[lab].seeds
    if not seeds:
        went_out = is_out or lab in term.released or course.submitters(lab)
        if went_out and not is_exam(lab):
            seeds.append("")
        else:
            seeds.append(new_seed())
    return seeds[-1]


def has_another_labs_seed(submission: Submission, term: Term, lab: str) -> bool:
    """Whether it holds only other labs' seeds. Nothing else tells an exam from its resit."""
    notebooks = [path for name, path in submission.files.items() if name.endswith(".ipynb")]
    text = b"".join(path.read_bytes() for path in notebooks)
    labs = set()
    for name, terms in term.labs.items():
        if any(seed and seed.encode() in text for seed in terms.seeds):
            labs.add(name)
    return bool(labs) and lab not in labs


def write_seed(seed: str, folder: Path) -> None:
    """Put the seed in a lab that is about to be handed out, in the cell where the id is typed.

    A student has to run that cell to see any numbers, and grading runs it as they left it.
    """
    if not seed:
        return
    for path in folder.glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            if cell.metadata.get("nbgrader", {}).get("grade_id") == ID_CELL:
                if not SEED_CALL.search(cell.source):
                    cell.source += SEED_LINES
                cell.source = SEED_CALL.sub(f'use_seed("{seed}")', cell.source)
                nbformat.write(notebook, path)
