import json
import tarfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.classroom.student import materials
from course_utils.classroom.student.working_folder import update_folder
from course_utils.cli import app


def course_lab(*arguments):
    return CliRunner().invoke(app, ["lab", "--copy-only", *map(str, arguments)])


def contents(folder):
    return {name: path.read_bytes() for name, path in materials.files_under(folder).items()}


def test_copies_lessons_and_released_labs_into_work(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert course_lab().exit_code == 0
    assert contents(tmp_path / "work") == contents(root / "notebooks") | contents(root / "release")


def test_keeps_work_and_restores_what_is_missing(tmp_path):
    course_lab(tmp_path)
    lab = tmp_path / "lab1_clustering" / "lab1_clustering.ipynb"
    lab.write_text("my answers")
    (tmp_path / materials.WELCOME).unlink()
    result = course_lab(tmp_path)
    assert lab.read_text() == "my answers"
    assert (tmp_path / materials.WELCOME).is_file()
    assert "added 1 file," in result.output


def test_inside_a_working_folder_no_second_one_is_made(tmp_path, monkeypatch):
    course_lab(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "added 0 files" in course_lab().output
    assert not (tmp_path / "work").exists()


def test_a_file_in_the_way_is_named_and_kept(tmp_path):
    (tmp_path / "work").write_text("notes")
    result = course_lab(tmp_path / "work")
    assert result.exit_code == 1
    assert "a file is in the way" in result.output
    assert (tmp_path / "work").read_text() == "notes"


def notebook(*sources, **extra):
    return json.dumps({"cells": [{"source": source, **extra} for source in sources]})


def test_corrections_arrive_and_no_work_is_lost(tmp_path):
    def install(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.ipynb").write_text(notebook(text))
        return update_folder(
            {Path(path.name): path for n in texts for path in [tmp_path / f"{n}.ipynb"]}, work
        )

    def texts():
        return {str(n): json.loads(c)["cells"][0]["source"] for n, c in contents(work).items()}

    work = tmp_path / "work"
    install(run="1", edited="1", same="1", gone="1", renamed="1")
    (work / "run.ipynb").write_text(notebook("1", "", outputs=["it ran"]))
    for name in ("edited", "same", "renamed"):
        (work / f"{name}.ipynb").write_text(notebook("mine"))
    done = install(run="2", edited="2", same="1")
    mine = dict.fromkeys(["edited.ipynb", "same.ipynb", "earlier/renamed.ipynb"], "mine")
    assert texts() == mine | {"run.ipynb": "2", "edited.new.ipynb": "2"}
    assert done.beside == {Path("edited.ipynb"): Path("edited.new.ipynb")}

    (work / "edited.new.ipynb").write_text(notebook("mine too"))
    assert not install(run="2", edited="2", same="1").beside
    for version in "34":
        install(run="2", edited=version, same="1")
    beside = {"edited.new.ipynb": "mine too", "edited.new-2.ipynb": "4"}
    assert texts() == mine | {"run.ipynb": "2"} | beside


def test_a_folder_from_the_first_release_upgrades(root, tmp_path):
    with tarfile.open(root / "tests/labs/class_0_1_0.tar.xz") as stored:
        stored.extractall(tmp_path, filter="data")
    work, labs = tmp_path / "release", materials.labs()
    started, unchanged, held_back = (
        Path(lab, f"{lab}.ipynb") for lab in ("lab3_regimes", "lab2_from_scratch", "lab5_cmda")
    )
    (work / started).write_text(notebook("my answers"))
    (work / "06_cmda_in_markets.ipynb").write_text(notebook("my notes"))
    before = contents(work)
    update_folder({name: labs[name] for name in (started, unchanged)}, work)
    before[Path("earlier/06_cmda_in_markets.ipynb")] = before.pop(Path("06_cmda_in_markets.ipynb"))
    new = {unchanged: labs[unchanged], started.with_suffix(".new.ipynb"): labs[started]}
    assert contents(work) == before | {name: path.read_bytes() for name, path in new.items()}
    assert (work / held_back).exists()


def test_checkpoints_are_not_handed_out(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    (tmp_path / ".ipynb_checkpoints" / "a-checkpoint.ipynb").touch()
    (tmp_path / "a.ipynb").touch()
    assert list(materials.files_under(tmp_path)) == [Path("a.ipynb")]


def test_a_failed_copy_leaves_no_half_notebook(tmp_path):
    class Unwritable:
        def read_bytes(self):
            return "text cannot be written to a binary file"

    with pytest.raises(TypeError):
        materials.copy_missing({Path("a.ipynb"): Unwritable()}, tmp_path)
    assert not list(tmp_path.iterdir())
