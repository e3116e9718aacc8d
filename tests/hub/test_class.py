"""A class from release to feedback, in Chromium against a real hub."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import pytest

from course_utils.grading.autograde.simulate import read_answers, simulated_notebook
from tests.hub.machine import AWKWARD_IDS
from tests.install.support import listening_addresses, run, wait_for

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub
LAB = "lab1_clustering"
#: Each simulated student's way of answering, and the mark that it earns.
CLASS = {"student_01": ("right", 100), "20270002": ("forgot_to_square", 90)}
SCRIPT_OUTPUT = """
from IPython.display import HTML
HTML("<script>window.ran = true</script>")"""


@pytest.fixture
def log_in(running_hub, visit):
    def as_person(person):
        visitor = visit()
        visitor.submit_login(running_hub.hub.address, person, running_hub.password(person))
        visitor.wait_for_welcome()
        return visitor

    return as_person


def hand_in(student, notebook):
    student.assignments("released").get_by_role("button", name="Fetch").click()
    fetched = student.page.locator("#fetched_assignments_list")
    fetched.get_by_text(LAB).first.click()
    fetched.locator(".list-container, .assignment-notebooks").get_by_text(LAB).click()
    student.wait_for_notebook(f"{LAB}.ipynb")
    assert "There is no answer yet" in student.validate()
    for index, cell in enumerate(notebook.cells):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            student.type_in_cell(index, cell.source)
    student.assignments("fetched").get_by_role("button", name="Submit").click()  # nothing saved
    expect(student.page.locator("#submitted_assignments_list")).to_contain_text(LAB)
    student.page.get_by_role("tab", name=f"{LAB}.ipynb").click()
    assert "Only the form was checked" in student.validate()


def read_feedback(student):
    submitted = student.assignments("submitted")
    submitted.get_by_role("button", name="Fetch Feedback").click()
    submitted.get_by_text("view feedback").click()
    student.open_file(f"{LAB}.html")
    return student.page.frame_locator(".jp-HTMLViewer iframe").locator("body")


def test_an_assistant_starts_the_course_server_with_their_own_password(running_hub, visit):
    assistant = visit()
    assistant.submit_login(running_hub.hub.address, "Assistant", running_hub.password("Assistant"))
    assistant.page.get_by_role("button", name="Authorize").click()
    assistant.wait_for_welcome()
    assistant.choose("Nbgrader", "Formgrader")
    expect(assistant.formgrader.get_by_role("row").filter(has_text=LAB)).to_be_visible()


def test_a_lab_goes_from_release_to_feedback(root, log_in):
    teacher = log_in("teacher")
    teacher.choose("Nbgrader", "Formgrader")
    teacher.press_in_formgrader(LAB, "assign")
    teacher.press_in_formgrader(LAB, "release")

    answers = {one.name: one for one in read_answers(root, LAB)}
    students = {}
    for name, (way, _) in CLASS.items():
        students[name] = log_in(name)
        notebook = simulated_notebook(root, LAB, answers[way], name)
        notebook.cells[2].source += SCRIPT_OUTPUT
        hand_in(students[name], notebook)

    teacher.press_in_formgrader(LAB, "collect")
    rows = teacher.formgrader.get_by_role("row")
    rows.filter(has_text=LAB).locator(".num-submissions a").click()
    for name, (_, mark) in CLASS.items():
        teacher.press_in_formgrader(name, "autograde")
        expect(rows.filter(has_text=name).locator(".score")).to_have_text(f"{mark} / 100")
    teacher.formgrader.get_by_role("link", name="Manage Assignments").click()
    teacher.press_in_formgrader(LAB, "generate-feedback")
    teacher.press_in_formgrader(LAB, "release-feedback")

    for name, (way, mark) in CLASS.items():
        page = read_feedback(students[name])
        expect(page).to_contain_text(re.compile(rf"\b{mark}\D+100\b"))
        expect(page).to_contain_text(name)
        assert answers[way].hint in page.text_content()
        assert "mark.part" not in page.text_content()

    for link in ("gradebook", f"gradebook/{LAB}", f"gradebook/{LAB}/{LAB}"):
        teacher.formgrader.locator(f'a[href$="/formgrader/{link}"]').click()
    teacher.formgrader.get_by_role("link", name="Submission #1").click()
    marking = teacher.formgrader.locator("#notebook").first
    expect(marking).to_contain_text("window.ran")
    assert marking.evaluate("() => window.ran") is None


def test_a_mark_by_hand_is_entered_under_the_assistants_own_name(running_hub, log_in):
    assistant = log_in("Assistant")  # who has pressed Authorize in an earlier test
    page = assistant.page
    page.goto(f"{assistant.server}/formgrader/manage_students/student_01/{LAB}")
    page.locator("td a").click()
    expect(page.locator("#item_1")).to_have_attribute("placeholder", "10")
    page.locator("#item_1").fill("3")
    page.keyboard.press("Escape")
    expect(page.locator("#standing")).to_contain_text("93 / 100")
    page.keyboard.press("Control+Shift+F")
    page.locator("#standing").get_by_role("button").click()
    expect(page.locator("#standing")).to_contain_text("93 / 100, graded")
    record = json.loads((running_hub.hub.course / "hand_ins" / LAB / "record.json").read_text())
    assert [entry["marker"] for entry in record["entries"] if "marker" in entry] == ["Assistant"]


def test_nothing_is_handed_in_when_the_answers_on_screen_cannot_be_saved(running_hub, log_in):
    student, inbound = log_in("20270002"), running_hub.hub.exchange / "clustering" / "inbound"
    student.page.goto(f"{student.server}/lab/tree/{LAB}/{LAB}.ipynb?reset")
    student.wait_for_notebook(f"{LAB}.ipynb")
    student.type_in_cell(2, "student_id = 'changed'")
    before = set(inbound.iterdir())
    student.page.route("**/api/contents/**/*.ipynb*", lambda route: route.abort())
    student.assignments("fetched").get_by_role("button", name="Submit").click()
    student.page.locator(".jp-Dialog button").last.click()  # JupyterLab's own error
    expect(student.page.get_by_text("Nothing was handed in")).to_be_visible()
    assert set(inbound.iterdir()) == before

    student.page.unroute("**/api/contents/**/*.ipynb*")
    student.assignments("fetched").get_by_role("button", name="Submit").click()
    expect(student.page.locator(".course-receipt")).to_have_text(f"You handed in {LAB}.")
    expect(student.page.get_by_text("Nothing was handed in")).to_have_count(0)


@pytest.mark.parametrize("person", AWKWARD_IDS)
def test_any_roster_id_logs_in_and_hands_in(log_in, person):
    student = log_in(person)
    student.assignments("released").get_by_role("button", name="Fetch").click()
    student.page.locator("#fetched_assignments_list").get_by_role("button", name="Submit").click()
    expect(student.page.locator("#submitted_assignments_list")).to_contain_text(LAB)


def test_a_student_sees_the_due_date_and_their_own_extension(running_hub, log_in):
    script = f"""course deadline {LAB} "2020-03-02 17:00 America/New_York" --per-day 10
        course deadline {LAB} "2100-03-04 09:00" --student BK202"""
    running_hub.do("teacher", script)
    teacher = log_in("teacher")
    teacher.choose("Nbgrader", "Formgrader")
    teacher.formgrader.get_by_role("row").filter(has_text=LAB).locator(".edit a").click()
    teacher.formgrader.locator(".modal-duedate").fill("2020-07-01T17:00")
    teacher.formgrader.get_by_role("button", name="Save").click()
    file = running_hub.hub.due_dates("student_01")
    wait_for(lambda: "2020-07-01T21:00" in file.read_text(), "the new due date")

    for person, has_extension in (("BK202", True), ("student_01", False)):
        student = log_in(person)
        fetched = student.assignments("fetched")
        notice = fetched.locator(".course-due-date")
        expect(notice).to_contain_text("Wednesday 1 July 2020 at 17:00 (America/New_York)")
        expect(notice).to_contain_text("loses 10%")
        assert ("extension until" in notice.inner_text()) == has_extension
        fetched.get_by_role("button", name="Submit").click()
        verdict = "on time" if has_extension else " late. It was due"
        expect(fetched.locator(".course-receipt")).to_contain_text(verdict)
        late = student.page.locator("#submitted_assignments_list strong")
        assert (late.count() == 0) == has_extension
    student.page.goto(f"{student.server}/lab/tree/{LAB}/{LAB}.ipynb")
    student.wait_for_notebook(f"{LAB}.ipynb")
    student.press_validate()
    expect(student.page.locator("#validation-message")).to_contain_text("That time has passed")


def test_release_feedback_names_ungraded_work_of_any_id_with_no_traceback(log_in):
    teacher = log_in("teacher")
    teacher.choose("Nbgrader", "Formgrader")
    teacher.press_in_formgrader(LAB, "collect")
    row = teacher.formgrader.get_by_role("row").filter(has_text=LAB)
    row.locator(".release-feedback a").click()
    report = teacher.formgrader.locator("#error-modal")
    for person in AWKWARD_IDS:
        expect(report).to_contain_text(person)
    expect(report).not_to_contain_text("Traceback")


def test_a_lesson_runs_and_its_widget_responds(root, running_hub, log_in):
    student = log_in("student_01")
    lesson = "01_kmeans.ipynb"
    student.page.goto(f"{student.server}/lab/tree/{lesson}?reset")
    student.wait_for_notebook(lesson)
    student.run_all(nbformat.read(root / "notebooks" / lesson, as_version=4))

    slider = student.page.locator(".noUi-handle")
    widget = student.notebook.locator(".jp-Cell").filter(has=slider).first
    widget.scroll_into_view_if_needed()
    picture = widget.locator("img.widget-image").first
    before = picture.get_attribute("src")
    widget.locator(slider).first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)

    assert listening_addresses(running_hub.server) == {"127.0.0.1"}
    kernels = [
        process
        for process in running_hub.server.children(recursive=True)
        if "ipykernel_launcher" in process.cmdline()
    ]
    assert kernels
    for kernel in kernels:
        connection = json.loads(Path(kernel.cmdline()[-1]).read_text())
        assert connection["transport"] == "ipc", "any user could listen to this kernel"
        assert Path(connection["ip"]).parent.stat().st_mode & 0o077 == 0

    account = running_hub.hub.account("student_01")
    for process in running_hub.server.children(recursive=True):
        if process.username() == account:
            kind, memory = "kernel" if process in kernels else "server", process.memory_full_info()
            print(f"{kind}: {memory.rss / 1e6:.0f} MB resident, {memory.uss / 1e6:.0f} MB private")


def test_a_student_has_lessons_and_no_formgrader(root, running_hub, log_in):
    student = log_in("20270002")
    home = running_hub.hub.home("20270002")
    assert {p.name for p in home.glob("*.ipynb")} == {
        p.name for p in root.glob("notebooks/*.ipynb")
    }
    assert student.menu_items("Nbgrader") == ["Assignment List"]
    assert student.page.goto(f"{student.server}/formgrader/manage_assignments").status == 404


def test_a_student_is_kept_out_of_other_servers(log_in):
    servers = [log_in(other).server for other in ("teacher", "20270002")]
    student = log_in("student_01")
    for server in servers:
        assert urlsplit(server).hostname != urlsplit(student.server).hostname
        assert student.page.goto(f"{server}/lab").status == 403


def test_logging_in_takes_a_roster_id_and_its_own_password(running_hub, visit):
    hub, password, visitor = running_hub.hub, running_hub.password("student_01"), visit()
    for name in ("teacher", hub.account("student_01"), "not_enrolled"):
        visitor.submit_login(hub.address, name, password)
        expect(visitor.page.get_by_text("Invalid username or password")).to_be_visible()
    visitor.submit_login(hub.address, "Student_01", password)
    visitor.wait_for_welcome()
    assert visitor.server.endswith("/user/student_01")


def test_an_expired_account_cannot_log_in(running_hub, visit):
    run("usermod", "--expiredate", "1", running_hub.hub.account("20270002"))
    visitor = visit()
    visitor.submit_login(running_hub.hub.address, "20270002", running_hub.password("20270002"))
    expect(visitor.page.get_by_text("Invalid username or password")).to_be_visible()
