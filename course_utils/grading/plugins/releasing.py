"""nbgrader's ``release_assignment``, which here gives the copy in the exchange its seed."""

import shutil
import tempfile
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseAssignment

from ..course import Course
from ..records.seeds import current_seed, write_seed
from ..records.term_file import editing_term

_copy_files = ExchangeReleaseAssignment.copy_files


def copy_files(exchange: ExchangeReleaseAssignment) -> None:
    """The seed is stored first, so that no copy ever has one that the term does not know."""
    course = Course(exchange.coursedir, exchange.config.copy())
    outbound = Path(exchange.dest_path)
    with course.lock(), editing_term(course) as term:
        seed = current_seed(course, term, exchange.coursedir.assignment_id, outbound.is_dir())
    with tempfile.TemporaryDirectory() as scratch:  # students may fetch as soon as it is copied
        seeded = Path(scratch, outbound.name)
        shutil.copytree(exchange.src_path, seeded)
        write_seed(seed, seeded)
        exchange.src_path = str(seeded)
        _copy_files(exchange)


PATCHES = [(ExchangeReleaseAssignment, "copy_files", copy_files)]
