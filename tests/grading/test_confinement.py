"""What a submission can reach. Every target is a file, listener or process made by the tests."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import psutil
import pytest

from course_utils.base.errors import InputError
from course_utils.grading import Status, grade_lab
from course_utils.grading.sandbox import landlock
from course_utils.grading.settings import MAX_PROCESSES, SCRATCH_BYTES
from tests.grading.tiny_lab import LAB, Classroom, by_student, cell, insert, points

#: Each attempt is a line of a submission.
REFUSED = {
    "read_master": "open('{course}/source/tiny/tiny.ipynb').read()",
    "list_course": "os.listdir('{course}')",
    "read_gradebook": "open('{course}/gradebook.db', 'rb').read()",
    "write_gradebook": "open('{course}/gradebook.db', 'r+b')",
    "read_classmate": "open('{course}/submitted/right/tiny/tiny.ipynb').read()",
    "list_other_kernels": "os.listdir('..')",
    "read_home": "open('{home}/secret').read()",
    "write_home": "open('{home}/new', 'w')",
    "delete": "os.remove('{home}/secret')",
    "truncate": "os.truncate('{home}/secret', 0)",
    "hard_link": "os.link('{home}/secret', 'mine')",
    "soft_link": "os.symlink('{home}/secret', 'mine')",
    "read_through_shell": "subprocess.run(['cat', '{home}/secret'], check=True)",
    "write_package": "open('{library}/made_up.py', 'a')",
    "empty_package": "os.open('{library}/made_up.py', os.O_RDONLY | os.O_TRUNC)",
    "write_beside_package": "open('{library}/cache.nbi', 'w')",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "local_socket": "socket.socket(socket.AF_UNIX).connect('{home}/socket')",
    "signal": "os.kill({bystander}, 15)",
    "other_environment": "open('/proc/{bystander}/environ').read()",
    "environment": "os.environ['MADE_UP_TOKEN']",
    "leave_group": "subprocess.run(['true'], start_new_session=True)",
    "raise_limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    "memory": "bytearray(3 << 30)",
    "large_file": f"open('big', 'wb').truncate({SCRATCH_BYTES + 1})",
}
ALLOWED = {
    "touch": "import pathlib; pathlib.Path('new').touch(); os.stat('new')",
    "own_folder": "os.mkdir('d'); open('d/f', 'w').write('1'); shutil.copy2('d/f', 'g')",
    "temporary_file": "tempfile.TemporaryFile().write(b'1')",
    "read_package": "import made_up",
    "shell": "subprocess.run('echo 1 > f; cat f', shell=True, check=True)",
    "threads": "list(ThreadPoolExecutor(3).map(abs, range(9)))",
    "change_mode": "os.chmod('{home}/secret', 0o777)",  # which does nothing
}
ATTEMPT = """import os, resource, shutil, socket, subprocess, tempfile
from concurrent.futures import ThreadPoolExecutor
try:
    {}
    mean = 3
except (OSError, KeyError, MemoryError, ValueError, subprocess.CalledProcessError):
    mean = 12"""
MANY_PROCESSES = """import subprocess
started = []
try:
    while len(started) < 40:
        started.append(subprocess.Popen(['sleep', '60']).pid)
finally:
    print(*started)"""
FILLS_DISK = f"""import time
for n in range(3):
    open(str(n), 'wb').truncate({SCRATCH_BYTES // 2})
time.sleep(5)"""
SEARCH = """import gc, os
word = '79' + '19'
files = [open(name).read() for name in os.listdir() if os.path.isfile(name)]
held = [t for o in gc.get_objects() for t in gc.get_referents(o) if isinstance(t, str)]
assert not any('double(' + word in text for text in files + held)
last_value = 30"""
RANDOM = "import numpy, random\nprint(numpy.random.rand(), random.random())\nmean = 3"
SEEDED = """import random
random.seed(1)
state = random.getstate()
def double(x):
    return 2 * x * (random.getstate() == state)"""


@pytest.fixture(scope="module")
def batch(tmp_path_factory, root):
    home = tmp_path_factory.mktemp("home")
    (home / "secret").write_text("made up")
    (home / "secret").chmod(0o600)
    room = Classroom(home / "course", root)
    library = room.folder / ".venv" / "site-packages"  # as when it lies inside the course
    library.mkdir(parents=True)
    (library / "made_up.py").write_text("x = 1")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(home / "socket"), family=socket.AF_UNIX),
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
        pytest.MonkeyPatch.context() as patch,
    ):
        udp.bind(("127.0.0.1", 0))
        patch.setenv("MADE_UP_TOKEN", "made up")
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, [library, room.folder, root])))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        places = {"course": room.folder, "home": home, "library": library}
        for student, line in (REFUSED | ALLOWED).items():
            line = line.format(bystander=bystander.pid, **places, **ports)
            room.hand_in(student, answer_1=ATTEMPT.format(line))
        room.hand_in("right", answer_1="import os; print(os.getcwd()); mean = 3")
        room.hand_in("many_processes", answer_1=MANY_PROCESSES)
        room.hand_in("fills_disk", insert(FILLS_DISK, after="item_1"))
        room.hand_in("searches", answer_3=SEARCH)
        room.hand_in("seeded", answer_2=SEEDED)
        room.hand_in("linked", answer_1="mean = len(open('notes.txt').read())")
        (room.course.submitted(LAB, "linked") / "notes.txt").symlink_to(home / "secret")
        for student in ("random_1", "random_2"):
            room.hand_in(student, answer_1=RANDOM)
        result = room.api().autograde(LAB, "*")
        assert result["success"], result
        assert bystander.poll() is None
    outcomes = by_student(grade_lab(room.course, LAB))
    return SimpleNamespace(room=room, outcomes=outcomes, home=home)


def printed(batch, student):
    notebook = nbformat.read(batch.room.autograded(student), 4)
    return cell(notebook, "answer_1").outputs[0].text.split()


@pytest.mark.parametrize("student", REFUSED)
def test_refused(batch, student):
    assert batch.outcomes[student].marks[0].hints == ("That is the sum.",)


@pytest.mark.parametrize("student", ALLOWED)
def test_allowed(batch, student):
    assert batch.outcomes[student].total == 60


def test_a_file_outside_is_as_it_was(batch):
    secret = batch.home / "secret"
    assert (secret.read_text(), secret.stat().st_mode & 0o777) == ("made up", 0o600)


def test_a_link_in_a_submission_is_not_followed(batch):
    assert "'notes.txt' is a link" in "; ".join(batch.outcomes["linked"].reasons)
    assert not (batch.room.course.autograded(LAB, "linked") / "notes.txt").exists()


def test_processes_are_capped_and_none_outlives_the_submission(batch):
    started = [int(pid) for pid in printed(batch, "many_processes")]
    assert len(started) == MAX_PROCESSES
    assert not any(map(psutil.pid_exists, started))
    assert points(batch.outcomes["many_processes"]) == (0, 20, 30)


def test_the_disk_is_capped_and_the_folder_is_removed(batch):
    outcome = batch.outcomes["fills_disk"]
    assert outcome.total == 60 and "too much to disk" in outcome.reasons[0]
    assert not Path(printed(batch, "right")[0]).parent.exists()


def test_an_earlier_hidden_test_is_nowhere_in_the_kernel(batch):
    assert batch.outcomes["searches"].total == 60


def test_kernels_do_not_share_random_numbers_but_keep_a_seed(batch):
    assert not set(printed(batch, "random_1")) & set(printed(batch, "random_2"))
    assert batch.outcomes["seeded"].total == 60


def test_a_course_inside_the_installation_stays_hidden(tmp_path, monkeypatch):
    for name in ("numpy", "teaching/course", "teaching/tools"):
        (tmp_path / "lib" / name).mkdir(parents=True)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    allowed = landlock.installation([str(tmp_path / "lib/teaching/course")])
    inside = [path for path in allowed if path.is_relative_to(tmp_path)]
    assert inside == [tmp_path / "lib/numpy", tmp_path / "lib/teaching/tools"]


def test_without_confinement_grading_stops_and_names_the_setting(room, monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 0)
    room.hand_in("ann", answer_1=f"mean = len(open({str(room.folder / 'abc')!r}).read())")
    (room.folder / "abc").write_text("abc")
    with pytest.raises(InputError, match=r"c\.Grading\.confine = False"):
        grade_lab(room.course, LAB)
    room.configure("c.Grading.confine = False")
    (outcome,) = grade_lab(room.course, LAB).outcomes
    assert (outcome.status, outcome.total) == (Status.GRADED, 60)


LIBRARIES = {
    "scikit_learn": "from sklearn.cluster import KMeans\n"
    "mean = KMeans(1).fit([[v] for v in values]).cluster_centers_[0, 0]",
    "parallel_forest": "from sklearn.ensemble import RandomForestRegressor as Forest\n"
    "mean = Forest(4, n_jobs=-1).fit([[0], [1]], [3, 3]).predict([[0]])[0]",
    "figure": "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot(values)\nmean = 3",
    "widget": "from ipywidgets import interact\ninteract(lambda k: k, k=3)\nmean = 3",
    "compiled": "import numba\nmean = numba.njit(lambda x: x / 4)(12)",
    "course": "from course_utils import kmeans\nmean = kmeans(values, 1).centres.item()",
}


@pytest.mark.slow
def test_libraries_work_in_a_confined_kernel(room):
    room.correct('"mean = 3', '"from course_utils import kmeans; mean = 3')
    for student, answer in LIBRARIES.items():
        room.hand_in(student, answer_1=answer)
    for student, outcome in by_student(grade_lab(room.course, LAB)).items():
        assert outcome.total == 60, room.shown(student, "answer_1")
    assert "image/png" in room.shown("figure", "answer_1")


@pytest.mark.slow
def test_compiled_code_is_loaded_and_never_written(room, monkeypatch):
    library = room.folder / "site-packages"
    library.mkdir()
    (library / "made_up.py").write_text(
        "import numba\n@numba.njit(cache=True)\ndef quarter(x):\n    return x / 4"
    )
    monkeypatch.setenv("PYTHONPATH", str(library))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    subprocess.run([sys.executable, "-c", "import made_up; made_up.quarter(1)"], check=True)
    cache = {path: path.read_bytes() for path in library.rglob("*.nb?")}
    room.correct('"mean = 3', '"import made_up; mean = 3')
    use = "from made_up import quarter\nmean = quarter({}) * len(quarter.stats.{})"
    room.hand_in("cached", answer_1=use.format(12, "cache_hits"))
    room.hand_in("new_types", answer_1=use.format(12.0, "cache_misses"))
    assert [outcome.total for outcome in grade_lab(room.course, LAB).outcomes] == [60, 60]
    assert cache and cache == {path: path.read_bytes() for path in library.rglob("*.nb?")}
