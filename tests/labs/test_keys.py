"""The items that ask for a figure from the library: their keys, and the hints for wrong calls."""

import nbformat
import pytest

from course_utils.exercises.marking import Marking
from course_utils.exercises.versions import REVISED_VARIABLE


def marked(root, lab, item, old="", new=""):
    """The share of its points that the master's answer earns after an edit, and the hints."""
    (path,) = (root / "source").glob(f"lab{lab}_*/*.ipynb")
    scope = {"__name__": "__main__"}
    for cell in nbformat.read(path, 4).cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if name == f"answer_{item}":
            assert old in cell.source
            exec(cell.source.replace(old, new) if old else cell.source, scope)
        elif name in ("student_id", f"item_{item}") or name.startswith("setup"):
            exec(cell.source, scope)
    return (mark := Marking(1)).run(scope["_hidden"]), " ".join(mark.hints)


@pytest.mark.parametrize("method", ["", ', method="kmeans"', ', method="student"'])
@pytest.mark.parametrize(("lab", "item"), [(1, 5), (3, 7)])
def test_a_copy_that_asked_for_the_default_regimes_keeps_its_marks(
    root, monkeypatch, lab, item, method
):
    monkeypatch.setenv(REVISED_VARIABLE, f'["item_{item}"]')
    assert marked(root, lab, item, ', method="kmeans"', method) == (1, "")


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize(
    ("lab", "item", "call"),
    [(3, 7, '(bank, method="kmeans"'), (3, 5, "past), 3"), (5, 7, 'rule="rank"')],
)
def test_a_key_holds_with_any_seed(root, lab, item, call, seed):
    assert marked(root, lab, item, f"{call})", f"{call}, random_state={seed})") == (1, "")


@pytest.mark.parametrize(
    ("lab", "item", "old", "new", "hint"),
    [
        (1, 5, "(decade,", "(load_index(),", "whole index"),
        (1, 5, ', method="kmeans"', "", "default method"),
        (3, 7, ', method="kmeans"', "", "default method"),
        (1, 5, "find_regimes(", "__import__('course_utils').track_regimes(", "track_regimes"),
        (3, 7, ", cost=0.003", "", "default cost"),
        (3, 7, "0.003", "0.03", "too high a cost"),
        (4, 5, ', by="residual_correlation"', ', by="beta_volatility"', "by beta and volatility"),
        (4, 5, "k=8", "k=10", "ten groups"),
        (4, 5, "k=8, ", "", "find_peers chooses"),
        (4, 5, "(recent,", "(load_stocks(233),", "all five years"),
        (4, 6, "kept - skipped", "skipped - kept", "has no fall"),
        (4, 6, 'skipped["BAC"]', '(kept - skipped)["BAC"]', "how far its volatility falls"),
        (5, 7, "y_val, clusters,", "y_val,", "shuffled alone"),
    ],
)
def test_a_mistake_gives_the_figure_that_its_hint_expects(root, lab, item, old, new, hint):
    assert hint in marked(root, lab, item, old, new)[1]


def test_lab_3_stores_the_figures_that_its_answer_gives(root):
    cells = nbformat.read(root / "source/lab3_regimes/lab3_regimes.ipynb", 4).cells
    sources = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in cells}
    scope = {}
    exec(f"{sources['setup_7']}\n{sources['answer_7']}", scope)
    for name in ("relabelled", "sharpe"):
        assert f"expect_figure({name}, {scope[name]:.6f}," in sources["item_7"]
