"""Add and remove a graded lab's cells in the gradebook, which nbgrader itself refuses to do."""

from typing import Any

from nbgrader import api, utils

from ...base.errors import InputError
from ...base.words import names
from ..notebook.master import Master


def follow_cells(gradebook: api.Gradebook, notebook: Any, master: Master) -> None:
    """Give the notebook and its submissions the master's cells. The caller commits.

    A cell under which anything was entered by hand is never removed.
    """
    db, slots = gradebook.db, [slot for slot in master.slots if slot.id]
    for kind, stored, belongs in [
        (api.GradeCell, notebook.grade_cells, utils.is_grade),
        (api.SolutionCell, notebook.solution_cells, utils.is_solution),
        (api.TaskCell, notebook.task_cells, utils.is_task),
        (api.SourceCell, list(notebook.source_cells), _has_checksum),
    ]:
        wanted = {slot.id: slot for slot in slots if belongs(slot.cell)}
        for old in stored:
            if not wanted.pop(old.name, None):
                _remove(db, old, master.lab)
        for name, slot in wanted.items():
            db.add(cell := kind(name=name, notebook=notebook))
            if kind is not api.SolutionCell:
                cell.cell_type = slot.cell.cell_type
            if kind in (api.GradeCell, api.TaskCell):
                cell.max_score = slot.points
                db.add_all([api.Grade(cell=cell, notebook=n) for n in _submissions(db, notebook)])
            if kind in (api.SolutionCell, api.TaskCell):
                db.add_all([api.Comment(cell=cell, notebook=n) for n in _submissions(db, notebook)])


def _has_checksum(cell: Any) -> bool:
    return "checksum" in cell.metadata.nbgrader


def _submissions(db: Any, notebook: Any) -> list[Any]:
    with db.no_autoflush:
        return notebook.submissions


def _remove(db: Any, cell: Any, lab: str) -> None:
    grades, comments = getattr(cell, "grades", []), getattr(cell, "comments", [])
    by_hand = [grade for grade in grades if grade.manual_score is not None or grade.extra_credit]
    by_hand += [comment for comment in comments if comment.manual_comment]
    if by_hand:
        whose = names(sorted(entry.notebook.assignment.student_id for entry in by_hand))
        db.rollback()
        raise InputError(
            f"The master of {lab} has lost the cell {cell.name!r}, where you marked or commented "
            f"on the work of {whose}. Keep that id on one cell, which may be worth 0 points, "
            "or clear those entries in Formgrader."
        )
    for row in [*grades, *comments, cell]:
        db.delete(row)
