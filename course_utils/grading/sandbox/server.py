"""Import a lab's libraries once, then fork a confined kernel for each submission.

The server never sees a master, a submission or the grader's environment, so no kernel inherits
one. Each kernel has a warden, which ends it and all that it started when the grader hangs up or
is killed.
"""

import gc
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from . import landlock, seccomp
from .channel import Channel, Message
from .integrity import Integrity
from .kernel import Kernel, compile_loops, import_libraries
from .shell import Shell

PR_SET_CHILD_SUBREAPER = 36
#: Where threadpoolctl, and so scikit-learn, finds the libraries that this process has loaded.
OWN_LIBRARIES = Path("/proc/self/maps")


class Server:
    """Answers the grader's requests to load libraries, set limits and start kernels."""

    def __init__(self, grader: Channel) -> None:
        self.grader = grader
        self.shell = Shell.create()
        self.shell.run_cell("pass")
        self.compiled: set[str] = set()

    def configure(self, settings: Message) -> None:
        self.settings = settings
        self.filter: seccomp.Filter | None = None
        self.readable: list[Path] = []
        if settings["confine"]:
            self.filter = seccomp.Filter()
            self.readable = landlock.installation(settings["private"])

    def serve(self) -> None:
        while True:
            request = self.grader.receive()
            if request["do"] == "load":
                self.load(request["statements"], request["modules"])
            elif request["do"] == "configure":
                self.configure(request)
            else:
                self.start(request)
            self.grader.send({})

    def load(self, statements: list[str], modules: list[str]) -> None:
        """Import, compile and read what a lab needs, once for all later kernels."""
        gc.disable()
        import_libraries(statements, modules)
        compile_loops(self.compiled)
        bundled = sys.modules.get("course_utils.data.datasets.bundled")
        if bundled:
            bundled.preload()
        self.integrity = Integrity()
        gc.freeze()  # a collection in a kernel would otherwise copy every page that it shares
        gc.enable()

    def start(self, request: Message) -> None:
        """Fork a warden, after collecting those that have ended."""
        lifeline, channel = self.grader.files
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        fork(lambda: self.ward(request, lifeline, channel))
        while self.grader.files:
            os.close(self.grader.files.pop())

    def ward(self, request: Message, lifeline: int, channel: int) -> None:
        """Start a kernel, wait until the grader closes the lifeline, and end all that is left."""
        self.grader.socket.close()
        if sys.platform == "linux":
            landlock.call("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        kernel = fork(lambda: self.become_kernel(request, lifeline, Channel(channel)))
        os.setpgid(kernel, kernel)
        os.close(channel)
        os.read(lifeline, 1)
        with suppress(OSError):
            os.killpg(kernel, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-kernel, 0)
        shutil.rmtree(request["folder"], ignore_errors=True)

    def become_kernel(self, request: Message, lifeline: int, channel: Channel) -> None:
        """Move into the scratch folder, take on the limits, and run cells."""
        os.close(lifeline)
        os.setpgid(0, 0)
        folder = request["folder"]
        os.chdir(folder)
        os.environ.update(request["environment"], HOME=folder, TMPDIR=folder)
        tempfile.tempdir = folder
        sys.path.append(folder)
        silence = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(silence, descriptor)
        prepare_libraries()
        try:
            self.limit()
            requests = []
            if self.filter:
                os.open(OWN_LIBRARIES, os.O_RDONLY)  # a rule in /proc lasts while the file is open
                landlock.restrict([*self.readable, OWN_LIBRARIES], Path(folder))
                requests.append(self.filter.load())
        except OSError as error:
            channel.send({"failure": str(error)})
            return
        channel.send({"pid": os.getpid()}, requests)
        Kernel(self.shell, request["answers"], self.integrity).serve(channel)

    def limit(self) -> None:
        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: self.settings["file_bytes"],
            resource.RLIMIT_CPU: self.settings["process_seconds"],
        }
        if sys.platform == "linux":
            in_use = psutil.Process().memory_info().vms
            limits[resource.RLIMIT_AS] = in_use + self.settings["memory_bytes"]
        for kind, most in limits.items():
            hard = resource.getrlimit(kind)[1]
            if hard != resource.RLIM_INFINITY:
                most = min(most, hard)
            resource.setrlimit(kind, (most, most))


def prepare_libraries() -> None:
    """Make the loaded libraries behave in a fork as they would in a new, confined process."""
    random.seed()
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random:
        numpy_random.seed()
    caching = sys.modules.get("numba.core.caching")
    if caching:
        # A function that is already loaded would fail on new argument types, in trying to store
        # them in its read-only cache. numba has no setting for this.
        caching.Cache.save_overload = lambda *_: None


def fork(work: Callable[[], None]) -> int:
    """Do the work in a child process, which never returns here."""
    pid = os.fork()
    if pid:
        return pid
    try:
        work()
    finally:
        os._exit(0)


def main() -> None:
    """Serve until the grader hangs up or is killed, and clean up once every warden has."""
    grader = Channel(int(sys.argv[1]))
    workspace = sys.argv[2]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["IPYTHONDIR"] = workspace
    with suppress(EOFError, ConnectionError):
        server = Server(grader)
        server.load(grader.receive()["statements"], [])
        grader.send({})
        server.serve()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    shutil.rmtree(workspace, ignore_errors=True)
    os._exit(0)
