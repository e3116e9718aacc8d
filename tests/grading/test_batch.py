"""Regrading, interrupted runs, and the command."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import nbformat
import nbgrader.nbgraderformat
import psutil
import pytest
from typer.testing import CliRunner

from course_utils.base.errors import InputError
from course_utils.cli import app
from course_utils.grading import Course, Status, grade_lab, read_results
from course_utils.grading.autograde import batch
from tests.grading.tiny_lab import HIDDEN_ANSWER, LAB, by_student, insert, only, points

COMMAND = [sys.executable, "-c", "from course_utils.cli import app; app()", "grade", LAB]


def test_the_command_ends_with_a_table_and_writes_feedback(room):
    room.hand_in("ann")
    room.hand_in("bob", answer_1="exit()")
    room.write("cat", "tiny.ipynb", "{")
    with room.course.gradebook() as gradebook:
        gradebook.add_student("dan")
    result = CliRunner().invoke(app, ["grade", LAB, "--course", str(room.folder)])
    assert result.exit_code == 0
    assert [" ".join(line.split()) for line in result.output.splitlines() if line] == [
        "tiny: 3 submissions done, 0 unchanged.",
        "graded 1",
        "needs a look 1",
        "bob (50 points): a cell in '1. The mean' stopped the kernel",
        "unreadable 1",
        "cat: 'tiny.ipynb' is cut short or is not a notebook",
        "missing 1",
        "'dan'",
        "Wrote 3 feedback pages.",
    ]
    assert "60 out of 60" in room.page("ann")
    again = CliRunner().invoke(app, ["grade", LAB, "--course", str(room.folder)])
    assert "0 submissions done, 3 unchanged" in again.output


def test_a_corrected_test_regrades_and_keeps_the_instructors_work(room):
    room.hand_in("ann", answer_1="mean = 12", answer_2="def double(x):\n    return 12")
    assert points(only(grade_lab(room.course, LAB))) == (0, 0, 30)
    with room.course.gradebook() as gradebook:
        gradebook.find_grade("item_1", LAB, LAB, "ann").manual_score = 4
        gradebook.find_grade("item_3", LAB, LAB, "ann").extra_credit = 2
        gradebook.find_comment("answer_1", LAB, LAB, "ann").manual_comment = "Close."
        gradebook.db.commit()
    room.correct("Answer each one.", "Answer them all.")
    assert grade_lab(room.course, LAB).graded_now == 0

    room.correct(f"== {HIDDEN_ANSWER}", "> 0")
    assert only(read_results(room.course, LAB)).status is Status.NOT_GRADED
    outcome = only(grade_lab(room.course, LAB))
    assert (outcome.status, points(outcome)) == (Status.GRADED, (4, 20, 32))
    with room.course.gradebook() as gradebook:
        assert gradebook.find_comment("answer_1", LAB, LAB, "ann").comment == "Close."
        assert "> 0" in gradebook.find_source_cell("item_2", LAB, LAB).source


def test_a_lowered_flag_stays_lowered_and_a_lost_gradebook_is_rebuilt(room):
    room.hand_in("ann", student_id="student_id = 'bob'")
    assert only(grade_lab(room.course, LAB)).status is Status.NEEDS_A_LOOK
    with room.course.gradebook() as gradebook:
        gradebook.find_submission_notebook(LAB, LAB, "ann").flagged = False
        gradebook.db.commit()
    results = grade_lab(room.course, LAB, force=True)
    assert (results.graded_now, only(results).status) == (1, Status.GRADED)
    (room.folder / "gradebook.db").unlink()
    assert only(read_results(room.course, LAB)).status is Status.NOT_GRADED
    outcome = only(grade_lab(room.course, LAB))
    assert (outcome.total, outcome.status) == (60, Status.NEEDS_A_LOOK)
    (room.folder / "gradebook.db").unlink()
    room.write("ann", "tiny.ipynb", "")
    room.write("bob", "tiny.ipynb", "")
    ann, bob = grade_lab(room.course, LAB).outcomes
    assert (ann.total, bob.status) == (60, Status.UNREADABLE)
    with room.course.gradebook() as gradebook:
        assert [row.student_id for row in gradebook.assignment_submissions(LAB)] == ["ann"]


def test_a_broken_master_grades_nobody(room):
    room.hand_in("ann")
    room.correct("math.isclose", "maths.isclose")
    with pytest.raises(InputError, match=r"(?s)only 0 of 20 points for '2. Doubling'.*maths"):
        grade_lab(room.course, LAB)
    assert only(read_results(room.course, LAB)).total is None


def test_a_fault_in_grading_gives_no_mark_and_stops_nobody_else(room, monkeypatch):
    def mark(work, runs, student, is_personal):
        if student == "ann":
            raise OSError("made up")
        return real(work, runs, student, is_personal)

    real = batch.mark
    room.hand_in("ann")
    room.hand_in("bob")
    with monkeypatch.context() as patch:
        patch.setattr(batch, "mark", mark)
        ann, bob = grade_lab(room.course, LAB).outcomes
    assert (ann.status, ann.total, bob.total) == (Status.NOT_GRADED, None, 60)
    results = grade_lab(room.course, LAB)
    assert (results.graded_now, results.outcomes[0].total) == (1, 60)


def test_mistakes_in_the_call_are_named(room, tmp_path):
    with pytest.raises(InputError, match="no nbgrader_config.py"):
        Course.open(tmp_path)
    with pytest.raises(InputError, match="The labs are 'tiny'"):
        grade_lab(room.course, "tinny")
    with pytest.raises(InputError, match="no submission of tiny"):
        grade_lab(room.course, LAB)
    room.hand_in("ann")
    record = room.course.autograded(LAB, "ann") / "grading.json"
    record.parent.mkdir(parents=True)
    record.write_text(json.dumps({"version": 2}))
    with pytest.raises(InputError, match="later release"):
        read_results(room.course, LAB)
    (room.folder / "gradebook.db").write_text("not a database" * 100)
    with pytest.raises(InputError, match="gradebook cannot be used"):
        read_results(room.course, LAB)
    with pytest.raises(InputError, match="'workers'"):
        room.configure("c.Grading.workers = 0")


def test_the_settings_load_from_any_folder(root):
    code = "import sys; from traitlets.config import PyFileConfigLoader as Loader\n"
    code += "print(Loader(sys.argv[1]).load_config().CourseDirectory.root)"
    command = [sys.executable, "-c", code, root / "nbgrader_config.py"]
    assert subprocess.check_output(command, cwd="/", text=True).strip() == str(root.resolve())


def hand_in_class(room, size):
    for number in range(size):
        room.hand_in(f"s{number}", answer_1=f"mean = {3 + number % 2}")
    return {f"s{number}": 60 - 10 * (number % 2) for number in range(size)}


def totals(results):
    assert {outcome.status for outcome in results.outcomes} == {Status.GRADED}
    return {student: outcome.total for student, outcome in by_student(results).items()}


@pytest.mark.parametrize("stage", ["write_autograded", "write_record"])
def test_a_run_stopped_between_its_writes_is_finished_by_the_next(room, monkeypatch, stage):
    def stop(*arguments):
        if stage == "write_autograded" or not arguments[1].failure:
            raise KeyboardInterrupt
        real(*arguments)

    real, expected = getattr(batch, stage), hand_in_class(room, 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batch, stage, stop)
        grade_lab(room.course, LAB)
    assert {outcome.total for outcome in read_results(room.course, LAB).outcomes} == {None}
    assert totals(grade_lab(room.course, LAB)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("sign", ["gradebook.db", "autograded/s0", "autograded/s13"])
def test_a_killed_run_leaves_no_process_and_the_next_finishes_it(room, sign):
    expected = hand_in_class(room, 20)
    with subprocess.Popen(COMMAND, cwd=room.folder) as run:
        while not (room.folder / sign).exists():
            assert run.poll() is None
            time.sleep(0.002)
        started = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    _, alive = psutil.wait_procs(started, timeout=60)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    assert totals(grade_lab(room.course, LAB)) == expected


@pytest.mark.parametrize("busy", ["server", "kernel"])
def test_ctrl_c_leaves_nothing_behind_and_the_next_run_finishes(room, tmp_path_factory, busy):
    """The busy process would go on for ten minutes."""
    scratch, modules = tmp_path_factory.mktemp("scratch"), tmp_path_factory.mktemp("modules")
    stall = "import pathlib, time; pathlib.Path({!r}).touch(); time.sleep(600)"
    expected = hand_in_class(room, 2)
    if busy == "server":
        (modules / "stalling.py").write_text(stall.format(str(scratch / "stalled")))
        room.correct('"mean = 3', '"import stalling; mean = 3')
    else:
        room.hand_in("s1", answer_1=stall.format("stalled"))
    environment = os.environ | {"TMPDIR": str(scratch), "PYTHONPATH": str(modules)}
    # A test run that was started in the background ignores Ctrl+C, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(COMMAND, cwd=room.folder, env=environment, preexec_fn=heed) as run:
        while not any("stalled" in files for _, _, files in os.walk(scratch)):
            assert run.poll() is None
            time.sleep(0.01)
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(signal.SIGINT)
        assert run.wait(20) == 130
    assert not [process for process in started if process.is_running()]
    assert {path.name for path in scratch.iterdir()} <= {"stalled"}
    if busy == "server":
        room.correct("import stalling; ", "")
    hand_in_class(room, 2)
    assert totals(grade_lab(room.course, LAB)) == expected


def test_a_kernel_that_dies_before_its_first_copy_loses_only_those_cells(room):
    dying = insert("import os\nos._exit(0)", before="answer_1")
    room.hand_in(
        "ann", insert("three = 3", before="answer_1"), dying, dying, answer_1="mean = three"
    )
    outcome = only(grade_lab(room.course, LAB))
    assert outcome.total == 60
    assert outcome.reasons == ("a cell in '1. The mean' stopped the kernel",)


def test_the_module_that_commands_leave_out_checks_no_format_of_a_notebook():
    code = (
        "from course_utils.cli import app\n"
        "app(['grade', '--help'], standalone_mode=False)\n"
        "import nbgrader, jsonschema\n"
        "print(*jsonschema.FormatChecker.checkers)"
    )
    formats = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "uri" in formats and "iri" not in formats
    folders = [Path(package.__file__).parent for package in (nbformat, nbgrader.nbgraderformat)]
    schemas = [path.read_text("utf-8") for folder in folders for path in folder.rglob("*.json")]
    assert schemas and not [schema for schema in schemas if '"iri' in schema]


@pytest.mark.slow
def test_two_runs_at_once_grade_each_submission_once(room):
    expected = hand_in_class(room, 8)
    runs = [subprocess.Popen(COMMAND, cwd=room.folder, stdout=subprocess.PIPE) for _ in range(2)]
    said = sorted(run.communicate()[0].decode().splitlines()[0] for run in runs)
    assert said == [
        "tiny: 0 submissions done, 8 unchanged.",
        "tiny: 8 submissions done, 0 unchanged.",
    ]
    assert totals(read_results(room.course, LAB)) == expected


@pytest.mark.slow
def test_a_busy_machine_does_not_time_out_a_right_answer(room):
    """Six kernels share one core, so each takes far longer than its limit by the clock."""
    room.configure("c.Grading.cell_seconds = 1\nc.Grading.workers = 6")
    work = (
        "import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end:\n    pass"
    )
    for number in range(6):
        room.hand_in(f"s{number}", answer_1=f"{work}\nmean = 3")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert set(totals(grade_lab(room.course, LAB)).values()) == {60}
    finally:
        os.sched_setaffinity(0, cores)
