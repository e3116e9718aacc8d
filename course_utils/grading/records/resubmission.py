"""What a version inherits from the one before it, where its file or its time cannot be read."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from ..notebook.submission import TIMESTAMP, Submission
from .grading_file import Record

DAMAGED = "the mark is for an earlier version, as the latest cannot be read"
OUTDATED = "the master has changed since that version was graded"
UNTIMED = "an earlier version had a hand-in time and this one has none, so lateness is unknown"


def time_doubts(
    submission: Submission, earlier: Record | None, earlier_time: datetime | None
) -> list[str]:
    """Why the lack of a hand-in time calls for a look, if it does."""
    if submission.timestamp() is not None:
        return []
    if TIMESTAMP in submission.files:
        return [f"{TIMESTAMP} holds no clear time, so lateness is unknown"]
    return [UNTIMED] if earlier_time or (earlier and UNTIMED in earlier.reasons) else []


def standing_record(
    earlier: Record | None, stored: Mapping[str, float | None], problem: str, master: str
) -> Record | None:
    """For an unreadable version: the earlier one's record, if the gradebook still has its marks.

    ``stored`` are the gradebook's, where items may have come or gone since. ``master`` is the
    present master's digest.
    """
    if not (earlier and earlier.scores and stored):
        return None
    if any(earlier.scores.get(item) != score for item, score in stored.items()):
        return None
    reasons = [reason for reason in earlier.reasons if not reason.startswith(DAMAGED)]
    reasons += [f"{DAMAGED}: {problem}", *[OUTDATED] * (earlier.master != master)]
    return replace(earlier, unreadable=problem, failure="", reasons=[*dict.fromkeys(reasons)])
