"""The one way to call an answer: containers, copies, named mistakes and failing examples."""

import numpy as np
import pandas as pd
import pytest

from course_utils.exercises import FunctionTest, Marking, explaining, trading_days
from course_utils.exercises.containers import is_same, read_like
from course_utils.exercises.examples import write_input, write_results


def student(source):
    scope = {"__name__": "__main__", "np": np, "pd": pd}
    exec(source, scope)
    return scope["f"]


def doubled(x):
    return 2 * x


def draw(rng, size):
    return (rng.integers(1, 1000, size).astype(float),)


def marked(function, **options):
    mark = Marking()
    answer = FunctionTest(mark, function, doubled, draw, sizes=[3, 30], **options)
    return answer.part(1, "the doubles").passed, "\n".join(mark.hints)


def test_a_right_answer_is_called_on_the_marked_inputs_alone():
    sizes = []

    def right(x):
        sizes.append(len(x))
        return x + x

    def mistakes(x):
        raise AssertionError("nobody needs them")

    assert marked(right, mistakes=mistakes) == (True, "")
    assert sizes == [3, 30]


def test_changing_an_input_costs_only_the_part_for_it():
    mark = Marking()
    in_place = student("def f(x):\n    x *= 2\n    return x")
    answer = FunctionTest(mark, in_place, doubled, draw, sizes=[3])
    whole = answer.part(4, "the doubles")
    assert (whole.passed, answer.leaves_unchanged(1, "x", needs=whole).passed) == (True, False)
    assert mark.hints == ["Your function changes x itself. Work on a copy."]


def test_a_mistake_is_named_only_if_it_matches_on_every_input():
    def mistakes(x):
        yield "Tripled.", 3 * x

    assert marked(lambda x: 3 * x, mistakes=mistakes) == (False, "Tripled.")
    _, hint = marked(lambda x: 3 * x + (len(x) > 3), mistakes=mistakes)
    assert "Tripled" not in hint and "\nWanted: " in hint


def test_two_mistakes_with_one_result_are_both_left_unnamed():
    def mistakes(x):
        yield "Tripled.", 3 * x
        yield "Added three times.", x + x + x

    assert marked(lambda x: 3 * x, mistakes=mistakes)[1].startswith("Every value is 1.5 times")


def test_the_example_is_the_smallest_and_can_be_pasted():
    wrong = student("def f(x):\n    return 2 * x + (len(x) >= 5)")
    code, yours, wanted = marked(wrong)[1].splitlines()[1:]
    scope = {"np": np}
    exec(code, scope)
    assert len(scope["x"]) == 5
    assert yours == f"Yours:  {wrong(scope['x']).astype(int).tolist()}"
    assert wanted == f"Wanted: {doubled(scope['x']).astype(int).tolist()}"


def test_an_answer_that_raises_gets_an_example_and_never_a_marked_input():
    seen = []

    def raises(x):
        seen.append(x)
        raise ValueError(f"no use for {x.tolist()}")

    _, hint = marked(raises, smallest=3)
    assert "raised ValueError: no use for" in hint
    assert [x for x in seen[:2] if str(x.tolist())[1:-1] in hint] == []


def test_an_input_that_is_marked_is_not_shown_even_if_there_is_no_other():
    mark = Marking()
    answer = FunctionTest(mark, abs, doubled, lambda rng, size: (77,), sizes=[1])
    answer.part(1, "the double")
    assert mark.hints == ["On an input that is marked, there is a fault in the double."]


def test_an_endless_loop_on_a_small_input_does_not_stop_the_marking(monkeypatch):
    monkeypatch.setattr(explaining, "SECONDS", 0.2)
    passed, hint = marked(student("def f(x):\n    while len(x) < 3:\n        pass\n    return x"))
    assert not passed and "\nWanted: " in hint


DAYS = trading_days(3)
SERIES = pd.Series([np.nan, 1.0, 2.0], DAYS)
TABLE = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}, ["x", "y"])


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        (1.5, [[1.5], pd.Series([1.5]), np.float32(1.5)], [[1.5, 1.5], None, 1.5 + 1j, ...]),
        (np.array([1, 2]), [(1, 2), pd.Series([1, 2], [7, 3]), {1: 2, 0: 1}], [[2, 1], 1, {1, 2}]),
        (
            SERIES,
            [SERIES[::-1], SERIES.dropna(), SERIES.to_dict(), [1, 2], SERIES.to_frame()],
            [SERIES.fillna(0), SERIES[:2], pd.Series([1, 2], trading_days(4)[2:]), [2, 1]],
        ),
        (TABLE, [TABLE.iloc[::-1, ::-1], TABLE.to_dict(), TABLE.to_numpy()], [TABLE.T, TABLE["a"]]),
        (set(DAYS), [DAYS[::-1], DAYS.to_numpy(), pd.Series(DAYS)], [DAYS[1:], [1, 2, 3], None]),
        ((1, np.ones(2)), [[1, [1, 1]], {"a": 1, "b": pd.Series([1, 1])}], [(1,), ([1, 1], 1)]),
    ],
)
def test_any_container_of_the_right_values_is_right_and_no_other(wanted, right, wrong):
    verdicts = [is_same(read_like(result, wanted), wanted, 1e-6) for result in right + wrong]
    assert verdicts == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize("value", [SERIES, TABLE, pd.Series(range(15), trading_days(15))])
def test_a_written_input_gives_the_same_value_again(value):
    scope = {"np": np, "pd": pd}
    exec(write_input({"value": value}), scope)
    assert scope["value"].to_csv() == value.to_csv()


def test_a_long_result_is_shown_from_its_first_wrong_row():
    wanted = np.arange(100)
    assert write_results(wanted.clip(0, 97), wanted, 0).splitlines() == [
        "From row 98 on:",
        "Yours:  [97, 97]",
        "Wanted: [98, 99]",
    ]


def test_a_wide_result_is_shown_from_its_first_wrong_row():
    wanted = np.arange(120).reshape(10, 12)
    assert write_results(wanted.clip(0, 118), wanted, 0).startswith("From row 9 on:")


def test_long_sets_are_shown_by_how_they_differ():
    lines = write_results(set(range(1, 50)), set(range(49)), 0).splitlines()
    assert lines[1:] == ["Yours:  [49]", "Wanted: [0]"]


def test_a_result_in_a_reused_buffer_is_shown_as_it_was_returned():
    wrong = student("kept = []\ndef f(x):\n    kept[:] = x + 1\n    return kept")
    code, yours, _ = marked(wrong)[1].splitlines()[1:]
    scope = {"np": np}
    exec(code, scope)
    assert yours == f"Yours:  [{scope['x'][0] + 1:g}]"
