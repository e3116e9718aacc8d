"""What can be checked of other platforms and package managers without having them."""

import ast
import tomllib

import yaml
from packaging.requirements import Requirement

POSIX_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios"}
POSIX_NAMES = {"fork", "fwalk", "getuid", "geteuid", "killpg", "setsid", "chown", "symlink_to"}
POSIX_NAMES |= {"SIGALRM", "SIGKILL", "setitimer", "sched_getaffinity"}


def test_conda_environment_has_the_dependencies_of_the_package(root):
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    conda = yaml.safe_load((root / "environment.yml").read_text(encoding="utf-8"))
    listed = {
        Requirement(line.replace("matplotlib-base", "matplotlib"))
        for line in conda["dependencies"]
        if isinstance(line, str)
    }
    assert conda["channels"] == ["conda-forge", "nodefaults"]
    everywhere = {Requirement(line) for line in project["dependencies"] if ";" not in line}
    assert everywhere - listed == set()


def test_student_side_code_names_nothing_that_only_posix_has(root):
    package = root / "course_utils"
    instructors = (package / "grading", package / "classroom" / "hub")
    found = []
    for path in package.rglob("*.py"):
        if any(path.is_relative_to(folder) for folder in instructors):
            continue
        source = path.read_text(encoding="utf-8")
        unguarded = {name for name in POSIX_NAMES if f'hasattr(os, "{name}")' not in source}
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.alias(name) | ast.ImportFrom(name) if name in POSIX_MODULES | POSIX_NAMES:
                    found.append((path.name, name))
                case ast.Attribute(attr=name) if name in unguarded:
                    found.append((path.name, name))
    assert found == []
