"""The grader's side: start the server and confined kernels, and hold each to its limits."""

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
from ...base.saving import copy_files
from ..settings import MAX_FILES, MAX_PROCESSES, SCRATCH_BYTES, Grading
from . import landlock, seccomp
from .channel import Channel, Message
from .environment import ENVIRONMENT, INHERITED
from .watchdog import DIED, TICK, Clock, Lost, Stopped, WatchedKernel

SERVER = f"import gc; gc.disable(); from {__package__}.server import main; main()"
ACCEPT_RISK = (
    "To let submissions run with all of your own access to files and the network, "
    "set c.Grading.confine = False in nbgrader_config.py."
)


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
        problem = confinement_problem()
        if settings.confine and problem:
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
    def session(
        self, answers: Sequence[str], environment: Mapping[str, str], files: Mapping[str, Path]
    ) -> Iterator["ForkedKernel"]:
        """A kernel in a folder with these files. Afterwards it and every process are gone."""
        folder = tempfile.mkdtemp(dir=self._workspace)
        with ExitStack() as stack:
            lifeline, warden = Channel.pair()
            channel, kernel = Channel.pair()
            stack.callback(_hang_up, lifeline)
            stack.callback(channel.close)
            request = {"folder": folder, "answers": answers, "environment": environment}
            self._ask({"do": "start", **request}, [warden, kernel])
            hello = channel.receive()
            if "failure" in hello:
                raise cannot_confine(hello["failure"])
            requests = None
            if channel.files:
                requests = channel.files.pop()
                stack.callback(os.close, requests)
            session = Session(Path(folder), hello["pid"], requests, self.stopping, stack)
            copy_files(files, session.folder)
            session.count_from_here()
            yield ForkedKernel(session, channel, hello["pid"])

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
        self.folder = folder
        self.group = group
        self.requests = requests
        self.stopping = stopping
        self.cleanup = cleanup
        self.processes_left = MAX_PROCESSES
        self.clock = Clock()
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
        left = TICK
        while left > 0:
            for file, event in watched.poll(1000 * left):
                if file != self.requests:
                    message = channel.read()
                    if message is not None:
                        return message
                elif event & select.POLLIN:
                    seccomp.answer_request(file, self.processes_left > 0)
                    self.processes_left = max(0, self.processes_left - 1)
            left = end - time.monotonic()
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
        self.disk_allowed = size + SCRATCH_BYTES
        self.files_allowed = entries + MAX_FILES

    def overflowed(self) -> bool:
        """Whether the allowance is overdrawn. Later cells may then add nothing, but still run."""
        size, entries = self.usage()
        if size <= self.disk_allowed and entries <= self.files_allowed:
            return False
        self.disk_allowed = max(size, self.disk_allowed)
        self.files_allowed = max(entries, self.files_allowed)
        return True


class ForkedKernel(WatchedKernel):
    """One process of a session."""

    def __init__(self, session: Session, channel: Channel, pid: int) -> None:
        if os.getpgid(pid) != session.group:
            raise Lost(DIED)
        self.session = session
        self.clock = session.clock
        self.channel = channel
        self.process = psutil.Process(pid)
        channel.socket.settimeout(600)  # only a kernel that has stopped reading blocks a send

    def copy(self) -> "ForkedKernel":
        channel, theirs = Channel.pair()
        self.session.cleanup.callback(channel.close)
        self.session.processes_left += 1
        reply, _ = self.watch(lambda: self.channel.send({"do": "copy"}, [theirs]), seconds=10)
        return ForkedKernel(self.session, channel, int(reply["pid"]))

    def ask(self, request: Message, seconds: float) -> tuple[Message, bool]:
        return self.watch(lambda: self.channel.send(request), seconds)

    def end(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        self.channel.close()

    def _wait_a_tick(self) -> Message | None:
        return self.session.wait(self.channel)

    def _check_limits(self) -> None:
        if self.session.overflowed():
            raise Lost("wrote too much to disk")

    def _interrupt(self) -> None:
        self.process.send_signal(signal.SIGINT)
