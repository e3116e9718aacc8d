"""A course folder's gradebook."""

import pytest
import sqlalchemy

from course_utils import InputError


def test_a_full_disk_is_named_though_nbgrader_blames_the_entry(room):
    with pytest.raises(InputError, match="disk is full"), room.course.gradebook() as gradebook:
        gradebook.db.execute(sqlalchemy.text("PRAGMA max_page_count = 1"))
        gradebook.add_student("ann", first_name="x" * 100_000)
