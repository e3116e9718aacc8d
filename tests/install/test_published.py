"""The published folder on an ordinary JupyterHub, which knows nothing of the course."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import requests

from tests.classroom.test_term import course
from tests.install.support import (
    clone_working_tree,
    free_ports,
    run,
    serving,
    wait_for,
    without_python_settings,
)

pytestmark = pytest.mark.hub
LAB, TOKEN = "lab1_clustering", "a-token-for-this-test-only"
SETTINGS = """
c.JupyterHub.authenticator_class = "null"
c.Authenticator.allowed_users = {{"ada"}}
c.JupyterHub.api_tokens = {{"{token}": "ada"}}
c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{home}"
c.Spawner.environment = {{"PYTHONPATH": "{packages}"}}
c.Spawner.args = ["--allow-root"]
c.Spawner.http_timeout = 240
"""


def test_a_student_clones_installs_and_validates(root, tmp_path, monkeypatch):
    pytest.importorskip("jupyterhub")
    environment = without_python_settings()
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not shutil.which("configurable-http-proxy", path=environment["PATH"]):
        pytest.skip("JupyterHub's proxy is not installed")

    monkeypatch.chdir(clone_working_tree(root, tmp_path / "clone"))
    course(f"release {LAB} --folder ../public")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "--all"], [*author, "commit", "--no-gpg-sign", "-m", "Lab 1"]):
        run("git", *step, cwd=tmp_path / "public")
    home, packages = tmp_path / "home", tmp_path / "packages"
    run("git", "clone", tmp_path / "public", home / "course")
    assert "BEGIN SOLUTION" not in run("git", "log", "--all", "--patch", cwd=home / "course")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile"]
    run(*pip, "--target", packages, "-r", "requirements.txt", cwd=home / "course", env=environment)

    port = free_ports(3)
    ports = {"port": port, "hub_port": port + 1, "proxy_port": port + 2}
    settings = SETTINGS.format(token=TOKEN, home=home, packages=packages, **ports)
    (tmp_path / "jupyterhub_config.py").write_text(settings)
    hub = [sys.executable, "-m", "jupyterhub"]
    with serving(hub, tmp_path / "hub.log", "is now running", cwd=tmp_path, env=environment):
        ada = requests.Session()
        ada.trust_env = False
        ada.headers["Authorization"] = f"token {TOKEN}"
        account = f"http://127.0.0.1:{port}/hub/api/users/ada"
        ada.post(f"{account}/server").raise_for_status()
        wait_for(lambda: ada.get(account).json()["server"], "the student's server")
        # This is the request that the Validate button sends.
        validate = f"http://127.0.0.1:{port}/user/ada/assignments/validate"
        reply = ada.post(validate, json={"path": f"course/{LAB}/{LAB}.ipynb"}).json()
    assert reply["success"], reply
    assert "new_centre" in reply["value"]["failed"][0]["source"]
