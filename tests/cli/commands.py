"""Running the analysis commands as a user does, and reading what they write."""

import shlex
from pathlib import Path

from bs4 import BeautifulSoup
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.cli.wording import COMPILING

OUTPUTS = "--labels labels.csv --report report.html"
ODD = "=<b>$x_{$</b>"


def course(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output.replace(f"{COMPILING}\n", "")  # only the first test to run gets it


def refusal(line):
    (message,) = course(line, status=1).splitlines()
    return message


def report(pictures):
    page = BeautifulSoup(Path("report.html").read_text(encoding="utf-8"), "html.parser")
    assert len(page.select('img[src^="data:"]')) == pictures
    assert not page.select("b, script, link, [href]")
    return page.text
