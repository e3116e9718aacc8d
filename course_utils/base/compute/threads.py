"""Sharing compiled work among threads that end with the call, so a later fork is safe."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_THREADS = 8
#: Below this many arithmetic operations, starting threads takes longer than it saves.
WORTH_SHARING = 2_000_000

_this_thread = threading.local()


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count() -> int:
    """One thread a core, up to ``OMP_NUM_THREADS`` or else ``MAX_THREADS``."""
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    most = MAX_THREADS
    if asked.isdecimal() and int(asked) > 0:
        most = int(asked)
    return min(core_count(), most)


def threads_for(operations: float) -> int:
    """How many threads this much arithmetic is worth. One, if the cores are shared out already."""
    in_a_pool = getattr(_this_thread, "stopped", None) is not None
    if in_a_pool or operations < WORTH_SHARING:
        return 1
    return thread_count()


def on_one_thread(function: Callable[..., Answer], *arguments: Any) -> Answer:
    """Call it without further threads, as a task of another library's pool should."""
    before = getattr(_this_thread, "stopped", None)
    if before is None:
        _this_thread.stopped = threading.Event()
    try:
        return function(*arguments)
    finally:
        _this_thread.stopped = before


def stop_if_interrupted() -> None:
    """Call between the steps of a long item of ``map_threads``: Ctrl+C reaches only one thread."""
    stopped = getattr(_this_thread, "stopped", None)
    if stopped and stopped.is_set():
        raise CancelledError


def map_threads(
    function: Callable[[Item], Answer], items: Iterable[Item], operations: float
) -> list[Answer]:
    """``[function(item) for item in items]``, on several threads if there is enough to do.

    ``operations`` is a rough count of the arithmetic in all. A call made from inside another
    stays on its own thread.
    """
    items = list(items)
    threads = min(threads_for(operations), len(items))

    def answer(item: Item) -> Answer:
        stop_if_interrupted()
        return function(item)

    if threads <= 1:
        return [answer(item) for item in items]
    waiting = deque(enumerate(items))
    stopped = threading.Event()
    answers: dict[int, Answer] = {}

    def work() -> None:
        _this_thread.stopped = stopped
        try:
            while True:
                try:
                    position, item = waiting.popleft()
                except IndexError:
                    return
                answers[position] = answer(item)
        except CancelledError:
            return  # the thread that stopped this one has the error to raise
        except BaseException:
            stopped.set()
            raise
        finally:
            _this_thread.stopped = None

    with ThreadPoolExecutor(threads - 1) as pool:
        try:
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            work()  # waiting for each answer in turn would cost more than many items take
            for helper in helpers:
                helper.result()
        finally:
            stopped.set()
    return [answers[position] for position in range(len(items))]
