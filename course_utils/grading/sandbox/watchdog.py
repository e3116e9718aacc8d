"""Wait for a cell, and stop it when its time is up. Marking and Validate share these rules.

Time on a processor counts in full, and time asleep counts half. Time spent waiting for a
processor does not count, so a busy machine costs a notebook nothing. A cell that runs out of
time is interrupted, and its kernel is killed if it does not stop.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psutil

from ..settings import Grading
from .channel import Message

#: Seconds between looks at a running cell.
TICK = 0.1
#: Seconds that an interrupted cell has to stop.
GRACE = 1.0

OUT_OF_TIME = "ran out of time"
OUT_OF_MEMORY = "ran out of memory"
DIED = "stopped the kernel"


class Lost(Exception):
    """A kernel died or had to be killed. The message says which."""


class Stopped(Exception):
    """The run is ending, because the user or the program wants it to."""


@dataclass
class Clock:
    """The time that a notebook has used, in its kernel and in all the copies of it."""

    seconds: float = 0.0


class WatchedKernel(ABC):
    """The grader's handle on a process that runs cells."""

    process: psutil.Process
    clock: Clock

    @abstractmethod
    def ask(self, request: Message, seconds: float) -> tuple[Message, bool]:
        """The reply to a request, and whether the kernel was interrupted for taking too long."""

    @abstractmethod
    def copy(self) -> "WatchedKernel":
        """A waiting kernel with the same variables as this one has now."""

    @abstractmethod
    def end(self) -> None:
        """Kill the kernel."""

    @abstractmethod
    def _wait_a_tick(self) -> Message | None:
        """The kernel's reply, if it comes within one tick."""

    @abstractmethod
    def _check_limits(self) -> None:
        """Raise ``Lost`` if the kernel has passed a limit other than that on time."""

    @abstractmethod
    def _interrupt(self) -> None:
        """Raise ``KeyboardInterrupt`` in the running cell."""

    def watch(self, send: Callable[[], None], seconds: float) -> tuple[Message, bool]:
        """Send a request and wait for the reply. A kernel that is lost meanwhile is ended."""
        spent = 0.0
        is_interrupted = False
        try:
            used_before = self._cpu_seconds()
            send()
            while True:
                reply = self._wait_a_tick()
                used = self._cpu_seconds()
                spent += used - used_before
                if reply is None and self._is_asleep(used - used_before):
                    spent += TICK / 2
                used_before = used

                if self.process.status() == psutil.STATUS_ZOMBIE:
                    raise Lost(DIED)
                self._check_limits()
                if reply is not None:
                    return reply, is_interrupted
                if is_interrupted and spent > seconds + GRACE:
                    raise Lost(OUT_OF_TIME)
                if not is_interrupted and spent > seconds:
                    is_interrupted = True
                    self._interrupt()
        except (EOFError, ConnectionError, TimeoutError, ValueError, psutil.Error):
            self.end()
            if is_interrupted:
                raise Lost(OUT_OF_TIME) from None
            raise Lost(DIED) from None
        except Lost:
            self.end()
            raise
        finally:
            self.clock.seconds += spent

    def _cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system + times.children_user + times.children_system

    def _is_asleep(self, used_in_tick: float) -> bool:
        if psutil.LINUX:
            return self.process.status() != psutil.STATUS_RUNNING
        # Other systems call a sleeping process "running" too.
        return used_in_tick < TICK / 10


class KernelSource(Protocol):
    """Where marking gets its kernels: ``client.Sandbox`` or ``unconfined.UnconfinedKernels``."""

    def prepare(self, settings: Grading, private: Sequence[Path], imports: Sequence[str]) -> None:
        """Set the kernels' limits, and have their libraries loaded."""

    def load(self, modules: Sequence[str] = ()) -> None:
        """Import more for all later kernels."""

    def session(
        self, answers: Sequence[str], environment: Mapping[str, str], files: Mapping[str, Path]
    ) -> AbstractContextManager[WatchedKernel]:
        """A kernel in a scratch folder with these files."""
