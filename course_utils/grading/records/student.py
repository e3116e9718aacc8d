"""One student's details. It imports nothing heavy, so that reading a roster is quick."""

from dataclasses import dataclass, field

#: Starts the id of work from an anonymous download, until a named one says whose it is.
ANONYMOUS = "anon@"


@dataclass(frozen=True)
class Student:
    """One row of a roster.

    ``lms_id`` is the number in the LMS's file names. ``student_number`` is the university's.
    """

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""
    student_number: str = field(default="", compare=False)
