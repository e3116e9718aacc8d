"""Share the written answers out, and give each marker a sheet and a page to read them on."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ....base.errors import InputError
from ....base.saving import write_csv, write_text
from ....base.words import name, normalise
from ....grading import Course
from ....grading.autograde.autograded import Json
from ....grading.feedback_page import Section, sections_of
from ....grading.notebook.master import Master, read_master
from ....grading.records.submitted import editing_record
from ....reports.markdown import to_html
from ....reports.rendering import render
from .answers import Answer, written_answers
from .oral import Oral, read_oral


@dataclass(frozen=True)
class Sheet:
    """A sheet that was written. Its page has the same name, but ends in ``.html``."""

    path: Path
    answers: int
    unmarked: int


@dataclass(frozen=True)
class _Work:
    """What the page shows of a student: the answer, their results, and questions for an oral."""

    answer: Answer
    own: list[Section]
    others: list[Section]
    oral: Oral


def write_sheets(course: Course, lab: str, markers: Sequence[str]) -> tuple[list[Sheet], list[str]]:
    """Write a sheet and a page for each marker and written item. Marks so far are filled in.

    Each run has a new folder in ``reports/<lab>/``, so a sheet that is being filled in is safe.

    Returns
    -------
    The sheets, and the students who are on none because their work is not graded.
    """
    _check_names(markers)
    master = read_master(course, lab)
    with course.lock(), course.gradebook() as gradebook:
        with editing_record(course, gradebook, master) as standings:
            answers, not_graded = written_answers(course, gradebook, master, standings)
        if not answers:
            raise InputError(f"{lab} has no graded work. Run `course grade {lab}` first.")
        folder = _new_folder(course.root / "reports" / lab)
        sheets = []
        for rubric in dict.fromkeys(answer.rubric for answer in answers):
            of_item = [answer for answer in answers if answer.rubric == rubric]
            for marker, share in _share_out(of_item, markers).items():
                stem = re.sub(r"[^\w-]+", "_", f"{rubric.item.id}-{marker}")
                path = folder / f"{stem}.csv"
                write_csv(pd.DataFrame([_row(each, marker) for each in share]), path, index=False)
                write_text(_page(course, master, share, path), path.with_suffix(".html"))
                unmarked = sum(answer.points is None for answer in share)
                sheets.append(Sheet(path, len(share), unmarked))
        course.share(folder)
    return sheets, not_graded


def _check_names(markers: Sequence[str]) -> None:
    for marker in markers:
        if not re.fullmatch(r"\w[\w .@'-]{0,59}", marker):
            raise InputError(
                f"{name(marker)} cannot be a marker's name. Give one to each --marker."
            )
    if len(set(map(normalise, markers))) < len(markers):
        raise InputError("Two markers have the same name.")


def _new_folder(parent: Path) -> Path:
    parent.mkdir(mode=0o770, parents=True, exist_ok=True)
    number = 1
    while (parent / f"rubric-{number}").exists():
        number += 1
    folder = parent / f"rubric-{number}"
    folder.mkdir(mode=0o770)
    return folder


def _share_out(answers: list[Answer], markers: Sequence[str]) -> dict[str, list[Answer]]:
    """Even shares. An answer stays with whoever marked it, and a group's work has one marker."""
    by_hand_in = defaultdict(list)
    for answer in answers:
        by_hand_in[answer.graded.submission].append(answer)
    shares: dict[str, list[Answer]] = {marker: [] for marker in markers}
    free = []
    for members in by_hand_in.values():
        if members[0].marker in shares:
            shares[members[0].marker] += members
        else:
            free.append(members)
    for members in free:
        min(shares.values(), key=len).extend(members)
    for share in shares.values():
        share.sort(key=lambda answer: answer.student)
    return {marker: share for marker, share in shares.items() if share}


def _row(answer: Answer, marker: str) -> dict[str, str]:
    points, remark = answer.rubric.from_comment(answer.judgement.comment, answer.judgement.score)
    row = {"id": answer.student, **dict.fromkeys(answer.rubric.columns, "")}
    for column, earned in zip(answer.rubric.columns, points, strict=False):
        row[column] = f"{earned:g}"
    return row | {"comment": remark, "marker": marker, "stamp": answer.stamp}


def _page(course: Course, master: Master, share: list[Answer], sheet: Path) -> str:
    rubric = share[0].rubric
    oral = read_oral(course, master.lab)
    return render(
        "rubric.html",
        lab=master.lab,
        rubric=rubric,
        scheme=to_html(rubric.scheme, trusted=True),
        sheet=sheet.name,
        works=[_work(course, master, answer, oral) for answer in share],
    )


def _work(
    course: Course, master: Master, answer: Answer, oral: Callable[[list[Json]], Oral]
) -> _Work:
    folder = course.autograded(master.lab, answer.student)
    own = []
    others = []
    cells = json.loads((folder / f"{master.name}.ipynb").read_bytes())["cells"]
    for cell in cells:
        if cell["metadata"].get("course", {}).get("heading") == answer.rubric.heading:
            own.append(cell)
        else:
            others.append(cell)
    return _Work(
        answer,
        own=sections_of(answer.outcome, answer.graded, own, folder, {}),
        others=sections_of(answer.outcome, answer.graded, others, folder, {}),
        oral=oral(cells),
    )
