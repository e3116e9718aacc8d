"""The package as a student gets it, used outside the checkout."""

import json
import re
import tarfile
import zipfile
from pathlib import PurePosixPath
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest

from tests.install.support import (
    free_ports,
    listening_addresses,
    run,
    serving,
    wait_for,
    without_python_settings,
)

pytestmark = pytest.mark.install


def members(archive):
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(archive) as sdist:
        return {m.name: sdist.extractfile(m).read() for m in sdist if m.isfile()}


@pytest.fixture
def student(tmp_path):
    """How to run a command in an empty folder, with an empty home."""
    (tmp_path / "home").mkdir()
    return {"cwd": tmp_path, "env": without_python_settings() | {"HOME": str(tmp_path / "home")}}


@pytest.mark.parametrize("kind", ["sdist", "wheel", "wheel from sdist"])
def test_archives_hold_the_course_and_no_solution(kind, archives, clone):
    files = members(archives[kind])
    for pattern in ("notebooks/*.ipynb", "release/*/*.ipynb", "course_utils/data/**/*.*"):
        wanted = [p for p in clone.glob(pattern) if "__pycache__" not in p.parts]
        assert wanted
        for path in wanted:
            assert any(name.endswith(path.relative_to(clone).as_posix()) for name in files), path
    for name, content in files.items():
        assert not {"source", "tests"} & set(PurePosixPath(name).parts), name
        assert content != b"private", name
        if name.endswith(".ipynb"):
            assert not re.search(b"BEGIN (SOLUTION|HIDDEN)", content), name


def test_doctor_finds_nothing_wrong(course, student):
    assert "All is well" in run(course, "doctor", **student)


def test_lab_opens_the_welcome_page_for_this_computer_only(course, student, tmp_path, clone):
    log = tmp_path / "lab.log"
    command = [course, "lab", "--no-browser", "--port", free_ports(1)]
    with serving(command, log, "Control-C", **student) as server:
        address, token = re.search(
            r"(http://127.0.0.1:\d+)\S*token=(\w+)", log.read_text()
        ).groups()
        get = build_opener(ProxyHandler({})).open
        wait_for(lambda: listening_addresses(server), "a port")  # it is logged before it is open
        assert listening_addresses(server) == {"127.0.0.1"}
        with get(f"{address}/?token={token}") as response:
            assert "/lab/tree/00_welcome.ipynb" in response.url
            page = re.search(
                r'"jupyter-config-data".*?>(.*?)</script>', response.read().decode(), re.S
            )
        settings = json.loads(page[1])
        assert "@jupyter/nbgrader:formgrader" in settings["disabledExtensions"]
        assert "@jupyterlab/apputils-extension:announcements" in settings["disabledExtensions"]
        with pytest.raises(HTTPError, match="404"):
            get(f"{address}/formgrader/manage_assignments?token={token}")
        with pytest.raises(HTTPError, match="403"):
            get(f"{address}/api/contents")
    for lab in (clone / "release").glob("*/*.ipynb"):
        assert (tmp_path / "work" / lab.parent.name / lab.name).read_bytes() == lab.read_bytes()


@pytest.mark.parametrize("command", ["regimes", "peers", "features"])
def test_analysis_commands_work_on_the_bundled_data(command, course, student, tmp_path):
    run(course, command, "--labels", "labels.csv", "--report", "report.html", **student)
    assert len(pd.read_csv(tmp_path / "labels.csv")) >= 30
    assert "data:image/" in (tmp_path / "report.html").read_text(encoding="utf-8")
