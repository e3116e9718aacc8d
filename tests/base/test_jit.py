import errno
import gc
import importlib.util
import os
import shutil
import sys
import tempfile
from functools import partial

import pytest
from numba import config

from course_utils.base.compute.jit import before_compiling

SOURCE = """
from course_utils.base.compute.jit import compiled

@compiled()
def double(x):
    return 2 * x
"""


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An installation, a home and a temporary folder. Those named in ``locked`` refuse writes."""
    for folder in ("site", "home", "tmp"):
        (tmp_path / folder).mkdir()
    (tmp_path / "site" / "kernel.py").write_text(SOURCE)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    make_folders = os.makedirs

    def compiles(*locked):
        def guarded(path, *args, **kwargs):
            if any(str(path).startswith(str(tmp_path / folder)) for folder in locked):
                raise PermissionError(path)  # file modes would not stop the superuser
            make_folders(path, *args, **kwargs)

        monkeypatch.setattr(os, "makedirs", guarded)
        spec = importlib.util.spec_from_file_location("kernel", tmp_path / "site" / "kernel.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernel", module)
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return bool(module.double.stats.cache_misses)

    return compiles


@pytest.mark.parametrize("locked", [(), ("site",), ("site", "home")])
def test_compiling_is_paid_once(machine, locked):
    assert [machine(*locked), machine(*locked)] == [True, False]


@pytest.mark.parametrize("locked", [("site",), ("site", "home")])
def test_a_read_only_installation_serves_what_was_compiled_into_it(machine, locked):
    assert [machine(), machine(*locked)] == [True, False]


def test_an_upgraded_installation_replaces_the_users_copy(machine, tmp_path):
    assert [machine(), machine("site")] == [True, False]
    (tmp_path / "site" / "kernel.py").write_text(SOURCE.replace("2 * x", "x + x + 0"))
    assert [machine(), machine("site")] == [True, False]


def test_a_full_home_does_not_lose_the_installed_code(machine, tmp_path, monkeypatch):
    def copy(source, target, copy=shutil.copyfile):
        if target.is_relative_to(tmp_path / "home"):
            raise OSError(errno.ENOSPC, "full")
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", copy)
    assert [machine(), machine("site")] == [True, False]


def test_a_disk_that_fills_during_a_first_compile_only_costs_compiling_again(
    machine, tmp_path, monkeypatch
):
    def full(source, target):
        raise OSError(errno.ENOSPC, "full")

    calls_another = "\n@compiled()\ndef double(x):\n    return inner(x)\n"
    (tmp_path / "site" / "kernel.py").write_text(SOURCE.replace("double", "inner") + calls_another)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        assert machine()
    assert [machine(), machine()] == [True, False]


def test_it_still_runs_with_nowhere_to_write_and_leaves_numbas_setting_alone(machine):
    assert machine("site", "home", "tmp")
    assert machine("site", "home") and config.CACHE_DIR == ""


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX permissions")
def test_a_temporary_folder_that_others_can_write_to_is_not_trusted(machine, tmp_path):
    machine("site", "home")
    (tmp_path / "tmp" / f"course_utils-{os.getuid()}").chmod(0o777)
    assert machine("site", "home")


def test_compiling_is_announced_once_and_loading_is_not(machine):
    announced = []
    for run in ("first", "second"):
        with before_compiling(partial(announced.append, run)):
            machine()
    assert announced == ["first"]


def test_garbage_collection_is_left_as_it_was(machine):
    machine()
    assert gc.isenabled()
    gc.disable()
    try:
        machine()
        assert not gc.isenabled()
    finally:
        gc.enable()
