"""Every slip that changes an answer's result loses marks, and no change of style does."""

import ast
import warnings
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from course_utils.grading import Course
from course_utils.grading.master import Role, read_master
from tests.labs.mutation import mutants, restyled
from tests.labs.probes import PROBES

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
COURSE = Course.open(ROOT)
MASTERS = {lab: read_master(COURSE, lab) for lab in COURSE.labs()}
ITEMS = [(lab, item.id) for lab, master in MASTERS.items() for item in master.items]


class Item:
    """One item, in a namespace in which the rest of its lab has been answered rightly."""

    def __init__(self, lab, item):
        slots = {slot.id: slot for slot in MASTERS[lab].slots}
        self.test, self.answer = slots[item], slots[MASTERS[lab].answer_cells[item][-1]]
        self.scope, self.probes = namespace(lab), PROBES.get(lab, {})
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

    def earns_everything(self, source):
        *body, last = ast.parse(self.test.cell.source).body
        try:
            for name in self.answer.wanted:
                self.scope.pop(name, None)
            exec(source, self.scope)
            exec(compile(ast.Module(body, []), "test", "exec"), self.scope)
            return eval(ast.unparse(last), self.scope) == self.test.points
        except Exception:
            return False
        finally:
            exec(self.answer.solved, self.scope)


@cache
def namespace(lab):
    scope = {"__name__": "__main__"}
    for slot in MASTERS[lab].slots:
        if slot.role in (Role.SETUP, Role.ANSWER):
            exec(slot.solved, scope)
    return scope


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
        verdicts = {
            (slip, item.changes_a_result(source), item.earns_everything(source))
            for slip, source in mutants(item.answer.solved)
        }
    record_property("mutants", [len(verdicts), sum(wrong for _, wrong, _ in verdicts)])
    assert sorted(slip for slip, is_wrong, earns in verdicts if is_wrong and earns) == []


@pytest.mark.parametrize(("lab", "name"), ITEMS)
def test_a_restyled_answer_keeps_its_marks(lab, name):
    item = Item(lab, name)
    is_function = item.probes.keys() & item.answer.wanted
    typed = "\n".join(f"{n} = {typed_in(item.scope[n])}" for n in item.answer.wanted)
    styles = restyled(item.answer.solved) if is_function else [("typed", typed)]
    assert [style for style, source in styles if not item.earns_everything(source)] == []


def typed_in(value):
    return f"{value:.2f}" if isinstance(value, float) else repr(value)
