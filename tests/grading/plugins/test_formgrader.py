"""Formgrader's server, as its dialog for a due date calls it."""

import json
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from course_utils.grading.plugins.formgrader import SHOW_REFUSAL
from tests.grading.tiny_lab import LAB
from tests.install.support import free_ports, serving

pytestmark = pytest.mark.slow


@pytest.fixture
def formgrader(room, tmp_path):
    port = free_ports(1)
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--allow-root", "--IdentityProvider.token=test"]
    with serving(command, tmp_path / "server.log", "is running at", cwd=room.folder):
        yield f"http://127.0.0.1:{port}/formgrader"


def test_a_refused_due_date_comes_with_its_reason(formgrader):
    def ask(path, zone=None):
        due = {"duedate_notimezone": "2027-03-01T12:00", "duedate_timezone": zone}
        put = {"data": json.dumps(due).encode(), "method": "PUT"} if zone else {}
        request = Request(f"{formgrader}/{path}", headers={"Authorization": "token test"}, **put)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return reply.read().decode()

    assert SHOW_REFUSAL in ask("manage_assignments")
    assert json.loads(ask(f"api/assignment/{LAB}", "-0500"))["duedate"] == "2027-03-01T17:00:00"
    with pytest.raises(HTTPError) as refusal:
        ask(f"api/assignment/{LAB}", "CST")
    with refusal.value as reply:
        assert "has a zone that is ambiguous" in json.load(reply)["message"]
