"""An exam that is set again: its solutions must wait, and its marks replace the first ones."""

from ..base.errors import InputError
from ..base.exams import is_exam
from .course import Course
from .notebook.master import Master, Role, read_master
from .records.entries import SolutionsReturned
from .records.hand_ins import read_hand_ins


def resits(course: Course) -> dict[str, str]:
    """The exam of each resit, such as ``exam_resit`` and ``exam_resit2``, in their order."""
    labs = course.labs()
    exams = {}
    for lab in sorted(labs):
        exam, suffix, _ = lab.partition("_resit")
        if suffix and is_exam(exam) and exam in labs:
            exams[lab] = exam
    return exams


def exams_with_same_answers(course: Course, master: Master) -> list[str]:
    """For an exam, those that its solutions would answer in half or more."""
    if not is_exam(master.lab):
        return []
    known = _model_answers(master)
    found = []
    for lab in course.labs():
        if is_exam(lab):
            wanted = _model_answers(read_master(course, lab))
            if 2 * len(wanted & known) >= len(wanted):
                found.append(lab)
    return found


def check_solutions_are_not_out(course: Course, master: Master) -> None:
    """Model answers are code, which works for any numbers."""
    for lab in exams_with_same_answers(course, master):
        if read_hand_ins(course, lab).of_kind(SolutionsReturned):
            raise InputError(
                f"Nothing was released, because the solutions of {lab} are out, and they answer "
                f"{master.lab}. Set an exam with other questions, under a new name."
            )


def _model_answers(master: Master) -> set[str]:
    return {slot.solved for slot in master.slots if slot.role is Role.ANSWER}
