"""A line that works only on the student's computer costs nothing, and earns nothing."""

import itertools

import pytest

from course_utils.grading import Status, grade_lab, write_feedback
from tests.grading.tiny_lab import LAB, Classroom, by_student, insert, points

MISSING = "/no/such/desktop"
LINES = [
    "%matplotlib widget",
    "%matplotlib qt",
    "%load_ext not_installed",
    "%no_such_magic 2",
    "%pip install not_installed",
    "%conda install not_installed",
    "!pip install -q not_installed",
    "import not_installed as ni\nni.set_theme()\ncolours = ni.palette()\nprint(colours[0])",
    "from not_installed import *\nset_theme()",
    "from google.colab import drive, files\ndrive.mount('/content/drive')",
    "import not_installed, statistics\nassert statistics.mean([1]) == 1",
    "from math import not_in_this_version, floor\nassert floor(1.5) == 1",
    "import matplotlib\nmatplotlib.use('no_such_backend')",
    "import os, not_installed\nos.environ['A'] = not_installed.a\nos.getcwd()",
    f"import os\nos.chdir('{MISSING}')",
    f"with open('{MISSING}/out.txt', 'w') as file:\n    file.write('3')",
    f"values = open('{MISSING}/my_copy.txt').read()\nassert len(values) == 4",
    f"try:\n    open('{MISSING}')\nexcept OSError as error:\n    raise ValueError from error",
    "import socket\nsocket.create_connection(('127.0.0.1', 0))",
]
PLACES = {"above": "{line}\nmean = {mean}", "below": "mean = {mean}\n{line}"}
EVERY_WAY = list(itertools.product(range(len(LINES)), PLACES, (3, 12)))
CELL_MAGICS = ["%%time", "%%capture", "%%not_installed"]

LOAD = f"float(open('{MISSING}/mean.txt').read())"
#: What the answer would be on the student's computer is unknown, so the 3 must not count.
UNKNOWN = [
    f"mean = 3\nmean = {LOAD}",
    f"mean = 3\nmean += {LOAD}",
    f"mean = 3\n%time mean = {LOAD}",
    "mean = 3\nfrom my_module import mean",
    "import my_module\nmean = 3\nmean = my_module.fix(mean)",
    f"mean = [3]\nmean[0] = {LOAD}",
    f"mean = [3]\nmean.append({LOAD})",
    f"n = 4\nn = {LOAD}\nmean = 12 / n",
    f"for mean in (3, 4):\n    open('{MISSING}/log', 'w')",
    f"def fix():\n    global mean\n    mean = {LOAD}\nmean = 3\nfix()",
]


@pytest.fixture(scope="module")
def batch(tmp_path_factory, root):
    room = Classroom(tmp_path_factory.mktemp("skipped"), root)
    room.correct("import math", "import math, matplotlib")
    room.released.cells[1].source = "import math, matplotlib\nvalues = [1, 2, 3, 6]"
    for number, place, mean in EVERY_WAY:
        answer = PLACES[place].format(line=LINES[number], mean=mean)
        room.hand_in(f"{number}_{place}_{mean}", answer_1=answer)
    for number, answer in enumerate(UNKNOWN):
        room.hand_in(f"unknown_{number}", answer_1=answer)
    for magic in CELL_MAGICS:
        room.hand_in(magic[2:], answer_1=f"{magic}\nimport not_installed\nmean = 3")
    room.hand_in("set_again", answer_1=f"n = {LOAD}\nn = 1\nmean = 12 / n")
    room.hand_in("saved", answer_1=f"mean = 12\nprint(mean, file=open('{MISSING}/mean', 'w'))")
    room.hand_in("own_error", answer_1="1 / 0\nmean = 3")
    room.hand_in("own_name", answer_1="import not_installed\nprint(misspelt)\nmean = 3")
    room.hand_in("in_test", answer_2="def double(x):\n    import not_installed\n    return 2 * x")
    room.hand_in(
        "in_function",
        insert("import not_installed as ni", before="answer_1"),
        answer_2="def double(x):\n    return ni.times(2, x)",
    )
    room.outcomes = by_student(grade_lab(room.course, LAB))
    write_feedback(room.course, LAB)
    return room


@pytest.mark.parametrize(("number", "place", "mean"), EVERY_WAY)
def test_the_line_changes_no_mark_or_hint_and_the_student_is_told(batch, number, place, mean):
    student = f"{number}_{place}_{mean}"
    outcome = batch.outcomes[student]
    first = outcome.marks[0]
    assert (first.points, first.hints) == {3: (10, ()), 12: (0, ("That is the sum.",))}[mean]
    assert (points(outcome)[1:], outcome.status) == ((20, 30), Status.GRADED)
    assert "Lines that were skipped" in batch.page(student)


@pytest.mark.parametrize("magic", CELL_MAGICS)
def test_lines_are_skipped_inside_a_cell_magic(batch, magic):
    assert batch.outcomes[magic[2:]].total == 60


@pytest.mark.parametrize("number", range(len(UNKNOWN)))
def test_an_older_value_does_not_stand_in_for_a_skipped_one(batch, number):
    outcome = batch.outcomes[f"unknown_{number}"]
    assert (points(outcome), outcome.status) == ((0, 20, 30), Status.NEEDS_A_LOOK)
    assert "was skipped" in outcome.marks[0].hints[0]


@pytest.mark.parametrize("student", ["own_error", "own_name"])
def test_any_other_error_still_stops_the_cell(batch, student):
    outcome = batch.outcomes[student]
    assert (points(outcome), outcome.status) == ((0, 20, 30), Status.GRADED)


@pytest.mark.parametrize("student", ["in_test", "in_function"])
def test_nothing_is_skipped_in_a_test_cell(batch, student):
    outcome = batch.outcomes[student]
    assert (points(outcome), outcome.status) == ((10, 0, 30), Status.NEEDS_A_LOOK)
    assert "not_installed" in outcome.marks[1].hints[0]


@pytest.mark.parametrize("student", ["saved", "set_again"])
def test_a_skipped_line_is_not_blamed_for_a_wrong_answer(batch, student):
    assert batch.outcomes[student].marks[0].hints == ("That is the sum.",)
