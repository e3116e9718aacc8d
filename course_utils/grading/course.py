"""A course folder: its settings, its nbgrader directories and its gradebook."""

import glob
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

import sqlalchemy
from filelock import FileLock
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Base, Gradebook, InvalidEntry
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from traitlets import TraitError
from traitlets.config import Config, PyFileConfigLoader

from ..base.errors import InputError
from ..base.words import names
from .settings import MASTER_STEPS, Grading

CONFIG_FILE = "nbgrader_config.py"


class Course:
    """A folder laid out as nbgrader expects. Make one with :meth:`open`.

    It says where each lab's master, hand-ins and feedback lie, and opens the gradebook.
    """

    def __init__(
        self, directory: CourseDirectory, config: Config, log: logging.Logger | None = None
    ) -> None:
        self.directory = directory
        self.config = config
        self.root = Path(directory.root)
        _add_master_steps(directory, config)
        self.log = log or logging.getLogger(__package__)
        try:
            self.settings = Grading(config=config)
        except TraitError as error:
            raise InputError(f"A setting in {CONFIG_FILE} is wrong. {error}") from None

    @classmethod
    def open(cls, folder: str | os.PathLike[str] = ".") -> "Course":
        """Read the folder's nbgrader_config.py, on top of any in Jupyter's own folders."""
        root = Path(folder).resolve()
        if not (root / CONFIG_FILE).is_file():
            raise InputError(f"{root} is not a course folder: it has no {CONFIG_FILE}.")
        config = Config()
        for place in [*reversed(jupyter_config_path()), str(root)]:
            path = Path(place, CONFIG_FILE)
            if not os.path.isfile(path):
                continue
            try:
                config.merge(_SettingsLoader(CONFIG_FILE, path=place).load_config())
            except Exception as error:
                raise InputError(f"{path} does not run: {error!r}") from error
        config.CourseDirectory.root = str(root)
        return cls(CourseDirectory(config=config), config)

    def source(self, lab: str) -> Path:
        return self._folder(self.directory.source_directory, lab, ".")

    def submitted(self, lab: str, student: str) -> Path:
        return self._folder(self.directory.submitted_directory, lab, student)

    def autograded(self, lab: str, student: str) -> Path:
        return self._folder(self.directory.autograded_directory, lab, student)

    def feedback(self, lab: str, student: str) -> Path:
        return self._folder(self.directory.feedback_directory, lab, student)

    def _folder(self, step: str, lab: str, student: str) -> Path:
        return Path(self.directory.format_path(step, student, lab))

    def labs(self) -> list[str]:
        """The labs that have a master."""
        return _fillings(self.source("\0"))

    def check_lab(self, lab: str) -> None:
        """Refuse a name that has no master."""
        labs = self.labs()
        if lab in labs:
            return
        problem = f"There is no lab {lab!r} in {self.root}."
        if not labs:
            raise InputError(f"{problem} It has no masters.")
        raise InputError(f"{problem} The labs are {names(labs, 20)}.")

    def submitters(self, lab: str, students: str = "*") -> list[str]:
        """Who has handed in this lab, among those whose id is or matches ``students``."""
        excluded = self.directory.student_id_exclude.split(",")
        found = [s for s in _fillings(self.submitted(lab, "\0")) if s not in excluded]
        if students in found:
            return [students]
        return [student for student in found if fnmatchcase(student, students)]

    def private_folders(self) -> list[Path]:
        """What a submission must not see, even where it lies inside Python's installation."""
        folders = [self.root, Path.home(), self.source(".")]
        for step in (self.submitted, self.autograded, self.feedback):
            folders.append(step(".", "."))
        exchange = self.config.Exchange.get("root")
        if exchange:
            folders.append(Path(exchange))
        return folders

    def share(self, folder: Path) -> None:
        """Let fellow instructors replace what was written, if nbgrader is set to share files."""
        if not self.directory.groupshared:
            return
        above = [path for path in folder.parents if self.root in path.parents]
        for path in [*above, folder, *folder.rglob("*")]:
            shared = 0o2770 if path.is_dir() else 0o660
            with suppress(PermissionError):  # another instructor's, and so shared already
                path.chmod(path.stat().st_mode | shared)

    @contextmanager
    def lock(self, name: str = "gradebook.db") -> Iterator[None]:
        """Wait for any other run that is writing marks or feedback, or holds the named lock."""
        mode = 0o664 if self.directory.groupshared else 0o644
        with FileLock(self.root / f"{name}.lock", mode=mode):
            yield

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """nbgrader's gradebook, created if there is none."""
        url = self.directory.db_url
        try:
            if not _has_tables(url):
                with FileLock(self.root / "gradebook.db.new.lock"):
                    _create(url, self.directory.course_id)
            with Gradebook(url, self.directory.course_id) as gradebook:
                yield gradebook
        except sqlalchemy.exc.DatabaseError as error:
            raise InputError(f"The gradebook cannot be used: {error.orig}.") from error
        except InvalidEntry as error:  # nbgrader takes a full disk for a fault in the entry
            cause = error.__context__
            if isinstance(cause, sqlalchemy.exc.OperationalError):
                raise InputError(f"The gradebook cannot be used: {cause.orig}.") from error
            raise


class _SettingsLoader(PyFileConfigLoader):
    """Runs a configuration file for its settings alone, so that it leaves nbgrader unpatched."""

    def clear(self) -> None:
        super().clear()
        self.config.Grading.patch_nbgrader = False


def _add_master_steps(directory: CourseDirectory, config: Config) -> None:
    """Marks depend on these steps, so they run once whether or not the configuration asks."""
    steps = GenerateAssignment(directory, config=config).preprocessors
    others = [step for step in steps if step not in MASTER_STEPS]
    config.GenerateAssignment.preprocessors = [*MASTER_STEPS, *others]


def _fillings(path: Path) -> list[str]:
    """The names that make this path a folder when put in place of its NUL character."""
    before, _, after = str(path).partition("\0")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
    return sorted(p[len(before) : len(p) - len(after)] for p in found if os.path.isdir(p))


def _has_tables(url: str) -> bool:
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    return sqlalchemy.inspect(engine).has_table("alembic_version")


def _create(url: str, course_id: str) -> None:
    """Make nbgrader's tables in one transaction, so that a killed run leaves all or none.

    nbgrader would run the ``alembic`` command for the version, which may not be on the PATH.
    """
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        if sqlalchemy.inspect(connection).get_table_names():
            return
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN")  # its driver begins none for CREATE TABLE
        Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
        if course_id:
            connection.execute(Base.metadata.tables["course"].insert().values(id=course_id))
