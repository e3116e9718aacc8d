"""Return feedback: a file for each student, and the zip file that their system takes."""

import re
import shutil
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

import nbformat
from markupsafe import escape
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme

from ...base.errors import InputError
from ...base.saving import replacing, write_text
from ...grading import Course, LabResults, Outcome, Status, read_results, write_feedback
from ...grading.notebook.master import Master, Role, read_master
from ...grading.notebook.regions import Regions
from ...grading.records.corrections import note_solutions_returned
from ...grading.records.term_file import read_term
from ...grading.resits import exams_with_same_answers
from ...grading.times import now, shown
from .outgoing import Feedback, zipped
from .systems import SYSTEMS


@dataclass(frozen=True)
class Returned:
    """What was written.

    Attributes
    ----------
    folder, students
        The folder with a page named after each of these students.
    unmarked, in_doubt
        Who has no page yet, and whose work needs a look.
    archive, lms
        The zip file and the system that takes it, if the work came from one that does.
    left_out
        Why a student who has a page is not in the zip file.
    """

    folder: Path
    students: list[str]
    unmarked: list[str]
    in_doubt: list[str]
    archive: Path | None = None
    lms: str = ""
    left_out: dict[str, str] = field(default_factory=dict)


class _NotInZip(Exception):
    """The message says why a page cannot go back through the system."""


def return_feedback(course: Course, lab: str, with_solutions: bool = False) -> Returned:
    """Write the pages afresh, by id and in a zip file under the names that the work came with."""
    master = read_master(course, lab)
    results = read_results(course, lab)
    handed_in = [outcome for outcome in results.outcomes if outcome.status is not Status.MISSING]
    reports = course.root / "reports" / lab
    if not handed_in:
        shutil.rmtree(reports / "feedback", ignore_errors=True)
        (reports / "feedback.zip").unlink(missing_ok=True)
        raise InputError(f"{lab} has no work to return. Import or collect it, and grade it.")
    solutions = None
    if with_solutions:
        _check_closed(course, results)
        for other in exams_with_same_answers(course, master):
            try:
                _check_closed(course, read_results(course, other))
            except InputError as still_open:
                raise InputError(f"{other} has the same answers. {still_open}") from None
        solutions = worked_solutions(course, master)

    pages = set(write_feedback(course, lab))
    feedback = {}
    for outcome in handed_in:
        page = course.feedback(lab, outcome.student) / f"{master.name}.html"
        waits_for_a_mark = outcome.marks and outcome.total is None
        if page in pages and not waits_for_a_mark:
            theirs = solutions if outcome.marks else None  # the others may hand in again
            feedback[outcome.student] = Feedback(lab, page.read_text(encoding="utf-8"), theirs)
    if with_solutions:
        note_solutions_returned(course, lab)

    reports.mkdir(mode=0o770, parents=True, exist_ok=True)
    _write_by_id(feedback, reports / "feedback")
    in_doubt = [each.student for each in handed_in if each.status is Status.NEEDS_A_LOOK]
    done = Returned(
        reports / "feedback",
        students=list(feedback),
        unmarked=[outcome.student for outcome in handed_in if outcome.student not in feedback],
        in_doubt=[student for student in in_doubt if student in feedback],
    )
    done = _with_zip_file(done, handed_in, feedback, reports / "feedback.zip")
    course.share(reports)
    return done


def _write_by_id(feedback: dict[str, Feedback], folder: Path) -> None:
    """No page of an earlier run stays, since its mark may have changed."""
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    for student, theirs in feedback.items():
        write_text(theirs.page, folder / f"{student}.html")
        if theirs.solutions:
            write_text(nbformat.writes(theirs.solutions), folder / f"{student}_solutions.ipynb")


def _with_zip_file(
    done: Returned, outcomes: list[Outcome], feedback: dict[str, Feedback], path: Path
) -> Returned:
    """The zip file is for the system that most of the work came from."""
    path.unlink(missing_ok=True)
    systems = [each.upload.lms for each in outcomes if each.upload and each.upload.name]
    if not systems:
        return done
    lms = max(SYSTEMS, key=systems.count)

    # Everyone who would see one returned file. On Canvas that is the whole of a group.
    readers: dict[str, list[Outcome]] = defaultdict(list)
    left_out = {}
    for outcome in outcomes:
        upload = outcome.upload
        if upload and upload.lms == lms == "canvas" and upload.group:
            readers[upload.group].append(outcome)
        elif upload and upload.lms == lms and upload.name:
            readers[upload.name].append(outcome)
        else:
            left_out[outcome.student] = "they uploaded no file of their own"

    files: dict[str, bytes] = {}
    for sharing in readers.values():
        try:
            files |= _files_for(sharing, feedback, lms)
        except _NotInZip as reason:
            left_out |= {outcome.student: str(reason) for outcome in sharing}
    with replacing(path) as scratch:
        scratch.write_bytes(zipped(files))
    left_out = {student: why for student, why in left_out.items() if student in feedback}
    return replace(done, archive=path, lms=lms, left_out=left_out)


def _files_for(sharing: list[Outcome], feedback: dict[str, Feedback], lms: str) -> dict[str, bytes]:
    """Those who share a file get it only if it tells none of them anything about another."""
    uploads = [outcome.upload for outcome in sharing if outcome.upload]
    name = next((upload.name for upload in uploads if upload.name), "")
    if not name:
        raise _NotInZip("they uploaded no file of their own")
    if any(outcome.student not in feedback for outcome in sharing):
        raise _NotInZip("another member of their group is not fully marked yet")
    pages = [feedback[outcome.student] for outcome in sharing]
    if all(upload.group for upload in uploads):
        pages = [_for_group(feedback[outcome.student], outcome.student) for outcome in sharing]
    if any(page != pages[0] for page in pages):
        raise _NotInZip("others would see their page, which is not the same as theirs")
    files = SYSTEMS[lms].feedback_files(name, pages[0])
    if not files:
        raise _NotInZip(f"it would be shown under the name {name}, and would not open")
    return files


def _for_group(feedback: Feedback, student: str) -> Feedback:
    """The page without the member's id, which stands in its title and under its heading."""
    own_id = rf'(feedback for |<p class="quiet">\s*){re.escape(escape(student))}(?=[,<\s])'
    return replace(feedback, page=re.sub(own_id, r"\1your work", feedback.page, count=2))


def worked_solutions(course: Course, master: Master) -> NotebookNode:
    """The lab as released with the master's answers, and no hidden test or mark scheme."""
    regions = Regions(course.config)
    markers = (regions.begin_solution, regions.ends[regions.begin_solution])
    notebook = deepcopy(master.notebook)
    for cell, slot in zip(notebook.cells, master.slots, strict=True):
        cell.source = slot.released
        if slot.role is Role.ANSWER:
            lines = slot.solved.splitlines()
            kept = [line for line in lines if not any(marker in line for marker in markers)]
            cell.source = "\n".join(kept)
            if slot.id in master.solution_pictures:
                cell.attachments = master.solution_pictures[slot.id]
    for step in (ClearHiddenTests, ClearMarkScheme):
        notebook, _ = step(config=course.config).preprocess(notebook, {})
    for cell in notebook.cells:
        cell.metadata = {}
    return notebook


def _check_closed(course: Course, results: LabResults) -> None:
    terms = read_term(course).labs[results.lab]
    dates = [(outcome.due, outcome.student) for outcome in results.outcomes if outcome.due]
    if not dates:
        raise InputError("Solutions go out after the deadline. Set one with `course deadline`.")
    earliest, _ = min(dates)
    latest, student = max(dates)
    end = latest + timedelta(minutes=terms.grace_minutes)
    if now() < end:
        who = "The class" if latest == earliest else repr(student)
        raise InputError(f"{who} has until {shown(end, terms.zone)}, so solutions must wait.")
