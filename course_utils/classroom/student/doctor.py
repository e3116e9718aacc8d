"""Checks of an installation, each with the way to mend it.

The libraries are tried in other processes, so that one that crashes is reported like any other.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ...base.words import count
from . import materials
from .jupyterlab import environment

DISTRIBUTION = "clustering-course"
PIP = f'"{sys.executable}" -m pip install'
REINSTALL = f"Install the course again, from its wheel or folder: {PIP} --force-reinstall PATH"
#: Libraries with compiled parts, which can be installed and still fail to load.
COMPILED = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy.cluster.hierarchy",
    "matplotlib": "matplotlib.figure",
    "scikit-learn": "sklearn.ensemble",
    "numba": "numba",
    "statsmodels": "statsmodels.tsa.stattools",
    "pyarrow": "pyarrow",
    "python-calamine": "python_calamine",
}


@dataclass(frozen=True)
class Finding:
    """What one check found. It has a ``remedy`` only if something is wrong."""

    topic: str
    detail: str
    remedy: str = ""


class Fault(Exception):
    """Raised by a check with what is wrong and how to mend it."""


def examine() -> Iterator[Finding]:
    """Run every check, giving each finding as soon as it is known."""
    checks: dict[str, Callable[[], str]] = {
        "Packages": check_versions,
        "Libraries": check_imports,
        "Notebooks": check_materials,
        "Data": check_data,
        "Clustering": check_clustering,
        "JupyterLab": check_jupyterlab,
        "Kernel": check_kernel,
    }
    for topic, check in checks.items():
        try:
            yield Finding(topic, check())
        except Fault as fault:
            yield Finding(topic, *fault.args)
        except Exception as error:
            yield Finding(topic, f"{type(error).__name__}: {error}", REINSTALL)


def grading_note() -> str:
    """Whether this machine can grade. Students need not, so a "no" is not a fault."""
    problem, failure = _python(
        "from course_utils.grading.autograde.confinement_check import main; main()"
    )
    return failure or problem or "a cell was graded in confinement here"


def _python(code: str) -> tuple[str, str]:
    """The last line that some code printed in a new Python, and why it failed if it did."""
    with tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            [sys.executable, "-c", code],
            cwd=empty,
            env=os.environ | environment(),
            capture_output=True,
            text=True,
            errors="replace",
        )
    printed = _last_line(done.stdout)
    if done.returncode == 0:
        return printed, ""
    return printed, _last_line(done.stderr) or f"Python stopped with status {done.returncode}"


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def check_versions() -> str:
    from packaging.requirements import Requirement

    needs = [Requirement(line) for line in metadata.requires(DISTRIBUTION) or []]
    unmet = {}
    for need in needs:
        if need.marker and not need.marker.evaluate({"extra": ""}):
            continue
        try:
            version = metadata.version(need.name)
        except metadata.PackageNotFoundError:
            unmet[need] = f"{need.name} is missing"
        else:
            if not need.specifier.contains(version, prereleases=True):
                unmet[need] = f"{need.name} is {version}, not {need.specifier}"
    if unmet:
        wanted = " ".join(f'"{need.name}{need.specifier}"' for need in unmet)
        raise Fault("; ".join(unmet.values()), f"Run: {PIP} {wanted}")
    python = sys.version.split()[0]
    return f"course {metadata.version(DISTRIBUTION)} on Python {python}, in {sys.prefix}"


def check_imports() -> str:
    lines = [f"print({name!r}, flush=True); import {module}" for name, module in COMPILED.items()]
    library, failure = _python("\n".join(lines))
    if failure:
        raise Fault(
            f"{library} does not load: {failure}", f"Run: {PIP} --force-reinstall {library}"
        )
    return "the numerical libraries load"


def check_materials() -> str:
    lessons = [path for path in materials.lessons().values() if path.suffix == ".ipynb"]
    labs = [path for path in materials.labs().values() if path.suffix == ".ipynb"]
    if not lessons:  # there may be no labs, if the instructor has released none yet
        raise Fault("there is no lesson", REINSTALL)
    for path in lessons + labs:
        try:
            json.loads(path.read_bytes())
        except ValueError:
            raise Fault(f"{path} is damaged", REINSTALL) from None
    numbered = list(filter(materials.is_lesson, lessons))
    return f"{count(len(numbered), 'lesson')} and {count(len(labs), 'lab')}"


def check_data() -> str:
    loaders = ["index", "stocks", "raw_stocks", "sectors", "long_stocks", "monthly"]
    calls = "\n".join(f"data.load_{loader}()" for loader in loaders)
    _, failure = _python(f"from course_utils import data\n{calls}")
    if failure:
        raise Fault(f"the bundled data do not load: {failure}", REINSTALL)
    return "the bundled data load"


def check_clustering() -> str:
    code = "import course_utils; print(float(course_utils.kmeans([0, 2, 10, 12], 2).inertia))"
    inertia, failure = _python(code)
    if failure or inertia != "4.0":
        why = failure or f"it gave {inertia} for 4.0"
        raise Fault(
            f"k-means does not work: {why}",
            "If the message is about a cache, set NUMBA_CACHE_DIR to a folder you can write to. "
            f"Otherwise run: {PIP} --force-reinstall numba",
        )
    return "k-means compiles and gives the right answer"


def check_jupyterlab() -> str:
    from jupyter_core.paths import jupyter_path
    from jupyterlab.commands import get_app_dir
    from jupyterlab_server.config import get_page_config

    if not Path(get_app_dir(), "static", "index.html").is_file():
        raise Fault("its pages are missing", f"Run: {PIP} --force-reinstall --no-deps jupyterlab")
    page = get_page_config(jupyter_path("labextensions"))
    present = {extension["name"] for extension in page["federated_extensions"]}
    extensions = {
        "@jupyter-widgets/jupyterlab-manager": "jupyterlab-widgets",
        "@jupyter/nbgrader": "nbgrader",
    }
    for extension, package in extensions.items():
        if extension not in present:
            raise Fault(
                f"{extension} is missing", f"Run: {PIP} --force-reinstall --no-deps {package}"
            )
        if extension in page["disabledExtensions"]:
            raise Fault(
                f"{extension} is switched off", f"Run: jupyter labextension enable {extension}"
            )
    return f"version {metadata.version('jupyterlab')}, with sliders and the Validate button"


ASK_THE_KERNEL = """
from jupyter_client.manager import run_kernel
with run_kernel(kernel_name="python3") as kernel:
    reply = kernel.execute_interactive("import sys; print(sys.prefix)", timeout=120)
"""


def check_kernel() -> str:
    prefix, failure = _python(ASK_THE_KERNEL)
    remedy = f'Run: "{sys.executable}" -m ipykernel install --sys-prefix'
    if failure:
        raise Fault(f"the python3 kernel does not start: {failure}", remedy)
    if Path(prefix).resolve() != Path(sys.prefix).resolve():
        raise Fault(f"notebooks would run another Python, in {prefix}", remedy)
    return "notebooks run in this installation"
