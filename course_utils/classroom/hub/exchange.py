"""nbgrader's settings on the hub: its exchange, and what each role plugs into it."""

import os

from traitlets.config import Config

from ...grading import safeguards
from .layout import COURSE_ID, Hub


def configure(c: Config) -> None:
    """nbgrader's settings for whoever is logged in."""
    hub = Hub.current()
    person = os.environ["JUPYTERHUB_USER"]
    safeguards.install(c)  # the course folder's own settings may be from an earlier release
    c.Exchange.root = str(hub.exchange)
    c.CourseDirectory.course_id = COURSE_ID
    c.ExchangeFactory.list = f"{__package__}.notices.ListWithDates"
    c.ExchangeFactory.fetch_assignment = f"{__package__}.notices.FetchWithDate"
    c.ExchangeFactory.submit = f"{__package__}.notices.SubmitWithReceipt"
    if person == hub.owner:
        c.CourseDirectory.root = str(hub.course)
        c.ExchangeFactory.collect = f"{__package__}.collect.CollectEveryVersion"
        c.ExchangeFactory.release_feedback = f"{__package__}.feedback.FreshRelease"
    else:
        c.CourseDirectory.student_id = person
        c.ExchangeFactory.fetch_feedback = f"{__package__}.feedback.AnyNameFetch"
        c.Exchange.assignment_dir = str(hub.home(person))
