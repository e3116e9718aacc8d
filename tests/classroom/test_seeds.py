"""A term's seeds change the personal numbers, and nobody gains by using another's."""

import json
import re
import shutil
import zipfile
from functools import partial
from itertools import count, permutations

import nbformat
import pandas as pd
import pytest
from nbformat import v4

from course_utils import InputError
from course_utils.classroom import release
from course_utils.classroom.hand_in import import_submissions
from course_utils.exercises import personal_numbers
from course_utils.exercises.personal import _DRAWS, SEED_VARIABLE, VARIANT_MIMETYPE
from course_utils.grading import grade_lab, read_results
from course_utils.grading.records import seeds
from course_utils.grading.records.enrolment import enrol
from course_utils.grading.records.seeds import SEED_LINES
from course_utils.grading.records.student import Student
from course_utils.grading.records.term_file import read_term
from tests.classroom.test_hand_in import zipped
from tests.classroom.test_term import course, work
from tests.grading.tiny_lab import LAB, Classroom, by_student, cell

KEY = 'sum(personal_numbers("centre", student_id).case.clusters[1])'
TEST = """### BEGIN HIDDEN TESTS
from course_utils.exercises import Marking, expect_personal
def _hidden(mark):
    with mark.part(10, "Add them."):
        expect_personal(mean, "centre", student_id, lambda case: (sum(case.clusters[1]), {}))
Marking().run(_hidden)
### END HIDDEN TESTS"""


@pytest.fixture
def room(root, tmp_path, monkeypatch):
    """The tiny lab, whose first item is marked on personal numbers. A wheel lists its labs."""
    room = Classroom(tmp_path / "course", root)
    master = nbformat.read(room.master, 4)
    cell(
        master, "answer_1"
    ).source = f"mean = ...\n### BEGIN SOLUTION\nmean = {KEY}\n### END SOLUTION"
    cell(master, "item_1").source = TEST
    nbformat.write(master, room.master)
    for name in ("pyproject.toml", "README.md", "course_utils/a.txt", "notebooks/a.txt"):
        (room.folder / name).parent.mkdir(exist_ok=True)
        (room.folder / name).touch()

    def build_wheel(stage, build):
        labs = sorted(path.name for path in stage.glob("release/*"))
        (stage / f"course-{build}.whl").write_text(" ".join(labs))
        return stage / f"course-{build}.whl"

    monkeypatch.setattr(release, "_build_wheel", build_wheel)
    drawn = (f"{number:010x}" for number in count(0xABCDE))  # two seeds' sums can agree by chance
    monkeypatch.setattr(seeds, "new_seed", lambda: next(drawn))
    monkeypatch.setattr(release, "new_seed", seeds.new_seed)
    monkeypatch.setattr(release, "check_lab", lambda course, master: [])
    return room


def seed_in(folder):
    (path,) = folder.glob("*.ipynb")
    source = cell(nbformat.read(path, 4), "student_id").source
    return "".join(re.findall(r'use_seed\("(\w+)"\)', source))


def released_seed(room, **options):
    public = room.folder.parent / "public"
    release.release_labs(room.course, [LAB], folder=public, **options)
    return seed_in(public / LAB)


def hand_in(room, student, typed, seed, *accidents, answer=KEY):
    """Right for the id and the seed that are typed, unless ``answer`` says otherwise."""
    source = f"student_id = {typed!r}"
    if seed:
        source += f"\nfrom course_utils.exercises import use_seed\nuse_seed({seed!r})"
    room.hand_in(student, *accidents, student_id=source, answer_1=f"mean = {answer}")


def saved(student, seed):
    def accident(notebook):
        note = {VARIANT_MIMETYPE: {"student": student, "seed": seed}}
        cell(notebook, "setup_2").outputs = [v4.new_output("display_data", note)]

    return accident


def totals(room):
    return {name: each.total for name, each in by_student(grade_lab(room.course, LAB)).items()}


@pytest.mark.parametrize("kind", _DRAWS)
def test_a_seed_changes_every_kind_of_number(kind, monkeypatch):
    def drawn(seed):
        monkeypatch.setenv(SEED_VARIABLE, seed)
        return [personal_numbers(kind, f"s{number}").case for number in range(100)]

    assert drawn("one") == drawn("one")
    assert sum(this == last for this, last in zip(drawn("one"), drawn("two"), strict=True)) < 5


def test_a_lab_keeps_its_seed_until_told_and_a_new_term_has_another(room):
    first = released_seed(room)
    assert first and released_seed(room) == first
    assert not seed_in(room.folder / "release" / LAB)
    second = released_seed(room, renew_seeds=True)
    assert read_term(room.course).labs[LAB].seeds == [first, second]
    (room.folder / "term.json").unlink()
    assert len({first, second, released_seed(room)}) == 3
    with pytest.raises(InputError, match="needs the name of the lab"):
        release.release_labs(room.course, [], renew_seeds=True)


def test_nbgraders_exchange_hands_out_the_same_seed(room):
    (room.folder / "exchange").mkdir()
    (room.folder / "exchange").chmod(0o777)
    assert room.nbgrader("release_assignment", LAB).returncode == 0
    seed = seed_in(room.folder / "exchange" / "clustering" / "outbound" / LAB)
    assert seed and released_seed(room) == seed


def test_own_numbers_count_and_others_do_not(room, monkeypatch):
    first = released_seed(room)
    second = released_seed(room, renew_seeds=True)
    monkeypatch.setenv(SEED_VARIABLE, first)

    def answer_of(student):
        return sum(personal_numbers("centre", student).case.clusters[1])

    hand_in(room, "early", "Early", first)
    hand_in(room, "later", "later", second)
    hand_in(room, "from_a_clone", "from_a_clone", "")
    hand_in(room, "slip", "silp", second)
    hand_in(
        room,
        "lost_the_seed",
        "lost_the_seed",
        "",
        saved("lost_the_seed", first),
        answer=answer_of("lost_the_seed"),
    )
    hand_in(room, "friend", "early", first)
    hand_in(room, "last_year", "alumna", "0123456789")
    hand_in(room, "before_seeds", "alumna", "")
    hand_in(room, "repeats", "repeats", "0123456789")
    # No sum is 0, so only the saved numbers of the friend could make this right.
    hand_in(
        room,
        "forged",
        "forged",
        first,
        saved("early", first),
        answer=f"0 if {KEY} == {answer_of('early')} else {answer_of('early')}",
    )

    honest = dict.fromkeys(["early", "later", "from_a_clone", "slip", "lost_the_seed"], 60)
    others = dict.fromkeys(["friend", "last_year", "before_seeds", "repeats", "forged"], 50)
    assert totals(room) == honest | others
    outcomes = by_student(grade_lab(room.course, LAB))
    assert {name for name in outcomes if outcomes[name].reasons} == {"slip", *others}
    assert len(outcomes["friend"].reasons) == 1
    assert "its id is a classmate's" in outcomes["friend"].marks[0].hints[0]
    assert grade_lab(room.course, LAB).graded_now == 0


def test_a_friend_who_hands_in_later_changes_nothing_in_the_end(room):
    seed = released_seed(room)
    hand_in(room, "copier", "friend", seed)
    assert totals(room) == {"copier": 60}
    hand_in(room, "friend", "friend", seed)
    assert totals(room) == {"copier": 50, "friend": 60}


@pytest.mark.parametrize("order", list(permutations(["release", "renew", "grade"])))
def test_a_copy_from_an_earlier_release_keeps_its_marks_in_any_order(room, order):
    (room.folder / "term.json").write_text(
        json.dumps({"version": 1, "labs": {}, "released": [LAB]})
    )
    hand_in(room, "ann", "ann", "")
    hand_in(room, "slip", "silp", "")
    steps = {
        "release": lambda: released_seed(room),
        "renew": lambda: released_seed(room, renew_seeds=True),
        "grade": lambda: totals(room),
    }
    for step in order:
        steps[step]()
    assert totals(room) == {"ann": 60, "slip": 60}


def test_an_exam_goes_out_only_when_it_is_named_and_never_in_a_wheel(room, tmp_path):
    shutil.copytree(room.master.parent, room.folder / "source" / "exam")
    public = tmp_path / "public"
    done = release.release_labs(room.course, [LAB, "exam"], folder=public)
    assert done.wheel.read_text() == LAB
    assert done.exams == [room.folder / "dist" / "exam"]
    assert seed_in(done.exams[0]) == seed_in(public / "exam") != seed_in(public / LAB)
    assert seed_in(room.folder / "release" / "exam") == seed_in(public / "exam")

    done = release.release_labs(room.course, [], folder=public)
    assert (done.wheel.read_text(), done.exams) == (LAB, [])
    assert not (public / "exam").exists()


def test_a_typed_number_counts_though_its_seed_was_since_deleted_or_updated(room, monkeypatch):
    first = released_seed(room)
    second = released_seed(room, renew_seeds=True)
    monkeypatch.setenv(SEED_VARIABLE, first)
    for student, seed in {"deleted": "", "updated": second}.items():
        answer = sum(personal_numbers("centre", student).case.clusters[1])
        hand_in(room, student, student, seed, answer=answer)
    hand_in(room, "wrong", "wrong", second, answer=-1)
    assert totals(room) == {"deleted": 60, "updated": 60, "wrong": 50}


@pytest.fixture
def exams(room, monkeypatch):
    """An exam that is over, and its resit. Gives a way to import right or wrong work for either."""
    monkeypatch.chdir(room.folder)
    enrol(room.course, [Student("ann"), Student("ben"), Student("cy")])
    sittings = ["exam", "exam_resit", "exam_resit2"]
    for lab in sittings:
        shutil.copytree(room.master.parent, room.folder / "source" / lab)
    release.release_labs(room.course, sittings)
    course("deadline exam '2025-03-28 17:00 Europe/Berlin'")

    def download(lab, **last_values):
        seed = seed_in(room.folder / "dist" / lab)
        files = {}
        for student, value in last_values.items():
            source = f"student_id = {student!r}{SEED_LINES}".replace('""', f'"{seed}"')
            answers = {"answer_1": f"mean = {KEY}", "answer_3": f"last_value = {value}"}
            files[f"{student}.ipynb"] = work(room, student, student_id=source, **answers)
        (room.folder / f"{lab}.zip").write_bytes(zipped(files))

    download("exam", ann=30, ben=0)
    download("exam_resit", ben=15, cy=0)
    download("exam_resit2", cy=30)
    course("import exam exam.zip")
    course("grade exam")


def test_a_resits_download_is_not_taken_for_the_exams(exams):
    assert "are not exam, so nothing was imported" in course("import exam exam_resit.zip", 1)


def test_no_exam_is_sat_after_its_solutions_are_out(room, exams):
    assert "exam_resit has the same answers" in course("return exam --solutions", 1)
    course("deadline exam_resit '2999-01-01 17:00 Europe/Berlin'")
    assert "exam_resit has the same answers" in course("return exam --solutions", 1)
    for resit in ("exam_resit", "exam_resit2"):
        course(f"deadline {resit} '2025-06-01 17:00 Europe/Berlin'")
    course("return exam --solutions")
    shutil.copytree(room.master.parent, room.folder / "source" / "exam2")
    for lab in ("exam", "exam2"):
        with pytest.raises(InputError, match="solutions of exam are out"):
            release.release_labs(room.course, [lab])
    (room.folder / "exchange").mkdir()
    (room.folder / "exchange").chmod(0o777)
    assert room.nbgrader("generate_assignment", "exam2", "--force").returncode == 0
    refused = room.nbgrader("release_assignment", "exam2")
    assert refused.returncode and "solutions of exam are out" in refused.stderr
    assert not list((room.folder / "exchange").rglob("*.ipynb"))


def test_work_that_changes_hands_has_no_mark_until_it_is_graded_as_theirs(room, exams):
    version = by_student(read_results(room.course, "exam"))["ann"].version.id
    for owner, total in [("cy", 83.33), ("ann", 100), ("cy", 83.33)]:
        course(f"hand-ins exam --give {version} --student {owner}")
        assert term_totals(room)[owner] == -1
        course("grade exam")
        assert term_totals(room)[owner] == total


def test_anonymous_work_has_its_numbers_checked_once_it_has_a_name(room, exams):
    enrol(room.course, [Student("cy", "Cy", "Lee", lms_id="7")])
    with zipfile.ZipFile(room.folder / "exam_resit.zip") as download:
        bens = download.read("ben.ipynb")
    for name, student, status, total in [
        ("anon_Ab3x9_9001_a.ipynb", "anon@Ab3x9", "graded", 45),
        ("leecy_7_9001_a.ipynb", "cy", "needs a look", 35),
    ]:
        (room.folder / name).write_bytes(bens)
        course(f"import exam_resit {name}")
        outcome = by_student(grade_lab(room.course, "exam_resit"))[student]
        assert (outcome.status, outcome.total) == (status, total)


def test_a_resit_that_is_nobodys_keeps_the_totals_open(room, exams):
    with zipfile.ZipFile(room.folder / "exam_resit.zip") as download:
        (room.folder / "benny.ipynb").write_bytes(download.read("ben.ipynb"))
    import_submissions(room.course, "exam_resit", room.folder / "benny.ipynb")
    assert term_totals(room) == {"ann": -1, "ben": -1, "cy": -1}
    course("import exam_resit exam_resit.zip")
    course("grade exam_resit")
    assert term_totals(room) == {"ann": 100, "ben": 75, "cy": 50}


def term_totals(room, arguments=""):
    course(f"term {arguments}")
    marks = pd.read_csv(room.folder / "reports/term/marks.csv", index_col="student")
    return marks["total"].fillna(-1).to_dict()


def test_a_resit_counts_in_the_exams_place_for_those_who_sat_it(room, exams):
    term = partial(term_totals, room)
    assert term() == {"ann": 100, "ben": 50, "cy": 0}
    course("import exam_resit exam_resit.zip")
    assert term() == {"ann": 100, "ben": -1, "cy": -1}
    course("grade exam_resit")
    assert term() == term("exam=40 --excuse cy:exam") == {"ann": 100, "ben": 75, "cy": 50}
    assert term("--excuse ben:exam_resit")["ben"] == 50
    assert "counts in the place of exam" in course("term exam=40 exam_resit=40", 1)
    course("import exam_resit2 exam_resit2.zip")
    course("grade exam_resit2")
    assert term() == {"ann": 100, "ben": 50, "cy": 100}
