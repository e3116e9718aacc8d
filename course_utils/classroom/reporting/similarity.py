"""Pairs of submissions that share more than right answers do. It changes no mark.

Each item's code and prose are cut into overlapping runs of tokens (shingles), with every
variable's name alike. Shingles of the lab itself and those common in the class are dropped, and
two answers match if most of what is left of the shorter is also in the other.
"""

import itertools
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...base.errors import InputError
from ...grading import Course
from ...grading.notebook.master import Master, Role, file_digest, read_master
from ...grading.notebook.restore import Step, restore, solved
from ...grading.notebook.submission import Submission, Unreadable, find_notebook, list_submission
from ...grading.results import read_results

#: By kind: the tokens in a shingle, and the fewest shared shingles that make an answer match.
LENGTH = {"code": 12, "text": 6}
FEWEST = {"code": 30, "text": 8}
#: One short function can match by chance, so a pair needs this many in all, or matching text.
FEWEST_IN_ALL = 60
#: The share of the shorter answer's shingles that must be shared.
MATCH = 0.7
#: A shingle is common once a tenth of the class has it, within these bounds.
COMMON = (5, 20)
MAX_CHARACTERS = 50_000
COLUMNS = ["student", "other", "other's class", "matches", "where", "shared shingles"]

_TOKEN = re.compile(
    r"""(?P<text>#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"[^"\n]*"|'[^'\n]*')"""
    r"|(?P<kept>\.\w+|\d[\w.]*)|(?P<name>\w+)|\S",
    re.DOTALL,
)

#: An item's heading, and "code" or "text".
Part = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Document:
    """A submission. ``source`` is an earlier class's folder. ``exact`` match on their own."""

    student: str
    source: str
    group: str
    shingles: dict[Part, set[int]]
    exact: list[tuple[str, str]]


def similar_pairs(course: Course, lab: str, earlier: Sequence[Path] = ()) -> pd.DataFrame:
    """A row for each pair that matches somewhere, with the most matches first."""
    master = read_master(course, lab)
    groups = {o.student: o.version.group for o in read_results(course, lab).outcomes if o.version}
    work = [(list_submission(course, lab, student), "") for student in course.submitters(lab)]
    work += [
        (submission, str(folder)) for folder in earlier for submission in _earlier(folder, lab)
    ]
    read = (
        _read(s, source, "" if source else groups.get(s.student, ""), master) for s, source in work
    )
    documents = list(filter(None, read))
    for folder in set(map(str, earlier)) - {document.source for document in documents}:
        raise InputError(f"{folder} holds no notebook of {lab} to compare with.")

    found: dict[tuple[Document, Document], list[tuple[str, int]]] = defaultdict(list)
    for one, other, where, shared in itertools.chain(_exact(documents), _close(documents, master)):
        if not one.source and not (one.group and one.group == other.group):
            found[one, other].append((where, shared))
    rows = [
        (one.student, other.student, other.source or "this one", len(matches))
        + ("; ".join(where for where, _ in matches), sum(shared for _, shared in matches))
        for (one, other), matches in found.items()
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values(["matches", "shared shingles"], ascending=False, kind="stable")


def _exact(documents: list[Document]) -> Iterator[tuple[Document, Document, str, int]]:
    """Each later holder of the same file or id is paired with the first."""
    first: dict[tuple[str, str], Document] = {}
    for document in documents:
        for fact in document.exact:
            if first.setdefault(fact, document) is not document:
                yield first[fact], document, fact[0], 0


def _close(
    documents: list[Document], master: Master
) -> Iterator[tuple[Document, Document, str, int]]:
    steps = solved(master).steps
    released = [Step(s.role, s.cell.cell_type, s.released, s.heading) for s in master.slots]
    given = set().union(*_shingles([*steps, *released]).values())
    common = min(max(len(documents) // 10, COMMON[0]), COMMON[1])
    matches = defaultdict(list)
    for part in dict.fromkeys(part for document in documents for part in document.shingles):
        holders = defaultdict(list)
        for document in documents:
            for shingle in document.shingles.get(part, set()) - given:
                holders[shingle].append(document)
        rare = [some for some in holders.values() if len(some) <= common]
        sizes = Counter(itertools.chain.from_iterable(rare))
        pairs = Counter(pair for some in rare for pair in itertools.combinations(some, 2))
        for (one, other), shared in pairs.items():
            share = shared / min(sizes[one], sizes[other])
            if shared >= FEWEST[part[1]] and share >= MATCH:
                matches[one, other].append((*part, share, shared))
    for (one, other), found in matches.items():
        has_text = any(kind == "text" for _, kind, _, _ in found)
        if has_text or sum(shared for *_, shared in found) >= FEWEST_IN_ALL:
            for heading, kind, share, shared in found:
                yield one, other, f"{heading or 'the opening'} ({kind}, {share:.0%})", shared


def _read(submission: Submission, source: str, group: str, master: Master) -> Document | None:
    try:
        name, cells, _ = find_notebook(submission, master)
    except Unreadable:
        return None
    steps = restore(cells, master).steps
    answers = [step for step in steps if step.role is Role.ANSWER and not step.is_blank]
    exact = [("identical files", file_digest(submission.files[name]))] if answers else []
    for step in (s for s in answers if s.slot and s.slot.id == "student_id"):
        typed = re.findall(r"""(?m)^student_id *= *["'](\w.*?)["']""", step.source)
        exact += [("the same student_id", id.casefold()) for id in typed[-1:]]
    extras = [step for step in steps if step.role is Role.EXTRA and step.kind == "code"]
    return Document(submission.student, source, group, _shingles(answers + extras), exact)


def _shingles(steps: list[Step]) -> dict[Part, set[int]]:
    found: dict[Part, set[int]] = defaultdict(set)
    for step in steps:
        source = step.source[:MAX_CHARACTERS]
        code, text = _tokens(source) if step.kind == "code" else ([], source)
        for kind, tokens in [("code", code), ("text", re.findall(r"\w+", text.casefold()))]:
            runs = zip(*(tokens[start:] for start in range(LENGTH[kind])), strict=False)
            found[step.heading, kind].update(map(hash, runs))
    return found


def _tokens(source: str) -> tuple[list[str], str]:
    """The code with every variable's name alike, and the text of its comments and strings."""
    code, text = [], []
    for token in _TOKEN.finditer(source):
        if token["text"]:
            text.append(token[0])
        else:
            code.append("name" if token["name"] and not keyword.iskeyword(token[0]) else token[0])
    return code, " ".join(text)


def _earlier(folder: Path, lab: str) -> Iterator[Submission]:
    """From a course folder, or from any folder of notebooks."""
    if (folder / "submitted").is_dir():
        course = Course.open(folder)
        yield from (list_submission(course, lab, student) for student in course.submitters(lab))
        return
    for path in sorted(folder.rglob("*.ipynb")):
        if ".ipynb_checkpoints" not in path.parts:
            yield Submission(path.relative_to(folder).as_posix(), {path.name: path})
