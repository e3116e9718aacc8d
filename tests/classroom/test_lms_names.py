"""The names in each system's downloads, written as the system writes them and read back."""

from datetime import datetime
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.classroom.lms.systems import SYSTEMS

WRAPPERS = st.sampled_from(["", "downloads/", "week 1/Lab 1 Download Sep 16, 2026 900 AM/"])
FILES = st.sampled_from(["lab.ipynb", "my_1_200_lab - Copy.ipynb", "work.zip/inner/lab.ipynb"])
TIMES = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1))


def read(lms, path):
    return SYSTEMS[lms].read_name(PurePosixPath(path))


@given(WRAPPERS, st.sampled_from(["leeann", "team_2", "7", "lab_101_b", ""]), st.booleans(), FILES)
def test_canvas(wrapper, sender, late, file):
    mark = "LATE_" if late else ""
    upload = read("canvas", f"{wrapper}{sender}_{mark}4105_880005_{file}")[0]
    assert (upload.sender, upload.number, upload.upload) == (sender, "4105", 880005)
    assert (upload.late, str(upload.file)) == (late, file)
    numbers = [word for word in upload.name.split("_") if word.isdigit()]
    assert numbers[:2] == ["4105", "880005"]  # as Canvas reads a returned file


def test_canvas_gives_every_reading():
    readings = read("canvas", "team_2_4105_880005_lab.ipynb")
    assert [(upload.sender, upload.number) for upload in readings] == [
        ("team_2", "4105"),
        ("team", "2"),
    ]


def test_canvas_links_and_anonymous_names():
    link = read("canvas", "team_2_4105_link.html")[0]
    assert (link.number, link.upload, link.name) == ("4105", None, "")
    (hidden,) = read("canvas", "LATE_anon_Ab3xZ_880005_helpers-2.py")
    assert (hidden.alias, hidden.late, str(hidden.file)) == ("Ab3xZ", True, "helpers.py")


@given(WRAPPERS, st.sampled_from(["/", "_/", "_"]), FILES)
def test_moodle(wrapper, joint, file):
    (upload,) = read("moodle", f"{wrapper}Team 2_71_assignsubmission_file{joint}{file}")
    assert (upload.sender, upload.number, str(upload.file)) == ("Team 2", "71", file)
    assert upload.name == "Team 2_71_assignsubmission_file_"


@given(WRAPPERS, st.sampled_from(["Lab 1", "lab1_clustering"]), TIMES, FILES)
def test_blackboard(wrapper, title, time, file):
    start = f"{wrapper}{title}_a_lee_attempt_{time:%Y-%m-%d-%H-%M-%S}"
    readings = read("blackboard", f"{start}_{file}")
    assert [upload.login for upload in readings] == [f"{title}_a_lee"]
    assert (readings[0].time, str(readings[0].file)) == (time.replace(microsecond=0), file)
    assert not readings[0].is_receipt
    assert read("blackboard", f"{start}.txt")[0].is_receipt


@given(
    WRAPPERS,
    st.sampled_from(["{} - ", "alee - {} - ", "alee {} - ", "alee - {}- "]),
    st.sampled_from(["Ann Lee", "Ann-Marie de Lee", "Group 2026"]),
    TIMES,
    st.sampled_from(["%b {day}, %Y {hour}%M %p", "{day} %B, %Y {hour}%M %p", "%d %B %Y %H%M"]),
    st.sampled_from(["/", " - "]),
    FILES,
)
def test_brightspace(wrapper, who, sender, time, style, joint, file):
    when = time.strftime(style).format(day=time.day, hour=time.hour % 12 or 12)
    readings = read(
        "brightspace", f"{wrapper}41010-88001 - {who.format(sender)}{when}{joint}{file}"
    )
    (upload,) = (reading for reading in readings if reading.sender == sender)
    assert upload.login == ("alee" if "alee" in who else "")
    assert (upload.number, str(upload.file)) == ("41010", file)
    assert upload.time == time.replace(second=0, microsecond=0)


def test_brightspace_index_and_other_languages():
    assert read("brightspace", "download/index.html")[0].is_receipt
    (own,) = read("brightspace", "1-2 - Ann Lee - 15 mei 2026 1640/index.html")
    assert (own.is_receipt, own.time) == (False, None)


@pytest.mark.parametrize("lms", SYSTEMS)
@pytest.mark.parametrize("path", ["ann.ipynb", "ann/lab1_clustering.ipynb", "ann.zip/index.html"])
def test_a_plain_name_is_no_systems(lms, path):
    assert read(lms, path) == []
