"""Marking a copy on the question that its student saw."""

import json
import os

#: The grader sets this variable to a JSON list of the items that differ in a submission.
REVISED_VARIABLE = "COURSE_ITEMS_REVISED"


def saw_earlier_version(item: str) -> bool:
    """Whether the text or set-up of this test cell's item differs in the student's copy.

    A hidden test can then accept the answer to the earlier question too.
    """
    return item in json.loads(os.environ.get(REVISED_VARIABLE, "[]"))
