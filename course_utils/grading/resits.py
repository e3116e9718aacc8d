"""An exam that is set again: its solutions must wait, and its marks replace the first ones."""

from ..base.errors import InputError
from ..base.exams import is_exam
from .course import Course
from .notebook.master import Master, Role, read_master
from .records.entries import SolutionsReturned
from .records.hand_ins import read_hand_ins

SUFFIX = "_resit"


def resits(course: Course) -> dict[str, str]:
    """The name of each exam's resit, if it has one."""
    labs = course.labs()
    return {lab: lab + SUFFIX for lab in labs if is_exam(lab) and lab + SUFFIX in labs}


def exams_with_same_answers(course: Course, master: Master) -> list[str]:
    """For an exam, the others that its solutions would answer in half or more."""
    if not is_exam(master.lab):
        return []
    known = _model_answers(master)
    found = []
    for lab in course.labs():
        if is_exam(lab) and lab != master.lab:
            wanted = _model_answers(read_master(course, lab))
            if 2 * len(wanted & known) >= len(wanted):
                found.append(lab)
    return found


def check_solutions_are_not_out(course: Course, master: Master) -> None:
    """Model answers are code, which works for any numbers."""
    for lab in exams_with_same_answers(course, master):
        if read_hand_ins(course, lab).of_kind(SolutionsReturned):
            raise InputError(
                f"Nothing was released, because the solutions of {lab} are out, and "
                f"{master.lab} has the same answers. Change its questions."
            )


def _model_answers(master: Master) -> set[str]:
    return {slot.solved for slot in master.slots if slot.role is Role.ANSWER}
