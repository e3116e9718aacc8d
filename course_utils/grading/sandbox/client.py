"""The grader's side: start the server and kernels, and hold each kernel to its limits."""

import ctypes
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from ...base.errors import InputError
from ..settings import MAX_FILES, MAX_PROCESSES, SCRATCH_BYTES, Grading
from . import landlock, seccomp
from .channel import Channel, Message

#: Seconds between looks at a running cell, and the time that an interrupted one has to stop.
TICK, GRACE = 0.1, 1.0
OUT_OF_TIME, DIED = "ran out of time", "stopped the kernel"

#: All that a kernel inherits of the grader's environment.
INHERITED = (
    "HOME LANG LC_ALL LD_LIBRARY_PATH MPLCONFIGDIR NUMBA_CACHE_DIR PYTHONPATH TMPDIR XDG_CACHE_HOME"
)
#: One thread each: kernels run side by side, and a thread pool does not survive a fork.
ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS NUMBA_NUM_THREADS"
ENVIRONMENT = dict.fromkeys(ONE_THREAD.split(), "1") | {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages make a kernel cheaper to copy
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
SERVER = f"import gc; gc.disable(); from {__package__}.server import main; main()"
ACCEPT_RISK = (
    "To let submissions run with all of your own access to files and the network, "
    "set c.Grading.confine = False in nbgrader_config.py."
)


class Lost(Exception):
    """A kernel died or had to be killed. The message says which."""


class Stopped(Exception):
    """The grading run is ending."""


def confinement_problem() -> str | None:
    """Why submissions cannot be confined on this machine, if they cannot."""
    if not landlock.version():
        return "it needs Linux 5.13 or later with Landlock switched on"
    try:
        ctypes.CDLL(seccomp.LIBRARY).seccomp_notify_fd  # noqa: B018
    except (OSError, AttributeError):
        return "it needs libseccomp 2.5 or later (the package libseccomp2 or libseccomp)"
    return None


def cannot_confine(problem: str) -> InputError:
    return InputError(f"Submissions cannot be confined on this machine: {problem}. {ACCEPT_RISK}")


class Sandbox:
    """The kernel server, which threads may share. ``prepare`` it before the first session."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._turn = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None

    def start(self, imports: Sequence[str] = ()) -> None:
        """Have the server run these import statements in the background."""
        if self._server or not hasattr(os, "fork"):
            return
        self._workspace = tempfile.mkdtemp(prefix="course-")
        self._channel, theirs = Channel.pair()
        inherited = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
        self._server = subprocess.Popen(
            [sys.executable, "-P", "-c", SERVER, str(theirs), self._workspace],
            env=inherited | ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs],
            process_group=0,  # it outlives a killed grader just long enough to clean up
        )
        os.close(theirs)
        self._channel.send({"statements": list(imports)})

    def prepare(self, settings: Grading, private: Sequence[Path], imports: Sequence[str]) -> None:
        """Set the kernels' limits, and wait until their libraries are loaded."""
        if settings.confine and (problem := confinement_problem()):
            raise cannot_confine(problem)
        if not hasattr(os, "fork"):
            raise InputError("Grading needs Linux or macOS. On Windows, run it in WSL 2.")
        self.start()
        self._channel.receive()
        self.load(statements=imports)
        limits = {
            "confine": settings.confine,
            "private": [str(path) for path in private],
            "memory_bytes": settings.memory_mb << 20,
            "file_bytes": SCRATCH_BYTES,
            "process_seconds": round(10 * (settings.submission_seconds + settings.cell_seconds)),
        }
        self._ask({"do": "configure", **limits})

    def load(self, modules: Sequence[str] = (), statements: Sequence[str] = ()) -> None:
        """Import more for all later kernels."""
        self._ask({"do": "load", "statements": list(statements), "modules": list(modules)})

    def _ask(self, request: Message, files: Sequence[int] = ()) -> None:
        with self._turn:
            self._channel.send(request, files)
            self._channel.receive()

    @contextmanager
    def session(self, answers: Sequence[str], environment: Mapping[str, str]) -> Iterator["Kernel"]:
        """A kernel in an empty folder. Afterwards the folder and every process are gone."""
        folder = tempfile.mkdtemp(dir=self._workspace)
        with ExitStack() as stack:
            (lifeline, warden), (channel, kernel) = Channel.pair(), Channel.pair()
            stack.callback(_hang_up, lifeline)
            stack.callback(channel.close)
            request = {"folder": folder, "answers": answers, "environment": environment}
            self._ask({"do": "start", **request}, [warden, kernel])
            hello = channel.receive()
            if "failure" in hello:
                raise cannot_confine(hello["failure"])
            requests = channel.files.pop() if channel.files else None
            if requests is not None:
                stack.callback(os.close, requests)
            session = Session(Path(folder), hello["pid"], requests, self.stopping, stack)
            yield Kernel(session, channel, hello["pid"])

    def close(self) -> None:
        """End the server, even in the middle of its imports. Every session must have ended."""
        if self._server:
            self._channel.close()
            with suppress(subprocess.TimeoutExpired):
                self._server.wait(TICK)
            self._server.kill()
            self._server.wait()
            shutil.rmtree(self._workspace, ignore_errors=True)
            self._server = None


def _hang_up(lifeline: Channel) -> None:
    """Tell the warden to clean up, and wait until it has."""
    lifeline.socket.shutdown(socket.SHUT_WR)
    lifeline.socket.recv(1)
    lifeline.close()


class Session:
    """What a submission's kernel and its copies share: a folder and a count of processes."""

    def __init__(
        self,
        folder: Path,
        group: int,
        requests: int | None,
        stopping: threading.Event,
        cleanup: ExitStack,
    ) -> None:
        self.folder, self.group, self.requests = folder, group, requests
        self.stopping, self.cleanup = stopping, cleanup
        self.processes_left = MAX_PROCESSES
        self.seconds = 0.0
        self.disk_allowed = SCRATCH_BYTES
        self.files_allowed = MAX_FILES

    def wait(self, channel: Channel) -> Message | None:
        """The kernel's message if it comes within a tick. Meanwhile, count new processes."""
        if self.stopping.is_set():
            raise Stopped
        watched = select.poll()
        for file in (channel.socket, self.requests):
            if file is not None:
                watched.register(file, select.POLLIN)
        end = time.monotonic() + TICK
        while (left := end - time.monotonic()) > 0:
            for file, event in watched.poll(1000 * left):
                if file != self.requests:
                    if (message := channel.read()) is not None:
                        return message
                elif event & select.POLLIN:
                    seccomp.answer_request(file, self.processes_left > 0)
                    self.processes_left = max(0, self.processes_left - 1)
        return None

    def usage(self) -> tuple[int, int]:
        """The bytes and the entries in the folder."""
        size = entries = 0
        for parent, folders, files in os.walk(self.folder):
            entries += len(folders) + len(files)
            for name in files:
                with suppress(OSError):
                    size += os.lstat(os.path.join(parent, name)).st_size
        return size, entries

    def count_from_here(self) -> None:
        """Let the submission write its allowance on top of what the folder holds now."""
        size, entries = self.usage()
        self.disk_allowed, self.files_allowed = size + SCRATCH_BYTES, entries + MAX_FILES

    def overflowed(self) -> bool:
        """Whether the allowance is overdrawn. Later cells may then add nothing, but still run."""
        size, entries = self.usage()
        if size <= self.disk_allowed and entries <= self.files_allowed:
            return False
        self.disk_allowed = max(size, self.disk_allowed)
        self.files_allowed = max(entries, self.files_allowed)
        return True


class Kernel:
    """One process of a session."""

    def __init__(self, session: Session, channel: Channel, pid: int) -> None:
        if os.getpgid(pid) != session.group:
            raise Lost(DIED)
        self.session, self.channel, self.process = session, channel, psutil.Process(pid)
        channel.socket.settimeout(600)  # only a kernel that has stopped reading blocks a send

    def copy(self) -> "Kernel":
        """A waiting kernel with the same variables as this one has now."""
        channel, theirs = Channel.pair()
        self.session.cleanup.callback(channel.close)
        self.session.processes_left += 1
        reply, _ = self.ask({"do": "copy"}, 10, [theirs])
        return Kernel(self.session, channel, int(reply["pid"]))

    def ask(
        self, request: Message, seconds: float, files: Sequence[int] = ()
    ) -> tuple[Message, bool]:
        """The kernel's reply, and whether it had to be interrupted for taking too long.

        Time on a processor counts in full and time asleep counts half. Time spent waiting for a
        processor does not count, so a busy machine costs a submission nothing.
        """
        spent = asleep = 0.0
        interrupted = False
        try:
            start = self._cpu_seconds()
            self.channel.send(request, files)
            while True:
                reply = self.session.wait(self.channel)
                status = self.process.status()
                asleep += TICK * (reply is None and status != psutil.STATUS_RUNNING)
                spent = self._cpu_seconds() - start + asleep / 2
                if status == psutil.STATUS_ZOMBIE:
                    raise Lost(DIED)
                if self.session.overflowed():
                    raise Lost("wrote too much to disk")
                if reply is not None:
                    return reply, interrupted
                if spent > seconds + GRACE and interrupted:
                    raise Lost(OUT_OF_TIME)
                if spent > seconds and not interrupted:
                    interrupted = True
                    self.process.send_signal(signal.SIGINT)
        except (EOFError, ConnectionError, TimeoutError, ValueError, psutil.Error):
            self.end()
            raise Lost(OUT_OF_TIME if interrupted else DIED) from None
        except Lost:
            self.end()
            raise
        finally:
            self.session.seconds += spent

    def end(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        self.channel.close()

    def _cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:4])  # its own and its finished children's
