"""What the gradebook has no column for: grading.json, beside each autograded notebook."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path

from ...base.saving import write_text
from ...base.versions import check_format_version
from .counting import DAMAGED

FILE = "grading.json"
VERSION = 1
OUTDATED = "the master has changed since that version was graded"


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

    @property
    def has_earlier_marks(self) -> bool:
        """Whether its marks are those of an earlier version that the record of hand-ins lacks."""
        return bool(self.unreadable and self.scores)


def with_earlier_marks(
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
    reasons.append(f"{DAMAGED}: {problem}")
    if earlier.master != master and OUTDATED not in reasons:
        reasons.append(OUTDATED)
    return replace(earlier, unreadable=problem, failure="", reasons=reasons)


def read_record(folder: Path) -> Record | None:
    """The folder's record, unless it is absent or damaged."""
    try:
        stored = json.loads((folder / FILE).read_bytes())
        version = stored["version"]
        known = [each.name for each in fields(Record) if each.name in stored]
        record = Record(**{name: stored[name] for name in known})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    check_format_version(version, VERSION, folder / FILE)
    return record


def write_record(folder: Path, record: Record) -> None:
    write_text(json.dumps({"version": VERSION, **asdict(record)}, indent=1), folder / FILE)
