import os
import threading

import pytest

from course_utils.base.compute import threads
from course_utils.base.compute.threads import (
    core_count,
    map_threads,
    stop_if_interrupted,
    thread_count,
)


def test_cores_are_those_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 5}, raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    assert core_count() == 3
    monkeypatch.delattr(os, "sched_getaffinity")
    assert core_count() == 64


def test_omp_num_threads_is_a_ceiling(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    free = thread_count()
    for setting, wanted in [("1", 1), ("1,4", 1), ("", free), ("0", free), ("many", free)]:
        monkeypatch.setenv("OMP_NUM_THREADS", setting)
        assert thread_count() == wanted


def test_answers_keep_their_order_and_inner_calls_stay_on_their_thread(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    together = threading.Barrier(3, timeout=30)

    def outer(item):
        together.wait()
        inner = map_threads(lambda _: threading.get_ident(), range(9), 1e9)
        return item, set(inner) == {threading.get_ident()}

    assert map_threads(outer, "abc", 1e9) == [("a", True), ("b", True), ("c", True)]


def test_an_error_on_any_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda item: 1 / item, range(-20, 20), 1e9)


@pytest.mark.skipif(core_count() < 2, reason="needs two threads")
def test_an_interrupt_stops_a_long_item_on_another_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    both, finished = threading.Barrier(2), []

    def item(_):
        both.wait()
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        for _ in range(3000):
            stop_if_interrupted()
            threading.Event().wait(0.01)
        finished.append(True)

    with pytest.raises(KeyboardInterrupt):
        map_threads(item, range(2), 1e9)
    assert not finished
    assert map_threads(abs, [-1, -2], 1e9) == [1, 2]
