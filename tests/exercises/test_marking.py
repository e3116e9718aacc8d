import warnings

import numba
import pytest

from course_utils import exercises as ex

WRAPPERS = """from functools import partial
from numpy import vectorize
from course_utils.base.words import name, names
"""


def student(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope


def marked(scope, body):
    """Points and hints of a one-part hidden test run in the student's namespace."""
    scope["ex"] = ex
    exec(f"def _hidden(mark):\n with mark.part(5, 'fallback'):\n  {body}", scope)
    mark = ex.Marking(5)
    return mark.run(scope["_hidden"]), " ".join(mark.hints)


@pytest.mark.parametrize(("answer", "points"), [(0.8125, 5), (0.81, 5), (0.813, 5), (0.806, 0)])
def test_rounding_is_accepted_and_near_misses_are_not(answer, points):
    assert marked({"s": answer}, "ex.expect_number(s, 0.8125)")[0] == points


def test_a_known_mistake_gets_its_own_hint():
    body = "ex.expect_number(x, 4, mistakes={2: 'Square.'})"
    assert marked({"x": 2}, body) == (0, "Square.")
    assert marked({"x": 3}, body) == (0, "fallback")


def test_an_error_never_shows_the_hidden_input(capsys):
    scope = student("def f(x):\n print(x)\n raise ValueError(x)")
    assert marked(scope, "f('secret')") == (0, "Trying your answer raised ValueError. fallback")
    assert "secret" not in "".join(capsys.readouterr())


def test_warnings_and_shadowed_builtins_cost_nothing():
    scope = student("import warnings\nsum = 3\ndef f():\n warnings.warn('x')\n return 3")
    with warnings.catch_warnings(action="error"):
        assert marked(scope, "hidden = sum([1, 2]); ex.expect(f() == hidden)")[0] == 5
    assert "hidden" not in scope


def test_parts_share_the_points_and_a_dependent_part_blames_nothing():
    def tests(mark):
        with mark.part(1, "first") as first:
            ex.expect(False)
        with mark.part(2, "builds on the first", after=first):
            ex.expect(False, "a closer hint")
        with mark.part(3, "right", after=first):
            pass

    assert (ex.Marking().run(tests), (mark := ex.Marking(10)).run(tests)) == (3, 5)
    assert mark.hints == ["first"]
    with pytest.raises(RuntimeError, match="no part"):
        ex.Marking(5).run(lambda mark: None)


@pytest.mark.parametrize(
    ("got", "hint"),
    [
        ("right + 0.004", None),
        ("right**2", "squared"),
        ("right.T", "rows and columns"),
        ("right[:1]", "shape (1, 3) where (2, 3)"),
        ("np.where(right > 3, np.nan, right)", "NaN or infinity"),
        ("-right", "sign"),
        ("100 * right", "100 times"),
        ("right - 1", "1 too low"),
        ("right[::-1]", "fallback"),
    ],
)
def test_a_wrong_array_is_told_what_is_plain_from_its_values(got, hint):
    scope = student("import numpy as np\nright = np.arange(1.0, 7).reshape(2, 3)")
    earned, said = marked(scope, f"ex.expect_array({got}, right, mistakes={{'squared': right**2}})")
    assert (earned, said) == (5, "") if hint is None else earned == 0 and hint in said


def test_partitions_ignore_numbering_only():
    assert ex.same_partition([0, 0, 1], ["b", "b", "a"])
    assert not ex.same_partition([0, 0, 1], [0, 1, 2])
    assert not ex.same_partition([0, 1, 2], [0, 0, 1])
    assert not ex.same_partition([0, 0], [0, 0, 0])


def test_an_earlier_mistake_is_swapped_out_and_put_back():
    scope = student("def first(): return 0\ndef second(): return first() + 1")
    body = "with ex.swapped(second, first=lambda: 1): ex.expect(second() == 2)"
    assert marked(scope, body)[0] == 5
    assert scope["second"]() == 1


@pytest.mark.parametrize(
    ("source", "points"),
    [
        ("def f(x): return len(set(x))", 5),
        ("def f(x):\n import sklearn.cluster\n return len(set(x))", 5),
        ("from course_utils.base.words import names as f", 0),
        (f"{WRAPPERS}f = partial(len)", 5),
        (f"{WRAPPERS}f = vectorize(lambda x: x + 1)", 5),
        (f"{WRAPPERS}f = partial(names, most=2)", 0),
        (f"{WRAPPERS}f = partial(lambda x, most: names(x, most), most=2)", 0),
        (f"{WRAPPERS}f = vectorize(name)", 0),
        (f"{WRAPPERS}f = partial(vectorize(name))", 0),
        (f"{WRAPPERS}class F:\n def __call__(self, x): names(x)\nf = F()", 0),
        ("from course_utils.base import words\ndef g(x): words.names(x)\ndef f(x): g(x)", 0),
        ("def f(x):\n from sklearn.metrics import rand_score as r\n return r(x, x)", 0),
        (
            "def f(x):\n import course_utils.base.words as w\n return list(map(w.name, x))",
            0,
        ),
    ],
)
def test_only_real_delegation_loses_a_build_task(source, points):
    earned, hint = marked(student(source), "with ex.own_work(f): f([1, 2])")
    assert earned == points
    assert ("build task" in hint) == (points == 0)


def test_calling_a_compiled_kernel_is_delegation_too():
    def double(x):
        return 2 * x

    double.__module__ = "course_utils.clustering.kernels"
    scope = student("def f(x): return kernel(x)")
    scope["kernel"] = numba.njit(double)
    scope["kernel"](1)
    assert marked(scope, "with ex.own_work(f): f(1)")[0] == 0


def test_allowed_calls_and_those_of_the_tests_are_free():
    scope = student("from course_utils.base.words import names\ndef f(g): return g()")
    assert marked(scope, "with ex.own_work(f): f(lambda: names([1]))")[0] == 5
    scope = student("from course_utils.base.words import names\ndef f(): return names([1])")
    assert marked(scope, "with ex.own_work(f, allow=['course_utils.base']): f()")[0] == 5
