"""One person on a hub, through the HTTP and WebSocket requests that their browser would make."""

import json
import re
import socket
import ssl
import uuid
from contextlib import closing
from urllib.parse import quote, urlsplit

import requests
import websocket

from tests.install.support import PATIENCE, wait_for


class Loopback(requests.adapters.HTTPAdapter):
    """Connects to this machine, as browsers do for any name under localhost."""

    def build_connection_pool_key_attributes(self, request, *options):
        place, pool = super().build_connection_pool_key_attributes(request, *options)
        assert place["host"].endswith(".localhost")
        return place | {"host": "127.0.0.1"}, pool | {"server_hostname": place["host"]}

    def send(self, request, **options):
        request = request.copy()
        request.headers["Host"] = urlsplit(request.url).netloc
        return super().send(request, **options)


class Client:
    def __init__(self, address, certificate, name, password):
        self.name, self.certificate = name, str(certificate)
        self.session = session = requests.Session()
        session.trust_env, session.verify = False, self.certificate
        session.mount("https://", Loopback())
        session.get(f"{address}/hub/login")
        form = {"username": name, "password": password, "_xsrf": self.xsrf(address)}
        session.post(f"{address}/hub/login", form).raise_for_status()

        def arrive():
            page = session.get(f"{address}/hub/spawn")
            return re.match(r"https://[^/]+/user/[^/]+(?=/lab)", page.url)

        self.server = wait_for(arrive, f"{name}'s server")[0]

    def xsrf(self, address):
        host = urlsplit(address).hostname
        return next(c.value for c in self.session.cookies if "_xsrf" in c.name and c.domain == host)

    def call(self, method, path, body=None):
        headers = {"X-XSRFToken": self.xsrf(self.server)}
        reply = self.session.request(
            method,
            f"{self.server}/{quote(path, '/?=')}",
            json=body,
            headers=headers,
            timeout=PATIENCE,
        )
        assert reply.ok, (self.name, path, reply.status_code, reply.text)
        return reply.json() if reply.content else None

    def exchange(self, action, lab):
        """A button of the Assignment List. Gives what the list then shows."""
        body = {"course_id": "clustering", "assignment_id": lab}
        reply = self.call("POST", f"assignments/{action}", body)
        assert reply["success"], reply
        return reply["value"]

    def connect(self, path):
        request = self.session.prepare_request(requests.Request("GET", f"{self.server}/{path}"))
        url, tls = urlsplit(self.server), ssl.create_default_context(cafile=self.certificate)
        plain = socket.create_connection(("127.0.0.1", url.port), PATIENCE)
        return closing(
            websocket.create_connection(
                request.url.replace("https", "wss", 1),
                cookie=request.headers["Cookie"],
                origin=f"https://{url.netloc}",
                socket=tls.wrap_socket(plain, server_hostname=url.hostname),
                timeout=PATIENCE,
            )
        )

    def execute(self, code):
        """What a cell prints in a new kernel, or "restarting" if the kernel dies."""
        kernel, printed = self.call("POST", "api/kernels", {})["id"], ""
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
        request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
        with self.connect(f"api/kernels/{kernel}/channels") as channel:
            channel.send(json.dumps(request | {"content": {"code": code, "silent": False}}))
            while True:
                message = json.loads(channel.recv())
                content = message["content"]
                printed += content.get("text", "") + content.get("evalue", "")
                state = content.get("execution_state")
                is_ours = message["parent_header"].get("msg_id") == header["msg_id"]
                if state == "restarting":
                    return state
                if state == "idle" and is_ours:
                    break
        self.call("DELETE", f"api/kernels/{kernel}")
        return printed

    def terminal(self, command):
        """Type a command that must succeed in a new terminal, and give what it shows."""
        name, shown = self.call("POST", "api/terminals", {})["name"], ""
        with self.connect(f"terminals/websocket/{name}") as channel:
            channel.send(json.dumps(["stdin", f"{command}; echo status=$?.\r"]))
            while not (ended := re.search(r"status=(\d+)\.", shown)):
                kind, text, *_ = json.loads(channel.recv())
                shown += text if kind == "stdout" else ""
        self.call("DELETE", f"api/terminals/{name}")
        assert ended[1] == "0", shown
        return shown
