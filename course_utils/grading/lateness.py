"""How late work is, and what nbgrader's penalty plugin takes off for that."""

from datetime import datetime, timedelta

from nbgrader.preprocessors import AssignLatePenalties

from .course import Course


def seconds_late(
    timestamp: datetime | None, duedate: datetime | None, extension: timedelta | None
) -> float:
    if timestamp is None or duedate is None:
        return 0.0
    return max(0.0, (timestamp - duedate - (extension or timedelta())).total_seconds())


def late_penalty(course: Course, lab: str, student: str, points: float, seconds: float) -> float:
    """Worked out whenever marks are read, since deadlines, extensions and marks all change."""
    if not seconds:
        return 0.0
    step = AssignLatePenalties(config=course.config)
    step.assignment_id, step.student_id, step.db_url = lab, student, course.directory.db_url
    penalty = step.plugin_class(parent=step).late_submission_penalty(student, points, seconds)
    return float(min(max(penalty or 0.0, 0.0), points))
