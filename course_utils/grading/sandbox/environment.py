"""The environment variables that a kernel is given."""

import os
import sys

#: All that a confined kernel inherits of the grader's environment.
INHERITED = (
    "HOME LANG LC_ALL LD_LIBRARY_PATH MPLCONFIGDIR NUMBA_CACHE_DIR PYTHONPATH TMPDIR XDG_CACHE_HOME"
)
#: One thread each: kernels run side by side, and a thread pool does not survive a fork.
ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS NUMBA_NUM_THREADS"
#: What every kernel is given, so that a notebook runs alike in marking and in Validate.
SHARED = dict.fromkeys(ONE_THREAD.split(), "1") | {
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
#: What a confined kernel is given.
ENVIRONMENT = SHARED | {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages make a kernel cheaper to copy
    "MALLOC_ARENA_MAX": "1",
    "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
}
