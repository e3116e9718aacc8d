"""What one student may use of the machine. None of it needs control groups."""

import logging
import math
import os
import resource
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

#: Seconds between two looks at everyone's memory.
INTERVAL = 0.5


def limit_this_process(uid: int, processes: int, cores: float | None) -> None:
    """Set the limits that a server's kernels and terminals inherit.

    Accounts take the machine's cores in turn. Numerical libraries start a thread for each core
    that they may use, so this also keeps a kernel's threads few on a large machine.
    """
    if processes:
        hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        if hard != resource.RLIM_INFINITY:
            processes = min(processes, hard)
        resource.setrlimit(resource.RLIMIT_NPROC, (processes, processes))
    if cores:
        available = sorted(os.sched_getaffinity(0))
        share = math.ceil(cores)
        turns = range(uid * share, (uid + 1) * share)
        os.sched_setaffinity(0, {available[turn % len(available)] for turn in turns})
    with suppress(OSError):  # if the machine runs out of memory, Linux then spares the hub
        Path("/proc/self/oom_score_adj").write_text("500")


class MemoryWatch(threading.Thread):
    """Ends an account's largest processes while together they hold more than its limit.

    Linux's own limits count each process alone, and memory that is reserved but never used.
    """

    def __init__(self, log: logging.Logger) -> None:
        super().__init__(daemon=True)
        self.log = log
        #: Bytes, by user id.
        self.limits: dict[int, int] = {}

    def run(self) -> None:
        while True:
            time.sleep(INTERVAL)
            for uid, held in self.memory_held().items():
                while sum(held.values()) > self.limits[uid]:
                    largest = max(held, key=held.__getitem__)
                    del held[largest]
                    self.end(largest)

    def end(self, process: psutil.Process) -> None:
        with suppress(psutil.Error):
            whose = process.username()
            process.kill()
            self.log.warning("%s is over the memory limit: ended %s", whose, process.pid)

    def memory_held(self) -> dict[int, dict[psutil.Process, int]]:
        """By user id and process, resident memory without the libraries that everyone shares."""
        held: dict[int, dict[psutil.Process, int]] = defaultdict(dict)
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                uid = process.uids().real
                if uid in self.limits:
                    memory = process.memory_info()
                    held[uid][process] = memory.rss - memory.shared
        return held


@cache
def memory_watch(log: logging.Logger) -> MemoryWatch:
    """The hub's one watch, started on first use."""
    watch = MemoryWatch(log)
    watch.start()
    return watch
