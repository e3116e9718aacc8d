"""Python kernels for running a student's notebook.

The grader's side:

- ``client`` starts confined kernels, forked from a server that has only imported the libraries.
- ``unconfined`` starts ordinary processes on any system, for a user's own notebook.
- ``watchdog`` holds a cell in either kind of kernel to its time.

The kernel's side:

- ``server`` forks the confined kernels, and ``landlock`` and ``seccomp`` shut them in.
- ``unconfined_kernel`` is the program that an unconfined kernel runs.
- ``kernel`` and ``shell`` run a cell, ``skipping`` passes over lines that cannot work here,
  and ``integrity`` guards the marking code.
"""
