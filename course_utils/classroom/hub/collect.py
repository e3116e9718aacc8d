"""``nbgrader collect`` and Formgrader's Collect button on the hub."""

import shutil
import tempfile
from datetime import timedelta
from fnmatch import fnmatchcase
from itertools import zip_longest
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect

from ...base.errors import InputError
from ...base.words import count
from ...grading import Course
from ...grading.records.submitted import enter_submitted
from .inbox import Delivery, read_inbox
from .layout import Hub

#: How long after its timestamp a submission's files may still be arriving.
COPYING_TIME = timedelta(minutes=5)


class CollectEveryVersion(ExchangeCollect):
    """Enters every new version in the record of hand-ins, with or without ``--update``.

    nbgrader takes only a student's latest version, and skips it or writes over the one before.
    What counts would then depend on when and how the instructor collected.
    """

    def init_src(self) -> None:
        """The exchange is read when the files are copied."""

    def copy_files(self) -> None:
        try:
            self._collect(Course(self.coursedir, self.config, self.log))
        except InputError as error:
            self.fail(str(error))

    def _collect(self, course: Course) -> None:
        lab = self.coursedir.assignment_id
        chosen = self.coursedir.student_id or "*"
        enter_submitted(course, lab)
        inbox = read_inbox(Hub.current(), course, lab)
        for name, reason in sorted(inbox.refused.items()):
            self.log.warning("Not collecting %r: %s", name, reason)
        students = [student for student in sorted(inbox.waiting) if fnmatchcase(student, chosen)]
        queues = [inbox.waiting[student] for student in students]
        # submitted/ holds one version for each student, so they go in by rounds, oldest first.
        for deliveries in zip_longest(*queues):
            for delivery in filter(None, deliveries):
                self._put_in_submitted(delivery, course.submitted(lab, delivery.student))
            enter_submitted(course, lab)
        hand_ins = count(sum(map(len, queues)), "new hand-in")
        self.log.info("Collected %s of %s, from %s.", hand_ins, lab, count(len(queues), "student"))

    def _put_in_submitted(self, delivery: Delivery, folder: Path) -> None:
        if delivery.changed - delivery.time > COPYING_TIME:
            # Only a warning: restoring the exchange from a backup has the same effect.
            self.log.warning(
                "%s's submission is dated %s UTC, but its files last changed at %s UTC.",
                delivery.student,
                f"{delivery.time:%Y-%m-%d %H:%M}",
                f"{delivery.changed:%Y-%m-%d %H:%M}",
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            snapshot = Path(scratch, "snapshot")
            ready = Path(scratch, "ready")
            delivery.copy_to(snapshot)
            self.do_copy(str(snapshot), str(ready))  # leaves out what nbgrader is set to ignore
            if folder.exists():
                shutil.rmtree(folder)
            ready.rename(folder)
