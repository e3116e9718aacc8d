"""What one student's account can and cannot do, tried from that account."""

import pytest

pytestmark = pytest.mark.hub
LAB = "lab1_clustering"
NOTEBOOK = f"{LAB}/{LAB}.ipynb"


@pytest.fixture(scope="module")
def machine(new_machine):
    """A class in which student_01 has handed in, been graded and fetched feedback."""
    machine = new_machine()
    students = ["student_01", "student_02", "student_03", "student_04"]
    assert machine.set_up(students, "--instructor", "teacher").returncode == 0
    machine.do("teacher", f"nbgrader generate_assignment {LAB}; nbgrader release_assignment {LAB}")
    machine.do("student_01", f"nbgrader fetch_assignment {LAB}; nbgrader submit {LAB}")
    machine.do("teacher", f"nbgrader collect {LAB}; course grade {LAB}")
    machine.do("teacher", f"nbgrader release_feedback {LAB}")
    machine.do("student_01", f"nbgrader fetch_feedback {LAB}; ls {LAB}/feedback/*/{LAB}.html")
    return machine


def collected(machine, student):
    return machine.hub.course / "submitted" / student / LAB


def test_a_student_finds_nothing_but_the_released_lab(machine):
    hub = machine.hub
    search = 'find "$@" -type f -readable 2>/dev/null || true'
    found = machine.do("student_02", search, hub.root, machine.clone).splitlines()
    released = hub.exchange / "clustering" / "outbound" / NOTEBOOK
    assert set(found) == set(map(str, [hub.root / "hub.json", hub.config_file, released]))


def test_a_student_cannot_open_private_files_by_name(machine):
    hub = machine.hub
    private = [
        hub.course / "source" / NOTEBOOK,
        hub.course / "gradebook.db",
        hub.course / "submitted" / "student_01" / NOTEBOOK,
        hub.course / "feedback" / "student_01" / LAB / f"{LAB}.html",
        hub.home("student_01") / NOTEBOOK,
        hub.passwords,
        machine.clone / "source" / NOTEBOOK,
        machine.clone / ".git" / "HEAD",
    ]
    for path in private:
        assert path.is_file()
        assert "Permission denied" in machine.shell("student_02", 'cat "$1"', path).stderr


def test_an_extension_is_told_to_its_student_alone(machine):
    script = f"""course deadline {LAB} "2020-03-02 17:00 UTC" --per-day 10
        course deadline {LAB} "2100-03-04 09:00 UTC" --student student_01"""
    machine.do("teacher", script)
    assert "extension until Thursday 4 March 2100" in machine.do("student_01", "nbgrader list")
    fetching = machine.do("student_02", f"nbgrader fetch_assignment {LAB}; rm -r {LAB}")
    assert "2 March 2020" in fetching and "extension" not in fetching
    theirs = machine.hub.due_dates("student_01")
    assert "Permission denied" in machine.shell("student_02", 'cat "$1"', theirs).stderr
    assert "Permission denied" in machine.shell("student_01", 'echo > "$1"', theirs).stderr


def test_the_installed_package_holds_no_master(machine):
    search = 'grep -rl --include="*.ipynb" "BEGIN HIDDEN" "$1"/lib/*/site-packages/course_utils'
    assert machine.shell("student_02", search, machine.installation).returncode == 1


def test_a_student_cannot_replace_the_exchange_or_the_settings(machine):
    course = machine.hub.exchange / "clustering"
    for path in (course, course / "inbound", course / "outbound" / LAB, machine.hub.config_file):
        assert path.exists()
        assert machine.shell("student_02", 'mv "$1" "$1.old"', path).returncode != 0


def test_work_handed_in_under_another_name_is_not_collected(machine):
    genuine = (collected(machine, "student_01") / "submission_secret.txt").read_text()
    said = machine.do("student_03", f"nbgrader fetch_assignment {LAB}; nbgrader submit {LAB}")
    assert " late. It was due on Monday 2 March 2020" in said
    for name in ("student_01", "student_02"):
        machine.do("student_03", f"nbgrader submit {LAB} --student {name}")

    log = machine.do("teacher", f"nbgrader collect --update {LAB}")

    assert "not handed in by 'student_01'" in log
    assert (collected(machine, "student_01") / "submission_secret.txt").read_text() == genuine
    assert not collected(machine, "student_02").exists()
    assert (collected(machine, "student_03") / f"{LAB}.ipynb").is_file()


def test_links_and_malformed_submissions_are_left_and_backdating_is_reported(machine):
    inbound = machine.hub.exchange / "clustering" / "inbound"
    script = """
        mkdir "$1" "$2"; cd "$1"
        echo text > timestamp.txt; echo secret > submission_secret.txt; echo mine > notes.txt
        ln -s "$3" answers.ipynb; ln -s "$(dirname "$3")" folder; mkfifo pipe
    """
    machine.do(
        "student_04",
        script,
        inbound / f"student_04+{LAB}+2020-01-01 00:00:00.000000 UTC+abc",
        inbound / f"student_04+{LAB}+not a date+abc",
        machine.hub.course / "source" / NOTEBOOK,
    )

    log = machine.do("teacher", f"nbgrader collect --update {LAB}")

    files = {path.name for path in collected(machine, "student_04").iterdir()}
    assert files == {"notes.txt", "submission_secret.txt", "timestamp.txt"}
    assert "student_04's submission is dated 2020-01-01" in log
