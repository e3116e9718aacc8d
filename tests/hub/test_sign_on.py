"""Single sign-on with the manual's settings, against a made-up provider on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.install.support import free_ports, pip_install, serving

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub


class Provider(BaseHTTPRequestHandler):
    """OAuth 2's three addresses. The code and the token are the name of whoever is signed in."""

    signed_in = ""

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/authorize":
            query = dict(parse_qsl(url.query))
            answer = urlencode({"code": self.signed_in, "state": query["state"]})
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{answer}")
            self.end_headers()
        else:
            self.reply({"preferred_username": self.headers["Authorization"].split()[1]})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.reply({"access_token": form["code"], "token_type": "Bearer"})

    def reply(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture(scope="module")
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def hub(root, new_machine, provider, tmp_path_factory):
    machine = new_machine()
    pip_install(machine.installation, machine.clone, "oauthenticator")
    done = machine.set_up(["BK202"], "--instructor", "teacher", "--port", free_ports(3))
    assert done.returncode == 0, done.stderr
    manual = (root / "docs/hub.md").read_text()
    settings = re.search(r"```ini\n(c\.JupyterHub\.authenticator_class.*?)```", manual, re.S)[1]
    settings = settings.replace("https://login.example.edu", provider)
    settings = settings.replace("https://hub.example.edu", machine.hub.address)
    with machine.hub.config_file.open("a") as file:
        file.write(f"{settings}\nc.Authenticator.allow_all = True\n")  # as many guides advise
    log = tmp_path_factory.mktemp("sign_on") / "hub.log"
    command = [machine.installation / "bin" / "jupyterhub", "-f", machine.hub.config_file]
    with serving(command, log, "JupyterHub is now running", cwd=log.parent):
        yield machine.hub


def sign_on(hub, visitor, name):
    Provider.signed_in = name
    visitor.page.goto(hub.address)
    visitor.page.get_by_text("Sign in with").click()
    return visitor


def test_a_student_on_the_roster_signs_on_in_any_letter_case(hub, visit):
    student = sign_on(hub, visit(), "bk202")
    student.wait_for_welcome()
    assert student.server.endswith("/user/BK202")


def test_anyone_else_at_the_university_is_told_why_not(hub, visit):
    visitor = sign_on(hub, visit(), "zz999")
    expect(visitor.page.locator("h1")).to_contain_text("zz999 is not on this course's roster")
