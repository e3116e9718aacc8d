"""A public hub: behind the manual's nginx settings with https, started as a service is.

Twenty students use it at once. All of it is on loopback, with a certificate of our own.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import nbformat
import pytest

from course_utils.grading.autograde.simulate import read_answers, simulated_notebook
from tests.hub.client import Client
from tests.install.support import free_ports, listening_addresses, run, serving
from tests.reports.samples import PICTURE, WORKING

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.hub
LAB, HOST = "lab1_clustering", "course.localhost"
STUDENTS = [f"student_{number:02}" for number in range(1, 21)]
MARKS = {"right": 100, "forgot_to_square": 90}
WAYS = dict(zip(STUDENTS, [*MARKS] * 10, strict=True))
RENAMED = {"student_01": "My answers.ipynb", "student_02": "answers"}
NGINX = """daemon off; pid {0}/nginx.pid; error_log stderr notice; events {{}}
http {{
    access_log off; client_body_temp_path {0}/body; proxy_temp_path {0}/proxy;
    fastcgi_temp_path {0}/fastcgi; uwsgi_temp_path {0}/uwsgi; scgi_temp_path {0}/scgi;
    {1}
}}"""


def at_once(work, people):
    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(work, people))


def nginx_settings(root, folder, port):
    """The manual's block, with this test's ports, name and certificate."""
    block = re.search(r"```nginx\n(.*?)```", (root / "docs/hub.md").read_text(), re.DOTALL)[1]
    changes = {"listen 443": f"listen 127.0.0.1:{port + 3}", ":8000": f":{port}"}
    for old, new in (changes | {"hub.example.edu": HOST, "/etc/ssl/hub": str(folder)}).items():
        assert old in block
        block = block.replace(old, new)
    run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={HOST}"),
        *("-addext", f"subjectAltName=DNS:{HOST},DNS:*.{HOST}"),
        *("-keyout", folder / "key.pem", "-out", folder / "fullchain.pem"),
    )
    (folder / "nginx.conf").write_text(NGINX.format(folder, block))
    return folder / "nginx.conf"


@pytest.fixture(scope="module")
def service(root, new_machine, scratch, tmp_path_factory):
    machine, port, folder = new_machine(), free_ports(4), scratch / "nginx"
    address = f"https://{HOST}:{port + 3}"
    done = machine.set_up(STUDENTS, "--instructor", "teacher", "--port", port, "--url", address)
    assert done.returncode == 0, done.stderr
    with machine.hub.config_file.open("a") as settings:
        settings.write('c.Spawner.mem_limit = "600M"\nc.RosterSpawner.process_limit = 100\n')
    folder.mkdir()
    nginx = ["/usr/sbin/nginx", "-e", "stderr", "-c", nginx_settings(root, folder, port)]
    hub = [machine.installation / "bin" / "jupyterhub", "-f", machine.hub.config_file]
    as_systemd = {"cwd": "/", "env": {"PATH": "/usr/local/bin:/usr/bin"}, "start_new_session": True}
    machine.log = tmp_path_factory.mktemp("service") / "hub.log"
    with (
        serving(nginx, folder / "log", "start worker process") as front,
        serving(hub, machine.log, "JupyterHub is now running", **as_systemd) as machine.server,
    ):
        assert listening_addresses(front) == listening_addresses(machine.server) == {"127.0.0.1"}
        machine.log_in = lambda name: Client(
            address, folder / "fullchain.pem", name, machine.password(name)
        )
        yield machine


@pytest.fixture(scope="module")
def graded(root, service):
    """Everyone logs in, fetches, runs a cell and hands in at once. The teacher uses a terminal."""
    teacher, *students = at_once(service.log_in, ["teacher", *STUDENTS])
    teacher.terminal(f"nbgrader generate_assignment {LAB} && nbgrader release_assignment {LAB}")
    answers = {one.name: one for one in read_answers(root, LAB)}

    def hand_in(student):
        student.exchange("fetch", LAB)
        notebook = simulated_notebook(root, LAB, answers[WAYS[student.name]], student.name)
        working = nbformat.v4.new_markdown_cell(WORKING, attachments={"sum.png": PICTURE})
        notebook.cells.insert(6, working)
        path = f"api/contents/{LAB}/{LAB}.ipynb"
        student.call("PUT", path, {"type": "notebook", "content": notebook})
        if student.name in RENAMED:
            student.call("PATCH", path, {"path": f"{LAB}/{RENAMED[student.name]}"})
        assert student.execute("import getpass; print(getpass.getuser())").endswith(
            f"{student.name}\n"
        )
        student.exchange("submit", LAB)

    at_once(hand_in, students)
    teacher.terminal(f"nbgrader collect {LAB} && course grade {LAB}")
    return SimpleNamespace(teacher=teacher, students=students)


def release_feedback(teacher):
    return teacher.call("POST", f"formgrader/api/assignment/{LAB}/release_feedback")


def feedback(student):
    """The page behind the Assignment List's "view feedback"."""
    (lab,) = (one for one in student.exchange("fetch_feedback", LAB) if "submissions" in one)
    folder = lab["submissions"][0]["local_feedback_path"]
    (page,) = student.call("GET", f"api/contents/{folder[folder.index(LAB) :]}")["content"]
    return student.call("GET", f"api/contents/{page['path']}")["content"]


def test_twenty_students_each_get_their_own_feedback_whatever_the_notebooks_name(graded):
    assert release_feedback(graded.teacher)["success"]
    for name, page in zip(STUDENTS, at_once(feedback, graded.students), strict=True):
        assert f"{MARKS[WAYS[name]]} out of 100" in page
        assert set(re.findall(r"student_\d\d", page)) == {name}


def test_a_students_terminal_has_the_commands(graded):
    assert LAB in graded.students[0].terminal("course --help && nbgrader list")


def test_a_mark_typed_in_a_network_cut_is_saved_and_released(service, graded, visit):
    student, teacher = graded.students[2], visit()
    assert release_feedback(graded.teacher)["success"]
    assert "100 out of 100" in feedback(student)
    path = f"formgrader/api/student_notebook_submissions/{student.name}/{LAB}"
    (submission,) = graded.teacher.call("GET", path)
    teacher.submit_login(service.hub.address, "teacher", service.password("teacher"))
    teacher.wait_for_welcome()
    page = teacher.page
    page.goto(f"{teacher.server}/formgrader/submissions/{submission['id']}/")
    expect(page.locator(".markdown.extra mfrac").first).to_be_visible()
    expect(page.get_by_alt_text("my sum")).to_have_js_property("naturalWidth", 1)
    assert page.evaluate("window.ran") is None
    mark, comment = page.locator("#item_1"), page.locator("#answer_1-comment")
    expect(mark).to_have_attribute("placeholder", "10")
    expect(comment).to_have_attribute("placeholder", re.compile("Markdown"))

    teacher.context.set_offline(True)
    mark.fill("3")
    comment.fill("Divide by $n$.")
    comment.blur()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    teacher.context.set_offline(False)
    expect(page.get_by_role("alert")).to_have_count(0)

    assert release_feedback(graded.teacher)["success"]
    returned = feedback(student)
    assert "93 out of 100" in returned and "<mi>n</mi>" in returned.partition("Divide by")[2][:200]


def test_one_students_loops_stop_at_their_own_limits(service, graded):
    student, classmate = graded.students[3:5]
    filling = "import time\nheld = [b'x' * 10**8 for _ in range(8)]\ntime.sleep(30)"
    assert student.execute(filling) == "restarting"
    assert f"{service.hub.account(student.name)} is over the memory" in service.log.read_text()
    starting = """import subprocess
started = []
try:
    for _ in range(150):
        started.append(subprocess.Popen(['sleep', '60']))
except BlockingIOError:
    print(len(started))
for process in started:
    process.kill(), process.wait()"""
    assert 20 < int(student.execute(starting)) < 100
    assert classmate.execute("print(6 * 7)") == "42\n"
    graded.teacher.terminal("test $(ulimit -u) != 100")


def test_release_feedback_names_who_is_still_to_be_graded(graded):
    graded.students[-1].exchange("submit", LAB)
    graded.teacher.call("POST", f"formgrader/api/assignment/{LAB}/collect")
    reply = release_feedback(graded.teacher)
    assert not reply["success"]
    assert "Released 19 feedback pages" in reply["log"] and "'student_20'" in reply["log"]
