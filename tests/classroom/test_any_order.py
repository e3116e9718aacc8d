"""The rule: a mark follows from what was handed in and decided, and not from the order of commands.

A state machine runs an instructor's commands in any order, beside a model that knows no order.
"""

import shutil
import tempfile
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from course_utils.grading import Status
from tests.classroom.term_in_a_test import DUE, Term, score_without_a_kernel

ROOT = Path(__file__).parents[2]
NAMES = {101: ("Ann", "Lee"), 102: ("Ann", "Lee"), 103: ("Bob", "Ray")}
PEOPLE = st.sampled_from(list(NAMES))
POINTS = st.sampled_from([10, 30, 0, None])
DELAYS = st.sampled_from([1, 0])


@dataclass(frozen=True)
class Upload:
    """``points`` are for the last item, and None for a PDF."""

    person: int
    number: int
    points: int | None
    days_late: int


class Model:
    """What the marks should be, from sets of facts."""

    def __init__(self):
        self.imported = set()
        self.timed = set()
        self.by_hand = {}
        self.extensions = {}

    def counts(self, person):
        readable = [u for u in self.imported if u.person == person and u.points is not None]
        return max(readable, key=lambda upload: upload.number, default=None)

    def points(self, upload):
        return 30 + self.by_hand.get((upload.person, upload.points), upload.points)

    def total(self, person):
        upload = self.counts(person)
        days = max(0, upload.days_late - self.extensions.get(person, 0))
        return max(0, self.points(upload) - 6 * days)


class Instructor(RuleBasedStateMachine):
    def __init__(self, lms):
        super().__init__()
        self.lms = lms

    @initialize(newcomer=st.sampled_from([None, 102, 103]), delay=DELAYS)
    def start(self, newcomer, delay):
        """Everyone has handed in twice, so that each later command has something to change."""
        self.scratch = Path(tempfile.mkdtemp())
        self.term = Term(self.scratch, ROOT)
        self.term.set_deadline()
        self.model = Model()
        self.latest = {}
        self.uploads = 0
        self.downloads = []
        self.logins = {}
        self.history = []
        for person in NAMES:
            if person != newcomer:
                self.enrol(person, is_new_login=False)
        for points in (10, 30):
            for person in NAMES:
                self.resubmit_and_download(person, points, delay)
        self.import_download(*self.downloads[2])
        self.mark_by_hand(101, 5)
        self.extend(101, 1)
        self.import_download(*self.downloads[3])

    def teardown(self):
        if hasattr(self, "scratch"):
            for download in reversed(self.downloads):
                self.import_download(*download)
            self.grade(force=False)
            self.every_mark_is_the_models()
            shutil.rmtree(self.scratch)

    def run(self, line):
        """Run a command that is as true later as it is now, so that it may be repeated."""
        self.history.append(line)
        self.term.run(line, status=None)

    def name(self, upload):
        first, last = NAMES[upload.person]
        file = "scan.pdf" if upload.points is None else "lab.ipynb"
        if self.lms == "canvas":
            late = "LATE_" if upload.days_late else ""
            return f"{last}{first}_{late}{upload.person}_{9000 + upload.number}_{file}".lower()
        if self.lms == "moodle":
            return f"{first} {last}_{upload.person}_assignsubmission_file/{file}"
        return f"Tiny_s{upload.person}_attempt_{self.time(upload):%Y-%m-%d-%H-%M-%S}_{file}"

    def time(self, upload):
        return DUE + timedelta(days=upload.days_late, hours=-12, minutes=upload.number)

    def content(self, upload):
        """Each upload differs in its file, though not always in its answers."""
        text = "%PDF" if upload.points is None else self.term.work(upload.points)
        return text + " " * upload.number

    @rule(person=PEOPLE, points=POINTS, delay=DELAYS)
    def resubmit_and_download(self, person, points, delay):
        self.uploads += 1
        days_late = delay + (self.latest[person].days_late if person in self.latest else 0)
        self.latest[person] = Upload(person, self.uploads, points, days_late)
        files = {self.name(upload): self.content(upload) for upload in self.latest.values()}
        path = self.term.download(f"download{self.uploads}", files, day=self.uploads)
        self.downloads.append((path, set(self.latest.values())))

    def import_download(self, path, uploads):
        self.run(f"import tiny {path}")
        self.model.imported |= uploads

    @rule(data=st.data(), then_grade=st.booleans())
    def import_any_download(self, data, then_grade):
        self.import_download(*data.draw(st.sampled_from(self.downloads[::-1])))
        if then_grade:
            self.grade(force=False)

    @rule(person=PEOPLE)
    def return_to_the_first_answer(self, person):
        self.grade(force=False)
        self.resubmit_and_download(person, 10, delay=0)
        self.import_download(*self.downloads[-1])
        self.grade(force=False)

    @rule()
    def import_another_labs_download(self):
        other = '{"cells": [{"cell_type": "code", "source": "other = 1"}]}'
        files = {self.name(Upload(person, 900, 0, 0)): other for person in NAMES}
        self.run(f"import tiny {self.term.download('other', files, day=99)}")

    @rule(person=PEOPLE, is_new_login=st.sampled_from([True, False]))
    def enrol(self, person, is_new_login):
        if person not in self.logins:
            self.logins[person] = f"s{person}"
        elif is_new_login:
            self.logins[person] += "x"
        rows = [f"{login},{','.join(NAMES[each])},{each}" for each, login in self.logins.items()]
        self.term.enrol(*rows)

    @rule(force=st.booleans())
    def grade(self, force):
        self.run("grade tiny --force" if force else "grade tiny")
        outcomes = self.term.outcomes()
        for person in self.sure_of():
            has_total = outcomes[self.logins[person]].total is not None
            assert has_total == (self.model.counts(person) is not None)

    @rule(person=PEOPLE, score=st.sampled_from([5, 25]))
    def mark_by_hand(self, person, score):
        self.grade(force=False)
        if person in self.sure_of() and self.term.outcomes()[self.logins[person]].marks:
            self.term.mark_by_hand(self.logins[person], "item_3", score, "Seen.")
            self.model.by_hand[person, self.model.counts(person).points] = score

    @rule(person=PEOPLE, days=st.sampled_from([2, 1, 0]))
    def extend(self, person, days):
        if person in self.logins:
            until = DUE + timedelta(days=days)
            self.term.run(f"deadline tiny '{until}' --student {self.logins[person]}")
            self.model.extensions[person] = days

    @rule(person=PEOPLE)
    def give_hand_in_time(self, person):
        upload = self.model.counts(person)
        if upload and person in self.sure_of():
            student = self.logins[person]
            self.term.run(f"deadline tiny --student {student} --handed-in '{self.time(upload)}'")
            self.model.timed.add(upload)

    @rule(data=st.data())
    def repeat_a_command(self, data):
        self.run(data.draw(st.sampled_from(self.history)))

    def sure_of(self):
        """On Moodle, nothing can tell that work is by a namesake who is not on the roster."""
        if self.lms == "moodle" and 102 not in self.logins:
            return self.logins.keys() - {101}
        return self.logins.keys()

    def is_time_known(self, upload):
        is_on_time_in_canvas = self.lms == "canvas" and not upload.days_late
        return self.lms == "blackboard" or upload in self.model.timed or is_on_time_in_canvas

    @invariant()
    def every_mark_is_the_models(self):
        outcomes = self.term.outcomes()
        assert outcomes.keys() == set(self.logins.values())
        for person in self.sure_of():
            outcome = outcomes[self.logins[person]]
            upload = self.model.counts(person)
            has_work = any(each.person == person for each in self.model.imported)
            assert (outcome.status is Status.MISSING) == (not has_work)
            if outcome.total is None:
                continue
            assert outcome.points == self.model.points(upload)
            if self.is_time_known(upload):
                assert outcome.total == self.model.total(person)
            else:
                assert outcome.status is Status.NEEDS_A_LOOK


@pytest.mark.parametrize("lms", ["canvas", "moodle", "blackboard"])
@pytest.mark.parametrize(("terms", "steps"), [(2, 10), pytest.param(8, 40, marks=pytest.mark.slow)])
def test_no_order_of_commands_gives_a_wrong_mark(monkeypatch, lms, terms, steps):
    score_without_a_kernel(monkeypatch)
    length = settings(max_examples=terms, stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Instructor(lms), settings=length)
