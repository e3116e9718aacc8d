"""Blackboard: the names in its downloads."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from .upload import Upload

_NAME = re.compile(
    r"(?P<title_and_login>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)


def read_name(path: PurePosixPath) -> list[Upload]:
    """Every reading of ``Lab 1_ann_attempt_2026-09-15-16-40-07_lab.ipynb``, the likeliest first.

    The assignment's title and the user name may both hold underscores, so there is a reading for
    each underscore, with the shortest user name first. A group's name stands where a user name
    would. The file that ends in ``.txt`` just after the time is Blackboard's receipt.
    """
    for place, part in enumerate(path.parts):
        found = _NAME.fullmatch(part)
        if not found:
            continue
        try:
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        file = PurePosixPath(found["file"] or part, *path.parts[place + 1 :])
        is_receipt = found["file"] is None
        return [
            Upload("blackboard", file, sender=login, login=login, time=time, is_receipt=is_receipt)
            for login in _logins(found["title_and_login"])
        ]
    return []


def _logins(title_and_login: str) -> list[str]:
    words = title_and_login.split("_")
    return ["_".join(words[start:]) for start in range(len(words) - 1, 0, -1)]
