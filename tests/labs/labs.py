"""The labs in source/, an instructor's own included."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
LABS = sorted(path.parent.name for path in (ROOT / "source").glob("[!.]*/*.ipynb"))
#: The course's own are also held to 100 points, simulated mistakes and inputs for every function.
SHIPPED = {
    *("lab1_clustering", "lab2_from_scratch", "lab3_regimes", "lab4_peers", "lab5_cmda"),
    *("lab6_trees_and_mixtures", "project"),
}
