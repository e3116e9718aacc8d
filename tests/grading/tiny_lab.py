"""A made-up lab of 60 points, and the means to hand it in with accidents."""

import json
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import v4
from nbgrader.apps import NbGraderAPI

from course_utils.grading import Course

LAB = "tiny"
HIDDEN_INPUT, HIDDEN_ANSWER = "7919", "15838"
RIGHT = {
    "answer_1": "mean = 3",
    "answer_2": "def double(x):\n    return 2 * x",
    "answer_3": "last_value = 30",
    "reflection": 'reflection = """Noise has clusters too."""',
}

ITEM_1 = """from course_utils.exercises import check_number
check_number(mean)
### BEGIN HIDDEN TESTS
from course_utils.exercises import Marking, expect_number
def _hidden(mark):
    with mark.part(10, "Add up, then divide."):
        expect_number(mean, sum(values) / len(values), mistakes={12: "That is the sum."})
Marking(10).run(_hidden)
### END HIDDEN TESTS"""
ITEM_2 = f"""double(1)
### BEGIN HIDDEN TESTS
assert double({HIDDEN_INPUT}) == {HIDDEN_ANSWER}, "wanted {HIDDEN_ANSWER}"
assert math.isclose(double(max(values)), 12)
### END HIDDEN TESTS"""
ITEM_3 = "### BEGIN HIDDEN TESTS\nlast_value\n### END HIDDEN TESTS"
PERSONAL = """from course_utils.exercises import personal_numbers
personal_numbers("centre", student_id)"""


def lab_cell(name, source, points=None, solution=False):
    cell = v4.new_code_cell(source, id=name)
    cell.metadata.nbgrader = {
        "grade": points is not None,
        "grade_id": name,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
    } | ({} if points is None else {"points": points})
    return cell


def answer_cell(name, blank, right=None):
    source = f"{blank}\n### BEGIN SOLUTION\n{right or RIGHT[name]}\n### END SOLUTION"
    return lab_cell(name, source, solution=True)


def essay_cell(name, points):
    """A written answer, marked by hand."""
    essay = v4.new_markdown_cell("### BEGIN SOLUTION\nBecause.\n### END SOLUTION", id=name)
    essay.metadata = lab_cell(name, "", points, solution=True).metadata
    return essay


def master():
    text = v4.new_markdown_cell
    cells = [
        text("# The tiny lab\n\nThree items.\n\nAnswer each one."),
        lab_cell("setup_1", "import math\nvalues = [1, 2, 3, 6]"),
        answer_cell("student_id", "student_id = ...", "student_id = 'instructor'"),
        lab_cell("setup_2", PERSONAL),
        text("## 1. The mean (10 points)\n\nWhat is the mean of `values`?"),
        answer_cell("answer_1", "mean = ..."),
        lab_cell("item_1", ITEM_1, 10),
        text("## 2. Doubling (20 points)\n\nWrite a function that doubles."),
        answer_cell("answer_2", "def double(x):\n    return ..."),
        lab_cell("item_2", ITEM_2, 20),
        text("## 3. A last value (30 points)\n\nThe test ends with this value."),
        answer_cell("answer_3", "last_value = ..."),
        lab_cell("item_3", ITEM_3, 30),
        answer_cell("reflection", 'reflection = """..."""'),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


class Classroom:
    """A course folder with our real nbgrader_config.py, a release, and no gradebook yet."""

    def __init__(self, folder, root, settings=""):
        self.folder = Path(folder)
        self.master = self.folder / "source" / LAB / f"{LAB}.ipynb"
        self.master.parent.mkdir(parents=True)
        nbformat.write(master(), self.master)
        shutil.copy(root / "nbgrader_config.py", self.folder)
        self.configure(f"c.Exchange.root = {str(self.folder / 'exchange')!r}\n{settings}")
        api = self.api()
        api.config.GenerateAssignment.no_database = True
        api.config.SaveCells.enabled = False
        result = api.generate_assignment(LAB)
        assert result["success"], result
        self.released = nbformat.read(self.folder / "release" / LAB / f"{LAB}.ipynb", 4)

    def configure(self, settings):
        with (self.folder / "nbgrader_config.py").open("a") as file:
            print(settings, file=file)
        self.course = Course.open(self.folder)

    def api(self):
        """What Formgrader's buttons call."""
        course = Course.open(self.folder)
        return NbGraderAPI(course.directory, config=course.config)

    def nbgrader(self, *arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def notebook(self, student, **answers):
        notebook = deepcopy(self.released)
        for name, source in ({"student_id": f"student_id = {student!r}"} | RIGHT | answers).items():
            cell(notebook, name).source = source
        return notebook

    def hand_in(self, student, *accidents, name=f"{LAB}.ipynb", **answers):
        """Right answers but for those given. Each accident then changes the notebook."""
        notebook = self.notebook(student, **answers)
        for accident in accidents:
            accident(notebook)
        return self.write(student, name, json.dumps(notebook))

    def write(self, student, name, text):
        path = self.course.submitted(LAB, student) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def correct(self, old, new):
        """Change the master after the release."""
        text = self.master.read_text()
        assert old in text
        self.master.write_text(text.replace(old, new))

    def set_points(self, name, points):
        notebook = nbformat.read(self.master, 4)
        cell(notebook, name).metadata.nbgrader.update(grade=True, points=points)
        nbformat.write(notebook, self.master)

    def mark_by_hand(self, student, item, score, comment=None):
        """As Formgrader does, also when Resolve is pressed."""
        with self.course.gradebook() as gradebook:
            grade = gradebook.find_grade(item, LAB, LAB, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                answer = item.replace("item", "answer")
                gradebook.find_comment(answer, LAB, LAB, student).manual_comment = comment
            gradebook.db.commit()

    def page(self, student):
        return (self.course.feedback(LAB, student) / f"{LAB}.html").read_text(encoding="utf-8")

    def autograded(self, student):
        return self.course.autograded(LAB, student) / f"{LAB}.ipynb"

    def shown(self, student, name):
        """The outputs of a cell, as JSON text."""
        return json.dumps(cell(nbformat.read(self.autograded(student), 4), name).outputs)


def cell(notebook, name):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == name)


def insert(source, before=None, after=None, kind="code"):
    def accident(notebook):
        position = notebook.cells.index(cell(notebook, before or after)) + bool(after)
        new = v4.new_code_cell if kind == "code" else v4.new_markdown_cell
        notebook.cells.insert(position, new(source))

    return accident


def by_student(results):
    return {outcome.student: outcome for outcome in results.outcomes}


def points(outcome):
    return tuple(mark.points for mark in outcome.marks)


def only(results):
    (outcome,) = results.outcomes
    return outcome
