"""Give work that was graded anonymously to its student, once a named download says whose it is."""

from nbgrader import api

from ..grading import Course
from ..grading.records.students import ANONYMOUS
from ..grading.records.term_file import Receipt
from .lms.file_names import Owner, upload_number


def reveal(course: Course, lab: str, owner: Owner, receipts: dict[str, Receipt]) -> None:
    """Move the folders, marks and comments of the alias that has this upload, if there is one."""
    student, number = owner.student, upload_number(owner.name)
    aliases = (a for a in receipts if a.startswith(ANONYMOUS) and a != student)
    alias = number and next((a for a in aliases if upload_number(receipts[a].name) == number), "")
    if not alias or course.submitted(lab, student).exists():
        return
    with course.gradebook() as gradebook:
        graded = gradebook.db.query(api.SubmittedAssignment).filter_by(student_id=alias).all()
        for submission in (s for s in graded if s.assignment.name == lab):
            submission.student = gradebook.update_or_create_student(student)
        gradebook.db.commit()
    for step in (course.autograded, course.feedback, course.submitted):
        if step(lab, alias).exists():
            step(lab, student).parent.mkdir(parents=True, exist_ok=True)
            step(lab, alias).rename(step(lab, student))
    receipts[student] = receipts.pop(alias)
