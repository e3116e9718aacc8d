"""The written answers of a class that can be marked now, each with its marks so far."""

from dataclasses import dataclass
from itertools import groupby

from nbgrader import api

from ....grading import Course, Outcome
from ....grading.notebook.master import Master
from ....grading.records.entries import HandMark
from ....grading.records.grades import stored_comments, stored_grades
from ....grading.records.grading_file import Record, read_record
from ....grading.records.hand_ins import digest_of
from ....grading.records.marks_by_hand import EARLIER, answer_digest, marks_by_student
from ....grading.records.standings import Standings
from ....grading.statuses import OutcomeReader
from .criteria import Rubric, read_rubrics


@dataclass(frozen=True)
class Judgement:
    """The points for an answer, if it has any, and the comment on it."""

    score: float | None
    comment: str


@dataclass(frozen=True)
class Answer:
    """One student's answer to one written item.

    Attributes
    ----------
    codes
        By the student's id, and then by each former one: a digest of that id, the answer and the
        criteria. It ties a row of a sheet to the work that the marker saw.
    judgement, marker
        What the gradebook holds now, and who entered it.
    history
        Every judgement that the answer has had, oldest first.
    """

    outcome: Outcome
    graded: Record
    rubric: Rubric
    codes: dict[str, str]
    judgement: Judgement
    marker: str
    history: list[Judgement]

    @property
    def student(self) -> str:
        return self.outcome.student

    @property
    def points(self) -> float | None:
        """The mark that counts now. An answer that was left blank has 0 without any marker."""
        return next(mark.points for mark in self.outcome.marks if mark.item == self.rubric.item)

    @property
    def stamp(self) -> str:
        """What a row says of the work, and of how many times it had been marked by then."""
        return f"{self.codes[self.student]}-{len(self.history)}"


def written_answers(
    course: Course, gradebook: api.Gradebook, master: Master, standings: Standings
) -> tuple[list[Answer], list[str]]:
    """The answers in graded work, by student, and the students whose work is not graded."""
    lab = master.lab
    rubrics = read_rubrics(course, master)
    grades = stored_grades(gradebook, lab)
    comments = stored_comments(gradebook, lab)
    hand_marks = marks_by_student(standings)
    answers = []
    not_graded = []
    for outcome in OutcomeReader(
        course, gradebook, lab, master.items, master, standings
    ).outcomes():
        student = outcome.student
        graded = read_record(course.autograded(lab, student))
        if graded is None or not outcome.marks:
            if outcome.version:
                not_graded.append(student)
            continue
        for rubric in rubrics:
            item = rubric.item.id
            digest = answer_digest(graded, master, item)
            codes = {
                each: _code(lab, each, digest, rubric) for each in standings.people.ids_of(student)
            }
            its_marks = [
                mark
                for mark in hand_marks.get(student, [])
                if mark.item == item and mark.answer == digest
            ]
            marker = next((mark.marker for mark in reversed(its_marks) if mark.marker), "")
            judgement = _judgement(grades[student][item].manual_score, comments[student].get(item))
            history = _history(its_marks)
            answers.append(Answer(outcome, graded, rubric, codes, judgement, marker, history))
    return answers, not_graded


def _code(lab: str, student: str, digest: str, rubric: Rubric) -> str:
    """It starts with a letter, so that a spreadsheet takes it for neither a number nor a date."""
    parts = (lab, student.casefold(), rubric.item.id, digest, rubric.columns)
    return f"w{digest_of(parts)[:10]}"


def _judgement(score: float | None, comment: str | None) -> Judgement:
    """A comment that was written for another answer is no part of it."""
    if comment is None or comment.startswith(EARLIER):
        return Judgement(score, "")
    return Judgement(score, comment.strip())


def _history(marks: list[HandMark]) -> list[Judgement]:
    """An entry that changed neither the points nor the comment, as a regrade's, is left out."""
    judgements = [_judgement(mark.score, mark.comments.get(mark.item)) for mark in marks]
    return [judgement for judgement, _ in groupby(judgements)]
