"""``submitted/`` shows the version that counts for each student, so that nbgrader works as ever.

Whatever someone else puts there is entered in the record before the folder is written again.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from nbgrader import api

from ..course import Course
from ..notebook.master import Master, read_master
from ..notebook.submission import LATE_MARKER, SECRET, Submission, list_submission
from ..times import date_on_disk
from .entries import SUBMITTED, Version
from .gradebook import Writer
from .grading_file import read_record, write_record
from .hand_ins import HandIns, Shown, describe_files, read_hand_ins, record_lock, with_id
from .marks_by_hand import enter_marks, inherit_marks
from .migration import migrate
from .people import entry_for, read_people
from .standings import Standings
from .term_file import editing_term, read_term


def read_standings(
    course: Course, gradebook: api.Gradebook, lab: str, master: Master | None
) -> Standings:
    """The record, with whatever is new in ``submitted/``. Nothing is written."""
    record = read_hand_ins(course, lab)
    people = read_people(course, gradebook, lab)
    if not record.is_stored:
        migrate(course, lab, master, record)
    stored = Standings(record, people)
    for student in course.submitters(lab):
        _enter_folder(list_submission(course, lab, student), stored, master)
    return Standings(record, people)


@contextmanager
def editing_record(course: Course, gradebook: api.Gradebook, master: Master) -> Iterator[Standings]:
    """Give the standings, for entries to be added to their record. Hold the course's lock.

    If the block ends without an error, the record is saved and ``submitted/`` follows it.
    """
    lab = master.lab
    with record_lock(course):
        before = read_standings(course, gradebook, lab, master)
        record = before.record
        enter_marks(course, gradebook, master, record)
        yield before
        if not record.entries:
            return
        record.save(course)
        after = Standings(record, before.people)
        _show(course, gradebook, lab, after)
        _pass_on_marks(course, gradebook, master, after)
        record.save(course)
    if read_term(course).labs[lab].receipts:
        with editing_term(course) as term:
            term.labs[lab].receipts.clear()


def update_submitted(course: Course, gradebook: api.Gradebook, master: Master) -> Standings:
    """Enter what is new in ``submitted/``, and bring it up to date. Hold the course's lock."""
    with editing_record(course, gradebook, master) as standings:
        return standings


def enter_submitted(course: Course, lab: str) -> None:
    """Keep what is in ``submitted/`` now, as a collector must before it writes there."""
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        update_submitted(course, gradebook, master)


def _enter_folder(submission: Submission, stored: Standings, master: Master | None) -> None:
    """Add a student's folder to the record, unless it holds what we put there."""
    record = stored.record
    student = submission.student
    digest = submission.digest()
    if student in record.shown and record.shown[student].digest == digest:
        return
    owner = stored.people.current_id(student)
    # A run may have been killed after it wrote the folder, and a collector may copy work again.
    known = [each for each in stored.entered_under(owner) if each.is_from_exchange]
    if owner in stored.counted:
        known.append(stored.counted[owner].version)
    version = next((each for each in known if each.files == digest), None)
    if version is None:
        version = _new_version(submission, master, known, len(record.entries))
        record.add_version(version, submission)
    record.shown[student] = Shown(version.id, digest)


def _new_version(
    submission: Submission, master: Master | None, known: list[Version], place: int
) -> Version:
    """Work from the exchange has a secret and a time of its own. Anything else was copied in."""
    version = Version(
        student=submission.student,
        source=SUBMITTED,
        late=True if LATE_MARKER in submission.files else None,
        file_date=max(map(date_on_disk, submission.files.values()), default=None),
    )
    version = describe_files(version, submission, master)
    has_own_time = version.time is not None and all(each.time != version.time for each in known)
    if SECRET in submission.files and has_own_time:
        return with_id(replace(version, is_from_exchange=True))
    return with_id(replace(version, is_copied=True), place)


def _show(course: Course, gradebook: api.Gradebook, lab: str, standings: Standings) -> None:
    """Give each student's folder the version that counts, and take it from those who have none."""
    record = standings.record
    _follow_owners(course, gradebook, lab, standings)
    for student in record.shown.keys() - standings.counted.keys():
        _clear(course, lab, student, record)
    for student, counted in standings.counted.items():
        version = counted.version
        shown = record.shown.get(student)
        is_there = course.submitted(lab, student).is_dir()
        if shown and is_there and standings.versions[shown.version].files == version.files:
            record.shown[student] = replace(shown, version=version.id)
        else:
            _write(course, lab, student, version, record)


def _write(course: Course, lab: str, student: str, version: Version, record: HandIns) -> None:
    folder = course.submitted(lab, student)
    with tempfile.TemporaryDirectory(dir=record.folder, prefix=".") as scratch:
        ready = shutil.copytree(record.files_of(version), Path(scratch, lab))
        _clear(course, lab, student, record)
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(ready, folder)
    course.share(folder)
    record.shown[student] = Shown(version.id, list_submission(course, lab, student).digest())


def _clear(course: Course, lab: str, student: str, record: HandIns) -> None:
    """Remove a student's folder. If it holds what the record left out, it is kept whole."""
    folder = course.submitted(lab, student)
    record.shown.pop(student, None)
    if not folder.exists():
        return
    aside = Path(tempfile.mkdtemp(dir=record.folder, prefix=f"{student}-whole-"))
    is_all_recorded = not list_submission(course, lab, student).left_out
    shutil.move(folder, aside)  # in one step, since half a folder would look like new work
    if is_all_recorded:
        shutil.rmtree(aside)
    with suppress(OSError):  # it still holds their other labs
        folder.parent.rmdir()


def _follow_owners(
    course: Course, gradebook: api.Gradebook, lab: str, standings: Standings
) -> None:
    """Marks go with their version when it changes hands, unless its new owner has their own."""
    moves = {}
    for student, shown in standings.record.shown.items():
        is_withdrawn_for_another = shown.version in standings.withdrawn
        is_withdrawn_for_another &= student in standings.counted
        if student not in standings.owners(shown.version) and not is_withdrawn_for_another:
            moves[student] = _heir(standings, shown.version)
    if not moves:
        return
    query = gradebook.db.query(api.SubmittedAssignment).join(api.Assignment)
    graded = {row.student_id: row for row in query.filter(api.Assignment.name == lab)}
    for student, heir in moves.items():
        if heir and heir not in graded and student in graded:
            graded[heir] = graded.pop(student)
            if standings.people.current_id(student).casefold() != heir.casefold():
                _ask_for_regrade(course.autograded(lab, student))
            _move_marks(course, gradebook, lab, graded[heir], heir)
        else:
            if graded.pop(student, None):
                gradebook.remove_submission(lab, student)
            shutil.rmtree(course.autograded(lab, student), ignore_errors=True)
        shutil.rmtree(course.feedback(lab, student), ignore_errors=True)


def _pass_on_marks(
    course: Course, gradebook: api.Gradebook, master: Master, standings: Standings
) -> None:
    """Marks by hand also reach a new owner whose own work has been graded already."""
    for student, marks in inherit_marks(standings).items():
        graded = read_record(course.autograded(master.lab, student))
        if graded:
            Writer(gradebook, master, {student: marks}).restore_marks(student, graded)


def _heir(standings: Standings, version_id: str) -> str | None:
    """The first student for whom this version now counts."""
    for student in standings.owners(version_id):
        if standings.counted[student].version.id == version_id:
            return student
    return None


def _ask_for_regrade(folder: Path) -> None:
    """Personal numbers earn points for their owner alone, so another's marks may not hold."""
    graded = read_record(folder)
    if graded:
        write_record(folder, replace(graded, failure="it was graded as someone else's work"))


def _move_marks(
    course: Course, gradebook: api.Gradebook, lab: str, row: api.SubmittedAssignment, heir: str
) -> None:
    old = course.autograded(lab, row.student_id)
    new = course.autograded(lab, heir)
    shutil.rmtree(new, ignore_errors=True)
    if old.exists():
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
    row.student = entry_for(gradebook, heir)
    gradebook.db.commit()
