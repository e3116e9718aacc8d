"""Everything that ``course report`` writes."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...base.errors import InputError
from ...base.saving import write_csv
from ...grading import Course, LabResults, read_results
from ...grading.records.term_file import editing_term, read_term
from ..lms.exports import CANVAS_INDIVIDUAL, mark_sheets, marks_table
from ..lms.systems import SYSTEMS
from .class_page import write_class_page
from .similarity import similar_pairs


def write_report(
    course: Course,
    lab: str,
    folder: Path | None = None,
    earlier: Sequence[Path] = (),
    lms: str | None = None,
    column: str = "",
) -> tuple[LabResults, Path]:
    """Write ``marks.csv``, the sheet of marks to upload, ``similar.csv`` and ``class.html``.

    They go to ``folder``, by default ``reports/<lab>/`` in the course. The gradebook is only read.
    ``earlier`` are other classes' folders, to compare the work with. The sheet is for ``lms``, by
    default the system that the work came from, and its marks are headed ``column``.
    """
    results = read_results(course, lab)
    if not results.outcomes:
        raise InputError(f"{lab} has no students yet. Import or collect their work, and grade it.")
    folder = folder or course.root / "reports" / lab
    similar = similar_pairs(course, lab, earlier)
    write_marks(course, marks_table(results), results, folder, lms, column)
    write_csv(similar, folder / "similar.csv", index=False)
    write_class_page(results, len(similar), folder / "class.html")
    return results, folder


def write_marks(
    course: Course,
    table: pd.DataFrame,
    results: LabResults,
    folder: Path,
    lms: str | None = None,
    column: str = "",
) -> None:
    """The full table as ``marks.csv``, and the totals to upload. No earlier sheet stays.

    The heading ``column`` is kept for later sheets, since it also sets the scale of the marks.
    """
    if column:
        with course.lock(), editing_term(course) as term:
            term.columns[results.lab] = column
    column = read_term(course).columns.get(results.lab, "")
    sheets = mark_sheets(results, lms, column).tables
    folder.mkdir(mode=0o770, parents=True, exist_ok=True)
    write_csv(table, folder / "marks.csv", index=False)
    for name in [*SYSTEMS, CANVAS_INDIVIDUAL]:
        if name in sheets:
            write_csv(sheets[name], folder / f"{name}.csv", index=False)
        else:
            (folder / f"{name}.csv").unlink(missing_ok=True)
