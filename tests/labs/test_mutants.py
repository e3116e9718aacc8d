"""Every slip that changes a result loses marks and is told why, and no change of style does."""

import ast
import warnings
from collections import Counter
from contextlib import chdir, suppress
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

from course_utils.grading.notebook import syntax
from course_utils.grading.notebook.master import Role
from tests.labs.items import COURSE, marked, master, namespace, run, scratch_folder
from tests.labs.labs import SHIPPED
from tests.labs.mutation import mutants, restyled
from tests.labs.probes import PROBES

pytestmark = pytest.mark.slow
MASTERS = {lab: master(lab) for lab in COURSE.labs()}
TESTS = {
    lab: {slot.id: slot for slot in master.slots if slot.role is Role.TEST}
    for lab, master in MASTERS.items()
}
#: The project's first item may leave out the first test day, which has no test day before it.
ALLOWED = {("project", "answer_1"): ("[test_start:][1:]", "test_start + pd.offsets.BDay()")}
ITEMS = [
    (lab, slot.id)
    for lab, master in MASTERS.items()
    for slot in master.slots
    if slot.role is Role.ANSWER and slot.wanted and not slot.is_graded
    if any(slot.id in cells and item in TESTS[lab] for item, cells in master.answer_cells.items())
]


@pytest.fixture(autouse=True)
def beside_the_labs_files(lab):
    with chdir(scratch_folder(lab)):
        yield


class Item:
    """An answer and its tests, in a namespace in which the rest of its lab is answered rightly."""

    def __init__(self, lab, answer):
        cells = MASTERS[lab].answer_cells
        self.answer = next(slot for slot in MASTERS[lab].slots if slot.id == answer)
        self.tests = [test for item, test in TESTS[lab].items() if answer in cells[item]]
        self.scope, self.probes = namespace(lab), PROBES.get(lab, {})
        self.functions = {name for name in self.answer.wanted if callable(self.scope[name])}
        if lab not in SHIPPED and self.functions - self.probes.keys():
            pytest.skip(f"tests/labs/probes.py has no inputs for {sorted(self.functions)}")
        self.right = self.results(self.answer.solved)

    def results(self, source):
        """The values that the answer gives, and what it leaves of its arguments."""
        exec(source, self.scope)
        found = []
        for name in sorted(self.answer.wanted):
            value = self.scope[name]
            for seed in range(12) if callable(value) else ():
                arguments = deepcopy(self.probes[name](np.random.default_rng(seed)))
                found += [value(*arguments), *(a for a in arguments if not callable(a))]
            found += [] if callable(value) else [value]
        return found

    def changes_a_result(self, source):
        # A number that is typed in need only be right to two decimals.
        tolerance = 1e-9 if self.probes.keys() & self.answer.wanted else 0.005
        try:
            return not same(self.results(source), self.right, tolerance)
        except Exception:
            return True
        finally:
            exec(self.answer.solved, self.scope)

    def earns_everything(self, source):
        try:
            for name in self.answer.wanted:
                self.scope.pop(name, None)
            exec(source, self.scope)
            marks = ((run(test.cell.source, self.scope), test.points) for test in self.tests)
            return all(mark is None or is_full(mark, points) for mark, points in marks)
        except Exception:
            return False
        finally:
            exec(self.answer.solved, self.scope)


def is_full(mark, points):
    return bool(mark) if isinstance(mark, bool | np.bool_) else mark == points


def same(one, other, tolerance):
    if isinstance(other, pd.Series | pd.DataFrame):
        if isinstance(other.index, pd.DatetimeIndex):  # a first row with no value may be left out
            one, other = one.dropna(how="all"), other.dropna(how="all")
            one = one.iloc[1:] if len(one) == len(other) + 1 and not one.iloc[0].any() else one
        if other.ndim == 2:
            one = one.reindex_like(other) if one.shape == other.shape else one
        return list(one.index) == list(other.index) and same(one.values, other.values, tolerance)
    if isinstance(other, list | tuple):
        pairs = zip(one, other, strict=True)
        return all(same(mine, theirs, tolerance) for mine, theirs in pairs)
    if np.asarray(other).dtype.kind not in "fi":
        return np.array_equal(one, other)
    return np.shape(one) == np.shape(other) and np.allclose(one, other, 0, tolerance, True)


@pytest.mark.parametrize(("lab", "name"), ITEMS)
def test_a_mutant_loses_marks_if_it_changes_a_result(lab, name, record_property):
    with warnings.catch_warnings(action="ignore"):
        item = Item(lab, name)
        assert item.earns_everything(item.answer.solved)
        unnoticed = []
        unexplained = []
        counts = Counter()
        for slip, source in mutants(item.answer.solved):
            if lab in SHIPPED and item.functions:
                result = marked(lab, name.removeprefix("answer_"), source)
                counts.update(result.kinds)
                earns_everything = not result.lost
                if "neither" in result.kinds:
                    unexplained.append((slip, result.text))
            else:
                earns_everything = item.earns_everything(source)
            is_allowed = slip.endswith(ALLOWED.get((lab, name), ()))
            if earns_everything and not is_allowed and item.changes_a_result(source):
                unnoticed.append(slip)
    record_property("mutants", dict(counts))
    assert (unnoticed, unexplained) == ([], [])


@pytest.mark.parametrize(("lab", "name"), ITEMS)
def test_a_restyled_answer_keeps_its_marks(lab, name):
    item = Item(lab, name)
    body = syntax.statements(item.answer.solved)
    styles = []
    if item.functions and len(body) == 1 and isinstance(body[0], ast.FunctionDef):
        styles = restyled(item.answer.solved)
    elif not item.functions:
        with suppress(ValueError, SyntaxError):  # nobody types in a table
            typed = (f"{n} = {typed_in(item.scope[n], lab)}" for n in item.answer.wanted)
            styles = [("typed", "\n".join(typed))]
    if not styles:
        pytest.skip("the answer is neither one function nor values that could be typed in")
    assert [style for style, source in styles if not item.earns_everything(source)] == []


def typed_in(value, lab):
    """The course's own labs promise to accept two decimals. The exam asks for up to four."""
    value = value.item() if isinstance(value, np.generic) else value
    decimals = 4 if lab == "exam" else 2
    text = f"{value:.{decimals}f}" if isinstance(value, float) and lab in SHIPPED else repr(value)
    ast.literal_eval(text)
    return text
