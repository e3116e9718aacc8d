"""Grade a class: kernels run side by side, and one thread reads submissions and saves marks."""

import hashlib
import json
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from ... import exercises
from ...base.errors import InputError
from ..course import Course
from ..notebook.master import Master, file_digest, read_master
from ..notebook.restore import Work, restore
from ..notebook.submission import Submission, Unreadable, find_notebook, list_submission
from ..records.gradebook import Writer, register, stored_grades
from ..records.grading_file import Record, read_record, write_record
from ..records.resubmission import standing_record, time_doubts
from ..results import LabResults, charged_results
from ..sandbox.client import Sandbox
from .autograded import build_notebook, with_answers, write_autograded
from .execute import Runs, execute
from .master_check import rehearse
from .scoring import mark, variants_shown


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
    chosen = course.submitters(lab, students)
    if not chosen:
        whose = "any student" if students == "*" else repr(students)
        folder = course.submitted(lab, "<student>")
        raise InputError(f"There is no submission of {lab} from {whose}. They go in {folder}.")
    with course.lock(), course.gradebook() as gradebook:
        register(course, gradebook, master)
        jobs = list(_changed(course, master, chosen, stored_grades(gradebook, lab), force))
        if jobs:
            with closing(sandbox or Sandbox()) as sandbox:
                _Batch(course, master, sandbox, Writer(gradebook, master)).grade(jobs, progress)
        gradebook.db.expire_all()
        return replace(charged_results(course, gradebook, master), graded_now=len(jobs))


@dataclass(frozen=True)
class _Job:
    """A submission to grade, the digests of what its marks come from, and its last record.

    ``scores`` and ``timestamp`` are what the gradebook holds of an earlier run.
    """

    submission: Submission
    digests: tuple[str, str, str]
    previous: Record | None
    scores: dict[str, float | None]
    timestamp: datetime | None

    def stamped(self, record: Record) -> Record:
        submission, master, grader = self.digests
        return replace(record, submission=submission, master=master, grader=grader)


def _changed(
    course: Course, master: Master, students: list[str], stored: dict, force: bool
) -> Iterator[_Job]:
    grader = _grader_digest(course)
    for student in students:
        submission = list_submission(course, master.lab, student)
        folder = course.autograded(master.lab, student)
        record, notebook = read_record(folder), folder / f"{master.name}.ipynb"
        if record and not record.maxima:  # release 0.1.0 kept these in the notebook alone
            with suppress(OSError, ValueError):
                record = with_answers(record, json.loads(notebook.read_bytes()))
        rows = stored.get(student, {})
        scores = {item: row.auto_score for item, row in rows.items()}
        timestamp = next((row.timestamp for row in rows.values()), None)
        job = _Job(
            submission, (submission.digest(), master.digest, grader), record, scores, timestamp
        )
        if record and not force and not record.failure and job.stamped(record) == record:
            is_whole = scores == record.scores and notebook.exists()
            if is_whole or (record.unreadable and not record.scores):
                continue
        yield job


def _grader_digest(course: Course) -> str:
    """Changes with this release, the tests' helpers and the limits."""
    settings = course.settings
    limits = (
        settings.confine,
        settings.cell_seconds,
        settings.submission_seconds,
        settings.memory_mb,
    )
    helpers = [file_digest(path) for path in sorted(Path(exercises.__file__).parent.glob("*.py"))]
    return hashlib.sha256(
        repr((version("clustering-course"), limits, helpers)).encode()
    ).hexdigest()


class _Batch:
    def __init__(self, course: Course, master: Master, sandbox: Sandbox, writer: Writer) -> None:
        self.course, self.master, self.sandbox, self.writer = course, master, sandbox, writer
        self.is_personal = bool(variants_shown(rehearse(course, master, sandbox)))

    def grade(self, jobs: list[_Job], progress: bool) -> None:
        """Keep every worker busy, with only a few submissions in memory at a time."""
        workers = self.course.settings.workers
        running: dict[Future[Runs], tuple[_Job, Work]] = {}
        waiting = jobs[::-1]
        hide = None if progress else True
        bar = tqdm(total=len(jobs), desc=self.master.lab, disable=hide, leave=False)
        with bar, self.pool(workers) as pool:
            while waiting or running:
                while waiting and len(running) < 2 * workers:
                    with self.guarding(job := waiting.pop()):
                        if work := self.read(job):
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
        work.reasons += reasons + time_doubts(submission, job.previous, job.timestamp)
        work.doubts += [(None, text) for text in submission.left_out[:3]]
        return work

    def run(self, work: Work) -> Runs:
        return execute(work, self.master, self.sandbox, self.course.settings)

    def finish(self, job: _Job, work: Work, runs: Runs) -> None:
        notebook = build_notebook(self.master, work, runs)
        record = with_answers(mark(work, runs, job.submission.student, self.is_personal), notebook)
        blank = {step.slot.id for step in work.steps if step.slot and step.is_blank}
        with self.saving(job, record, blank) as folder:
            write_autograded(folder, self.master.name, notebook, work.files)

    def save_unreadable(self, job: _Job, problem: str) -> None:
        """An earlier version's marks and notebook stay, until a file comes that can be read."""
        standing = standing_record(job.previous, job.scores, problem, self.master.digest)
        with self.saving(job, standing or Record(unreadable=problem)) as folder:
            if not standing:
                write_autograded(folder, self.master.name, None, self.files(job.submission))

    @contextmanager
    def saving(self, job: _Job, record: Record, blank: Collection[str] = ()) -> Iterator[Path]:
        """The block's files, then marks, then the record: a run killed between does it again."""
        submission, record = job.submission, job.stamped(record)
        folder = self.course.autograded(self.master.lab, submission.student)
        self.note_failure(job, "grading was interrupted")
        yield folder
        self.writer.save(submission.student, submission.timestamp(), record, job.previous, blank)
        write_record(folder, record)
        self.course.share(folder)

    def note_failure(self, job: _Job, failure: str) -> None:
        folder = self.course.autograded(self.master.lab, job.submission.student)
        write_record(folder, replace(job.previous or Record(), failure=failure))
