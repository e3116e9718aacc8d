"""Add students to the class, and recognise those who come again under another login."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from nbgrader import api

from ...base.errors import InputError
from ...base.words import name, normalise
from ..course import Course
from .hand_ins import FILE, FOLDER
from .people import People, read_people
from .student import Student
from .submitted import enter_submitted
from .term_file import Term, editing_term, read_term


def enrolled(course: Course) -> People:
    """Everyone who is in the gradebook or has handed in work."""
    with course.gradebook() as gradebook:
        return read_people(course, gradebook)


def as_enrolled(course: Course, students: Iterable[Student]) -> list[Student]:
    """The students, with the id that they already have where theirs was cut from an address.

    Raises
    ------
    InputError
        If such an id belongs to someone with another address and another name.
    """
    people = enrolled(course)
    return [_with_known_id(student, people) for student in students]


def enrol(course: Course, students: Iterable[Student]) -> list[str]:
    """Add students to the gradebook or fill in their details, and give the ids of the new ones.

    Nobody is removed, and an empty cell erases nothing. A student whose login has changed keeps
    their work, marks and extensions under the new one.
    """
    students = list(students)
    with course.lock(), course.gradebook() as gradebook:
        people = read_people(course, gradebook)
        _check_logins_are_free(students, people)
        former = _former_selves(students, people, read_term(course).student_numbers)
        entries = {entry.id.casefold(): entry for entry in gradebook.students}
        added = []
        for student in students:
            entry = entries.get(student.id.casefold())
            if entry is None:
                entry = api.Student(id=student.id)
                gradebook.db.add(entry)
                entries[student.id.casefold()] = entry
                if student.id not in former:
                    added.append(student.id)
            if student.id in former:
                _fill_in(entry, former[student.id])
            _fill_in(entry, student)
        _take_numbers(students, entries.values())
        _note_names(course, students, former, people)
        gradebook.db.commit()
    _follow_roster(course)
    return added


def _with_known_id(new: Student, people: People) -> Student:
    if new.id != new.email.partition("@")[0]:
        return new
    same_address = people.with_email(new.email)
    known = people.find(new.id)
    if known is None:
        return replace(new, id=min(same_address, default=new.id))
    has_another_address = known.email and known.id not in same_address
    if has_another_address and _full_name(known) != _full_name(new):
        raise InputError(
            f"{name(new.email)} would get the id {name(known.id)}, which {name(known.email)} "
            "has. Give them another id, or if they are one student, change the address in "
            "Formgrader's Manage Students."
        )
    return replace(new, id=known.id)


def _check_logins_are_free(students: list[Student], people: People) -> None:
    """Work stays under a former login, so a newcomer who took it would get that work."""
    for student in students:
        holder = people.find(student.id)
        is_former_login = student.id.casefold() in people.former_ids
        if holder and is_former_login and not _names_agree(student, holder):
            raise InputError(
                f"{name(student.id)} was the login of {name(holder.id)}, whose work is stored "
                "under it. Give the new student another id."
            )


def _former_selves(
    students: list[Student], people: People, student_numbers: dict[str, str]
) -> dict[str, Student]:
    """By new id, the student who is no longer listed and has the same number or address."""
    listed = {student.id.casefold() for student in students}
    former = {}
    for student in students:
        sharing = people.numbered(student.lms_id) | people.with_email(student.email)
        same_number = people.find(student_numbers.get(student.student_number, ""))
        if same_number:
            sharing = sharing | {same_number.id}
        returning = people.find(student.id)
        if returning and returning.id.casefold() != student.id.casefold():
            sharing = sharing | {returning.id}
        for other_id in sorted(sharing):
            other = people.students[other_id.casefold()]
            if other_id.casefold() not in listed and _is_one_person(student, other, people):
                former[student.id] = other
    return former


def _is_one_person(new: Student, old: Student, people: People) -> bool:
    """A shared number or address is not enough if all else differs, since rosters have mistakes."""
    present = people.students.get(new.id.casefold())
    if present and present.lms_id not in ("", new.lms_id):
        return False  # two students, and their numbers are being corrected
    if new.lms_id and old.lms_id and old.id not in people.numbered(new.lms_id):
        return False
    return _names_agree(new, old)


def _names_agree(new: Student, old: Student) -> bool:
    """Whether the first or the last name is the same, as far as both are known."""
    agreements = [
        normalise(one) == normalise(other)
        for one, other in [(new.first_name, old.first_name), (new.last_name, old.last_name)]
        if one and other
    ]
    return any(agreements) or not agreements


def _fill_in(entry: api.Student, student: Student) -> None:
    entry.first_name = student.first_name or entry.first_name or ""  # None marks a bare id
    entry.last_name = student.last_name or entry.last_name
    entry.email = student.email or entry.email
    entry.lms_user_id = student.lms_id or entry.lms_user_id


def _take_numbers(students: list[Student], entries: Iterable[api.Student]) -> None:
    """A number is one person's, so anyone who had it by mistake loses it."""
    listed = {student.id.casefold() for student in students}
    numbers = {student.lms_id for student in students if student.lms_id}
    for entry in entries:
        if entry.lms_user_id in numbers and entry.id.casefold() not in listed:
            entry.lms_user_id = None


def _note_names(
    course: Course, students: list[Student], former: dict[str, Student], people: People
) -> None:
    """Keep the logins and the numbers that the gradebook is about to lose, or has no place for."""
    outdated_numbers = {}
    for student in students:
        known = people.find(student.id)
        if known and student.lms_id and known.lms_id not in ("", student.lms_id):
            outdated_numbers[known.lms_id] = known.id
    student_numbers = _by_student_number(students)
    if not (former or outdated_numbers or student_numbers or people.former_ids):
        return
    with editing_term(course) as term:
        term.numbers.update(outdated_numbers)
        term.student_numbers.update(student_numbers)
        for student in students:
            term.former_ids.pop(student.id.casefold(), None)
        for new_id, old in former.items():
            _rename(term, old.id.casefold(), new_id)


def _by_student_number(students: list[Student]) -> dict[str, str]:
    """The ids by student number, without what stands in for one, such as "n/a" or a shared 9999."""
    holders = Counter(student.student_number for student in students)
    ids = {}
    for student in students:
        number = student.student_number
        if holders[number] == 1 and any(map(str.isdigit, number)):
            ids[number] = student.id
    return ids


def _rename(term: Term, old: str, new_id: str) -> None:
    """Move the instructor's decisions on a student to their new id."""
    for earlier, later in term.former_ids.items():
        if later.casefold() == old:
            term.former_ids[earlier] = new_id
    term.former_ids[old] = new_id
    new = new_id.casefold()
    term.dropped = [new if student == old else student for student in term.dropped]
    for terms in term.labs.values():
        for decisions in (terms.extensions, terms.rulings):
            if old in decisions:
                decisions.setdefault(new, decisions.pop(old))


def _follow_roster(course: Course) -> None:
    """Give each lab's work to those whom it now fits, and remove the entries of former logins."""
    for lab in course.labs():
        if course.submitters(lab) or (course.root / FOLDER / lab / FILE).exists():
            enter_submitted(course, lab)
    former_ids = read_term(course).former_ids
    with course.lock(), course.gradebook() as gradebook:
        for entry in gradebook.students:
            if entry.id.casefold() in former_ids and not entry.submissions:
                gradebook.db.delete(entry)
        gradebook.db.commit()


def _full_name(student: Student) -> str:
    return normalise(student.first_name + student.last_name)
