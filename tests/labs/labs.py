"""The labs in source/, an instructor's own included."""

from pathlib import Path

from course_utils.base.exams import is_exam

ROOT = Path(__file__).parents[2]
_NAMES = sorted(path.parent.name for path in (ROOT / "source").glob("[!.]*/*.ipynb"))
LABS = sorted(_NAMES, key=is_exam)
#: The course's own are also held to 100 points, simulated mistakes and inputs for every function.
SHIPPED = {
    *("lab1_clustering", "lab2_from_scratch", "lab3_regimes", "lab4_peers", "lab5_cmda"),
    *("lab6_trees_and_mixtures", "project", "exam"),
}
