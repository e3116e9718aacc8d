"""The zip file of feedback that Canvas or Moodle takes in one upload."""

import io
import re
import zipfile
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path, PurePosixPath

import nbformat
from nbformat import NotebookNode, v4
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

from ...base.errors import InputError
from ...base.saving import replacing
from ...grading import Course, LabResults, Status, read_results, write_feedback
from ...grading.notebook.master import Master, Role, read_master
from ...grading.records.corrections import note_solutions_returned
from ...grading.records.term_file import LabTerms, read_term
from ...grading.records.times import now, shown


@dataclass(frozen=True)
class Returned:
    """The zip file, its LMS, whose feedback it holds, and why anyone else's is left out."""

    path: Path
    lms: str
    students: list[str] = field(default_factory=list)
    in_doubt: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


def return_feedback(course: Course, lab: str, with_solutions: bool = False) -> Returned:
    """Write the pages afresh, and zip them under the names that the work came with."""
    master, results = read_master(course, lab), read_results(course, lab)
    terms = read_term(course).labs[lab]
    systems = {each.upload.lms for each in results.outcomes if each.upload and each.upload.name}
    if len(systems) != 1:
        raise InputError(
            f"Feedback is named after the download of {lab} from either Canvas or Moodle. Import "
            "that download, which is safe to do again. Without one, send the pages in feedback/."
        )
    if with_solutions:
        _check_closed(results, terms)
    solutions = worked_solutions(course, master) if with_solutions else None
    pages = set(write_feedback(course, lab))
    done = Returned(course.root / "reports" / lab / "feedback.zip", systems.pop())
    done.path.parent.mkdir(mode=0o770, parents=True, exist_ok=True)
    with (
        replacing(done.path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as zip,
    ):
        for outcome in (o for o in results.outcomes if o.status is not Status.MISSING):
            student, receipt = outcome.student, outcome.upload
            page = course.feedback(lab, student) / f"{master.name}.html"
            if page not in pages or (outcome.marks and outcome.total is None):
                done.left_out[student] = "it is not fully marked yet"
            elif not (receipt and receipt.name):
                done.left_out[student] = f"they uploaded no file of their own, so send them {page}"
            else:
                theirs = solutions if outcome.marks else None  # the others may hand in again
                pack = _for_canvas if done.lms == "canvas" else _for_moodle
                for name, content in pack(receipt.name, lab, page.read_bytes(), theirs).items():
                    zip.writestr(name, content)
                done.students.append(student)
                done.in_doubt.extend([student] * (outcome.status is Status.NEEDS_A_LOOK))
    if with_solutions:
        note_solutions_returned(course, lab)
    return done


def worked_solutions(course: Course, master: Master) -> NotebookNode:
    """The lab as released with the master's answers, and no hidden test or mark scheme."""
    markers = ClearSolutions(config=course.config)
    ends = (markers.begin_solution_delimeter, markers.end_solution_delimeter)
    notebook = deepcopy(master.notebook)
    for cell, slot in zip(notebook.cells, master.slots, strict=True):
        lines = (slot.solved if slot.role is Role.ANSWER else slot.released).splitlines()
        cell.source = "\n".join(line for line in lines if not any(end in line for end in ends))
    for step in (ClearHiddenTests, ClearMarkScheme):
        notebook, _ = step(config=course.config).preprocess(notebook, {})
    for cell in notebook.cells:
        cell.metadata = {}
    return notebook


def _check_closed(results: LabResults, terms: LabTerms) -> None:
    dates = [(outcome.due, outcome.student) for outcome in results.outcomes if outcome.due]
    if not dates:
        raise InputError("Solutions go out after the deadline. Set one with `course deadline`.")
    last, student = max(dates)
    if now() < (end := last + timedelta(minutes=terms.grace_minutes)):
        who = "The class" if last == min(dates)[0] else repr(student)
        raise InputError(f"{who} has until {shown(end, terms.zone)}, so solutions must wait.")


def _files(lab: str, page: bytes, solutions: NotebookNode | None) -> dict[str, bytes]:
    extra = {f"{lab}_solutions.ipynb": nbformat.writes(solutions).encode()} if solutions else {}
    return {f"{lab}_feedback.html": page} | extra


def _for_moodle(
    name: str, lab: str, page: bytes, solutions: NotebookNode | None
) -> dict[str, bytes]:
    return {f"{name}/{file}": content for file, content in _files(lab, page, solutions).items()}


def _for_canvas(
    name: str, lab: str, page: bytes, solutions: NotebookNode | None
) -> dict[str, bytes]:
    """Canvas shows the file under the name of the student's upload, so it must be of that kind."""
    kind = PurePosixPath(name).suffix.lower()
    if kind == ".zip":
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as inner:
            for file, content in _files(lab, page, solutions).items():
                inner.writestr(file, content)
        return {name: packed.getvalue()}
    if kind != ".ipynb" and not solutions:
        return {name: page}
    body = re.sub(r"(?s)^.*?<body[^>]*>|</body>.*$", "", page.decode())
    output = v4.new_output("display_data", {"text/html": body})
    cells = [v4.new_code_cell("# Your feedback. Running this cell clears it.", outputs=[output])]
    if solutions:
        cells += [v4.new_markdown_cell("# Worked solutions"), *solutions.cells]
    notebook = v4.new_notebook(metadata=solutions.metadata if solutions else {})
    notebook.cells = cells
    return {name: nbformat.writes(notebook).encode()}
