"""A real hub on loopback, installed and set up with the commands in docs/hub.md.

The suite needs root. Its system accounts have a prefix drawn for the run, and are removed at the
end. COURSE_HUB_PYTHON names a Python that every user can read (default /usr/bin/python3).
COURSE_HUB_ENV names a folder in which to keep the installation between runs of one process (-n 0).
"""

import os
import secrets
import sys
import tempfile
from pathlib import Path

import pytest

from tests.install.support import clone_working_tree, free_ports, pip_install, run, serving


@pytest.fixture(scope="session")
def scratch():
    """A folder that other users can enter, unlike pytest's own."""
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.fail("The hub suite makes system accounts: run it on Linux, as root.")
    with tempfile.TemporaryDirectory(prefix="hubtest-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def private_clone(root, scratch):
    (scratch / "clone").mkdir(0o700)
    return clone_working_tree(root, scratch / "clone")


@pytest.fixture(scope="session")
def installation(scratch, private_clone):
    folder = Path(os.environ.get("COURSE_HUB_ENV", scratch / "env"))
    if not folder.exists():
        run(os.environ.get("COURSE_HUB_PYTHON", "/usr/bin/python3"), "-m", "venv", folder)
        run("npm", "install", "--global", "--prefix", folder, "configurable-http-proxy@5")
    pip_install(folder, private_clone, ".[hub]")
    return folder


@pytest.fixture(scope="session")
def new_machine(scratch, installation, private_clone):
    """Make places for hubs. Their accounts and folders go when the suite ends."""
    from tests.hub.machine import Machine

    machines = []

    def make():
        prefix = f"hubtest{secrets.token_hex(2)}-"
        machines.append(Machine(installation, private_clone, scratch / f"{prefix}hub", prefix))
        return machines[-1]

    yield make
    for machine in machines:
        machine.remove_accounts()


@pytest.fixture(scope="module")
def running_hub(new_machine, tmp_path_factory):
    """Two instructors, and simulated students with every kind of id."""
    from tests.hub.machine import AWKWARD_IDS

    machine = new_machine()
    done = machine.set_up(
        ["student_01", "20270002", *AWKWARD_IDS],
        *("--instructor", "teacher", "--instructor", "Assistant", "--port", free_ports(3)),
    )
    assert done.returncode == 0, done.stderr
    log = tmp_path_factory.mktemp("hub") / "hub.log"
    command = [machine.installation / "bin" / "jupyterhub", "-f", machine.hub.config_file]
    with serving(command, log, "JupyterHub is now running", cwd=log.parent) as server:
        machine.server, machine.log = server, log
        yield machine


@pytest.fixture(scope="module")
def chromium():
    from tests.hub.browser import launch_chromium

    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def visit(chromium, tmp_path):
    """Open a browser with its own cookies. The last thing each one showed is saved in tmp_path.

    The test fails if a page asks for anything outside this machine, or if any script throws.
    """
    from tests.hub.browser import Visitor

    visitors = []

    def new_visitor():
        visitors.append(Visitor(chromium))
        return visitors[-1]

    yield new_visitor
    for number, visitor in enumerate(visitors):
        visitor.page.screenshot(path=tmp_path / f"visitor{number}.png")
        visitor.context.close()
    assert [url for visitor in visitors for url in visitor.outside_requests] == []
    assert [error for visitor in visitors for error in visitor.script_errors] == []
