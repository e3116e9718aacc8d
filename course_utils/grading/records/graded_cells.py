"""Keep the gradebook's copy of a lab up to date with its master, even after it has been graded."""

from collections.abc import Callable
from typing import Any

from nbgrader import api, utils
from nbgrader.preprocessors import SaveCells

from ...base.errors import InputError
from ...base.words import names
from ..course import Course
from ..notebook.master import Master, Slot, resources


def register(course: Course, gradebook: api.Gradebook, master: Master) -> None:
    """Enter the lab and its cells in the gradebook, unless it has them as they are."""
    assignment = gradebook.update_or_create_assignment(master.lab)
    notebooks = [notebook.name for notebook in assignment.notebooks]
    if notebooks == [master.name] and _has_same_cells(assignment.notebooks[0], master):
        return
    if assignment.num_submissions:
        if notebooks != [master.name]:
            raise InputError(
                f"{master.lab} was graded as {names(notebooks)}, and its marks are stored under "
                "that name. Give the master's notebook its name back."
            )
        _follow_cells(gradebook.db, assignment.notebooks[0], master)
    for old in set(notebooks) - {master.name}:
        gradebook.remove_notebook(old, master.lab)
    gradebook.db.commit()
    try:
        about = resources(course, master.lab, master.name)
        SaveCells(config=course.config).preprocess(master.notebook, about)
    except RuntimeError as error:
        raise InputError(f"{error}.") from error
    gradebook.db.expire_all()


def _has_same_cells(notebook: Any, master: Master) -> bool:
    stored = {cell.name: cell.checksum for cell in notebook.source_cells}
    slots = _slots(master, _has_checksum)
    return stored == {name: slot.cell.metadata.nbgrader.checksum for name, slot in slots.items()}


def _follow_cells(db: Any, notebook: Any, master: Master) -> None:
    """Add and remove cells, which nbgrader refuses to do once there are marks. The caller commits.

    A cell under which anything was entered by hand is never removed.
    """
    for kind, stored, belongs in [
        (api.GradeCell, notebook.grade_cells, utils.is_grade),
        (api.SolutionCell, notebook.solution_cells, utils.is_solution),
        (api.TaskCell, notebook.task_cells, utils.is_task),
        (api.SourceCell, list(notebook.source_cells), _has_checksum),
    ]:
        wanted = _slots(master, belongs)
        for cell in stored:
            if not wanted.pop(cell.name, None):
                _remove(db, cell, master.lab)
        for slot in wanted.values():
            _add(db, kind, notebook, slot)


def _slots(master: Master, belongs: Callable[[Any], bool]) -> dict[str, Slot]:
    return {slot.id: slot for slot in master.slots if slot.id and belongs(slot.cell)}


def _has_checksum(cell: Any) -> bool:
    return "checksum" in cell.metadata.nbgrader


def _add(db: Any, kind: Any, notebook: Any, slot: Slot) -> None:
    """Add a cell, with an empty grade or comment for each submission."""
    cell = kind(name=slot.id, notebook=notebook)
    db.add(cell)
    with db.no_autoflush:
        submissions = notebook.submissions
    if kind is not api.SolutionCell:
        cell.cell_type = slot.cell.cell_type
    if kind in (api.GradeCell, api.TaskCell):
        cell.max_score = slot.points
        db.add_all([api.Grade(cell=cell, notebook=each) for each in submissions])
    if kind in (api.SolutionCell, api.TaskCell):
        db.add_all([api.Comment(cell=cell, notebook=each) for each in submissions])


def _remove(db: Any, cell: Any, lab: str) -> None:
    grades = getattr(cell, "grades", [])
    comments = getattr(cell, "comments", [])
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
