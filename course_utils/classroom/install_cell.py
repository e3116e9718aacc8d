"""The first cell of a published notebook, which installs the course where it is missing."""

import re
from pathlib import Path

import nbformat

from ..base.errors import InputError

#: In the published folder, it names the latest wheel. So the cell is the same in every release.
REQUIREMENTS = Path("install", "online.txt")

_ADDRESS = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w.~%+@/-]*)?", re.ASCII)
_SOURCE = """\
# Run this cell first. It installs the course where that is missing, as in Colab.
# To check a lab without the Validate button, save it and run `course validate FILE.ipynb` in a
# terminal. In Colab, download it, upload it under Files, and run that in a cell, with `!` in front.
import importlib.util
import subprocess
import sys

if importlib.util.find_spec("course_utils") is None:
    requirements = "{requirements}"
    pip = subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "-r", requirements],
        capture_output=True,
        text=True,
    )
    if pip.returncode:
        raise RuntimeError("The course was not installed. " + pip.stderr)
    print("The course is installed. Restart the kernel (Colab: Runtime > Restart session).")"""


def check_address(address: str) -> None:
    """Refuse what is not a folder's plain web address. It is written into code, and published."""
    if not _ADDRESS.fullmatch(address):
        raise InputError(
            "--address must be where the folder's files can be downloaded, such as "
            "https://example.org/clustering, with no password, space, ? or # in it."
        )


def requirement(address: str, wheel: Path) -> str:
    """The line of ``REQUIREMENTS``. pip would look for a relative path on the student's machine."""
    return f"{address.rstrip('/')}/install/{wheel.name}\n"


def published_address(folder: Path) -> str:
    """The address that the folder was last published with, or "" if it had none."""
    if not (folder / REQUIREMENTS).is_file():
        return ""
    address, _, _ = (folder / REQUIREMENTS).read_text(encoding="utf-8").rpartition("/install/")
    return address


def add_install_cell(path: Path, address: str) -> None:
    """Put the cell at the top of a notebook."""
    requirements = f"{address.rstrip('/')}/{REQUIREMENTS.as_posix()}"
    cell = nbformat.v4.new_code_cell(_SOURCE.format(requirements=requirements), id="install-course")
    notebook = nbformat.read(path, as_version=4)
    if notebook.nbformat_minor < 5:  # cells had no ids then
        del cell["id"]
    notebook.cells.insert(0, cell)
    nbformat.write(notebook, path)


def is_install_cell(source: str) -> bool:
    """Whether this is the cell as it was published, for any address."""
    return _ADDRESS.sub("{requirements}", source.strip()) == _SOURCE
