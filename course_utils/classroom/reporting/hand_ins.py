"""A lab's record of hand-ins, as ``course hand-ins`` lists it."""

from collections.abc import Iterator

from ...base.words import printable
from ...grading import Course, Outcome
from ...grading.notebook.master import Master, read_master
from ...grading.records.entries import HandMark, Version
from ...grading.records.marks_by_hand import marks_by_student
from ...grading.records.standings import Standings
from ...grading.records.submitted import read_standings
from ...grading.statuses import OutcomeReader
from ...grading.times import shown


def list_hand_ins(course: Course, lab: str, student: str | None = None) -> str:
    """Each student's versions, oldest first. One student's come with their marks by hand."""
    master = read_master(course, lab)
    with course.gradebook() as gradebook:
        standings = read_standings(course, gradebook, lab, master)
        reader = OutcomeReader(course, gradebook, lab, master.items, master, standings)
        outcomes = reader.outcomes()
    zone = reader.deadline.zone
    lines: list[str] = []
    if student:
        student = standings.people.require(student)
        for outcome in outcomes:
            if outcome.student == student:
                lines += _student_lines(outcome, standings, zone, with_folders=True)
        marks = marks_by_student(standings).get(student, [])
        lines += dict.fromkeys(_mark_line(mark, master, standings, zone) for mark in marks)
    else:
        for outcome in outcomes:
            if outcome.version:
                lines += _student_lines(outcome, standings, zone, with_folders=False)
        lines += _nobodys_lines(standings)
    return "\n".join(map(printable, lines)) or f"Nothing has been handed in for {lab}."


def _student_lines(
    outcome: Outcome, standings: Standings, zone: str, with_folders: bool
) -> Iterator[str]:
    heading = f"{outcome.student}: {outcome.status}"
    if outcome.total is not None:
        heading += f", {outcome.total:g} points"
    if outcome.reasons:
        heading += f" ({'; '.join(outcome.reasons)})"
    yield heading
    counted = standings.counted.get(outcome.student)
    if counted is None:
        return
    for version in counted.versions:
        facts = [_origin(version)]
        time = standings.time(outcome.student, version, zone).time
        if time:
            facts.append(f"handed in {shown(time, zone)}")
        if version.late:
            facts.append("marked late")
        if version.problem:
            facts.append(f"unreadable: {version.problem}")
        counts = "counts" if version is counted.version else ""
        yield f"  {version.id}  {counts:<6}  {', '.join(facts)}"
        if with_folders:
            yield f"{'':22}{_folder(version, standings)}"


def _nobodys_lines(standings: Standings) -> Iterator[str]:
    for version in standings.versions.values():
        if standings.owners(version.id):
            continue
        why = "withdrawn"
        if version.id not in standings.withdrawn:
            why = standings.matches[version.id].problem
        sender = version.sender or version.student or version.alias or version.number
        facts = [_origin(version)]
        if version.number:
            facts.append(f"number {version.number}")
        if version.clock_time:
            facts.append(f"handed in {version.clock_time:%Y-%m-%d %H:%M}")
        facts.append(f"in {_folder(version, standings)}")
        yield f"Nobody's, from {sender!r}: {why}"
        yield f"  {version.id}  {'':6}  {', '.join(facts)}"


def _origin(version: Version) -> str:
    if version.is_from_exchange:
        return "from the exchange"
    if version.upload is not None:
        return f"upload {version.upload} in {version.source}"
    return f"from {version.source}"


def _folder(version: Version, standings: Standings) -> str:
    folder = standings.record.files_of(version)
    if not folder.exists():
        return "submitted/"
    return "/".join(folder.parts[-3:])


def _mark_line(mark: HandMark, master: Master, standings: Standings, zone: str) -> str:
    titles = {item.id: item.title for item in master.items}
    ids = [each.id for each in standings.versions.values() if each.files == mark.files]
    student = standings.people.current_id(mark.student)
    ids.sort(key=lambda each: student in standings.owners(each))  # a classmate's may be identical
    entered = ["no mark by hand" if mark.score is None else f"{mark.score:g} by hand"]
    if mark.extra_credit:
        entered.append(f"{mark.extra_credit:g} extra")
    entered += [repr(comment) for comment in mark.comments.values()]
    where = repr(titles.get(mark.item, mark.item))
    if ids:
        where += f" in {ids[-1]}"
    marker = f", by {mark.marker}" if mark.marker else ""
    return f"  {shown(mark.entered, zone)}{marker}: {where}: {', '.join(entered)}"
