"""A course with the tiny lab, whose commands can be run many times a second.

No kernel runs: an answer's points are read from its text. Everything else is the real thing.
"""

import json
import os
import shlex
import zipfile
from datetime import datetime, timedelta
from unittest.mock import MagicMock

from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.grading import read_results
from course_utils.grading.autograde import batch
from course_utils.grading.autograde.runs import NotebookRun
from course_utils.grading.records.grading_file import Record
from tests.grading.tiny_lab import LAB, Classroom, by_student

DUE = datetime(2025, 3, 3, 17)
FIRST_DOWNLOAD = datetime(2025, 4, 1)


def score_without_a_kernel(monkeypatch):
    def mark(work, runs, student, is_personal):
        sources = {step.slot.id: step.source for step in work.steps if step.slot}
        points = float(sources["answer_3"].partition("=")[2])
        return Record(scores={"item_1": 10.0, "item_2": 20.0, "item_3": points})

    monkeypatch.setattr(batch, "check_master", lambda *_: NotebookRun())
    monkeypatch.setattr(batch, "execute", lambda *_: NotebookRun())
    monkeypatch.setattr(batch, "mark", mark)
    monkeypatch.setattr("course_utils.grading.autograde.preload.started_sandbox", MagicMock())
    monkeypatch.setattr(batch, "Sandbox", MagicMock())


class Term(Classroom):
    """Work is worth 30 points and those of its last item. A late day costs 6."""

    def run(self, line, status=0):
        arguments = [*shlex.split(line), "--course", str(self.folder)]
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert status is None or done.exit_code == status, done.output
        return done.output

    def set_deadline(self):
        self.run(f"deadline tiny '{DUE} Europe/London' --per-day 10")

    def enrol(self, *rows):
        """Each row is ``id,first name,last name,LMS id``."""
        path = self.folder / "roster.csv"
        path.write_text("\n".join(["id,first name,last name,LMS ID", *rows]))
        return self.run(f"roster {path}")

    def work(self, points, student="ann"):
        return json.dumps(self.notebook(student, answer_3=f"last_value = {points}"))

    def download(self, name, files, day=0):
        """A zip file, made this many days after the first."""
        path = self.folder / f"{name}.zip"
        made = FIRST_DOWNLOAD + timedelta(days=day)
        with zipfile.ZipFile(path, "w") as archive:
            for inside, content in files.items():
                archive.writestr(zipfile.ZipInfo(inside, made.timetuple()[:6]), content)
        return path

    def file(self, name, text, day=0):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        saved = (FIRST_DOWNLOAD + timedelta(days=day)).timestamp()
        os.utime(path, (saved, saved))
        return path

    def bring(self, *paths, status=0):
        return "".join(self.run(f"import tiny {path}", status) for path in paths)

    def outcomes(self):
        return by_student(read_results(self.course, LAB))

    def graded(self):
        """Each student's total and status, after grading."""
        self.run("grade tiny", status=None)
        return {student: (each.total, each.status) for student, each in self.outcomes().items()}
