"""Write the feedback pages of a class, from the gradebook and the autograded notebooks."""

import json
from pathlib import Path

from ..base.saving import copy_files, write_text
from .course import Course
from .feedback_page import feedback_page
from .notebook.master import read_master
from .notebook.submission import RECEIPTS
from .records.grades import stored_comments
from .records.grading_file import Record, read_record
from .results import Status, results_of


def write_feedback(course: Course, lab: str, students: str = "*") -> list[Path]:
    """Write the page of each graded or unreadable submission, from the gradebook as it is now.

    The page of a submission that waits to be graded again is removed, so that it cannot be
    returned by mistake.

    Parameters
    ----------
    students
        One id, or a pattern such as ``"a*"``.

    Returns
    -------
    The pages that were written, each in ``feedback/<student>/<lab>/``.
    """
    master = read_master(course, lab)
    chosen = set(course.submitters(lab, students))
    written = []
    with course.lock(), course.gradebook() as gradebook:
        results = results_of(course, gradebook, master)
        comments = stored_comments(gradebook, lab)
        for outcome in results.outcomes:
            if outcome.student not in chosen:
                continue
            graded = course.autograded(lab, outcome.student)
            page = course.feedback(lab, outcome.student) / f"{master.name}.html"
            if outcome.status is Status.NOT_GRADED:
                page.unlink(missing_ok=True)
                continue

            notebook = graded / f"{master.name}.ipynb"
            cells = []
            if notebook.exists():
                cells = json.loads(notebook.read_bytes())["cells"]
            record = read_record(graded) or Record()
            html = feedback_page(master, outcome, record, cells, graded, comments[outcome.student])
            write_text(html, page)
            page.chmod(0o644)  # the exchange keeps the mode, and the student has to read it

            receipts = {name: graded / name for name in RECEIPTS if (graded / name).exists()}
            copy_files(receipts, page.parent)
            course.share(page.parent)
            written.append(page)
    return written
