"""Checks made before set-up changes anything."""

import os
import shutil
import stat
import sys
from importlib.util import find_spec
from pathlib import Path

from ...base.errors import InputError
from ..student.jupyterlab import environment
from ..student.materials import materials_folder
from .accounts import refuse_foreign_accounts, run_as
from .layout import Hub


def check_machine(hub: Hub, clone: Path) -> None:
    """Raise an InputError unless a hub here would work and keep the masters from students."""
    for needed in ("source", "nbgrader_config.py", "hub/jupyterhub_config.py"):
        if not (clone / needed).exists():
            raise InputError(
                f"{clone} is not a clone of the course: it has no {needed}. "
                "Run this in your clone, or name it with --clone."
            )
    refuse_foreign_accounts(hub)
    check_folder(hub.root)
    check_python()
    for folder in (clone, materials_folder()):
        check_masters_are_private(folder)
    if not find_spec("jupyterhub"):
        raise InputError(
            f"JupyterHub is missing. In the clone, run: {sys.prefix}/bin/pip install '.[hub]'"
        )
    if not shutil.which("configurable-http-proxy", path=environment()["PATH"]):
        raise InputError(
            "JupyterHub's proxy is missing. Run: "
            f"npm install --global --prefix {sys.prefix} configurable-http-proxy"
        )


def anyone_can_enter(path: Path) -> bool:
    return run_as(None, ["test", "-x", path]).returncode == 0


def check_folder(root: Path) -> None:
    """The hub's folder must be new or a hub's, root's own, and within every user's reach."""
    if root.exists() and not (root / "hub.json").exists() and any(root.iterdir()):
        raise InputError(f"{root} holds other files. Name a new or empty folder with --root.")
    above = [folder for folder in root.parents if folder.exists()]
    if not anyone_can_enter(above[0]):
        raise InputError(f"Students could not reach {root}. Try --root /srv/course.")
    for folder in filter(Path.exists, [root, *above]):
        status = folder.stat()
        anyone_can_write = status.st_mode & stat.S_IWOTH
        is_sticky = status.st_mode & stat.S_ISVTX
        if status.st_uid != os.geteuid() or (anyone_can_write and not is_sticky):
            raise InputError(
                f"Users other than root can change {folder}, and so the hub's settings. "
                "Try --root /srv/course."
            )


def check_python() -> None:
    """Every user's server runs this Python, and imports the course from where it is installed."""
    try:
        works = run_as(None, [sys.executable, "-c", f"import {__package__}"]).returncode == 0
    except PermissionError:
        works = False
    if not works:
        raise InputError(
            f"Students could not run this installation: {Path(sys.executable).resolve()}, or the "
            f"course in {Path(__file__).parents[2]}, is in a folder that they cannot read. Install "
            "it for everyone: /usr/bin/python3 -m venv /opt/course, then in the clone "
            "/opt/course/bin/pip install '.[hub]', and use /opt/course/bin/course."
        )


def check_masters_are_private(clone: Path) -> None:
    """Git's history holds the solutions just as ``source`` does."""
    for part in ("source", ".git"):
        if anyone_can_enter(clone / part):
            raise InputError(
                f"Students could read the solutions in {clone / part}. "
                f"Close the clone to them first: chmod 700 {clone}"
            )
