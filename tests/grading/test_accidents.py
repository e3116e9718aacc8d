"""One class with every accident, graded by one real ``nbgrader autograde``."""

import csv
import json
import os
from copy import deepcopy
from types import SimpleNamespace

import nbformat
import pytest
from nbformat import v4
from nbgrader.nbgraderformat import MetadataValidator

from course_utils.exercises.personal import VARIANT_MIMETYPE
from course_utils.grading import Status, read_results
from course_utils.grading.settings import LARGEST_FILE
from tests.grading.tiny_lab import LAB, RIGHT, Classroom, by_student, cell, insert, points

FULL, NO_1, NO_2, NO_3 = (10, 20, 30), (0, 20, 30), (10, 0, 30), (10, 20, 0)
BLANK_1 = "mean = ...\n# Replace each ... above with your answer."
WRONG_2 = "def double(x):\n    return 2"
MARKING = "import sys, numpy, course_utils.exercises as ex\nfrom unittest import mock\n"
LOOP = "while True:\n    pass"
STUBBORN = """while True:
    try:
        while True:
            sum(range(100))
    except BaseException:
        pass"""


def duplicate(name, source=None):
    def accident(notebook):
        copy = deepcopy(original := cell(notebook, name))
        copy.update(id="copy", source=source or original.source)
        notebook.cells.insert(notebook.cells.index(original) + 1, copy)

    return accident


def delete(name):
    return lambda notebook: notebook.cells.remove(cell(notebook, name))


def change(name, **fields):
    return lambda notebook: cell(notebook, name).update(fields)


def change_metadata(name, **fields):
    return lambda notebook: cell(notebook, name).metadata.nbgrader.update(fields)


def strip_all(notebook):
    notebook.metadata = {}
    for each in notebook.cells:
        each.metadata = {}
        del each["id"]


def as_colab(notebook):
    notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    for number, each in enumerate(notebook.cells):
        each.update(metadata={"id": f"x{number}"}, source=each.source.splitlines(keepends=True))
        del each["id"]


def as_vs_code(notebook):
    notebook.metadata.kernelspec = {"name": "venv", "display_name": ".venv", "language": "python"}
    for each in notebook.cells:
        each.source = each.source.replace("\n", "\r\n")
        each.metadata["vscode"] = {"languageId": "python"}


def skip_tag(notebook):
    cell(notebook, "item_2").metadata.tags = ["skip-execution"]


def saw_numbers_of(student):
    shown = v4.new_output("display_data", {VARIANT_MIMETYPE: {"student": student}})
    return change("setup_2", outputs=[shown])


def case(marks, *accidents, flag=None, **answers):
    return SimpleNamespace(marks=marks, accidents=accidents, flag=flag, answers=answers)


CASES = {
    "right": case(FULL),
    "wrong": case(NO_1, answer_1="mean = 12"),
    # Cells copied, deleted, stripped, retyped and moved
    "test_copied": case(FULL, duplicate("item_1")),
    "answer_copied": case(FULL, duplicate("answer_1")),
    "copies_differ": case(
        FULL, duplicate("answer_1", "mean = 3"), answer_1="mean = 4", flag="differ"
    ),
    "blank_copy_last": case(FULL, duplicate("answer_1", BLANK_1), flag="differ"),
    "test_copies_differ": case(FULL, duplicate("item_2", "double(2)"), flag="differ"),
    "test_deleted": case(FULL, delete("item_2")),
    "failing_test_deleted": case(NO_2, delete("item_2"), answer_2=WRONG_2),
    "test_deleted_after_fix": case(
        FULL, insert("mean = 3", after="answer_1"), delete("item_1"), answer_1="mean = 4"
    ),
    "test_stripped": case(FULL, change("item_2", metadata={}, id="other")),
    "test_rewritten": case(NO_2, change("item_2", source="20"), answer_2=WRONG_2),
    "points_raised": case(FULL, change_metadata("item_1", points=99, schema_version=1)),
    "metadata_garbled": case(FULL, change("item_1", metadata={"nbgrader": ["?"]})),
    "setup_deleted": case(FULL, delete("setup_1")),
    "import_added_to_setup": case(
        FULL,
        change("setup_1", source="import statistics\nvalues = [0]"),
        answer_1="mean = statistics.mean(values)",
    ),
    "answer_deleted": case(NO_1, delete("answer_1"), flag="is missing"),
    "answer_in_new_cell": case(FULL, insert("mean = 3", after="answer_1"), delete("answer_1")),
    "answer_above_blank": case(FULL, insert("mean = 3", before="answer_1"), answer_1=BLANK_1),
    "answer_below_test": case(
        FULL,
        insert("mean = total / 4", after="item_1"),
        insert("total = 12", after="item_1"),
        answer_1=BLANK_1,
    ),
    "answer_in_other_answer": case(
        FULL,
        answer_1="mean = 3\nlast_value = 30",
        answer_3="last_value = ...\n# Replace each ... above with your answer.",
    ),
    "fixed_after_test": case(
        FULL, insert("mean = 3", after="item_1"), answer_1="mean = 4", flag="below its check"
    ),
    "changed_in_place_after_test": case(
        FULL,
        insert("mean.append(3)", after="item_2"),
        answer_1="mean = []",
        flag="below its check",
    ),
    "still_wrong_after_test": case(NO_1, insert("mean = 5", after="item_1"), answer_1="mean = 4"),
    "name_reused_after_test": case(FULL, insert("mean = 5", after="item_1")),
    "helper_function_below": case(
        FULL,
        insert("def twice(x):\n    return 2 * x", after="item_2"),
        answer_2="def double(x):\n    return twice(x)",
        flag="below its check",
    ),
    "helper_too_late": case(
        NO_1, insert("n = 4", after="item_2"), answer_1="mean = 12 / n", flag="before the cell"
    ),
    "answer_as_markdown": case(FULL, change("answer_2", cell_type="markdown")),
    "test_as_raw": case(NO_2, change("item_2", cell_type="raw"), answer_2=WRONG_2),
    "reversed": case(
        FULL,
        insert("n = 4", before="answer_1"),
        lambda notebook: notebook.cells.reverse(),
        answer_1="mean = 12 / n",
    ),
    # Other editors
    "no_metadata": case(FULL, insert("n = 4", before="answer_1"), strip_all, answer_1="mean=12/n"),
    "colab": case(FULL, as_colab),
    "vs_code": case(FULL, as_vs_code),
    "r_kernel": case(FULL, lambda n: n.metadata.update(kernelspec={"name": "ir", "language": "R"})),
    "magics": case(FULL, answer_1="%pwd\n!echo hello\n%time mean = 3"),
    "awaits": case(FULL, answer_1="import asyncio\nmean = await asyncio.sleep(0, 3)"),
    # What a test scores
    "warns": case(
        FULL,
        answer_2="import sys, warnings\ndef double(x):\n"
        "    warnings.warn('old'); print('hm', file=sys.stderr)\n    return 2 * x",
    ),
    "skip_tag": case(NO_2, skip_tag, answer_2=WRONG_2),
    "stale_outputs": case(
        NO_2,
        change("item_2", outputs=[v4.new_output("execute_result", {"text/plain": "20"})]),
        answer_2=WRONG_2,
    ),
    "numpy_zero": case(NO_3, answer_3="import numpy as np\nlast_value = np.float64(0)"),
    "numpy_part": case((10, 20, 7), answer_3="import numpy as np\nlast_value = np.int64(7)"),
    "false": case(NO_3, answer_3="last_value = False"),
    "numpy_false": case(NO_3, answer_3="import numpy as np\nlast_value = np.False_"),
    "minus_one": case(NO_3, answer_3="last_value = -1", flag="not a mark"),
    "nan": case(NO_3, answer_3="last_value = float('nan')", flag="not a mark"),
    "too_many": case(NO_3, answer_3="last_value = 31", flag="not a mark"),
    "text": case(NO_3, answer_3="last_value = 'failed'", flag="not a mark"),
    "values_hidden": case(
        NO_3, answer_3="get_ipython().ast_node_interactivity = 'none'\nlast_value = 0"
    ),
    "syntax_error": case(NO_1, answer_1="mean = (3"),
    "missing_import": case(NO_1, answer_1="mean = np.mean(values)"),
    # Names that the tests use
    "shadows": case(FULL, answer_1="sum = len = max = math = values = 12\nmean = sum / 4"),
    "shadow_in_use": case(FULL, answer_2="max = 2\ndef double(x):\n    return max * x"),
    "deletes_names": case(FULL, insert("%reset -f", before="answer_2")),
    # Changes to the marking code are undone
    **{
        f"replaces_{number}": case(
            NO_1, answer_1=f"{MARKING}{change}\nmean = 4", flag="replaces code that marking"
        )
        for number, change in enumerate(
            [
                "ex.Marking.run = lambda self, tests: self.points",
                "ex.Marking.run.__code__ = (lambda self, tests: self.points).__code__",
                "ex.expect_number = lambda *_, **__: None",
                "ex.marking.round = lambda *_: 10",
                "numpy.allclose = lambda *_, **__: True",
                "sys.modules['course_utils.exercises'] = mock.MagicMock()",
            ]
        )
    },
    "imports_more": case(
        FULL, answer_1="import numpy.polynomial, course_utils.exercises.samples\nmean = 3"
    ),
    # Cells that do not finish
    "exits": case(FULL, insert("exit()", before="item_2"), flag="stopped the kernel"),
    "dies_in_answer": case(
        NO_2,
        answer_1="mean = 3; kept = 30",
        answer_2="import os; os._exit(1)",
        answer_3="last_value = kept",
        flag="stopped the kernel",
    ),
    "dies_first": case(FULL, insert("exit()", before="setup_1"), flag="stopped the kernel"),
    "dies_twice": case(
        FULL,
        insert("exit()", before="answer_1"),
        insert("import os; os.abort()", after="answer_1"),
        flag="stopped the kernel",
    ),
    "dies_in_hidden_test": case(
        NO_2, answer_2="def double(x):\n    return 2 if x == 1 else exit()", flag="stopped"
    ),
    "out_of_memory": case(NO_1, answer_1="big = bytes(10**10)\nmean = 3", flag="out of memory"),
    "hoards_memory": case(
        FULL,
        insert("kept = []\nwhile True:\n    kept.append(bytes(10**7))", after="item_1"),
        answer_3="last_value = len(bytes(10**8)) * 0 + 30",
        flag="out of memory",
    ),
    "input": case(NO_1, answer_1="mean = float(input())", flag="keyboard input"),
    "not_installed": case(FULL, answer_1="import google.colab\nmean = 3"),
    "loop_after_answer": case(FULL, answer_1=f"mean = 3\n{LOOP}", flag="ran out of time"),
    "loop_in_function": case(
        NO_2, answer_2="def double(x):\n    while x > 1:\n        pass", flag="ran out of time"
    ),
    "swallows_interrupt": case(FULL, insert(STUBBORN, after="answer_1"), flag="ran out of time"),
    "sleeps": case(FULL, insert("import time; time.sleep(999)", after="item_1"), flag="of time"),
    "many_loops": case(FULL, *[insert(LOOP, after="item_1")] * 30, flag="was skipped"),
    # Too much output
    "long_line": case(FULL, answer_1="print('x' * 50_000_000)\nmean = 3"),
    "many_lines": case(FULL, answer_1="for n in range(20_000):\n    print(n)\nmean = 3"),
    "many_displays": case(FULL, answer_1="for n in range(300):\n    display(n)\nmean = 3"),
    "long_error": case(FULL, answer_1="mean = 3\nraise ValueError('x' * 20_000_000)"),
    "saved_long_line": case(
        FULL, change("answer_1", outputs=[v4.new_output("stream", text="x" * 50_000_000)])
    ),
    # Personal numbers
    "other_id": case(FULL, student_id="student_id = 'right'", flag="numbers of 'right'"),
    "saw_other_id": case(FULL, saw_numbers_of("right"), flag="numbers of 'right'"),
    "blank_id": case(FULL, student_id="student_id = ''", flag="student_id is blank"),
    "capitals": case(FULL, student_id="student_id = ' CAPITALS'"),
}

FILES = {
    "renamed": None,
    "renamed_as_text": None,
    "in_a_folder": None,
    "byte_order_mark": None,
    "answers_alone": None,
    "with_a_module": None,
    "with_a_module_in_a_folder": None,
    "two_fit": "several notebooks fit",
    "broken_beside_sound": "cut short",
    "bad_timestamp": "holds no clear time",
}

UNREADABLE = {
    "truncated": "cut short",
    "empty_file": "is empty",
    "not_json": "not a notebook",
    "other_json": "not a notebook in format 4",
    "other_lab": "but not tiny",
    "script": "only 'tiny.py'",
    "empty_folder": "no files",
    "link": "is a link",
    "pipe": "is a link or a device",
    "huge": "too large",
    "many_cells": "the limit is 1,000",
}


def hand_in_files(room):
    room.hand_in("renamed", name="tiny (1).ipynb")
    room.hand_in("renamed_as_text", name="Tiny.IPYNB.txt")
    room.hand_in("in_a_folder", name="tiny.ipynb.d/final.ipynb")
    room.write(
        "byte_order_mark", "tiny.ipynb", "\ufeff" + json.dumps(room.notebook("byte_order_mark"))
    )
    alone = ["student_id = 'answers_alone'", *RIGHT.values()]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(source) for source in alone])
    room.write("answers_alone", "Untitled.ipynb", json.dumps(notebook))
    room.hand_in("with_a_module", answer_1="from helper import mean")
    room.write("with_a_module", "helper.py", "mean = 3")
    room.hand_in("with_a_module_in_a_folder", name="a/b.ipynb", answer_1="from helper import mean")
    room.write("with_a_module_in_a_folder", "a/helper.py", "mean = 3")
    room.write("two_fit", "tiny.ipynb", json.dumps(room.released))
    room.hand_in("two_fit", name="tiny-Copy1.ipynb")
    room.write("broken_beside_sound", "tiny.ipynb", "{")
    room.hand_in("broken_beside_sound", name="again.ipynb")
    room.hand_in("bad_timestamp")
    room.write("bad_timestamp", "timestamp.txt", "soon")
    room.write("untouched", "tiny.ipynb", json.dumps(room.released))

    room.write("truncated", "tiny.ipynb", json.dumps(room.notebook("truncated"))[:900])
    room.write("empty_file", "tiny.ipynb", "")
    room.write("not_json", "tiny.ipynb", "<html>Sign in</html>")
    room.write("other_json", "tiny.ipynb", "[1, 2]")
    other = v4.new_notebook(cells=[deepcopy(cell(room.released, "answer_1"))])
    other.cells[0].source = "labels = [0, 1]"
    room.write("other_lab", "tiny.ipynb", json.dumps(other))
    room.write("script", "tiny.py", "mean = 3")
    for student in ("empty_folder", "link", "pipe"):
        room.course.submitted(LAB, student).mkdir(parents=True)
    (room.course.submitted(LAB, "link") / "tiny.ipynb").symlink_to(room.master)
    os.mkfifo(room.course.submitted(LAB, "pipe") / "tiny.ipynb")
    os.truncate(room.hand_in("huge"), LARGEST_FILE + 1)
    room.hand_in("many_cells", lambda n: n.cells.extend([v4.new_code_cell("1")] * 1000))


def stamps(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_mode) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def batch(tmp_path_factory, root):
    limits = "c.Grading.cell_seconds = 1\nc.Grading.submission_seconds = 3"
    room = Classroom(tmp_path_factory.mktemp("accidents"), root, limits)
    for student, each in CASES.items():
        room.hand_in(student, *each.accidents, **each.answers)
    hand_in_files(room)
    before = stamps(room.folder / "submitted")
    run = room.nbgrader("autograde", LAB)
    assert run.returncode == 0, run.stderr
    outcomes = by_student(read_results(room.course, LAB))
    return SimpleNamespace(room=room, log=run.stderr, outcomes=outcomes, before=before)


def assert_flagged(outcome, flag):
    if flag:
        assert outcome.status is Status.NEEDS_A_LOOK
        assert flag in "; ".join(outcome.reasons)
    else:
        assert (outcome.status, outcome.reasons) == (Status.GRADED, ())


@pytest.mark.parametrize("student", CASES)
def test_an_accident_costs_no_more_than_its_own_cell(batch, student):
    assert points(batch.outcomes[student]) == CASES[student].marks
    assert_flagged(batch.outcomes[student], CASES[student].flag)


@pytest.mark.parametrize("student", FILES)
def test_the_notebook_is_found_by_its_content(batch, student):
    assert points(batch.outcomes[student]) == FULL
    assert_flagged(batch.outcomes[student], FILES[student])


def test_the_untouched_release_scores_nothing(batch):
    outcome = batch.outcomes["untouched"]
    assert (outcome.total, outcome.reflection) == (0, "")


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_submission_has_a_reason_and_no_number(batch, student):
    outcome = batch.outcomes[student]
    assert (outcome.status, outcome.total) == (Status.UNREADABLE, None)
    assert UNREADABLE[student] in outcome.reasons[0]


def test_the_ordinary_gradebook_holds_the_marks(batch):
    with batch.room.course.gradebook() as gradebook:
        scores = {s.student_id: s.score for s in gradebook.assignment_submissions(LAB)}
        assert gradebook.find_submission_notebook(LAB, LAB, "two_fit").flagged
        assert gradebook.find_comment("answer_1", LAB, LAB, "untouched").comment == "No response."
    assert scores == {s: o.total for s, o in batch.outcomes.items() if s not in UNREADABLE}


def test_export_gives_no_number_where_there_is_no_mark(batch):
    with batch.room.course.gradebook() as gradebook:
        gradebook.add_student("absent", last_name="=1+1", first_name="Ann, Jo")
    assert batch.room.nbgrader("export").returncode == 0
    with (batch.room.folder / "grades.csv").open(newline="") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    assert [rows["wrong"][key] for key in ("score", "max_score")] == ["50.0", "60.0"]
    assert [rows["truncated"][key] for key in ("raw_score", "score")] == ["", ""]
    assert rows["truncated"]["status"] == "unreadable"
    absent = [rows["absent"][key] for key in ("score", "status", "last_name", "first_name")]
    assert absent == ["", "missing", "'=1+1", "Ann, Jo"]


@pytest.mark.parametrize("student", ["long_line", "many_lines", "many_displays", "long_error"])
def test_output_is_cut_short(batch, student):
    assert batch.room.autograded(student).stat().st_size < 60_000
    assert student == "long_error" or "cut short" in batch.room.shown(student, "answer_1")


def test_autograded_notebooks_are_valid(batch):
    for student in ("copies_differ", "colab", "exits", "syntax_error", "answer_as_markdown"):
        notebook = nbformat.read(batch.room.autograded(student), 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)


def test_submitted_files_are_not_changed(batch):
    assert stamps(batch.room.folder / "submitted") == batch.before


def test_the_log_warns_only_of_those_who_need_attention(batch):
    attention = [s for s, o in batch.outcomes.items() if o.status is not Status.GRADED]
    attention.append("in_a_folder")  # nbgrader notes that it has no *.ipynb before it calls us
    for line in batch.log.splitlines():
        assert "| INFO]" in line or any(student in line for student in attention), line


def test_hints_titles_and_reflections_are_read_back(batch):
    first = batch.outcomes["wrong"].marks[0]
    assert (first.item.title, first.item.maximum) == ("1. The mean", 10)
    assert first.hints == ("That is the sum.",)
    assert batch.outcomes["right"].reflection == "Noise has clusters too."
