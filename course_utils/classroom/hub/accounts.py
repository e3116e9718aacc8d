"""System accounts for the people on a hub."""

import csv
import io
import os
import pwd
import secrets
import subprocess
import textwrap
from collections.abc import Sequence
from pathlib import Path

from ...base.errors import InputError
from ...base.words import names
from .layout import Hub, replace_text

STRANGER = pwd.struct_passwd(("nobody", "x", 65534, 65534, "", "/nonexistent", ""))
#: No letters that are easily mistaken for one another. Sixteen of these make 79 bits.
PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def find(hub: Hub, person: str) -> pwd.struct_passwd | None:
    """The system account with this person's account name, whoever made it."""
    try:
        return pwd.getpwnam(hub.account(person))
    except KeyError:
        return None


def refuse_foreign_accounts(hub: Hub) -> None:
    """An account is the hub's own only if its home is inside the hub's folder."""
    foreign = []
    for person in hub.people:
        account = find(hub, person)
        if account and Path(account.pw_dir) != hub.home(person):
            foreign.append(account.pw_name)
    if foreign:
        raise InputError(
            f"This machine already has accounts that this hub did not make: {names(foreign)}. "
            "They are left alone. Set the hub up with another --prefix."
        )


def create(hub: Hub, people: Sequence[str]) -> None:
    """Give each person an account with a private home, and a random first password."""
    for person in people:
        if not find(hub, person):
            home = ["--create-home", "--home-dir", str(hub.home(person))]
            _run(["useradd", *home, "--user-group", "--shell", "/bin/bash", hub.account(person)])
        hub.home(person).chmod(0o700)
    passwords = {person: new_password() for person in people}
    # Written down before they are set, so that an interrupted run leaves none unknown.
    _record(hub, passwords)
    lines = [f"{hub.account(person)}:{password}\n" for person, password in passwords.items()]
    _run(["chpasswd"], "".join(lines))


def make_due_date_folders(hub: Hub) -> None:
    """Give each person a folder in which the instructor writes and only they read.

    It belongs to the instructor and to the person's own group, which new files inherit.
    """
    parent = hub.due_dates(hub.owner).parents[1]
    parent.mkdir(exist_ok=True)
    parent.chmod(0o711)
    instructor = find(hub, hub.owner)
    for person in hub.people:
        account = find(hub, person)
        if instructor and account:
            folder = hub.due_dates(person).parent
            folder.mkdir(0o700, exist_ok=True)
            os.chown(folder, instructor.pw_uid, account.pw_gid)
            folder.chmod(0o2750)


def new_password() -> str:
    letters = "".join(secrets.choice(PASSWORD_LETTERS) for _ in range(16))
    return "-".join(textwrap.wrap(letters, 4))


def first_passwords(hub: Hub) -> dict[str, str]:
    """The passwords that set-up chose, by login name."""
    if not hub.passwords.exists():
        return {}
    with hub.passwords.open(encoding="utf-8", newline="") as file:
        return {row["id"]: row["password"] for row in csv.DictReader(file)}


def _record(hub: Hub, passwords: dict[str, str]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["id", "password", "account"])
    for person, password in (first_passwords(hub) | passwords).items():
        writer.writerow([person, password, hub.account(person)])
    replace_text(hub.passwords, text.getvalue(), 0o600)


def run_as(
    account: pwd.struct_passwd | None, command: Sequence[str | Path], text: str = ""
) -> subprocess.CompletedProcess[str]:
    """Run a command with one account's rights, or with those of a stranger for ``None``."""
    if account is None:
        account = STRANGER
    return subprocess.run(
        command,
        input=text,
        user=account.pw_uid,
        group=account.pw_gid,
        extra_groups=[],
        cwd="/",
        env={"HOME": account.pw_dir, "LANG": "C.UTF-8"},
        capture_output=True,
        text=True,
    )


def _run(command: list[str], text: str = "") -> None:
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{command[0]} failed: {done.stderr.strip()}")
