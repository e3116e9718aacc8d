"""Returning feedback through the exchange: as the marks now stand, whatever the notebook's name.

nbgrader files a page under a hash of the submission's secret and the notebook's name. The
instructor's side takes that name from the master, and the student's from the file handed in.
"""

from pathlib import Path

from nbgrader.exchange.default import ExchangeFetchFeedback, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from ...base.errors import InputError
from ...base.words import count, names
from .layout import replace_text


class FreshRelease(ExchangeReleaseFeedback):
    """Write each page anew, and release it under every name that its student may ask for."""

    def copy_files(self) -> None:
        from ...grading import Course, write_feedback  # a student's server needs none of it
        from ...grading.notebook.submission import SECRET

        lab = self.coursedir.assignment_id
        chosen = self.coursedir.student_id or "*"
        course = Course(self.coursedir, self.config, self.log)
        try:
            pages = {page.parent: page for page in write_feedback(course, lab, chosen)}
        except InputError as error:
            self.fail(str(error))
        released = 0
        waiting = []
        for student in course.submitters(lab, chosen):
            folder = course.submitted(lab, student)
            page = pages.get(course.feedback(lab, student))
            if page is None:
                waiting.append(student)
            elif (folder / SECRET).is_file():
                self._release(page, folder, (folder / SECRET).read_text())
                released += 1
            else:
                self.log.warning("%s did not hand in on the hub. Send them %s", student, page)
        done = f"Released {count(released, 'feedback page')} for {lab}."
        if waiting:
            self.fail(f"{done} Grade {names(waiting, 20)}, then release feedback again.")
        if not released:
            self.fail(f"{done} Collect and grade the submissions first.")
        self.log.info("%s", done)

    def _release(self, page: Path, submitted: Path, secret: str) -> None:
        html = page.read_text("utf-8")
        handed_in = [path.stem for path in submitted.glob("*.ipynb")]
        for name in {self.coursedir.assignment_id, page.stem, *handed_in}:
            key = notebook_hash(secret=secret, notebook_id=name)
            replace_text(Path(self.dest_path, f"{key}.html"), html, 0o644)


class AnyNameFetch(ExchangeFetchFeedback):
    """Also fetch for a submission whose notebook lost its ending or lies in a subfolder."""

    def init_src(self) -> None:
        for copy in Path(self.cache, self.coursedir.course_id).glob("*+*+*"):
            if not any(copy.glob("[!.]*.ipynb")):  # nbgrader looks only for these, by name
                (copy / f"{copy.name.split('+')[1]}.ipynb").touch()
        super().init_src()
