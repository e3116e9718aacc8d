"""Acting on a test hub from the command line, as root or as one of its users."""

import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil

from course_utils.classroom.hub import accounts
from course_utils.classroom.hub.layout import Hub
from tests.install.support import run

#: Between them, every kind of character that a roster allows.
AWKWARD_IDS = ("BK202", "Sean.O'Neil@example.edu", "Élève", "_x--Y")


@dataclass
class Machine:
    installation: Path
    clone: Path
    root: Path
    prefix: str
    server: psutil.Process | None = None
    log: Path | None = None

    @property
    def hub(self):
        return Hub.load(self.root)

    def set_up(self, ids, *options):
        roster = self.clone / "roster.csv"
        rows = "".join(f"{student},Simulated,Student {n}\n" for n, student in enumerate(ids, 1))
        roster.write_text("id,first_name,last_name\n" + rows, encoding="utf-8")
        command = [self.installation / "bin" / "course", "hub", roster, "--root", self.root]
        command += ["--prefix", self.prefix, *map(str, options)]
        return subprocess.run(command, cwd=self.clone, capture_output=True, text=True)

    def password(self, person):
        return accounts.first_passwords(self.hub)[person]

    def shell(self, person, script, *arguments):
        """Run a script as a terminal in this person's JupyterLab would."""
        hub = self.hub
        settings = next(
            self.installation.glob("lib/*/site-packages/course_utils/classroom/jupyter")
        )
        variables = [
            f"PATH={self.installation}/bin:/usr/bin:/bin",
            f"JUPYTER_CONFIG_PATH={settings / 'hub'}",
            f"JUPYTERHUB_USER={person}",
            f"COURSE_HUB={hub.root}",
            f"COURSE_DUE_DATES={hub.due_dates(person)}",
        ]
        folder = hub.course if person == hub.owner else hub.home(person)
        command = ["env", "--chdir", folder, *variables, "sh", "-ec", script, "sh", *arguments]
        return accounts.run_as(accounts.find(hub, person), command)

    def do(self, person, script, *arguments):
        done = self.shell(person, script, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def accounts(self):
        """The accounts made for this hub: they have its prefix, and their home in its folder."""
        return [
            account.pw_name
            for account in pwd.getpwall()
            if account.pw_name.startswith(self.prefix)
            and Path(account.pw_dir).is_relative_to(self.root)
        ]

    def remove_accounts(self):
        for account in self.accounts():
            run("userdel", "--force", account)
