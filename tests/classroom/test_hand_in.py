import io
import itertools
import shutil
import subprocess
import sys
import time
import zipfile

import pytest

from course_utils import InputError
from course_utils.classroom.hand_in import import_submissions
from course_utils.grading import Course, read_results
from course_utils.grading.autograde.simulate import copy_course
from course_utils.grading.records.corrections import reassign, withdraw
from course_utils.grading.records.enrolment import enrol, enrolled
from course_utils.grading.records.student import Student

LAB = "lab1_clustering"
CLASS = [
    Student("s1", "Tést", "One", "s1@example.org", "4101"),
    Student("s2", "Test", "Twin", lms_id="4102"),
    Student("s3", "Test", "Twin", lms_id="4103"),
]


@pytest.fixture
def course(root, tmp_path):
    copy_course(root, tmp_path / "course", [LAB])
    return Course.open(tmp_path / "course")


DOWNLOADS = itertools.count()


def zipped(files):
    """Each zip file is dated later than the one before, however fast the tests run."""
    made = time.localtime(time.time() + 2 * next(DOWNLOADS))[:6]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, made), content)
    return data.getvalue()


def bring(course, files):
    download = course.root.parent / "download.zip"
    download.write_bytes(zipped(files))
    return import_submissions(course, LAB, download)


def submitted(course):
    folder = course.root / "submitted"
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix().replace(f"/{LAB}/", "/"): path.read_text()
        for path in files
    }


def reasons(done):
    return [reason.partition(" (version")[0] for reason in done.left_out.values()]


def test_canvas_download(course):
    enrol(course, CLASS)
    done = bring(
        course,
        {
            "onetest_4101_880001_lab1_clustering-1.ipynb": "one",
            "twintest_LATE_4102_880002_my work.zip": zipped({"x/a.ipynb": "two", "x/b.txt": ""}),
            "twintest_4103_880003_scan.pdf": "three",
            "onetest_4777_880004_lab1_clustering.ipynb": "a namesake who is not on the roster",
        },
    )
    files = submitted(course)
    assert [o.student for o in read_results(course, LAB).outcomes if o.is_late] == ["s2"]
    assert files.pop("s2/b.txt") == ""
    assert files == {f"s1/{LAB}.ipynb": "one", f"s2/{LAB}.ipynb": "two", "s3/scan.pdf": "three"}
    assert reasons(done) == ["it fits nobody on the roster"]


def test_moodle_download_never_guesses_between_namesakes(course):
    enrol(course, CLASS)
    done = bring(
        course,
        {
            "Test One_71_assignsubmission_file/work.ipynb": "one",
            "Test Twin_4102_assignsubmission_file_work.ipynb": "two",
            "Test Twin_73_assignsubmission_file_/work.ipynb": "three",
        },
    )
    assert submitted(course) == {f"s1/{LAB}.ipynb": "one", f"s2/{LAB}.ipynb": "two"}
    assert reasons(done) == ["it fits s2 and s3"]


@pytest.mark.parametrize("roster", [[], CLASS])
def test_a_folder_of_notebooks(course, tmp_path, roster):
    enrol(course, roster)
    for name in ["s1.ipynb", f"s2_{LAB} (1).ipynb", f"s3/{LAB}/a.ipynb", "s3/.ipynb_checkpoints/a"]:
        (tmp_path / "in/week 3" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in/week 3" / name).write_text(name[:2])
    assert import_submissions(course, LAB, tmp_path / "in").new == ["s1", "s2", "s3"]
    assert submitted(course) == {f"{s.id}/{LAB}.ipynb": s.id for s in CLASS}


def test_importing_again_loses_nothing(course):
    bring(course, {"s1.ipynb": "first", "s2.ipynb": "same"})
    done = bring(course, {"s1.ipynb": "second", "s2.ipynb": "same"})
    assert (done.new, done.replaced, done.unchanged) == ([], ["s1"], ["s2"])
    assert submitted(course)[f"s1/{LAB}.ipynb"] == "second"
    kept = {path.read_text() for path in course.root.glob(f"hand_ins/{LAB}/*/{LAB}.ipynb")}
    assert kept == {"first", "second", "same"}


@pytest.mark.parametrize(
    "name", ["s1.zip", "onetest_4101_880001_w.zip", "Test One_71_assignsubmission_file/w.zip"]
)
def test_a_students_zip_keeps_its_other_files_but_sets_no_time(course, name):
    enrol(course, CLASS)
    inside = {"a.ipynb": "work", "helpers.py": "help", "data/x.csv": "1", "timestamp.txt": "1999"}
    bring(course, {name: zipped({f"my lab/{path}": text for path, text in inside.items()})})
    wanted = {f"s1/{LAB}.ipynb": "work", "s1/helpers.py": "help", "s1/data/x.csv": "1"}
    assert submitted(course) == wanted


def test_a_module_that_canvas_numbered_can_still_be_imported(course):
    enrol(course, CLASS)
    bring(course, {"onetest_4101_880001_a-2.ipynb": "", "onetest_4101_880002_helpers-2.py": ""})
    assert "s1/helpers.py" in submitted(course)


def test_importing_unchanged_work_keeps_its_time_and_files(course):
    bring(course, {"s1/a.ipynb": "same", "s1/helpers.py": "", "s1/timestamp.txt": "2027-03-02"})
    assert bring(course, {"s1.ipynb": "same"}).unchanged == ["s1"]
    assert {"s1/timestamp.txt", "s1/helpers.py"} < submitted(course).keys()


ANN_AND_BOB = [Student("ann", "Ann", "Lee"), Student("bob", "Bob", "Ray", lms_id="72")]


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (["Ann Lee_72_assignsubmission_file/a"], "number fits bob, but its name fits ann"),
        (["Group A_72_assignsubmission_file/a"], "number fits bob, but its name fits nobody"),
        (["leeann_72_880001_a"], "number fits bob, but its name fits ann"),
        ([f"Ann Lee_{n}_assignsubmission_file/a" for n in (71, 99)], "numbers 71 and 99"),
        (["leeann_71_880001_a", "leeann_99_880002_a"], "numbers 71 and 99"),
        (["ann/bob"], "it fits ann and bob"),
    ],
)
def test_a_file_is_left_out_where_the_evidence_disagrees(course, names, why):
    enrol(course, ANN_AND_BOB)
    done = bring(course, {f"{name}.ipynb": name for name in names})
    assert submitted(course) == {}
    assert [why in reason for reason in done.left_out.values()] == [True] * len(names)


def test_a_namesake_does_not_displace_the_student_with_the_number(course):
    enrol(course, ANN_AND_BOB)
    bring(course, {f"Bob Ray_{n}_assignsubmission_file/a.ipynb": str(n) for n in (72, 99)})
    assert submitted(course) == {f"bob/{LAB}.ipynb": "72"}


def test_a_roster_of_ids_alone_is_a_roster(course):
    enrol(course, [Student("ann")])
    assert bring(course, {"ann.ipynb": ""}).new == ["ann"]
    assert reasons(bring(course, {"anne.ipynb": "hers"})) == ["it fits nobody on the roster"]


@pytest.mark.parametrize("remedy", ["give", "rename", "enrol"])
@pytest.mark.parametrize("names", [["bobby.ipynb"], ["mail/bobby/a.ipynb", "mail/bobby/b/c.py"]])
def test_a_misnamed_notebook_is_kept_as_nobodys_until_it_is_placed(course, names, remedy):
    enrol(course, [Student("ann"), Student("bob")])
    files = {"ann.ipynb": "ann's"} | dict.fromkeys(names, "his")
    done = bring(course, files)
    assert list(done.left_out) == names and read_results(course, LAB).unplaced == 1
    owner = "bob"
    if remedy == "give":
        reassign(course, LAB, done.left_out[names[0]][-11:-1], "bob")
    elif remedy == "rename":
        bring(course, {name.replace("bobby", "bob"): text for name, text in files.items()})
    else:
        owner = "bobby"
        enrol(course, [Student("bobby")])
    assert not bring(course, files).left_out and not read_results(course, LAB).unplaced
    his = [name for name, text in submitted(course).items() if text == "his"]
    assert sorted(his, key=len)[::-1] == [f"{owner}/{LAB}.ipynb", f"{owner}/b/c.py"][: len(names)]


@pytest.mark.parametrize("owner", ["ann", None])
def test_a_ruling_on_a_misnamed_notebook_outlasts_a_new_student_of_that_name(course, owner):
    enrol(course, [Student("ann")])
    version = bring(course, {"bob.ipynb": "text"}).left_out["bob.ipynb"][-11:-1]
    if owner:
        reassign(course, LAB, version, owner)
    else:
        withdraw(course, LAB, version)
    enrol(course, [Student("bob")])
    bring(course, {"bob.ipynb": "text"})
    assert course.submitters(LAB) == ([owner] if owner else [])
    assert bring(course, {"bob.ipynb": "his own"}).new == ["bob"]


def test_without_a_roster_a_latecomer_is_still_welcome(course):
    bring(course, {"ann.ipynb": ""})
    with course.gradebook() as gradebook:
        gradebook.add_student("ann")  # as grading does
    assert bring(course, {"bob.ipynb": "", "Ann.ipynb": "again"}).new == ["bob"]
    assert submitted(course)[f"ann/{LAB}.ipynb"] == "again"


def test_bad_downloads_are_named(course, tmp_path):
    (tmp_path / "cut.zip").write_bytes(zipped({"s1.ipynb": "x"})[:-9])
    with pytest.raises(InputError, match="not a whole zip"):
        import_submissions(course, LAB, tmp_path / "cut.zip")
    with pytest.raises(InputError, match="no files"):
        bring(course, {"../outside.ipynb": ""})
    assert "need a roster" in str(bring(course, {"onetest_4101_880001_a.ipynb": ""}).left_out)


def test_enrolling_again_erases_nothing(course):
    assert enrol(course, CLASS) == ["s1", "s2", "s3"]
    assert enrol(course, [Student("S1")]) == []
    assert set(enrolled(course).students.values()) == set(CLASS)


def test_nbgrader_zip_collect_reads_the_same_names(course, tmp_path):
    enrol(course, CLASS)
    (tmp_path / "submissions.zip").write_bytes(zipped({"twintest_4103_880003_a.ipynb": "three"}))
    (archive := course.root / "downloaded" / LAB / "archive").mkdir(parents=True)
    shutil.copy(tmp_path / "submissions.zip", archive)
    subprocess.run([sys.executable, "-m", "nbgrader", "zip_collect", LAB], cwd=course.root)
    assert submitted(course) == {f"s3/{LAB}.ipynb": "three"}
