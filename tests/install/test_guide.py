"""The instructor's guide, command by command, from week one to final grades."""

import re
import sys
import zipfile

import nbformat
import pandas as pd
import pytest

from course_utils.grading.autograde.simulate import read_answers, simulated_notebook
from tests.classroom.test_hand_in import zipped
from tests.classroom.test_term import course
from tests.install.support import clone_working_tree, run, without_python_settings

pytestmark = pytest.mark.install
LAB_1, LAB_2 = "lab1_clustering", "lab2_from_scratch"
NUMBERS = {"ada": 101, "ben": 102, "cleo": 103, "dev": 104}


def download(clone, lab, answers, late=()):
    """Canvas's zip file."""
    known, files = {each.name: each for each in read_answers(clone, lab)}, {}
    for student, kind in answers.items():
        name = f"test{student}_{'LATE_' * (student in late)}{NUMBERS[student]}_900{len(files)}"
        notebook = simulated_notebook(clone, lab, known[kind], student)
        files[f"{name}_{lab}.ipynb"] = nbformat.writes(notebook)
    (clone / "downloaded" / f"{lab[:4]}.zip").write_bytes(zipped(files))
    return sorted(files)


def test_a_term(root, tmp_path, monkeypatch):
    clone = clone_working_tree(root, tmp_path / "clone")
    monkeypatch.chdir(clone)
    (clone / "downloaded").mkdir()
    rows = [f'"Test, {student}",{number},{student},A' for student, number in NUMBERS.items()]
    (clone / "downloaded/class.csv").write_text(
        "\n".join(["Student,ID,SIS Login ID,Section", *rows])
    )
    first = {"ada": "forgot_to_square", "ben": "right", "cleo": "right"}
    uploads = download(clone, LAB_1, first, late=["ben", "cleo"])
    download(clone, LAB_2, {"ada": "right", "ben": "blank", "dev": "right"})

    guide = (clone / "docs/teaching.md").read_text(encoding="utf-8")
    steps = guide.split("## A term, step by step")[1].split("\n## ")[0]
    for command in re.findall(r"(?m)^course (.+)$", steps):
        course(command)

    marks = pd.read_csv("reports/term/marks.csv", index_col="student")
    assert marks["total"].to_dict() == {"ada": 96, "ben": 32, "cleo": 40, "dev": 100}
    assert "needs a look" not in marks.to_string()
    for_canvas = pd.read_csv("reports/term/canvas.csv")["term"].tolist()
    assert for_canvas[1:] == ["96%", "32%", "40%", "100%"]
    with zipfile.ZipFile(f"reports/{LAB_1}/feedback.zip") as feedback:
        assert sorted(feedback.namelist()) == uploads

    run(sys.executable, "-m", "venv", student := tmp_path / "student")
    wheels = sorted((clone / "dist").iterdir())
    for wheel, labs in zip(wheels, [[LAB_1], [LAB_1, LAB_2]], strict=True):
        pip = [student / "bin/python", "-m", "pip", "install", "--no-deps", "--no-compile"]
        assert "Successfully installed" in run(*pip, wheel, env=without_python_settings())
        (package,) = student.glob("lib/*/site-packages/course_utils")
        assert sorted(lab.name for lab in (package / "materials/release").iterdir()) == labs
        assert not any(b"BEGIN SOLUTION" in path.read_bytes() for path in package.rglob("*.ipynb"))
        assert (package / "classroom/student/handed_out_0_1_0.json").exists()
