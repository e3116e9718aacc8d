"""nbgrader's ``release_assignment``, which here gives the copy in the exchange its seed."""

import shutil
import tempfile
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseAssignment

from ...base.errors import InputError
from ...base.exams import is_exam
from ..course import Course
from ..notebook.master import read_master
from ..records.seeds import current_seed, write_seed
from ..records.term_file import editing_term
from ..resits import check_solutions_are_not_out

_copy_files = ExchangeReleaseAssignment.copy_files


def copy_files(exchange: ExchangeReleaseAssignment) -> None:
    """The seed is stored first, so that no copy ever has one that the term does not know."""
    course = Course(exchange.coursedir, exchange.config.copy())
    lab = exchange.coursedir.assignment_id
    if is_exam(lab):
        try:
            check_solutions_are_not_out(course, read_master(course, lab))
        except InputError as error:
            exchange.fail(str(error))
    outbound = Path(exchange.dest_path)
    with course.lock(), editing_term(course) as term:
        seed = current_seed(course, term, lab, outbound.is_dir())
    with tempfile.TemporaryDirectory() as scratch:  # students may fetch as soon as it is copied
        seeded = Path(scratch, outbound.name)
        shutil.copytree(exchange.src_path, seeded)
        write_seed(seed, seeded)
        exchange.src_path = str(seeded)
        _copy_files(exchange)


PATCHES = [(ExchangeReleaseAssignment, "copy_files", copy_files)]
