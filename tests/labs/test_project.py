"""The project is well posed, and marked rightly, whatever the id."""

import re
from collections import Counter

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from course_utils.exercises import Marking, personal_numbers
from course_utils.exercises.personal import SEEN_VARIABLE
from course_utils.exercises.project import Project
from course_utils.grading import Course, Status, grade_lab
from course_utils.grading.autograde.simulate import Answers, copy_course, hand_in
from tests.labs.labs import ROOT

MASTER = nbformat.read(ROOT / "source/project/project.ipynb", 4)
CELLS = {cell.id: cell.source for cell in MASTER.cells if cell.cell_type == "code"}
RIGHT = [
    ("", ""),
    (".std()", ".std(ddof=0)"),
    (".shift().loc[test_start:]", ".loc[test_start:].shift()"),
]
WRONG = [
    (".shift()", "", "own label"),
    (".shift()", ".shift(-1)", "day after"),
    ("tracked.labels", "found.labels", "hindsight"),
    ("tracked.labels.shift()", "found.labels", "hindsight"),
    (".loc[test_start:]", "", "whole period"),
    ("np.sqrt(252)", "252", "Annualise"),
    ("after_calm, after_turbulent =", "after_turbulent, after_calm =", "wrong way round"),
]


def report(student):
    """The namespace of the master, run with this id and without its tests."""
    scope = {"__name__": "__main__", "student_id": student}
    for name, source in CELLS.items():
        if not name.startswith(("item", "student_id")):
            exec(source, scope)
    plt.close("all")
    return scope


def marked(scope, old="", new=""):
    """Item 1's share of its points after an edit and rounding, and its hints."""
    assert old in CELLS["answer_1"]
    exec(CELLS["answer_1"].replace(old, new), scope := dict(scope))
    scope |= {name: round(scope[name], 2) for name in ("after_calm", "after_turbulent")}
    exec(CELLS["item_1"].rpartition("Marking().run")[0], scope)
    return (mark := Marking(1)).run(scope["_hidden"]), " ".join(mark.hints)


def check_item_1(scope):
    assert [marked(scope, *edit) for edit in RIGHT] == [(1, "")] * len(RIGHT)
    for old, new, hint in WRONG:
        points, hints = marked(scope, old, new)
        assert (points, hint in hints) == (0, True), (scope["project"], new, hints)


@pytest.fixture(scope="module")
def instructor():
    return report("instructor")


def test_an_id_always_draws_the_same_project():
    others = ("AAPL", "BAC", "BBY", "HD", "JPM", "KO", "LLY", "MRK", "MSFT", "PEP", "PG", "WMT")
    assert personal_numbers("project", " Instructor ").case == Project("JNJ", others, 2010)
    drawn = [personal_numbers("project", f"s{number}").case for number in range(200)]
    assert len(set(drawn)) == 200
    assert all(len({case.stock, *case.others}) == 13 for case in drawn)


@pytest.mark.slow
def test_every_draw_is_well_posed_and_the_marking_guide_counts_rightly():
    counts = Counter()
    for number in range(40):
        scope = report(f"s{number}")
        assert scope["prices"].notna().all(axis=None)
        assert (
            scope["tracked"]
            .labels[scope["test_start"] :]
            .value_counts()[["calm", "turbulent"]]
            .min()
            >= 20
        )
        loss, skill = scope["losses"]["all test days"], scope["scores"]
        alone, _, with_peers = hedges = list(scope["hedges"].values())
        assert np.isfinite([*loss.values(), *hedges, *skill.values()]).all()
        check_item_1(scope)
        wins = [
            scope["after_turbulent"] > scope["after_calm"],
            loss["regimes"] < loss["constant"],
            loss["regimes"] < loss["EWMA"],
            with_peers > alone,
            bool(scope["choices"]["cMDA, tested"]),
            skill["cMDA, rank"] > 0,
            skill["cMDA, rank"] > skill["last month's volatility"],
            bool(scope["choices"]["cMDA, relevant"]),
            skill["cMDA, relevant"] > skill["last month's volatility"],
        ]
        counts.update(dict(enumerate(map(int, wins))))
    guide = (ROOT / "source/project.marking.md").read_text(encoding="utf-8")
    assert list(counts.values()) == list(map(int, re.findall(r"(?m)[a-zA-Z] \| (\d+) \|$", guide)))


@pytest.mark.slow
def test_a_changed_id_keeps_the_marks_for_figures_that_were_seen(instructor, monkeypatch):
    changed = instructor | {"student_id": "someone else"}
    assert marked(changed)[0] == 0
    monkeypatch.setenv(SEEN_VARIABLE, '[["instructor", ""]]')
    assert marked(changed) == (1, "")


@pytest.mark.slow
def test_the_selection_is_marked_alike_with_any_seed(instructor):
    for seed in range(8):
        options = f"rule=rule, n_runs={5 + 10 * seed}, random_state={seed}"
        exec(CELLS["answer_9"].replace("rule=rule", options), scope := dict(instructor))
        exec(CELLS["item_9"].rpartition("Marking().run")[0], scope)
        assert Marking(1).run(scope["_hidden"]) == 1


@pytest.mark.slow
def test_the_model_memo_quotes_the_masters_results(instructor):
    memo = next(cell.source for cell in MASTER.cells if cell.id == "memo")
    losses = instructor["losses"]
    scores = [*losses["all test days"].values(), losses[2020]["regimes"], losses[2020]["EWMA"]]
    scores += [skill for skill in instructor["scores"].values() if skill]
    quoted = [f"{score:.2f}" for score in scores] + instructor["peers"]
    quoted += [f"{share:.0%}" for share in instructor["hedges"].values()]
    quoted += [f"{instructor[name]:.1f}%" for name in ("after_calm", "after_turbulent")]
    assert [figure for figure in quoted if figure not in memo] == []
    assert 400 <= len(memo.split()) <= 600


@pytest.mark.slow
def test_the_memo_waits_for_its_mark_and_a_wrong_id_is_flagged(tmp_path):
    copy_course(ROOT, tmp_path, ["project"])
    blank = nbformat.read(ROOT / "release/project/project.ipynb", 4).cells[-2].source
    hand_in(tmp_path, "project", Answers("right"), "ada")
    borrowed = {"student_id": "student_id = 'ada'", "memo": blank}
    hand_in(tmp_path, "project", Answers("borrowed", borrowed), "ben")

    ada, ben = grade_lab(Course.open(tmp_path), "project").outcomes
    assert ada.total is None
    assert (ben.total, ben.status) == (70, Status.NEEDS_A_LOOK)
    assert "numbers of 'ada'" in " ".join(ben.reasons)
