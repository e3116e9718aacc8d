"""`course rubric`: the sheets that it writes, and what reading them back does to the marks."""

import csv
import itertools

import nbformat
import pandas as pd
import pytest
from nbformat import v4

from course_utils.base.errors import InputError
from course_utils.classroom.reporting.rubric.criteria import read_rubrics
from course_utils.grading import Course, Status
from course_utils.grading.notebook.master import read_master
from course_utils.grading.records.grading_file import Record
from tests.classroom import term_in_a_test
from tests.classroom.term_in_a_test import Term, score_without_a_kernel
from tests.grading import tiny_lab

GUIDE = """\
| Part | Criterion | Points |
|---|---|--:|
| Advice | Comes *first* | 2 |
| | Follows | 3 |
| Limits | Two \\| three | 5 |
"""
COLUMNS = [
    "1. Advice: Comes first (0 to 2)",
    "2. Advice: Follows (0 to 3)",
    "3. Limits: Two | three (0 to 5)",
]


class MemoTerm(Term):
    """The tiny lab, with a memo worth 10 points after its 60 automatic ones."""

    def sheets(self, options="--marker Kim"):
        output = self.run(f"rubric tiny {options}")
        folder = output.splitlines()[0].removeprefix("Wrote to ").removesuffix(":")
        return sorted((self.folder / folder).glob("*.csv"))

    def read(self, sheet, options="", status=0):
        return self.run(f"rubric tiny {sheet} {options}", status)

    def memos(self):
        return {student: each.marks[-1].points for student, each in self.outcomes().items()}

    def record(self):
        return (self.folder / "hand_ins/tiny/record.json").read_bytes()


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def save(rows, sheet):
    pd.DataFrame(rows).to_csv(sheet, index=False)
    return sheet


def filled(sheet, name="filled", **students):
    """A copy of the sheet. Each student gets the points, and then any comment."""
    rows = rows_of(sheet)
    for student, cells in students.items():
        rows[student].update(zip([*COLUMNS, "comment"], cells, strict=False))
    return save(rows.values(), sheet.with_name(f"{name}.csv"))


@pytest.fixture
def term(root, tmp_path, monkeypatch):
    score_without_a_kernel(monkeypatch)
    automatic = {"item_1": 10.0, "item_2": 20.0, "item_3": 30.0, "memo": None}
    monkeypatch.setattr(term_in_a_test.batch, "mark", lambda *_: Record(scores=dict(automatic)))
    master = tiny_lab.master()
    master.cells += [v4.new_markdown_cell("## 4. The memo"), tiny_lab.essay_cell("memo", 10)]
    monkeypatch.setattr(tiny_lab, "master", lambda: master)
    term = MemoTerm(tmp_path, root)
    term.file("source/tiny.marking.md", GUIDE)
    term.enrol("ann,Ann,Lee,101", "bob,Bob,Ray,102", "007,Cy,Fox,103")
    for student in ("ann", "bob", "007"):
        term.hand_in(student, memo=f"The memo of {student}. <script>alert(1)</script>")
    term.graded()
    return term


def test_the_project_has_fifteen_criteria_of_two_points(root):
    course = Course.open(root)
    (rubric,) = read_rubrics(course, read_master(course, "project"))
    assert [criterion.maximum for criterion in rubric.criteria] == [2] * 15
    assert rubric.columns[4] == "5. Regimes and the forecast: QLIKE (0 to 2)"


def test_each_item_takes_its_own_table_or_is_marked_whole(term, monkeypatch):
    master = nbformat.read(term.master, 4)
    scheme = "### BEGIN MARK SCHEME\n|Criterion|2|1|\n|-|-|-|\n|A|||\n|B|||\n### END MARK SCHEME"
    master.cells += [v4.new_markdown_cell("## 5. Why"), tiny_lab.essay_cell("why", 4)]
    master.cells[-1].source = f"Say why.\n{scheme}"
    master.cells[-1].metadata.nbgrader.update(task=True, locked=True, grade=False, solution=False)
    master.cells += [v4.new_markdown_cell("## 6. How"), tiny_lab.essay_cell("how", 7)]
    nbformat.write(master, term.master)
    term.file("source/tiny.marking.md", f"## 4. The memo\n\n{GUIDE}")
    rubrics = read_rubrics(term.course, read_master(term.course, "tiny"))
    expected = [COLUMNS, ["1. A (0 to 2)", "2. B (0 to 2)"], ["1. Points (0 to 7)"]]
    assert [rubric.columns for rubric in rubrics] == expected

    automatic = {"item_1": 10.0, "item_2": 20.0, "item_3": 30.0}
    automatic |= dict.fromkeys(["memo", "why", "how"])
    monkeypatch.setattr(term_in_a_test.batch, "mark", lambda *_: Record(scores=dict(automatic)))
    term.graded()
    for sheet in term.sheets():
        row = rows_of(sheet)["ann"]
        ones = {column: 1 for column in row if column[0].isdigit()}
        term.read(save([row | ones], sheet))
        assert "1 unchanged" in term.read(sheet)
    assert [mark.points for mark in term.outcomes()["ann"].marks[3:]] == [3, 2, 1]

    term.file("source/tiny.marking.md", "## memo\n\n" + GUIDE.replace("5", "6"))
    with pytest.raises(InputError, match="add up to 11 points, but the item is worth 10"):
        read_rubrics(term.course, read_master(term.course, "tiny"))


def test_marks_go_from_shared_sheets_to_totals_feedback_and_history(term):
    kim, lou = term.sheets("--marker Kim --marker 'Lou Ng'")
    assert [list(rows_of(kim)), list(rows_of(lou))] == [["007", "bob"], ["ann"]]
    page = lou.with_suffix(".html").read_text()
    assert "The memo of ann. &lt;script&gt;" in page
    assert "<script" not in page
    assert "bob" not in page

    term.read(filled(lou, ann=[2, "1,5", 4, "=Clear <b>advice</b>.\n\nSay more, “please”."]))
    assert "Entered 1 mark; 0 unchanged, 1 blank" in term.read(filled(kim, bob=[0, 0, 0]))
    assert term.graded() == {
        "007": (None, Status.NEEDS_A_LOOK),
        "ann": (67.5, Status.GRADED),
        "bob": (60, Status.GRADED),
    }
    term.run("return tiny")
    assert "Two | three" in term.page("ann")
    assert "1.5 / 3</td>" in term.page("ann")
    assert "=Clear &lt;b&gt;advice" in term.page("ann")

    lou, kim = reversed(term.sheets("--marker 'Lou Ng' --marker Kim"))
    assert rows_of(lou)["ann"]["comment"] == "'=Clear <b>advice</b>.\n\nSay more, “please”."
    assert "Entered 0 marks; 1 unchanged" in term.read(lou)
    (second_marker,) = term.sheets("--marker Max")
    assert "ann: from 7.5 to 10" in term.read(filled(second_marker, ann=[2, 3, 5]))
    first, second = term.run("hand-ins tiny --student ann").splitlines()[-2:]
    assert "by Lou Ng" in first and "7.5 by hand" in first
    assert "by Max" in second and "10 by hand" in second


def test_a_wrong_row_refuses_the_whole_sheet(term):
    (sheet,) = term.sheets()
    before = term.record()
    for wrong in ("3", "-1", "nan", "two", "1/2", "=1+1", ""):
        output = term.read(filled(sheet, ann=[1, 1, 1], bob=[wrong, 1, 1]), status=1)
        assert f"Row 4, 'bob': '{COLUMNS[0]}'" in output
    assert "is empty" in term.read(filled(sheet, bob=["", "", "", "Good."]), status=1)

    rows = rows_of(filled(sheet, ann=[1, 1, 1]))
    for changed, message in [
        ([rows["ann"], rows["ann"]], "Row 2 is for the same answer"),
        ([rows["ann"] | {"id": "bob"}], "Its stamp is that of 'ann'"),
        ([rows["ann"] | {"marker": ""}], "names no marker"),
        ([rows["ann"] | {"marker": "", "stamp": ""}], "stamp is empty"),
        ([{"id": "ann", "points": 3}], 'needs the columns "id" and "stamp"'),
        ([rows["ann"] | {COLUMNS[0].upper(): 2}], "has two columns"),
    ]:
        assert message in term.read(save(changed, term.folder / "wrong.csv"), status=1)
    assert set(term.memos().values()) == {None}
    assert term.record() == before


def test_a_sheet_for_work_or_criteria_that_have_changed_is_refused(term):
    (sheet,) = term.sheets()
    marks = filled(sheet, ann=[1, 1, 1], bob=[2, 2, 2])
    term.file("source/tiny.marking.md", GUIDE.replace("Follows", "Is short"))
    assert "2 rows to correct" in term.read(marks, status=1)
    term.file("source/tiny.marking.md", GUIDE)

    term.hand_in("bob", memo="Second thoughts.")
    assert "Left out 'bob'" in term.run("rubric tiny")
    assert "'bob': The work" in term.read(marks, status=1)
    term.graded()
    assert "'bob': The work" in term.read(marks, "--replace", status=1)
    assert set(term.memos().values()) == {None}
    term.read(filled(sheet, ann=[1, 1, 1]))

    term.hand_in("ann", memo="Mine too.")
    term.graded()
    (sheet,) = term.sheets()
    assert [rows_of(sheet)["ann"][column] for column in [*COLUMNS, "comment"]] == [""] * 4


def test_sheets_that_were_read_change_nothing_again_in_any_order(term):
    sheets = []
    for points in ([1, 1, 1], [2, 2, 2], [1, 1, 1]):
        (sheet,) = term.sheets()
        sheets.append(filled(sheet, ann=points))
        term.read(sheets[-1])
    before = term.record()
    for sheet in itertools.chain(*itertools.permutations(sheets, 2)):
        assert "Entered 0 marks" in term.read(sheet)
    assert term.memos()["ann"] == 3
    assert term.record() == before


def test_a_mark_that_is_newer_than_the_sheet_is_replaced_only_on_request(term):
    (sheet,) = term.sheets()
    term.mark_by_hand("ann", "memo", 9, "From Formgrader.")
    marks = filled(sheet, ann=[1, 1, 1])
    assert "after the sheet was written" in term.read(marks, status=1)
    assert "3 blank" in term.read(*term.sheets())
    assert term.memos()["ann"] == 9
    assert "from 9 to 3" in term.read(marks, "--replace")


def test_a_workbook_with_sums_and_without_leading_zeros_is_read(term):
    (sheet,) = term.sheets()
    row = rows_of(sheet)["007"] | dict(zip(COLUMNS, [2, 2.5, 0], strict=True))
    rows = [row | {"id": 7, "my sum": 4.5}, {"id": "Mean", COLUMNS[0]: 2}]
    pd.DataFrame(rows).to_excel(term.folder / "marks.xlsx", index=False)
    term.read(term.folder / "marks.xlsx")
    assert term.memos() == {"007": 4.5, "ann": None, "bob": None}
