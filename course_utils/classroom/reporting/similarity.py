"""Submissions that share more than right answers do, with each other or with the solutions.

Each item's code and prose are cut into overlapping runs of tokens (shingles), with every
variable's name alike. Shingles of the lab itself and those common in the class are dropped, and
two answers match if most of what is left of the shorter is also in the other. No mark changes.
"""

import itertools
import keyword
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from ...base.errors import InputError
from ...grading import Course, read_results
from ...grading.notebook.master import Master, Role, Slot, file_digest, read_master
from ...grading.notebook.restore import NotebookStep, restore, solved
from ...grading.notebook.submission import Submission, Unreadable, find_notebook, list_submission
from ...grading.records.seeds import ID_CELL, SEED_LINES
from ...grading.records.student import ANONYMOUS
from ..install_cell import is_install_cell

Kind = Literal["code", "text"]

#: By kind: the tokens in a shingle, and the fewest shared shingles that make an answer match.
LENGTH: dict[Kind, int] = {"code": 12, "text": 6}
FEWEST: dict[Kind, int] = {"code": 30, "text": 8}
#: One short function can match by chance, so a pair needs this many in all, or matching text.
FEWEST_IN_ALL = 60
#: The share of the shorter answer's shingles that must be shared.
MATCH = 0.7
#: Right code resembles the solution, so it is listed only if it has this share of it.
MATCH_WITH_SOLUTION = 0.9
#: A shingle is common once a tenth of the class has it, within these bounds.
COMMON = (5, 20)
MAX_CHARACTERS = 50_000
SOLUTIONS = "the solutions"
COLUMNS = ["student", "other", "other's class", "matches", "where", "shared shingles"]

_TOKEN = re.compile(
    r"""(?P<text>#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"[^"\n]*"|'[^'\n]*')"""
    r"|(?P<kept>\.\w+|\d[\w.]*)|(?P<name>\w+)|\S",
    re.DOTALL,
)


class Part(NamedTuple):
    """The code or the prose under one heading."""

    heading: str
    kind: Kind

    def describe(self, share: float) -> str:
        return f"{self.heading or 'the opening'} ({self.kind}, {share:.0%})"


@dataclass(frozen=True, eq=False)
class Document:
    """A submission. ``source`` is an earlier class's folder. ``exact`` match on their own."""

    student: str
    source: str
    group: str
    shingles: dict[Part, set[int]]
    exact: list[tuple[str, str]]


class Match(NamedTuple):
    """One place in which two documents agree, and the number of shingles that they share there."""

    one: Document
    other: Document
    where: str
    shared: int


def similar_pairs(course: Course, lab: str, earlier: Sequence[Path] = ()) -> pd.DataFrame:
    """A row for each pair that matches somewhere, with the most matches first."""
    master = read_master(course, lab)
    documents = _this_class(course, master)
    for folder in earlier:
        documents += _earlier_class(folder, master)

    found: dict[tuple[Document, Document], list[Match]] = defaultdict(list)
    matches = [*_exact(documents), *_close(documents, master), *_copied(documents, master)]
    for match in matches:
        if not match.one.source and not _may_be_one_author(match.one, match.other):
            found[match.one, match.other].append(match)
    rows = []
    for (one, other), theirs in found.items():
        where = "; ".join(match.where for match in theirs)
        shared = sum(match.shared for match in theirs)
        rows.append(
            (one.student, other.student, other.source or "this one", len(theirs), where, shared)
        )
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values(["matches", "shared shingles"], ascending=False, kind="stable")


def _may_be_one_author(one: Document, other: Document) -> bool:
    """A group's members share their work, and an alias may be anyone in this class."""
    if other.source or other.student == SOLUTIONS:
        return False
    if one.student.startswith(ANONYMOUS) != other.student.startswith(ANONYMOUS):
        return True
    return bool(one.group) and one.group == other.group


def _exact(documents: list[Document]) -> Iterator[Match]:
    """Each later holder of the same file or id is paired with the first."""
    first: dict[tuple[str, str], Document] = {}
    for document in documents:
        for what, value in document.exact:
            holder = first.setdefault((what, value), document)
            if holder is not document:
                yield Match(holder, document, what, 0)


def _close(documents: list[Document], master: Master) -> Iterator[Match]:
    """Code is compared item by item. Prose is compared wherever in the notebook it stands."""
    given = _all_shingles([*solved(master).steps, *_released(master)])
    holders = defaultdict(list)
    for document in documents:
        for part, shingles in document.shingles.items():
            scope = part.heading if part.kind == "code" else None
            for shingle in shingles - given:
                holders[scope, shingle].append((document, part))
    common = min(max(len(documents) // 10, COMMON[0]), COMMON[1])
    rare = [answers for answers in holders.values() if len(answers) <= common]
    sizes = Counter(itertools.chain.from_iterable(rare))
    pairs = Counter(pair for answers in rare for pair in itertools.combinations(answers, 2))

    matches = defaultdict(list)
    with_text = set()
    for (first, second), shared in pairs.items():
        one, part = first
        other, _ = second
        share = shared / min(sizes[first], sizes[second])
        if one is not other and shared >= FEWEST[part.kind] and share >= MATCH:
            matches[one, other].append(Match(one, other, part.describe(share), shared))
            if part.kind == "text":
                with_text.add((one, other))
    for pair, found in matches.items():
        if pair in with_text or sum(match.shared for match in found) >= FEWEST_IN_ALL:
            yield from found


def _copied(documents: list[Document], master: Master) -> Iterator[Match]:
    """Prose and long code that match the solutions, however many in the class have them."""
    released = _all_shingles(_released(master))
    answers = [_solution(slot) for slot in master.slots if slot.role is Role.ANSWER]
    secret = {part: shingles - released for part, shingles in _shingles(answers).items()}
    solutions = Document(SOLUTIONS, "", "", secret, [])
    for document in documents:
        own = [shingles - released for shingles in document.shingles.values()]
        for part, model in secret.items():
            passages = [passage for passage in own if passage & model]
            if not passages:
                continue
            shared = len(model & set().union(*passages))
            if part.kind == "text":
                share = shared / min(len(model), sum(map(len, passages)))
                is_match = shared >= FEWEST["text"] and share >= MATCH
            else:
                share = shared / len(model)
                is_match = shared >= FEWEST_IN_ALL and share >= MATCH_WITH_SOLUTION
            if is_match:
                yield Match(document, solutions, part.describe(share), shared)


def _solution(slot: Slot) -> NotebookStep:
    """An answer cell from where it departs from the released one, and so without its blanks."""
    given = os.path.commonprefix([slot.solved, slot.released])
    start = given.rfind("\n") + 1
    return NotebookStep(slot.role, slot.cell.cell_type, slot.solved[start:], slot.heading)


def _released(master: Master) -> list[NotebookStep]:
    """What every student is given, with the lines that `course release` adds for the seed."""
    steps = []
    for slot in master.slots:
        source = slot.released + SEED_LINES if slot.id == ID_CELL else slot.released
        steps.append(NotebookStep(slot.role, slot.cell.cell_type, source, slot.heading))
    return steps


def _this_class(course: Course, master: Master) -> list[Document]:
    outcomes = read_results(course, master.lab).outcomes
    groups = {outcome.student: outcome.version.group for outcome in outcomes if outcome.version}
    documents = []
    for student in course.submitters(master.lab):
        submission = list_submission(course, master.lab, student)
        documents.append(_read(submission, "", groups.get(student, ""), master))
    return list(filter(None, documents))


def _earlier_class(folder: Path, master: Master) -> list[Document]:
    """From a course folder, or from any folder of notebooks."""
    submissions = []
    if (folder / "submitted").is_dir():
        course = Course.open(folder)
        for student in course.submitters(master.lab):
            submissions.append(list_submission(course, master.lab, student))
    else:
        for path in sorted(folder.rglob("*.ipynb")):
            if ".ipynb_checkpoints" not in path.parts:
                name = path.relative_to(folder).as_posix()
                submissions.append(Submission(name, {path.name: path}))
    documents = [_read(submission, str(folder), "", master) for submission in submissions]
    if not any(documents):
        raise InputError(f"{folder} holds no notebook of {master.lab} to compare with.")
    return list(filter(None, documents))


def _read(submission: Submission, source: str, group: str, master: Master) -> Document | None:
    try:
        name, cells, _ = find_notebook(submission, master)
    except Unreadable:
        return None
    steps = restore(cells, master).steps
    answers = [step for step in steps if step.role is Role.ANSWER and not step.is_blank]
    exact = []
    if answers:
        exact.append(("identical files", file_digest(submission.files[name])))
    for step in answers:
        typed = re.findall(r"""(?m)^student_id *= *["'](\w.*?)["']""", step.source)
        if typed and step.slot and step.slot.id == ID_CELL:
            exact.append(("the same student_id", typed[-1].casefold()))
    added = [step for step in steps if step.role is Role.EXTRA]
    extras = [step for step in added if not is_install_cell(step.source)]
    return Document(submission.student, source, group, _shingles(answers + extras), exact)


def _all_shingles(steps: list[NotebookStep]) -> set[int]:
    return set().union(*_shingles(steps).values())


def _shingles(steps: list[NotebookStep]) -> dict[Part, set[int]]:
    found: dict[Part, set[int]] = defaultdict(set)
    for step in steps:
        text = step.source[:MAX_CHARACTERS]
        if step.kind == "code":
            code, text = _tokens(text)
            found[Part(step.heading, "code")] |= _runs(code, LENGTH["code"])
        words = re.findall(r"\w+", text.casefold())
        found[Part(step.heading, "text")] |= _runs(words, LENGTH["text"])
    return found


def _runs(tokens: list[str], length: int) -> set[int]:
    """The hash of each run of that many tokens."""
    shifted = [tokens[start:] for start in range(length)]
    return set(map(hash, zip(*shifted, strict=False)))


def _tokens(source: str) -> tuple[list[str], str]:
    """The code with every variable's name alike, and the prose in its comments and strings."""
    code = []
    text = []
    for token in _TOKEN.finditer(source):
        if token["text"]:
            # Short strings are keys and choices, which every right answer shares.
            if token[0].startswith("#") or len(token[0].split()) >= LENGTH["text"]:
                text.append(token[0])
        elif token["name"] and not keyword.iskeyword(token[0]):
            code.append("name")
        else:
            code.append(token[0])
    return code, " ".join(text)
