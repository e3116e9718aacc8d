"""Every platform that docs/install.md names can install from wheels, in any folder."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.install.support import run

pytestmark = pytest.mark.install

PLATFORMS = {
    "x86_64-unknown-linux-gnu": ["3.11", "3.15"],
    "aarch64-unknown-linux-gnu": ["3.11", "3.15"],
    "aarch64-apple-darwin": ["3.11", "3.15"],
    "x86_64-apple-darwin": ["3.11", "3.13"],
    "x86_64-pc-windows-msvc": ["3.11", "3.15"],
}


@pytest.mark.parametrize(("platform", "python"), [(p, v) for p in PLATFORMS for v in PLATFORMS[p]])
def test_a_platform_resolves_to_released_wheels(root, platform, python):
    target = ["--python-platform", platform, "--python-version", python, "--prerelease=disallow"]
    resolve = [sys.executable, "-m", "uv", "pip", "compile", "--only-binary", ":all:"]
    assert "numba==" in run(*resolve, *target, "pyproject.toml", cwd=root)


def test_make_lab_works_in_a_folder_with_a_space(clone, tmp_path):
    folder = shutil.copytree(clone, tmp_path / "My Courses" / "course")
    (tmp_path / "My").write_text("not ours to remove")
    own = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    broken = tmp_path / "python"
    broken.write_text('#!/bin/sh\n[ "$1" = -c ]\n')  # it cannot make an environment
    broken.chmod(0o755)
    failed = subprocess.run(["make", "lab", f"PYTHON={broken}"], cwd=folder, env=own)
    assert failed.returncode != 0
    assert (tmp_path / "My").exists()

    run("make", "lab", "ARGS=--copy-only", f"PYTHON={sys.executable}", cwd=folder, env=own)
    assert (folder / "work" / "00_welcome.ipynb").exists()
