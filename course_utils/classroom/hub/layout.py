"""What a hub is made of: its folders, its address and the people who may log in."""

import dataclasses
import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ...base.errors import InputError
from ...base.versions import check_format_version
from ...base.words import name, names

FORMAT = 1
COURSE_ID = "clustering"
#: The variable that tells each user's server where the hub's folder is.
ROOT_VARIABLE = "COURSE_HUB"


@dataclass(frozen=True)
class Hub:
    """A hub's settings, stored as ``hub.json`` in its folder.

    People log in with their roster id. Each has a system account whose name starts with
    ``prefix``, so an id such as ``20231234`` or ``mail`` is as good as any other. The first
    instructor's account holds the course, and the other instructors work in it too.
    """

    root: Path
    url: str = ""
    port: int = 8000
    prefix: str = "course-"
    instructors: tuple[str, ...] = ()
    students: tuple[str, ...] = ()

    @classmethod
    def load(cls, root: Path) -> "Hub":
        """The hub that was set up in ``root``."""
        stored = json.loads((root / "hub.json").read_text(encoding="utf-8"))
        check_format_version(stored.pop("format"), FORMAT, root / "hub.json")
        for role in ("instructors", "students"):
            stored[role] = tuple(stored[role])
        return cls(root, **stored)

    @classmethod
    def current(cls) -> "Hub":
        """The hub that started this user's server."""
        return cls.load(Path(os.environ[ROOT_VARIABLE]))

    @classmethod
    def holding(cls, course: Path) -> "Hub | None":
        """The hub whose course folder this is, if it is one."""
        course = course.resolve()
        root = course.parent.parent.parent
        if not (root / "hub.json").is_file():
            return None
        hub = cls.load(root)
        if hub.instructors and hub.course.resolve() == course:
            return hub
        return None

    def save(self) -> None:
        """Store the settings where every user's server can read them."""
        stored = {"format": FORMAT} | dataclasses.asdict(self)
        del stored["root"]
        replace_text(self.root / "hub.json", json.dumps(stored, indent=2) + "\n", 0o644)

    @property
    def address(self) -> str:
        """What people type into a browser. Browsers send any ``*.localhost`` to this machine."""
        if self.url:
            return self.url.rstrip("/")
        return f"http://course.localhost:{self.port}"

    @property
    def people(self) -> tuple[str, ...]:
        return self.instructors + self.students

    @property
    def owner(self) -> str:
        """The instructor whose account holds the masters and the gradebook."""
        return self.instructors[0]

    @property
    def course(self) -> Path:
        return self.home(self.owner) / "course"

    @property
    def exchange(self) -> Path:
        return self.root / "exchange"

    @property
    def inbound(self) -> Path:
        return self.exchange / COURSE_ID / "inbound"

    @property
    def passwords(self) -> Path:
        return self.root / "passwords.csv"

    @property
    def config_file(self) -> Path:
        return self.root / "jupyterhub_config.py"

    def account(self, person: str) -> str:
        """The system account of a login name: its own letters if Linux allows them, else a hash."""
        plain = self.prefix + person.lower()
        if re.fullmatch(r"[a-z0-9_-]{1,32}", plain):
            return plain
        return f"{self.prefix}_{hashlib.sha256(person.lower().encode()).hexdigest()[:12]}"

    def home(self, person: str) -> Path:
        return self.root / "home" / self.account(person)

    def due_dates(self, person: str) -> Path:
        """The file that the instructor writes, and that no other student can read."""
        return self.root / "due_dates" / self.account(person) / "due_dates.json"

    def check(self) -> None:
        """Refuse settings that could not work, or would not be safe."""
        if not self.instructors:
            raise InputError("Name an instructor with --instructor NAME.")
        if not re.fullmatch(r"[a-z][a-z0-9_-]{1,15}", self.prefix):
            raise InputError("The prefix needs 2 to 16 lower-case letters, digits, - or _.")
        if re.search(r"[:\s*?\[]", str(self.root)):
            raise InputError(f"Choose a folder without spaces or : * ? [ in its path: {self.root}")
        self._check_people()
        self._check_address()

    def _check_people(self) -> None:
        from ..lms.roster import VALID_ID  # it loads pandas, which the hub does not need to start

        unusable = [person for person in self.people if not VALID_ID.fullmatch(person)]
        if unusable:
            raise InputError(
                f"Cannot use {names(unusable)} to log in. An id starts with a letter or digit, "
                "and has up to 100 letters, digits and . _ - ' @"
            )
        seen: dict[str, str] = {}
        for person in self.people:
            other = seen.get(person.lower())
            if other == person:
                raise InputError(f"{name(person)} cannot be both a student and an instructor.")
            if other:
                raise InputError(
                    f"{names([other, person])} differ only in letter case, so they would share "
                    "a login. Spell an id the same way each time."
                )
            seen[person.lower()] = person

    def _check_address(self) -> None:
        parts = urlsplit(self.address)
        host = parts.hostname or ""
        if not re.fullmatch(r"[a-z0-9.-]+\.[a-z][a-z0-9-]*", host) or parts.path or parts.query:
            raise InputError(
                f"The address must look like https://hub.example.edu, not {self.address}. "
                "Each user gets a subdomain of it, so an IP address or a path will not do."
            )
        is_on_this_machine = parts.scheme == "http" and host.endswith(".localhost")
        if parts.scheme != "https" and not is_on_this_machine:
            raise InputError(f"{self.address} would send passwords in the clear. Use https://.")


def replace_text(path: Path, text: str, mode: int) -> None:
    """Write a file all at once, never readable by more people than ``mode`` allows."""
    from ...base.saving import replacing  # it loads pandas, which the hub does not need to start

    with replacing(path) as scratch:
        scratch.unlink()  # made anew, or others could open it before it has its mode
        scratch.touch(mode)
        scratch.chmod(mode)
        scratch.write_text(text, encoding="utf-8")
