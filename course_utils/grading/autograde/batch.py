"""Grade a class: kernels run side by side, and one thread reads submissions and saves marks."""

import json
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

from tqdm import tqdm

from ... import exercises
from ...base.errors import InputError
from ...exercises.personal import same_student
from ..course import Course
from ..notebook.master import Master, file_digest, read_master
from ..notebook.restore import Work, restore
from ..notebook.submission import Submission, Unreadable, find_notebook, list_submission
from ..records.gradebook import Writer
from ..records.graded_cells import register
from ..records.grades import stored_grades
from ..records.grading_file import Record, read_record, with_earlier_marks, write_record
from ..records.hand_ins import digest_of
from ..records.marks_by_hand import marks_by_student
from ..records.standings import Standings
from ..records.student import ANONYMOUS
from ..records.submitted import update_submitted
from ..records.term_file import read_term
from ..results import LabResults, charged_results
from ..sandbox.client import Sandbox
from .answer_digests import with_answers
from .autograded import build_notebook, write_autograded
from .execute import execute
from .master_check import check_master
from .own_numbers import OwnNumbers
from .runs import NotebookRun
from .scoring import OTHERS_NUMBERS, mark, variants_shown


def grade_lab(
    course: Course,
    lab: str,
    students: str = "*",
    force: bool = False,
    progress: bool = False,
    *,
    sandbox: Sandbox | None = None,
) -> LabResults:
    """Grade what has changed since the last run, and give the results of the whole class.

    Parameters
    ----------
    students
        One id, or a pattern such as ``"a*"``.
    force
        Grade unchanged submissions too.
    progress
        Show a progress bar on a terminal.
    sandbox
        For ``course grade``, which starts one ahead. It serves one call.
    """
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        standings = update_submitted(course, gradebook, master)
        chosen = course.submitters(lab, students)
        if not chosen:
            whose = "any student" if students == "*" else repr(students)
            folder = course.submitted(lab, "<student>")
            raise InputError(f"There is no submission of {lab} from {whose}. They go in {folder}.")
        register(course, gradebook, master)
        grades = stored_grades(gradebook, lab)
        grader = _grader_digest(course)
        numbers = OwnNumbers.of_class(lab, read_term(course), standings.people)
        jobs = [_job(course, master, standings, each, grades, grader, numbers) for each in chosen]
        if not force:
            jobs = [job for job in jobs if not _is_done(course, master, job)]
        if jobs:
            writer = Writer(gradebook, master, marks_by_student(standings))
            with closing(sandbox or Sandbox()) as sandbox:
                _Batch(course, master, sandbox, writer).grade(jobs, progress)
        gradebook.db.expire_all()
        return replace(charged_results(course, gradebook, master), graded_now=len(jobs))


@dataclass(frozen=True)
class _Job:
    """A submission to grade.

    Attributes
    ----------
    digests
        A record with only the digests of what the marks will come from.
    previous, scores
        The record of the last grading, and the automatic marks that the gradebook holds.
    numbers
        Which personal numbers are this student's own.
    is_previous_lost
        Whether the version that was last graded was overwritten before the record was started.
    """

    submission: Submission
    digests: Record
    previous: Record | None
    scores: dict[str, float | None]
    numbers: OwnNumbers
    is_previous_lost: bool

    def stamped(self, record: Record) -> Record:
        digests = self.digests
        grader = digests.grader
        if any(reason.startswith(OTHERS_NUMBERS) for reason in record.reasons):
            grader = digest_of((grader, self.numbers.class_ids))  # the id may become a classmate's
        return replace(record, submission=digests.submission, master=digests.master, grader=grader)


def _job(
    course: Course,
    master: Master,
    standings: Standings,
    student: str,
    grades: dict[str, dict[str, Any]],
    grader: str,
    numbers: OwnNumbers,
) -> _Job:
    submission = list_submission(course, master.lab, student)
    previous = _last_record(course.autograded(master.lab, student), master)
    counted = standings.counted[student].version
    own_ids = standings.people.ids_of(student)
    if counted.group:
        own_ids += standings.groups.get(counted.group, ())
    if student.startswith(ANONYMOUS):  # any id may be theirs, until they have a name
        numbers = replace(numbers, class_ids=())
    is_previous_lost = False
    if previous and counted.problem:
        readable = {each.files for each in standings.versions.values() if not each.problem}
        is_previous_lost = previous.submission not in readable
    # The ids are part of the digest, since work that changes hands has someone else's id in it.
    digests = Record(
        submission.digest(), master.digest, digest_of((grader, own_ids, numbers.seeds))
    )
    scores = {item: row.auto_score for item, row in grades.get(student, {}).items()}
    return _Job(
        submission, digests, previous, scores, replace(numbers, own_ids=own_ids), is_previous_lost
    )


def _last_record(folder: Path, master: Master) -> Record | None:
    record = read_record(folder)
    if record and not record.maxima:  # release 0.1.0 kept these in the notebook alone
        with suppress(OSError, ValueError):
            notebook = json.loads((folder / f"{master.name}.ipynb").read_bytes())
            record = with_answers(record, notebook, {})
    return record


def _is_done(course: Course, master: Master, job: _Job) -> bool:
    """Whether the last grading was of the same work and tests, and is still stored whole."""
    previous = job.previous
    if previous is None or previous.failure or job.stamped(previous) != previous:
        return False
    if previous.unreadable and not previous.scores:
        return True
    notebook = course.autograded(master.lab, job.submission.student) / f"{master.name}.ipynb"
    return job.scores == previous.scores and notebook.exists()


def _grader_digest(course: Course) -> str:
    """Changes with this release, the tests' helpers and the limits."""
    settings = course.settings
    limits = (
        settings.confine,
        settings.cell_seconds,
        settings.submission_seconds,
        settings.memory_mb,
    )
    helpers = [file_digest(path) for path in sorted(Path(exercises.__file__).parent.rglob("*.py"))]
    return digest_of((version("clustering-course"), limits, helpers))


class _Batch:
    """One run of grading. The master is graded first, and must earn full marks."""

    def __init__(self, course: Course, master: Master, sandbox: Sandbox, writer: Writer) -> None:
        self.course = course
        self.master = master
        self.sandbox = sandbox
        self.writer = writer
        self.is_personal = bool(variants_shown(check_master(course, master, sandbox)))

    def grade(self, jobs: list[_Job], progress: bool) -> None:
        """Keep every worker busy, with only a few submissions in memory at a time."""
        workers = self.course.settings.workers
        running: dict[Future[NotebookRun], tuple[_Job, Work]] = {}
        waiting = jobs[::-1]
        hide = None if progress else True
        bar = tqdm(total=len(jobs), desc=self.master.lab, disable=hide, leave=False)
        with bar, self.pool(workers) as pool:
            while waiting or running:
                while waiting and len(running) < 2 * workers:
                    job = waiting.pop()
                    with self.guarding(job):
                        work = self.read(job)
                        if work:
                            running[pool.submit(self.run, work)] = job, work
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    job, work = running.pop(future)
                    with self.guarding(job):
                        self.finish(job, work, future.result())
                bar.update(len(jobs) - len(waiting) - len(running) - bar.n)

    @contextmanager
    def guarding(self, job: _Job) -> Iterator[None]:
        """Trouble that may not be the student's gives no mark, and the next run tries again."""
        try:
            yield
        except Exception as error:
            student = job.submission.student
            self.writer.db.rollback()
            self.course.log.debug("Grading %s broke off", student, exc_info=error)
            self.note_failure(job, f"grading broke off: {error!r}"[:300])

    @contextmanager
    def pool(self, workers: int) -> Iterator[ThreadPoolExecutor]:
        pool = ThreadPoolExecutor(workers)
        try:
            yield pool
        finally:
            self.sandbox.stopping.set()
            pool.shutdown(cancel_futures=True)

    def files(self, submission: Submission, notebook: str = "") -> dict[str, Path]:
        """What lies beside the notebook: the student's files, and over them the master's."""
        theirs = {n: path for n, path in submission.files.items() if not n.endswith(".ipynb")}
        folder = f"{PurePosixPath(notebook).parent}/"
        beside = {n.removeprefix(folder): p for n, p in theirs.items() if n.startswith(folder)}
        elsewhere = {n: p for n, p in theirs.items() if not n.startswith(folder)}
        kept = self.course.config.Autograde.get("exclude_overwriting", {}).get(self.master.lab, ())
        ours = {n: p for n, p in self.master.files.items() if n not in kept}
        return beside | elsewhere | ours

    def read(self, job: _Job) -> Work | None:
        """The work to run. A submission that has none is recorded as such."""
        submission = job.submission
        try:
            name, cells, reasons = find_notebook(submission, self.master)
        except Unreadable as problem:
            self.save_unreadable(job, str(problem))
            return None
        work = restore(cells, self.master)
        work.files = self.files(submission, name)
        work.documents = [each for each in submission.documents() if each not in self.master.files]
        work.handed_out = job.numbers.handed_out()
        job.numbers.forget_others(work)
        work.reasons += reasons
        work.doubts += [(None, text) for text in submission.left_out[:3]]
        return work

    def run(self, work: Work) -> NotebookRun:
        return execute(work, self.master, self.sandbox, self.course.settings)

    def finish(self, job: _Job, work: Work, runs: NotebookRun) -> None:
        job.numbers.refuse_others(work, runs)
        notebook = build_notebook(self.master, work, runs)
        typed = variants_shown(runs)
        used = [
            own for own in job.numbers.own_ids if any(same_student(each, own) for each in typed)
        ]
        student = used[0] if used else job.submission.student
        checks_id = self.is_personal and not student.startswith(ANONYMOUS)
        record = mark(work, runs, student, checks_id)
        record = with_answers(record, notebook, job.submission.files)
        blank = {step.slot.id for step in work.steps if step.slot and step.is_blank}
        with self.saving(job, record, blank) as folder:
            write_autograded(folder, self.master.name, notebook, work.files)

    def save_unreadable(self, job: _Job, problem: str) -> None:
        """The marks of an earlier version that is lost stay, until a readable file comes."""
        standing = None
        if job.is_previous_lost:
            standing = with_earlier_marks(job.previous, job.scores, problem, self.master.digest)
        with self.saving(job, standing or Record(unreadable=problem)) as folder:
            if not standing:
                write_autograded(folder, self.master.name, None, self.files(job.submission))

    @contextmanager
    def saving(self, job: _Job, record: Record, blank: Collection[str] = ()) -> Iterator[Path]:
        """The block's files, then marks, then the record: a run killed between does it again."""
        submission = job.submission
        record = job.stamped(record)
        folder = self.course.autograded(self.master.lab, submission.student)
        self.note_failure(job, "grading was interrupted")
        yield folder
        self.writer.save(submission.student, submission.timestamp(), record, job.previous, blank)
        write_record(folder, record)
        self.course.share(folder)

    def note_failure(self, job: _Job, failure: str) -> None:
        folder = self.course.autograded(self.master.lab, job.submission.student)
        write_record(folder, replace(job.previous or Record(), failure=failure))
