"""A mark by hand belongs to an answer. The record keeps it, so that it comes back with the answer.

Markers write to nbgrader's gradebook, which holds one mark for each student and item. What they
wrote is entered in the record when Formgrader saves it, and at the latest before any regrade.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from nbgrader import api

from ..course import Course
from ..notebook.master import Master
from .entries import HandMark, Version
from .grades import stored_comments, stored_grades
from .grading_file import Record, read_record
from .hand_ins import HandIns, digest_of
from .standings import Standings

#: Starts a comment that was written for another answer.
EARLIER = "On an earlier version"


def enter_marks(
    course: Course,
    gradebook: api.Gradebook,
    master: Master,
    record: HandIns,
    only: str | None = None,
    marker: str = "",
) -> int:
    """Add what the gradebook has and the record lacks, for one student or all. Say how many."""
    latest = {(mark.student, mark.item, mark.answer): mark for mark in record.of_kind(HandMark)}
    comments = stored_comments(gradebook, master.lab, only)
    added = 0
    for student, grades in stored_grades(gradebook, master.lab, only).items():
        graded = read_record(course.autograded(master.lab, student))
        if graded is None or graded.failure:
            continue
        for item in master.answer_cells.keys() & grades.keys():
            mark = _as_entry(student, item, grades[item], comments[student], graded, master)
            if _is_news(mark, latest.get((student, item, mark.answer))):
                record.entries.append(replace(mark, marker=marker))
                added += 1
    return added


def answer_digest(graded: Record, master: Master, item: str) -> str:
    """What a mark for this item was given for: its answer cells, or else the whole version."""
    cells = [cell for cell in master.answer_cells[item] if cell in graded.answers]
    if not cells:
        return graded.submission[:16]
    return digest_of([graded.answers[cell] for cell in cells])[:16]


def marks_by_student(standings: Standings) -> dict[str, list[HandMark]]:
    """Each student's marks by hand, oldest first. They follow a version that changes hands."""
    owners_by_files: dict[str, set[str]] = defaultdict(set)
    heirs: dict[tuple[str, str], set[str]] = defaultdict(set)  # a classmate's may be identical
    for version in standings.record.of_kind(Version):
        owners_by_files[version.files].update(standings.owners(version.id))
        heirs[version.files, version.student].update(standings.owners(version.id))
    marks = defaultdict(list)
    for mark in standings.record.of_kind(HandMark):
        student = standings.people.current_id(mark.student)
        owners = owners_by_files[mark.files]
        if student in owners or not owners:
            owners = {student}
        else:
            owners = heirs[mark.files, mark.student] or owners
        for owner in owners:
            marks[owner].append(mark)
    return marks


def inherit_marks(standings: Standings) -> dict[str, list[HandMark]]:
    """Enter the marks that came with a version under its new owner's id, once, and give them.

    An answer for which they have a mark of their own keeps that.
    """
    inherited = {}
    for student, marks in marks_by_student(standings).items():
        own = {(mark.item, mark.answer) for mark in marks if mark.student == student}
        latest = {(mark.item, mark.answer): mark for mark in marks}
        new = [replace(mark, student=student) for key, mark in latest.items() if key not in own]
        if new:
            standings.record.entries.extend(new)
            inherited[student] = new
    return inherited


def _as_entry(
    student: str, item: str, grade: Any, comments: dict[str, str], graded: Record, master: Master
) -> HandMark:
    return HandMark(
        student=student,
        item=item,
        answer=answer_digest(graded, master, item),
        files=graded.submission,
        score=grade.manual_score,
        extra_credit=grade.extra_credit,
        comments={cell: comments[cell] for cell in master.answer_cells[item] if cell in comments},
        needs_a_look=grade.needs_manual_grade,
        auto_score=grade.auto_score,
        maximum=graded.maxima.get(item),
    )


def _is_news(mark: HandMark, latest: HandMark | None) -> bool:
    """Whether it differs from the latest entry for its answer, or is the first by a person."""
    if latest:
        return replace(mark, entered=latest.entered, marker=latest.marker) != latest
    has_comment = any(not text.startswith(EARLIER) for text in mark.comments.values())
    return mark.score is not None or bool(mark.extra_credit) or has_comment
