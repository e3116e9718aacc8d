"""Compilation of the hot loops, and where the machine code is kept.

numba keeps it in ``NUMBA_CACHE_DIR``, beside the source, or in the user's cache folder: the first
that it can write to. It reads from nowhere else, so code that an administrator compiled into a
read-only installation is copied there. A user with no writable home gets a temporary folder.
"""

import gc
import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from ..saving import replacing


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` that releases the GIL and keeps its machine code on disk, if it can."""
    settings: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True, **options}
    config: Any = numba.config

    def decorate(function: Callable[..., Any]) -> Any:
        chosen = config.CACHE_DIR
        for is_last_resort in (False, True):
            with suppress(OSError, RuntimeError):  # numba's error when it can write nowhere
                if is_last_resort:
                    config.CACHE_DIR = _private_folder()
                try:
                    kernel: Any = numba.njit(cache=True, **settings)(function)
                finally:
                    config.CACHE_DIR = chosen
                if not chosen:
                    _copy_installed(function, Path(kernel.stats.cache_path))
                kernel.compile = partial(_compile, kernel.compile)
                return kernel
        return numba.njit(**settings)(function)

    return decorate


def before_compiling(announce: Callable[[], None]) -> AbstractContextManager[None]:
    """Call ``announce`` once if the block has to compile. Loading stored code does not count."""
    return event.install_listener("numba:compile", _FirstCompilation(announce))


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self.announce = announce
        self.has_announced = False

    def on_start(self, event: object) -> None:
        if not self.has_announced:
            self.has_announced = True
            self.announce()

    def on_end(self, event: object) -> None:
        pass


def _compile(compile_and_store: Callable[[Any], Any], signature: Any) -> Any:
    """A full disk only costs compiling again in the next process."""
    was_collecting = gc.isenabled()
    gc.disable()  # numba makes so many objects that collections would take a sixth of its time
    try:
        return compile_and_store(signature)
    except OSError:
        return compile_and_store(signature)  # numba has the code by now, and does not store it
    finally:
        if was_collecting:
            gc.enable()


def _copy_installed(function: Callable[..., Any], cache: Path) -> None:
    """Copy a function's stored code from beside its source, unless the cache's is as recent."""
    source = Path(function.__code__.co_filename)
    for index in source.parent.glob(f"__pycache__/{source.stem}.{function.__name__}-*.nbi"):
        own = cache / index.name
        if not own.exists() or own.stat().st_mtime < index.stat().st_mtime:
            for file in (*index.parent.glob(f"{index.stem}.*.nbc"), index):  # the index goes last
                with replacing(cache / file.name) as scratch:
                    shutil.copyfile(file, scratch)


def _private_folder() -> str:
    """A temporary folder that only this user can write to, since what it holds will be run."""
    if not hasattr(os, "getuid"):  # Windows gives each user a temporary folder of their own
        folder = os.path.join(tempfile.gettempdir(), "course_utils-cache")
        os.makedirs(folder, exist_ok=True)
        return folder
    folder = os.path.join(tempfile.gettempdir(), f"course_utils-{os.getuid()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    found = os.lstat(folder)
    is_open_to_others = found.st_uid != os.getuid() or found.st_mode & 0o077 != 0
    if is_open_to_others or stat.S_ISLNK(found.st_mode):
        raise PermissionError(f"{folder} is not private")
    return folder
