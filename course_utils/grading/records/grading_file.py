"""What the gradebook has no column for: grading.json, beside each autograded notebook."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from ...base.errors import InputError
from ...base.saving import write_text

FILE = "grading.json"
VERSION = 1


@dataclass(frozen=True)
class Record:
    """How a submission was graded. It is written last, so it also says that grading finished.

    ``submission``, ``master`` and ``grader`` are digests of what the marks came from. ``scores``
    lets a later run see that the gradebook still holds them; marks are read from the gradebook.
    ``answers`` (a digest for each answer cell) and ``maxima`` show whether a manual mark still
    applies. ``unreadable`` says why the files could not be graded; any ``scores`` are then those
    of an earlier version. ``failure`` says why grading broke off.
    """

    submission: str = ""
    master: str = ""
    grader: str = ""
    scores: dict[str, float | None] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    maxima: dict[str, float] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    reflection: str = ""
    unreadable: str = ""
    failure: str = ""


def read_record(folder: Path) -> Record | None:
    """The folder's record, unless it is absent or damaged."""
    try:
        stored = json.loads((folder / FILE).read_bytes())
        is_newer = stored["version"] > VERSION
        record = Record(**{f.name: stored[f.name] for f in fields(Record) if f.name in stored})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    if is_newer:
        raise InputError(f"{folder / FILE} was written by a later release. Upgrade to read it.")
    return record


def write_record(folder: Path, record: Record) -> None:
    write_text(json.dumps({"version": VERSION, **asdict(record)}, indent=1), folder / FILE)
