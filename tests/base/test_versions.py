import pytest

from course_utils import InputError
from course_utils.base.versions import check_format_version


def test_only_a_later_format_is_refused():
    check_format_version(1, 2, "term.json")
    check_format_version(2, 2, "term.json")
    with pytest.raises(InputError, match="term.json was written by a later release"):
        check_format_version(3, 2, "term.json")
