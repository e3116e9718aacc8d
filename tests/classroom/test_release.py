"""``course release`` checks each lab, and publishes a folder with no solution in its history."""

import subprocess

import nbformat
import pytest
from nbformat import v4

from course_utils import InputError
from course_utils.classroom import release
from course_utils.classroom.published_folder import check_publishable
from course_utils.classroom.reporting.similarity import similar_pairs
from course_utils.grading import grade_lab
from tests.grading.tiny_lab import HIDDEN_INPUT, LAB, Classroom


@pytest.fixture
def room(root, tmp_path, monkeypatch):
    """A course with one lesson. Its wheel is an empty file: tests/install builds real ones."""
    room = Classroom(tmp_path / "course", root)
    for name in ("pyproject.toml", "README.md", "course_utils/__init__.py", "notebooks/a.orig"):
        (room.folder / name).parent.mkdir(exist_ok=True)
        (room.folder / name).touch()
    text = "[Next](02_gone.ipynb), [lab](tiny/tiny.ipynb), [web](https://example.org), `f[0](x)`"
    lesson = v4.new_notebook(cells=[v4.new_markdown_cell(text)])
    nbformat.write(lesson, room.folder / "notebooks/01_first.ipynb")

    def build_wheel(stage, build):
        (stage / f"course-{build}.whl").touch()
        return stage / f"course-{build}.whl"

    monkeypatch.setattr(release, "_build_wheel", build_wheel)
    return room


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("mean = 3", "mean = 4", "Nothing was released, because the master of tiny earns only 0"),
        ("Three items.", "**100 points.**", "has 100 points, but its items add up to 60"),
    ],
)
def test_a_faulty_lab_is_not_released(room, old, new, cause):
    room.correct(old, new)
    with pytest.raises(InputError, match=cause):
        release.release_labs(room.course, [LAB])
    assert not (room.folder / "dist").exists() and not (room.folder / "term.json").exists()


def test_the_folder_follows_what_is_released(room, tmp_path):
    room.correct("Three items.", "**60 points.** You need lessons 1 and 3.")
    public = tmp_path / "public"
    done = release.release_labs(room.course, [LAB], folder=public)
    assert done.warnings == [
        "01_first.ipynb points to what students do not get: 02_gone.ipynb.",
        "tiny/tiny.ipynb points to what students do not get: lesson 3.",
    ]
    always = [".published", "01_first.ipynb", "requirements.txt"]
    assert files(public) == sorted([*always, f"install/{done.wheel.name}", "tiny/tiny.ipynb"])
    assert HIDDEN_INPUT not in (public / "tiny/tiny.ipynb").read_text()

    (public / "README.md").write_text("The instructor's own.")
    done = release.release_labs(room.course, [], [LAB], public)
    assert files(public) == sorted([*always, f"install/{done.wheel.name}", "README.md"])
    assert (public / "requirements.txt").read_text() == f"./install/{done.wheel.name}\n"

    (public / ".published").unlink()
    with pytest.raises(InputError, match="would be lost"):
        release.release_labs(room.course, [], folder=public)


def test_with_an_address_each_notebook_can_install_the_latest_wheel(room, tmp_path):
    public = tmp_path / "public"
    for wrong in ("example.org", 'https://example.org/"', "https://me:secret@example.org"):
        with pytest.raises(InputError, match="--address must be"):
            release.release_labs(room.course, [LAB], folder=public, address=wrong)
    release.release_labs(room.course, [LAB], folder=public, address="http://127.0.0.1/class/")
    first_lab = (public / "tiny/tiny.ipynb").read_bytes()
    done = release.release_labs(room.course, [], folder=public)
    latest = f"http://127.0.0.1/class/install/{done.wheel.name}\n"
    assert (public / "install/online.txt").read_text() == latest
    install = nbformat.read(public / "01_first.ipynb", 4).cells[0].source
    assert '"http://127.0.0.1/class/install/online.txt"' in install
    room.released = nbformat.read(public / "tiny/tiny.ipynb", 4)
    assert room.released.cells[0] == nbformat.reads(first_lab.decode(), 4).cells[0]
    assert room.released.cells[0].source == install

    room.hand_in("ann")
    room.hand_in("bob")
    outcomes = grade_lab(room.course, LAB).outcomes
    assert [(each.total, each.reasons) for each in outcomes] == [(60, ())] * 2
    assert similar_pairs(room.course, LAB).empty

    release.release_labs(room.course, [], folder=public, address="")
    assert "install/online.txt" not in files(public)
    assert "pip" not in (public / "01_first.ipynb").read_text()


def test_a_folder_that_has_or_had_a_master_is_refused(room, tmp_path):
    with pytest.raises(InputError, match="overlaps the course folder"):
        check_publishable(room.course, room.folder / "public")
    public = tmp_path / "public"
    public.mkdir()
    (public / "a.ipynb").write_bytes(room.master.read_bytes())
    with pytest.raises(InputError, match=r"a\.ipynb holds solutions"):
        check_publishable(room.course, public)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    commit = ["commit", "--no-gpg-sign", "-m", "A change"]
    for step in (["init"], ["add", "."], commit, ["rm", "a.ipynb"], commit):
        subprocess.run([*git, *step], cwd=public, check=True, capture_output=True)
    with pytest.raises(InputError, match="git history"):
        check_publishable(room.course, public / "inner")


def test_a_master_among_the_lessons_is_refused_and_other_strays_are_named(room):
    master = room.folder / "source" / LAB / f"{LAB}.ipynb"
    stray = room.folder / "notebooks/walkthrough.ipynb"
    stray.write_bytes(master.read_bytes())
    with pytest.raises(InputError, match=r"notebooks/walkthrough\.ipynb holds solutions"):
        release.release_labs(room.course, [])
    assert not (room.folder / "dist").exists()

    stray.unlink()
    (room.folder / "notebooks/marks.csv").touch()
    assert "notebooks/marks.csv" in release.release_labs(room.course, []).warnings[0]
