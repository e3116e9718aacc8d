"""Starting JupyterLab with the course's settings.

The settings are ordinary Jupyter configuration folders under ``jupyter/``, laid over one another:

- ``everyone``: no news, update check or extension store; the course's own Validate; due dates.
- ``student``: no Formgrader.
- ``hub``: the exchange, and private kernels.
- ``instructor``: on a hub, passes due dates on to the students.
- ``laptop``: no exchange.

The user's own Jupyter configuration is never written to.
"""

import os
import sysconfig
from pathlib import Path

from .materials import WELCOME

SETTINGS = Path(__file__).resolve().parents[1] / "jupyter"
WELCOME_URL = f"/lab/tree/{WELCOME}"
LAPTOP = (SETTINGS / "laptop", SETTINGS / "student")


def environment(*settings: Path) -> dict[str, str]:
    """Variables that give Jupyter these settings, and this installation's kernel and commands."""
    data = [str(SETTINGS / "everyone"), os.environ.get("JUPYTER_PATH")]  # for its labextensions
    return {
        "JUPYTER_CONFIG_PATH": os.pathsep.join(map(str, [*settings, SETTINGS / "everyone"])),
        "JUPYTER_PATH": os.pathsep.join(filter(None, data)),
        "JUPYTER_PREFER_ENV_PATH": "1",
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    }


def start_jupyterlab(folder: Path, *, port: int = 8888, browser: bool = True) -> None:
    """Serve ``folder`` to this computer only, on the first free port from ``port``."""
    os.environ.update(environment(*LAPTOP))
    os.chdir(folder)

    from jupyterlab.labapp import LabApp

    options = [
        "--ip=127.0.0.1",
        f"--port={port}",
        "--allow-root",  # containers often have no other user
        f"--ServerApp.root_dir={Path.cwd()}",
        f"--LabApp.default_url={WELCOME_URL}",
    ]
    if not browser:
        options.append("--no-browser")
    LabApp.launch_instance(options)
