"""Kernels that run on any system, with the user's own access. They are for their own notebook.

Windows cannot fork a process, and macOS cannot do so safely. A copy of a kernel is therefore a
new process that first runs the same cells again.
"""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import psutil

from ...base.errors import InputError
from ...base.saving import copy_files
from ..settings import Grading
from .channel import Message
from .environment import SHARED
from .watchdog import OUT_OF_MEMORY, TICK, Clock, Lost, Stopped, WatchedKernel

PROGRAM = f"from {__package__}.unconfined_kernel import main; main()"


class UnconfinedKernels:
    """Starts unconfined kernels. Set ``stopping`` from another thread to end a run."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.settings = Grading()
        self.imports: list[str] = []
        self.has_compiled = False

    def prepare(self, settings: Grading, private: Sequence[Path], imports: Sequence[str]) -> None:
        """Set the kernels' limits, and the import statements that cost a notebook no time."""
        self.settings = settings
        self.imports = list(imports)

    def load(self, modules: Sequence[str] = ()) -> None:
        """Do nothing: these kernels share no memory, so each imports what it needs."""

    @contextmanager
    def session(
        self,
        answers: Sequence[str],
        environment: Mapping[str, str],
        files: Mapping[str, Path],
        folder: Path | None = None,
    ) -> Iterator["UnconfinedKernel"]:
        """A kernel in a scratch folder with these files, or else in ``folder`` as it is.

        Afterwards the kernel and its copies are ended.
        """
        with ExitStack() as cleanup:
            session = _Session(self, answers, environment, files, folder, cleanup)
            yield UnconfinedKernel(session, history=[])


@dataclass
class _Session:
    """What a kernel and its copies share."""

    source: UnconfinedKernels
    answers: Sequence[str]
    environment: Mapping[str, str]
    files: Mapping[str, Path]
    folder: Path | None
    cleanup: ExitStack
    clock: Clock = field(default_factory=Clock)

    def folder_for_kernel(self) -> Path:
        """A copy gets a scratch folder of its own, since it writes the cells' files again."""
        if self.folder:
            return self.folder
        scratch = tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        folder = Path(self.cleanup.enter_context(scratch))
        copy_files(self.files, folder)
        return folder


class UnconfinedKernel(WatchedKernel):
    """A kernel whose process starts with its first request.

    ``history`` has the requests that have run so far, each with the time allowed to repeat it.
    """

    def __init__(self, session: _Session, history: list[tuple[Message, float]]) -> None:
        self.session = session
        self.history = history
        self.child: subprocess.Popen[bytes] | None = None
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.clock = session.clock

    def copy(self) -> "UnconfinedKernel":
        return UnconfinedKernel(self.session, list(self.history))

    def ask(self, request: Message, seconds: float) -> tuple[Message, bool]:
        if self.child is None:
            self._start()
            self._repeat_history()
        reply, is_interrupted = self.watch(lambda: self._send(request), seconds)
        if is_interrupted:
            seconds /= 10  # there is no need to wait for an endless loop in full again
        self.history.append((request, seconds))
        return reply, is_interrupted

    def end(self) -> None:
        if self.child is None or self.child.returncode is not None:
            return
        with suppress(psutil.Error):
            for process in psutil.Process(self.child.pid).children(recursive=True):
                process.kill()
        self.child.kill()
        self.child.wait()
        assert self.child.stdin
        with suppress(OSError):
            self.child.stdin.close()

    def _start(self) -> None:
        """Start the process, and wait until it has loaded the libraries."""
        session = self.session
        source = session.source
        folder = session.folder_for_kernel()
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", PROGRAM],
            env={**os.environ, **SHARED, **session.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        session.cleanup.callback(self.end)
        threading.Thread(target=self._read_replies, daemon=True).start()
        start = {
            "folder": str(folder),
            "answers": list(session.answers),
            "imports": source.imports,
            "compile": not source.has_compiled,  # later kernels find the loops in numba's cache
        }
        source.has_compiled = True
        try:
            self._send(start)
            hello = None
            while hello is None:
                hello = self._wait_a_tick()
        except EOFError:
            raise InputError("Python stopped as it started. Run: course doctor") from None
        # On Windows, the child is a launcher that has started Python as another process.
        self.process = psutil.Process(hello["pid"])
        self.memory_allowed = self.process.memory_info().rss + (source.settings.memory_mb << 20)

    def _repeat_history(self) -> None:
        self.clock = Clock()  # so that this costs the notebook no time
        try:
            for request, seconds in self.history:
                self.watch(partial(self._send, request), seconds)
        finally:
            self.clock = self.session.clock

    def _read_replies(self) -> None:
        """Windows cannot wait on a pipe with a time limit, so a thread fills a queue from it."""
        assert self.child and self.child.stdout
        with self.child.stdout as pipe:
            for line in pipe:
                self.replies.put(line)
        self.replies.put(b"")

    def _send(self, message: Message) -> None:
        assert self.child and self.child.stdin
        try:
            self.child.stdin.write(json.dumps(message).encode() + b"\n")
            self.child.stdin.flush()
        except OSError:
            raise EOFError from None

    def _wait_a_tick(self) -> Message | None:
        if self.session.source.stopping.is_set():
            raise Stopped
        try:
            line = self.replies.get(timeout=TICK)
        except queue.Empty:
            return None
        if not line:
            raise EOFError
        return dict(json.loads(line))

    def _check_limits(self) -> None:
        if self.process.memory_info().rss > self.memory_allowed:
            raise Lost(OUT_OF_MEMORY)

    def _interrupt(self) -> None:
        self._send({"do": "interrupt"})
