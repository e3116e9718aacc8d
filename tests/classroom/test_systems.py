"""A made-up class through a term on each system, and what each would do with the files."""

import io
import zipfile

import nbformat
import pandas as pd
import pytest

from course_utils import InputError
from course_utils.classroom.lms.roster import read_roster
from course_utils.classroom.reporting.similarity import similar_pairs
from tests.classroom.test_hand_in import zipped
from tests.classroom.test_similarity import ESSAY, LONG, RENAMED
from tests.classroom.test_term import DUE, course
from tests.grading.tiny_lab import LAB, Classroom, cell, essay_cell, insert

CLASS = [("ann", "Ann", "Lee", 101), ("b_ray", "Bob", "Ray", 102), ("cy", "Cy", "Fox", 103)]
#: The headings of a roster, its row for a student, and the name of their file in a download.
FORMATS = {
    "canvas": (
        "Student,ID,SIS Login ID,Section\n    Points Possible,,,",
        '"{last}, {first}",{number},{id},A',
        "{last}{first}_{number}_9{number}_tiny.ipynb",
    ),
    "moodle": (
        "First name,Last name,Username,Email address",
        "{first},{last},{id},{id}@example.org",
        "{first} {last}_{number}_assignsubmission_file/tiny.ipynb",
    ),
    "blackboard": (
        '"Last Name","First Name","Username","Student ID","Lab 1 [Total Pts: 10 Score] |134"',
        '"{last}","{first}","{id}","00{number}",""',
        "Lab 1_{id}_attempt_2025-03-{day}-16-40-07_tiny.ipynb",
    ),
    "brightspace": (
        "OrgDefinedId,Username,Last Name,First Name,Lab 1 Points Grade,End-of-Line Indicator",
        "#00{number},#{id},{last},{first},,#",
        "{number}-88001 - {first} {last} - Mar {day}, 2025 440 PM/tiny.ipynb",
    ),
}


@pytest.fixture
def room(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Classroom(tmp_path, root)


def filled(template, person, day=28):
    return template.format(
        **dict(zip(["id", "first", "last", "number"], person, strict=True)), day=day
    )


def roster_text(lms):
    headings, row, _ = FORMATS[lms]
    return "\n".join([headings, *(filled(row, person) for person in CLASS)])


def enrol_and_grade(room, lms, files, options=""):
    (room.folder / "class.csv").write_text(roster_text(lms))
    (room.folder / "groups.csv").write_text("id,group\nann,Team 2\nb_ray,Team 2\n")
    (room.folder / "in.zip").write_bytes(zipped(files))
    for command in ("roster class.csv", DUE, f"import tiny in.zip {options}", "grade tiny"):
        course(command)


def work(room, student, **answers):
    return nbformat.writes(room.notebook(student, **answers))


def sheet(path):
    return pd.read_csv(f"reports/{path}.csv", dtype=str, keep_default_na=False).to_numpy().tolist()


def returned(room):
    with zipfile.ZipFile(room.folder / "reports/tiny/feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("lms", FORMATS)
def test_a_term(room, lms):
    """Ann is right and on time, Bob loses 10 points and is two days late, and Cy is missing."""
    name = FORMATS[lms][2]
    files = {
        filled(name, CLASS[0]): work(room, "ann"),
        filled(name, CLASS[1], day=30): work(room, "b_ray", answer_1="mean = 12"),
    }
    if lms == "blackboard":
        files["Lab 1_ann_attempt_2025-03-28-16-40-07.txt"] = "Name: Ann Lee (ann)"
    if lms == "brightspace":
        files["index.html"] = "<html>"
    enrol_and_grade(room, lms, files)
    if lms in ("canvas", "moodle"):  # their names have no time
        course("deadline tiny --student ann --handed-in '2025-03-28 16:40'")
        course("deadline tiny --student b_ray --handed-in '2025-03-30 16:40'")

    said = (course("report tiny") + course("return tiny --solutions") + course("term")).lower()
    assert [system for system in FORMATS if system in said] == [lms]
    assert "needs a look        0" in said
    for folder in ("tiny", "term"):
        written = {path.stem for path in (room.folder / "reports" / folder).glob("*.csv")}
        assert written & set(FORMATS) == {lms}
    wanted = {
        "canvas": [
            ["Points Possible", "", "", "", "", "60.0"],
            ["Lee, Ann", "101", "", "ann", "", "100%"],
            ["Ray, Bob", "102", "", "b_ray", "", "63.333333%"],
        ],
        "moodle": [
            ["Ann", "Lee", "ann@example.org", "60.0"],
            ["Bob", "Ray", "b_ray@example.org", "38.0"],
        ],
        "blackboard": [["Lee", "Ann", "ann", "60.0"], ["Ray", "Bob", "b_ray", "38.0"]],
        "brightspace": [["#ann", "60.0", "#"], ["#b_ray", "38.0", "#"]],
    }
    assert sheet(f"tiny/{lms}") == wanted[lms]
    assert pd.read_csv("reports/term/marks.csv")["total"].tolist() == [100, 63.33, 0]
    assert "38 out of 60" in (room.folder / "reports/tiny/feedback/b_ray.html").read_text()
    if lms != "blackboard":
        (bobs,) = (name for name, text in returned(room).items() if "38 out of 60" in text)
        assert "102" in bobs

    course("report tiny --lms blackboard --column 'Lab 1 [Total Pts: 30 Score] |134'")
    assert [row[-1] for row in sheet("tiny/blackboard")] == ["30.0", "19.0"]
    assert (room.folder / f"reports/tiny/{lms}.csv").exists() == (lms == "blackboard")


@pytest.mark.parametrize(
    ("lms", "upload", "name"),
    [
        ("canvas", "team_2_101_9001_a.ipynb", "team_n2_101_9001_a.ipynb"),
        (
            "moodle",
            "Team 2_7_assignsubmission_file/a.ipynb",
            "Team 2_7_assignsubmission_file_/tiny_feedback.html",
        ),
    ],
)
def test_a_group_shares_only_what_is_the_same_for_all(room, lms, upload, name):
    enrol_and_grade(room, lms, {upload: work(room, "team")}, "--groups groups.csv")
    course("return tiny")
    assert list(returned(room)) == [name]
    assert "60 out of 60" in returned(room)[name]
    assert "b_ray" not in returned(room)[name] and "for ann" not in returned(room)[name]

    room.mark_by_hand("b_ray", "item_1", 4)
    assert "Left out ann: others would see" in course("return tiny")
    assert returned(room) == {}
    course("report tiny")
    if lms == "canvas":
        assert len(sheet("tiny/canvas")) == 1
        assert [row[-1] for row in sheet("tiny/canvas_individual")[1:]] == ["100%", "90%"]


def test_canvas_gets_only_files_that_open(room):
    notebook = nbformat.read(room.master, 4)
    notebook.cells[4].source += "\n\nIs $\\frac{AB}{N} < 1$? It costs \\$5."
    essay = essay_cell("essay", 0)
    essay.source = essay.source.replace("Because.", "![](attachment:a.png)")
    essay.attachments = {"a.png": {"image/png": "AA=="}}
    notebook.cells.append(essay)
    nbformat.write(notebook, room.master)
    files = {"leeann_101_9001_a.ipynb": work(room, "ann"), "raybob_102_9002_a.pdf": "%PDF"}
    enrol_and_grade(room, "canvas", files)
    assert "Left out b_ray" in course("return tiny --solutions")
    ((_, text),) = returned(room).items()
    notebook = nbformat.read(io.StringIO(text), 4)
    nbformat.validate(notebook)
    assert "$\\frac{AB}{N} \\lt 1$</span>? It costs <span>&#36;</span>5" in notebook.cells[0].source
    assert list(notebook.cells[-1].attachments) == ["a.png"]


def test_any_other_system_gets_a_file_for_each_id(room):
    enrol_and_grade(room, "moodle", {"ann.ipynb": work(room, "ann")})
    course("return tiny")
    assert [path.name for path in (room.folder / "reports/tiny").rglob("*.*")] == ["ann.html"]


def test_rosters_as_they_are_saved(tmp_path):
    path = tmp_path / "gc.xls"
    text = roster_text("blackboard") + '\n"X","Y","teacher_previewuser","",""'
    path.write_text(text.replace(",", "\t"), encoding="utf-16")
    assert [student.id for student in read_roster(path, encoding="utf-16")] == [
        "ann",
        "b_ray",
        "cy",
    ]

    path = tmp_path / "class.csv"
    path.write_text(
        'Student,ID,Section\n  Points Possible,,\n"Lee, Ann",101,A\n"Student, Test",9,A'
    )
    assert [(each.id, each.lms_id) for each in read_roster(path)] == [("101", "101")]
    path.write_text("OrgDefinedId,Last Name,End-of-Line Indicator\n#007,Lee,#")
    with pytest.raises(InputError, match="Key Field"):
        read_roster(path)


def test_copies_of_the_solutions_are_listed_wherever_they_stand(room):
    notebook = nbformat.read(room.master, 4)
    answer = cell(notebook, "answer_2")
    answer.source = answer.source.replace("def double(x):\n    return 2 * x", LONG)
    notebook.cells.append(essay_cell("essay", 5))
    notebook.cells[-1].source = notebook.cells[-1].source.replace("Because.", ESSAY)
    choices = f"last_value = {dict(zip('abcdefgh', 'stuvwxyz', strict=True))}"
    answer = cell(notebook, "answer_3")
    answer.source = answer.source.replace("last_value = 30", choices)
    nbformat.write(notebook, room.master)
    own = "Nobody had told us that the same seed would give other groups on a second computer"
    room.hand_in("ann", answer_2=RENAMED)
    room.hand_in("bob", insert(ESSAY, after="item_1", kind="markdown"))
    room.hand_in("cy", insert(own, after="item_1", kind="markdown"))
    room.hand_in("di", insert(own, after="item_3", kind="markdown"))
    room.hand_in("ed", answer_3=choices)
    pairs = similar_pairs(room.course, LAB)[["student", "other"]].to_numpy().tolist()
    assert sorted(pairs) == [["ann", "the solutions"], ["bob", "the solutions"], ["cy", "di"]]
