import json
import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.base.errors import InputError
from course_utils.classroom.hub.layout import Hub, replace_text

HUB = Hub(Path("/srv/course"), instructors=("teacher",), students=("student_01",))


@given(st.text(min_size=1))
def test_any_id_gets_a_valid_account_name_under_the_prefix(person):
    assert re.fullmatch(r"course-[a-z0-9_-]{1,25}", HUB.account(person))


def test_ids_as_universities_write_them_get_separate_accounts():
    ids = ("root", "20231234", "AB123", "a.b@example.edu", "a-b@example.edu", "élève", "x" * 60)
    hub = replace(HUB, students=ids)
    hub.check()
    assert len({hub.account(person) for person in ids}) == len(ids)
    assert hub.account("root") == "course-root"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"instructors": ()}, "--instructor"),
        ({"students": ("teacher",)}, "both a student and an instructor"),
        ({"students": ("ab1", "AB1")}, "letter case"),
        ({"students": ("a+b",)}, r"'a\+b'"),
        ({"students": ("../x",)}, "'../x'"),
        ({"students": ("=1",)}, "'=1'"),
        ({"students": ("a\n",)}, "Cannot use"),
        ({"prefix": ""}, "prefix"),
        ({"root": Path("/srv/my course")}, "without spaces"),
        ({"url": "http://hub.example.edu"}, "in the clear"),
        ({"url": "https://192.0.2.1"}, "IP address"),
        ({"url": "https://example.edu/hub"}, "a path"),
        ({"url": "hub.example.edu"}, "must look like"),
    ],
)
def test_unsafe_settings_are_refused_with_their_cause(change, message):
    with pytest.raises(InputError, match=message):
        replace(HUB, **change).check()


def test_settings_of_format_1_open(tmp_path):
    stored = {"format": 1, "url": "", "port": 9000, "prefix": "c-"}
    stored |= {"instructors": ["teacher"], "students": ["student_01"]}
    (tmp_path / "hub.json").write_text(json.dumps(stored))
    hub = Hub.load(tmp_path)
    assert (hub.address, hub.account(hub.owner)) == ("http://course.localhost:9000", "c-teacher")
    hub.save()
    assert json.loads((tmp_path / "hub.json").read_text()) == stored


def test_settings_of_a_later_release_are_refused(tmp_path):
    (tmp_path / "hub.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="later release"):
        Hub.load(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="a hub runs on Linux")
@pytest.mark.parametrize(("mode", "umask"), [(0o600, 0o000), (0o644, 0o077)])
def test_a_file_gets_its_mode_whatever_the_umask_and_the_old_file(tmp_path, mode, umask):
    file = tmp_path / "settings"
    file.touch()
    file.chmod(0o666)
    before = os.umask(umask)
    try:
        replace_text(file, "é", mode)
    finally:
        os.umask(before)
    assert (file.stat().st_mode & 0o777, file.read_text(encoding="utf-8")) == (mode, "é")
    assert list(tmp_path.iterdir()) == [file]
