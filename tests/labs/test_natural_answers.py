"""Right answers and mistakes, model-written and model-labelled from the student's folder."""

import json
import tarfile
from itertools import zip_longest
from pathlib import Path

import pytest

from course_utils.grading import Course, grade_lab
from course_utils.grading.autograde.simulate import Answers, copy_course, hand_in

LINES = Path(__file__).with_name("natural_answers.jsonl").read_text(encoding="utf-8").splitlines()
ANSWERS = [json.loads(line) for line in LINES]
PERSONAL = ("lab1_clustering", "project")


@pytest.mark.slow
@pytest.mark.parametrize("lab", sorted({answer["lab"] for answer in ANSWERS}))
def test_each_is_marked_rightly_whatever_the_other_answers_are(root, tmp_path, lab):
    copy_course(root, tmp_path, [lab])
    with tarfile.open(Path(__file__).with_name("class_0_1_0.tar.xz")) as stored:
        handed_out = [file for file in stored if file.name.startswith(f"release/{lab}/")]
        stored.extractall(tmp_path, handed_out, filter="data")  # if 0.1.0 had this lab
    by_cell = {}
    for answer in (a for a in ANSWERS if a["lab"] == lab):
        by_cell.setdefault(answer["cell"], []).append(answer)
    notebooks = [list(filter(None, answers)) for answers in zip_longest(*by_cell.values())]
    for number, answers in enumerate(notebooks):
        write = {answer["cell"]: answer["source"] for answer in answers}
        write |= {"student_id": "student_id = 'student'"} if lab in PERSONAL else {}
        hand_in(tmp_path, lab, Answers("natural", write), f"s{number:02}")

    outcomes = grade_lab(Course.open(tmp_path), lab).outcomes
    for answers, outcome in zip(notebooks, outcomes, strict=True):
        lost = {m.item.id for m in outcome.marks if m.hints}
        wrong = {a["cell"].replace("answer", "item") for a in answers if not a["right"]}
        assert lost == wrong, [answer["what"] for answer in answers]
