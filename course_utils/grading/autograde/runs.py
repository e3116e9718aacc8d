"""What came of running a cell, and of running a notebook."""

from dataclasses import dataclass, field

from ...exercises.personal import VARIANT_MIMETYPE, Variant
from ..notebook.advice import Error, SkippedLine
from ..notebook.restore import NotebookStep
from ..sandbox.channel import Message


@dataclass(frozen=True)
class CellRun:
    """What came of running a cell.

    Attributes
    ----------
    shown
        Its outputs, as (kind, text).
    notes
        What it displayed for the grader, such as hints, as (MIME type, fields).
    value
        The last value of a test cell.
    accident
        Why it did not finish, if that was no Python error.
    imports
        The modules that it loaded, if they were asked for.
    changed
        The marking code that a test found replaced.
    skipped
        The statements that cannot work on this computer, and were passed over.
    unset
        The names that skipped statements would have set, and that nothing has set since.
    """

    shown: list[tuple[str, str]] = field(default_factory=list)
    notes: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    error: Error | None = None
    value: object = None
    accident: str = ""
    imports: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    skipped: list[SkippedLine] = field(default_factory=list)
    unset: frozenset[str] = frozenset()

    @classmethod
    def from_reply(cls, reply: Message) -> "CellRun":
        """Read a kernel's reply, in which any text may be the student's."""
        error = None
        if reply["error"]:
            error = Error(**_texts(reply["error"]))
        return cls(
            shown=[(_text(kind), _text(text)) for kind, text in reply["shown"]],
            notes=[(kind, _texts(note)) for kind, note in reply["notes"]],
            error=error,
            value=reply["value"],
            imports=reply["imports"],
            changed=[_text(name) for name in reply["changed"]],
            skipped=[SkippedLine(**_texts(line)) for line in reply["skipped"]],
            unset=frozenset(map(_text, reply["unset"])),
        )

    @property
    def trouble(self) -> str:
        """Why the cell did not reach its end, or an empty text."""
        if self.accident:
            return f"This cell {self.accident}."
        if self.error:
            return self.error.traceback
        return ""

    @property
    def variants(self) -> list[Variant]:
        """Whose personal numbers the cell showed, or marked an answer on."""
        notes = [note for kind, note in self.notes if kind == VARIANT_MIMETYPE]
        return [Variant(note.get("student", ""), note.get("seed", "")) for note in notes]

    def points(self, maximum: float) -> float | None:
        """The points that a test's last value stands for, or None if it is no mark at all."""
        if self.trouble or self.value is False:
            return 0.0
        if self.value is None or self.value is True:
            return maximum
        if isinstance(self.value, float) and 0 <= self.value <= maximum + 1e-9:
            return min(self.value, maximum)
        return None

    def noted(self, mimetype: str, key: str) -> list[str]:
        """One field of each note of this type."""
        return [note[key] for kind, note in self.notes if kind == mimetype and key in note]


@dataclass(frozen=True)
class NotebookRun:
    """The runs of the cells as the student had them, and of the test cells in full.

    ``finished_later`` are the tests that did better at the end of the notebook, and ran there.
    """

    visible: dict[NotebookStep, CellRun] = field(default_factory=dict)
    hidden: dict[NotebookStep, CellRun] = field(default_factory=dict)
    finished_later: list[NotebookStep] = field(default_factory=list)


def _text(value: object) -> str:
    """Text that can be saved as UTF-8, which half of a surrogate pair cannot."""
    return str(value).encode(errors="replace").decode()


def _texts(fields: Message) -> dict[str, str]:
    return {name: _text(value) for name, value in fields.items()}
