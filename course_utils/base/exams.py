"""Which labs are exams. ``.gitignore`` and ``pyproject.toml`` have the same rule."""

import re


def is_exam(lab: str) -> bool:
    """Whether a lab is handed out only when the instructor names it.

    Examples
    --------
    >>> [is_exam(lab) for lab in ("exam", "exam_resit", "exam2", "examples")]
    [True, True, True, False]
    """
    return bool(re.match(r"exam(?![a-z])", lab))
