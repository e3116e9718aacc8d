"""What the kernel server relies on in numba and threadpoolctl, tried in confined kernels."""

import inspect
import subprocess
import sys

import pytest
from numba.core.caching import Cache, FunctionCache

from course_utils.grading import grade_lab
from tests.grading.tiny_lab import LAB, by_student

ANSWERS = {
    "thread_pools": "import numpy, threadpoolctl\nmean = 3 * bool(threadpoolctl.threadpool_info())",
    "stored_code": "from course_utils.clustering import kmeans\n"
    "from course_utils.clustering.kernels import loops\n"
    "mean = kmeans(values, 1).centres.item() * len(loops.assign.stats.cache_hits)",
}


def test_numba_stores_code_through_the_method_that_kernels_switch_off():
    assert FunctionCache.save_overload is Cache.save_overload
    assert list(inspect.signature(Cache.save_overload).parameters) == ["self", "sig", "data"]


@pytest.mark.parametrize("lab_imports", ["", "from course_utils import kmeans; "])
def test_a_kernel_finds_its_thread_pools_and_compiles_nothing(room, monkeypatch, lab_imports):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    code = "from course_utils.clustering import precompile; precompile()"
    subprocess.run([sys.executable, "-c", code], check=True)
    room.correct('"mean = 3', f'"{lab_imports}mean = 3')
    for student, answer in ANSWERS.items():
        room.hand_in(student, answer_1=answer)
    for student, outcome in by_student(grade_lab(room.course, LAB)).items():
        assert outcome.total == 60, room.shown(student, "answer_1")
