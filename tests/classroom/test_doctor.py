import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.classroom.student import doctor
from course_utils.cli import app
from course_utils.grading.autograde.confinement_check import explain


@pytest.mark.slow
def test_this_installation_is_healthy():
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 0, result.output
    assert "11 lessons and 7 labs" in result.output
    assert "a cell was graded in confinement here" in result.output


@pytest.mark.slow
def test_a_seccomp_listener_that_is_taken_is_named():
    """As under WSL 2 with mirrored networking. Linux gives a process and its children only one."""
    code = """
from course_utils.grading.sandbox import seccomp
from course_utils.grading.autograde.confinement_check import main
rules = seccomp.Filter()
rules.library.seccomp_reset(rules.context, seccomp.ALLOW)
rules._add(seccomp.ASK, "acct")
rules.load()
main()
"""
    assert "mirrored networking" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_an_installation_on_a_windows_drive_is_named():
    assert "Windows drive" in explain("Permission denied.", Path("/mnt/c/course/.venv"))
    assert explain("Permission denied.", Path("/home/ann/.venv")) == "Permission denied."


def test_missing_and_old_packages_are_named_with_the_command(monkeypatch):
    needs = ["numpy>=99", "not-installed>=1", "only-for-tests; extra == 'test'", "pandas>=2"]
    monkeypatch.setattr(metadata, "requires", lambda _: needs)
    finding = next(doctor.examine())
    assert "not >=99; not-installed is missing" in finding.detail
    assert finding.remedy.endswith('pip install "numpy>=99" "not-installed>=1"')


@pytest.mark.parametrize("code", ["raise ImportError('DLL load failed')", "import os; os._exit(9)"])
def test_a_library_that_fails_or_crashes_is_named(code, tmp_path, monkeypatch):
    (tmp_path / "pandas.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(doctor.Fault, match="pandas does not load.*--force-reinstall pandas"):
        doctor.check_imports()


def test_a_kernel_whose_python_is_gone_is_found(tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    spec = {"argv": [str(tmp_path / "python")], "display_name": "Old", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    with pytest.raises(doctor.Fault, match="does not start.*ipykernel install"):
        doctor.check_kernel()


def test_widgets_that_are_switched_off_are_found(tmp_path, monkeypatch):
    (tmp_path / "labconfig").mkdir()
    page = {"disabledExtensions": {"@jupyter-widgets/jupyterlab-manager": True}}
    (tmp_path / "labconfig" / "page_config.json").write_text(json.dumps(page))
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path))
    with pytest.raises(doctor.Fault, match="labextension enable @jupyter-widgets"):
        doctor.check_jupyterlab()


def test_a_fault_fails_the_command_and_shows_its_remedy(monkeypatch):
    findings = [doctor.Finding("Data", "gone", "Do this."), doctor.Finding("Kernel", sys.prefix)]
    monkeypatch.setattr(doctor, "examine", lambda: findings)
    monkeypatch.setattr(doctor, "grading_note", lambda: "")
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1
    assert "FAULT Data: gone\n      Do this.\nok    Kernel" in result.output
