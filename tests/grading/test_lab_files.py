"""Students get the files that a lab names for them, and nothing of a solution."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from course_utils import InputError
from course_utils.classroom.release import _generate
from course_utils.grading import grade_lab, read_results
from course_utils.grading.notebook.lab_files import sort_files
from course_utils.grading.notebook.master import read_master
from tests.grading.tiny_lab import LAB, answer_cell, cell, essay_cell, lab_cell, only

SECRET = "c2VjcmV0IQ=="
STRAYS = [
    *(f"{LAB}.ipynb.orig", f"{LAB}_BACKUP_412.ipynb", f"{LAB}.html", "Untitled.ipynb", ".DS_Store"),
    *("marks.xlsx", "notes.md", "solutions", "old/prices.csv", "prices.csv~", "data/.DS_Store"),
]
#: Ways to name a file, and the files that each one names.
NAMINGS = {
    "pd.read_csv('prices.csv')": ["prices.csv"],
    "# See sectors.txt.": ["sectors.txt"],
    'open("./my notes.txt")': ["my notes.txt"],
    "from helpers import load": ["helpers.py", "loaded.json"],
    "import numpy, tools.maths": ["tools/__init__.py", "tools/maths.py"],
    "for path in Path('data').iterdir(): pass": ["data/a.bin", "data/deep/b.bin"],
    "np.load(f'day_{day}.npy')": ["day_1.npy", "day_2.npy"],
    "glob('pictures/*')": ["pictures/one.png"],
    "pd.read_parquet(name + '.parquet')": ["AAPL.parquet"],
}


def write(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("open('loaded.json')" if name == "helpers.py" else name)


def sorted_files(folder, cells):
    nbformat.write(v4.new_notebook(cells=cells), folder / f"{LAB}.ipynb")
    return sort_files(folder / f"{LAB}.ipynb", CourseDirectory(root=str(folder)), Config())


@settings(max_examples=25, deadline=None)
@given(st.tuples(*[st.sampled_from(["shown", "solution", "hidden", "nowhere"])] * len(NAMINGS)))
def test_a_file_goes_where_its_name_does(tmp_path_factory, places):
    folder = tmp_path_factory.mktemp("lab")
    lines = {"shown": [], "solution": ["pass"], "hidden": [], "nowhere": []}
    files = {place: set() for place in lines}
    for (line, names), place in zip(NAMINGS.items(), places, strict=True):
        lines[place].append(line)
        files[place].update(names)
        write(folder, names + STRAYS)
    hidden = "\n".join(["### BEGIN HIDDEN TESTS", *lines["hidden"], "### END HIDDEN TESTS"])
    cells = [
        v4.new_markdown_cell(f"Hand in {LAB}.ipynb. The solutions come later."),
        lab_cell("setup", "\n".join(lines["shown"])),
        answer_cell("answer", "x = ...", "\n".join(lines["solution"])),
        lab_cell("test", hidden, 1),
    ]
    found = sorted_files(folder, cells)
    assert set(found.released) == files["shown"]
    assert set(found.private) == files["solution"] | files["hidden"]
    assert set(found.stray) == files["nowhere"] | set(STRAYS)


def test_a_shown_folder_or_pattern_takes_no_secret_along(tmp_path):
    write(tmp_path, ["data/train.csv", "data/key.csv", "answer.csv", "a.csv"])
    (tmp_path / "data/export.py").write_text("### BEGIN SOLUTION")
    cells = [
        lab_cell("setup", "DATA = Path('data')\nglob('*.csv')"),
        answer_cell("answer", "# Save it as answer.csv", "table.to_csv('answer.csv')"),
        lab_cell("test", "### BEGIN HIDDEN TESTS\nDATA / 'key.csv'\n### END HIDDEN TESTS", 1),
    ]
    assert sorted(sorted_files(tmp_path, cells).released) == ["a.csv", "data/train.csv"]


def with_files_and_traces(room):
    notebook = nbformat.read(room.master, 4)
    cell(notebook, "setup_1").source += "\nopen('prices.csv').close()"
    test = cell(notebook, "item_3")
    test.source = test.source.replace("last_value", "open('key.csv').close()\nlast_value")
    essay = essay_cell("essay", 0)
    pictures = "![a](attachment:image.png)\n![b](drawn.png)"
    essay.source = "![](attachment:image.png.png)\n" + essay.source.replace("Because.", pictures)
    essay.attachments = {"image.png": {"image/png": SECRET}, "image.png.png": {"image/png": "AA=="}}
    notebook.cells.append(essay)
    notebook.metadata.widgets = {"state": SECRET}
    answer = cell(notebook, "answer_1")
    answer.metadata.colab = {"variables": SECRET}
    answer.outputs = [v4.new_output("stream", text=SECRET)]
    nbformat.write(notebook, room.master)
    write(room.master.parent, ["prices.csv", "key.csv", "drawn.png"])


@pytest.mark.parametrize("route", ["course", "nbgrader", "formgrader"])
def test_every_route_releases_the_same(room, route, request):
    with_files_and_traces(room)
    write(room.master.parent, STRAYS)
    if route == "course":
        _generate(room.course, LAB)
    elif route == "nbgrader":
        said = room.nbgrader("generate_assignment", LAB, "--force").stderr
        assert "key.csv" in said and f"{LAB}.ipynb.orig" in said
    else:
        request.getfixturevalue("patched")
        assert "key.csv" in room.api().generate_assignment(LAB)["log"]
    release = room.folder / "release" / LAB
    assert sorted(path.name for path in release.rglob("*")) == ["prices.csv", f"{LAB}.ipynb"]
    released = nbformat.read(release / f"{LAB}.ipynb", 4)
    assert SECRET not in json.dumps(released)
    assert list(cell(released, "essay").attachments) == ["image.png.png"]


def test_strays_do_not_undo_grading_and_named_files_do(room):
    with_files_and_traces(room)
    _generate(room.course, LAB)
    room.released = nbformat.read(room.folder / "release" / LAB / f"{LAB}.ipynb", 4)
    room.hand_in("ann")
    assert only(grade_lab(room.course, LAB)).total == 60
    assert SECRET not in room.autograded("ann").read_text()
    write(room.master.parent, STRAYS)
    assert only(read_results(room.course, LAB)).total == 60
    (room.master.parent / "key.csv").write_text("2")
    assert only(read_results(room.course, LAB)).status == "not graded yet"


def test_the_digest_that_the_second_release_stored_is_known(room):
    for name in ("notes.md", ".DS_Store"):
        (room.master.parent / name).write_text("1")
    stored = "c3682ee516f87c28aa979d2241e09c39f0d35b2fb088256676c5db11d1bd5be5"  # with notes.md
    assert stored in read_master(room.course, LAB).digests


@pytest.mark.parametrize(
    ("release", "call", "is_refused"),
    [
        ("0.1.0", "prices", True),
        ("0.1.0", "prices, method='jump'", False),
        ("0.2.0", "prices", True),
        ("0.3.0", "prices", False),
    ],
)
def test_a_test_may_not_rely_on_a_default_that_changed_since(room, release, call, is_refused):
    notebook = nbformat.read(room.master, 4)
    notebook.metadata.course = {"release": release}
    test = cell(notebook, "item_3")
    test.source = test.source.replace("last_value", f"lambda: find_regimes({call})\nlast_value")
    nbformat.write(notebook, room.master)
    room.hand_in("ann")
    if is_refused:
        with pytest.raises(InputError, match="default method of find_regimes"):
            grade_lab(room.course, LAB)
    else:
        assert only(grade_lab(room.course, LAB)).total == 60


def test_a_named_folder_releases_no_archive_and_no_copy_of_a_key(tmp_path):
    write(tmp_path, ["data/key.json", "data/prices.csv", "data/backup.zip"])
    (tmp_path / "data/key (copy).json").write_text("data/key.json")
    source = "Path('data')\n### BEGIN HIDDEN TESTS\nopen('data/key.json')\n### END HIDDEN TESTS"
    assert list(sorted_files(tmp_path, [v4.new_code_cell(source)]).released) == ["data/prices.csv"]
