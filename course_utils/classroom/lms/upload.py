"""What the name of a file in a download says about it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath


@dataclass(frozen=True)
class Upload:
    """One reading of a path in the download of a learning management system (LMS).

    Attributes
    ----------
    lms
        The system, in lower case.
    file
        The file's path within the student's work.
    sender
        The name of the person or the group, as the system wrote it.
    number
        The system's number for them.
    login
        Their user name.
    upload
        The system's number for the file, which is higher for a later upload.
    late
        Whether the system marked it late, or None if its names do not say.
    time
        When it was handed in, by the wall clock and with no zone.
    name
        The name by which the system takes feedback for it, or "" if it takes none.
    alias
        The id that stands for the student in an anonymous download.
    is_receipt
        Whether the system wrote this file itself, so that it is not the student's work.
    """

    lms: str
    file: PurePosixPath
    sender: str = ""
    number: str = ""
    login: str = ""
    upload: int | None = None
    late: bool | None = None
    time: datetime | None = None
    name: str = ""
    alias: str = ""
    is_receipt: bool = False
