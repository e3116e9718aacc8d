"""JupyterHub's settings: who logs in, as which account, and what their server offers."""

import os
import pwd
import sys
from pathlib import Path
from typing import Any

from jupyterhub.auth import PAMAuthenticator
from jupyterhub.spawner import LocalProcessSpawner
from traitlets import Instance, Integer
from traitlets.config import Config

from ..student.jupyterlab import SETTINGS, WELCOME_URL, environment
from .layout import ROOT_VARIABLE, Hub
from .limits import limit_this_process, memory_watch


class RosterAuthenticator(PAMAuthenticator):
    """Log in with a roster id and the password of its system account."""

    course_hub = Instance(Hub, config=True)

    async def authenticate(self, handler: Any, data: dict[str, str]) -> str | None:
        person = self.normalize_username(data["username"].strip())
        if person not in self.course_hub.people:
            return None
        account = data | {"username": self.course_hub.account(person)}
        return person if await super().authenticate(handler, account) else None

    def system_user_exists(self, user: Any) -> bool:
        return self.course_hub.home(user.name).is_dir()


class RosterSpawner(LocalProcessSpawner):
    """Start a server under the person's system account, with the settings for their role.

    ``mem_limit``, ``cpu_limit`` and ``process_limit`` hold for each student. The instructor's
    server grades the class, and has none.
    """

    course_hub = Instance(Hub, config=True)
    process_limit = Integer(512, min=0, help="Processes and threads; 0 for any.").tag(config=True)

    async def poll(self) -> int | None:
        """The hub also calls this for the servers that outlived its restart."""
        if (status := await super().poll()) is None:
            self.watch_memory()
        return status

    async def start(self) -> Any:
        self.watch_memory()
        return await super().start()

    def watch_memory(self) -> None:
        if self.mem_limit and self.user.name != self.course_hub.owner:
            account = pwd.getpwnam(self.course_hub.account(self.user.name))
            memory_watch(self.log).limits[account.pw_uid] = self.mem_limit

    def make_preexec_fn(self, name: str) -> Any:
        hub = self.course_hub
        become_user = super().make_preexec_fn(hub.account(name))
        uid = pwd.getpwnam(hub.account(name)).pw_uid

        def enter() -> None:
            if name != hub.owner:
                limit_this_process(uid, self.process_limit, self.cpu_limit)
            become_user()
            os.chdir(hub.course if name == hub.owner else hub.home(name))

        return enter

    def user_env(self, env: dict[str, str]) -> dict[str, str]:
        hub, person = self.course_hub, self.user.name
        role = [] if person == hub.owner else [SETTINGS / "student"]
        return {
            "LANG": "C.UTF-8",  # a service may have none
            **env,
            **environment(SETTINGS / "hub", *role),
            ROOT_VARIABLE: str(hub.root),
            "HOME": str(hub.home(person)),
            "SHELL": "/bin/bash",
            "USER": hub.account(person),
        }


def configure(c: Config, root: Path) -> None:
    """Fill in JupyterHub's configuration for the hub that ``course hub`` set up in ``root``."""
    hub = Hub.load(root)
    os.environ["PATH"] = environment()["PATH"]  # the proxy is installed beside this Python

    c.JupyterHub.bind_url = f"http://127.0.0.1:{hub.port}"
    c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{hub.port + 1}"
    c.ConfigurableHTTPProxy.api_url = f"http://127.0.0.1:{hub.port + 2}"
    # With an origin each, a page on a student's server cannot act as a visiting instructor.
    # That is also what makes it safe to let JupyterLab show Formgrader in a frame.
    c.JupyterHub.subdomain_host = hub.address
    c.JupyterHub.cookie_host_prefix_enabled = hub.address.startswith("https:")

    state = root / "state"
    c.JupyterHub.db_url = f"sqlite:///{state / 'jupyterhub.sqlite'}"
    c.JupyterHub.cookie_secret_file = str(state / "cookie_secret")
    c.ConfigurableHTTPProxy.pid_file = str(state / "proxy.pid")

    c.JupyterHub.authenticator_class = RosterAuthenticator
    c.RosterAuthenticator.course_hub = hub
    c.Authenticator.allowed_users = set(hub.people)
    c.Authenticator.allow_existing_users = False
    c.Authenticator.username_map = {person.lower(): person for person in hub.people}

    c.JupyterHub.spawner_class = RosterSpawner
    c.RosterSpawner.course_hub = hub
    c.Spawner.cmd = [sys.executable, "-P", "-m", f"{__package__}.server"]
    c.Spawner.default_url = WELCOME_URL
    c.Spawner.env_keep = ["LANG", "LC_ALL"]
    c.Spawner.mem_limit = "3G"
    c.Spawner.cpu_limit = 2

    _share_course(c, hub)


def _share_course(c: Config, hub: Hub) -> None:
    """Every instructor logs in as themselves, and lands on the server that holds the course."""
    c.JupyterHub.load_roles = [
        {
            "name": "instructor",
            "users": list(hub.instructors),
            "scopes": [f"{scope}!user={hub.owner}" for scope in ("servers", "access:servers")],
        }
    ]

    def landing_page(handler: Any) -> str:
        if not handler.current_user:
            return ""
        person = handler.current_user.name
        return f"/hub/spawn/{hub.owner}" if person in hub.instructors else "/hub/spawn"

    c.JupyterHub.default_url = landing_page
