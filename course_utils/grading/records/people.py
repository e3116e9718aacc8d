"""Who is in the class. A student is one person, whose login and numbers may change.

Ids that differ only in letter case are one student.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from nbgrader import api

from ...base.errors import InputError
from ...base.words import normalise
from ..course import Course
from .student import ANONYMOUS, Student
from .term_file import read_term


class People:
    """The class, looked up by any name that a student has or has had.

    Parameters
    ----------
    students
        Everyone, as they are now.
    former_ids, numbers
        Ids by a folded login that they have replaced, and by each LMS number that a roster gave.
    has_roster
        Whether a class list was entered. Without one, any name can become an id.
    """

    def __init__(
        self,
        students: Iterable[Student],
        former_ids: Mapping[str, str],
        numbers: Mapping[str, str],
        has_roster: bool,
    ) -> None:
        self.students = {student.id.casefold(): student for student in students}
        self.former_ids = former_ids
        self.has_roster = has_roster
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_email: dict[str, set[str]] = defaultdict(set)
        self._by_number: dict[str, set[str]] = defaultdict(set)
        for student in self.students.values():
            self._index(student)
        for number, student_id in numbers.items():
            owner = self.find(student_id)
            if owner and number not in self._by_number:
                self._by_number[number].add(owner.id)

    def _index(self, student: Student) -> None:
        first, last = student.first_name, student.last_name
        if first or last:
            self._by_name[normalise(first + last)].add(student.id)
            self._by_name[normalise(last + first)].add(student.id)
        if student.email:
            self._by_email[student.email.casefold()].add(student.id)
            self._by_name[normalise(student.email)].add(student.id)
        if student.lms_id:
            self._by_number[student.lms_id].add(student.id)

    @property
    def has_details(self) -> bool:
        """Whether anyone has a name or a number, as the names in an LMS's download need."""
        return bool(self._by_name or self._by_number)

    def current_id(self, student_id: str) -> str:
        """The id that has replaced this one, or else the same id."""
        return self.former_ids.get(student_id.casefold(), student_id)

    def ids_of(self, student_id: str) -> list[str]:
        """A student's id, and then their former ones."""
        folded = student_id.casefold()
        former = [old for old, new in self.former_ids.items() if new.casefold() == folded]
        return [student_id, *former]

    def find(self, student_id: str) -> Student | None:
        """The student with this id or former id, in any letter case."""
        return self.students.get(self.current_id(student_id).casefold())

    def require(self, student_id: str) -> str:
        """The id as the course spells it. An unknown one is refused."""
        student = self.find(student_id)
        if student is None:
            raise InputError(f"There is no student {student_id!r}. Add them with `course roster`.")
        return student.id

    def named(self, text: str) -> set[str]:
        """The ids of those with this full name, either way round, or this email address."""
        return self._by_name.get(normalise(text), set())

    def with_email(self, address: str) -> set[str]:
        return self._by_email.get(address.casefold(), set())

    def numbered(self, number: str) -> set[str]:
        return self._by_number.get(number, set())


def read_people(course: Course, gradebook: api.Gradebook, lab: str | None = None) -> People:
    """Everyone who is in the gradebook or has work, spelt as their work in ``lab`` is."""
    term = read_term(course)
    with_work = [student for each in course.labs() for student in course.submitters(each)]
    if lab:
        with_work += course.submitters(lab)
    spelling = {student.casefold(): student for student in with_work}
    students = {}
    for student in class_list(gradebook, spelling.values()):
        if student.id.casefold() not in term.former_ids:
            students[student.id.casefold()] = student
    # Grading enters a bare id, with no first name at all, for each student who has work.
    entries = gradebook.db.query(api.Student.id, api.Student.first_name, api.Student.email)
    has_roster = any(
        first_name is not None or email or student_id.casefold() not in spelling
        for student_id, first_name, email in entries
        if not student_id.startswith(ANONYMOUS)
    )
    return People(students.values(), term.former_ids, term.numbers, has_roster)


def class_list(gradebook: api.Gradebook, with_work: Collection[str]) -> list[Student]:
    """Everyone who is in the gradebook or has work, in the order of their ids.

    A student who is entered in two spellings has the details of both, under the one with work.
    """
    details: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    table = api.Student
    columns = (table.id, table.first_name, table.last_name, table.email, table.lms_user_id)
    for student_id, *values in gradebook.db.query(*columns).order_by(table.id):
        folded = student_id.casefold()
        if not student_id.startswith(ANONYMOUS):
            spelling[folded] = student_id
        known = details.get(folded, [""] * len(values))
        details[folded] = [old or new or "" for old, new in zip(known, values, strict=True)]
    for student_id in with_work:
        spelling.pop(student_id.casefold(), None)
    everyone = sorted([*spelling.values(), *with_work])
    return [Student(each, *details.get(each.casefold(), ())) for each in everyone]


def same_id(gradebook: api.Gradebook, student_id: str) -> api.Student | None:
    """The gradebook's entry for this id in any letter case, if it has one."""
    for (known,) in gradebook.db.query(api.Student.id):
        if known.casefold() == student_id.casefold():
            return gradebook.db.get(api.Student, known)
    return None


def entry_for(gradebook: api.Gradebook, student_id: str) -> api.Student:
    """The gradebook's entry in exactly this spelling, which is added if need be.

    Formgrader finds a folder by its student's id, so an entry takes the spelling of its work.
    """
    entry = gradebook.db.get(api.Student, student_id)
    if entry:
        return entry
    entry = same_id(gradebook, student_id)
    if entry is None or entry.submissions:
        entry = api.Student(id=student_id)
        gradebook.db.add(entry)
    else:
        entry.id = student_id
    return entry
