"""What students get is what the masters generate, and holds no solution."""

import re
import shutil
import subprocess
import sys
from itertools import filterfalse

import nbformat
import pytest

from course_utils.base.exams import is_exam
from course_utils.grading import Course
from course_utils.grading.notebook.master import released_notebook
from tests.labs.labs import LABS, ROOT, SHIPPED

SECRET = re.compile(r"### BEGIN (SOLUTION|HIDDEN TESTS)\n(.*?)### END \1", re.DOTALL)


def read(step, lab, root=ROOT):
    if step == "release" and is_exam(lab):
        return released_notebook(Course.open(ROOT), lab)
    return nbformat.read(root / step / lab / f"{lab}.ipynb", 4)


def files(folder):
    found = (path for path in folder.rglob("*") if ".ipynb_checkpoints" not in path.parts)
    names = [path.relative_to(folder) for path in found if path.is_file()]
    return sorted(name for name in names if not is_exam(name.parts[0]))


def test_release_has_not_drifted_from_source(tmp_path):
    shutil.copytree(ROOT / "source", tmp_path / "source")
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    generate = [sys.executable, "-m", "nbgrader", "generate_assignment", "*", "--no-db"]
    subprocess.run(generate, cwd=tmp_path, check=True, capture_output=True)

    assert files(tmp_path / "release") == files(ROOT / "release")
    for lab in filterfalse(is_exam, LABS):
        assert read("release", lab, tmp_path) == read("release", lab), "run `make release`"


@pytest.mark.parametrize("lab", LABS)
def test_release_holds_no_line_of_a_solution_or_hidden_test(lab):
    master = "\n".join(cell.source for cell in read("source", lab).cells)
    released = "\n".join(cell.source for cell in read("release", lab).cells)
    public = {line.strip() for line in SECRET.sub("", master).splitlines()}
    secret = {line.strip() for _, part in SECRET.findall(master) for line in part.splitlines()}

    assert len(secret - public) > 20 or lab not in SHIPPED
    assert not (secret - public) & {line.strip() for line in released.splitlines()}
    assert not re.search(r"(BEGIN|END) (SOLUTION|HIDDEN)|Marking\(|_hidden", released)


@pytest.mark.parametrize("lab", LABS)
def test_released_headings_state_the_points_of_their_tests(lab):
    heading, stated, worth = "", {}, {}
    for cell in read("release", lab).cells:
        if cell.cell_type == "markdown" and (found := re.findall(r"(?m)^##? .+$", cell.source)):
            heading = found[-1]
        if points := cell.metadata.get("nbgrader", {}).get("points"):
            stated[heading] = [float(p) for p in re.findall(r"\(([\d.]+) points?\)$", heading)]
            worth[heading] = [worth.get(heading, [0])[0] + points]

    items = [heading for heading in worth if heading.startswith("##") or lab in SHIPPED]
    assert [stated[heading] for heading in items] == [worth[heading] for heading in items]
    assert sum(points for (points,) in worth.values()) == 100 or lab not in SHIPPED


def test_the_core_lab_has_the_nine_items():
    text = "\n".join(cell.source for cell in read("release", "lab1_clustering").cells)
    assert re.findall(r"(?m)^## \d\. (.+) \((\d+) points\)$", text) == [
        ("A new centre", "10"),
        ("The inertia", "10"),
        ("Distance inside the cluster", "10"),
        ("A silhouette", "15"),
        ("Days that are not calm", "5"),
        ("Why scale the features", "10"),
        ("The steps of k-means", "10"),
        ("Match the vocabulary", "10"),
        ("Why clusters need checking", "20"),
    ]
