"""JupyterHub's settings: who logs in, as which account, and what their server offers."""

import os
import pwd
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from jupyterhub.auth import Authenticator, PAMAuthenticator
from jupyterhub.handlers import BaseHandler
from jupyterhub.spawner import LocalProcessSpawner
from jupyterhub.user import User
from jupyterhub.utils import subdomain_hook_idna
from tornado import web
from traitlets import Instance, Integer
from traitlets.config import Config

from ..student.due_dates import HUB_FILE_VARIABLE
from ..student.jupyterlab import SETTINGS, WELCOME_URL, environment
from .accounts import make_due_date_folders
from .layout import ROOT_VARIABLE, Hub
from .limits import limit_this_process, memory_watch


class RosterAuthenticator(PAMAuthenticator):
    """Log in with a roster id and the password of its system account."""

    course_hub = Instance(Hub, config=True)

    async def authenticate(self, handler: BaseHandler, data: dict[str, str]) -> str | None:
        person = self.normalize_username(data["username"].strip())
        if person not in self.course_hub.people:
            return None
        account = data | {"username": self.course_hub.account(person)}
        if await super().authenticate(handler, account):
            return person
        return None

    def system_user_exists(self, user: User) -> bool:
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
        status = await super().poll()
        if status is None:
            self.watch_memory()
        return status

    async def start(self) -> tuple[str, int]:
        self.watch_memory()
        return await super().start()

    def watch_memory(self) -> None:
        if self.mem_limit and self.user.name != self.course_hub.owner:
            account = pwd.getpwnam(self.course_hub.account(self.user.name))
            memory_watch(self.log).limits[account.pw_uid] = self.mem_limit

    def make_preexec_fn(self, name: str) -> Callable[[], None]:
        hub = self.course_hub
        become_user = super().make_preexec_fn(hub.account(name))
        uid = pwd.getpwnam(hub.account(name)).pw_uid

        def enter() -> None:
            if name == hub.owner:
                folder = hub.course
            else:
                folder = hub.home(name)
                limit_this_process(uid, self.process_limit, self.cpu_limit)
            become_user()
            os.chdir(folder)

        return enter

    def user_env(self, env: dict[str, str]) -> dict[str, str]:
        hub = self.course_hub
        person = self.user.name
        role = "instructor" if person == hub.owner else "student"
        return {
            "LANG": "C.UTF-8",  # a service may have none
            **env,
            **environment(SETTINGS / "hub", SETTINGS / role),
            ROOT_VARIABLE: str(hub.root),
            HUB_FILE_VARIABLE: str(hub.due_dates(person)),
            "HOME": str(hub.home(person)),
            "SHELL": "/bin/bash",
            "USER": hub.account(person),
        }


def configure(c: Config, root: Path) -> None:
    """Fill in JupyterHub's configuration for the hub that ``course hub`` set up in ``root``."""
    hub = Hub.load(root)
    os.environ["PATH"] = environment()["PATH"]  # the proxy is installed beside this Python
    make_due_date_folders(hub)  # a hub that an earlier release set up has none

    c.JupyterHub.bind_url = f"http://127.0.0.1:{hub.port}"
    c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{hub.port + 1}"
    c.ConfigurableHTTPProxy.api_url = f"http://127.0.0.1:{hub.port + 2}"
    # With an origin each, a page on a student's server cannot act as a visiting instructor.
    # That is also what makes it safe to let JupyterLab show Formgrader in a frame.
    c.JupyterHub.subdomain_host = hub.address
    c.JupyterHub.subdomain_hook = subdomain
    c.JupyterHub.cookie_host_prefix_enabled = hub.address.startswith("https:")

    state = root / "state"
    c.JupyterHub.db_url = f"sqlite:///{state / 'jupyterhub.sqlite'}"
    c.JupyterHub.cookie_secret_file = str(state / "cookie_secret")
    c.ConfigurableHTTPProxy.pid_file = str(state / "proxy.pid")

    c.JupyterHub.authenticator_class = RosterAuthenticator
    c.RosterAuthenticator.course_hub = hub
    _admit_the_roster(c, hub)

    c.JupyterHub.spawner_class = RosterSpawner
    c.RosterSpawner.course_hub = hub
    c.Spawner.cmd = [sys.executable, "-P", "-m", f"{__package__}.server"]
    c.Spawner.default_url = WELCOME_URL
    c.Spawner.env_keep = ["LANG", "LC_ALL"]
    c.Spawner.mem_limit = "3G"
    c.Spawner.cpu_limit = 2

    _share_course(c, hub)


def subdomain(name: str, domain: str, kind: str) -> str:
    """A user's host name, in lower case as browsers send it. No two ids differ only in case."""
    return subdomain_hook_idna(name.lower(), domain, kind)


def _admit_the_roster(c: Config, hub: Hub) -> None:
    """These settings hold for any authenticator, also one that would let in a whole university."""
    c.Authenticator.allowed_users = set(hub.people)
    c.Authenticator.allow_existing_users = False
    c.Authenticator.username_map = {person.lower(): person for person in hub.people}

    def refuse_others(authenticator: Authenticator, handler: BaseHandler, login: dict) -> dict:
        if login["name"] not in hub.people:
            raise web.HTTPError(403, "%s is not on this course's roster.", login["name"])
        return login

    c.Authenticator.post_auth_hook = refuse_others


def _share_course(c: Config, hub: Hub) -> None:
    """Every instructor logs in as themselves, and lands on the server that holds the course."""
    c.JupyterHub.load_roles = [
        {
            "name": "instructor",
            "users": list(hub.instructors),
            "scopes": [f"{scope}!user={hub.owner}" for scope in ("servers", "access:servers")],
        }
    ]

    def landing_page(handler: BaseHandler) -> str:
        if not handler.current_user:
            return ""
        if handler.current_user.name in hub.instructors:
            return f"/hub/spawn/{quote(hub.owner, safe='@')}"
        return "/hub/spawn"

    c.JupyterHub.default_url = landing_page
