"""Each function of a lab: right answers keep their marks, and wrong ones are told why."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.labs.items import edited, marked, namespace, slot

pytestmark = pytest.mark.slow
LAB2 = "lab2_from_scratch"
LAB3 = "lab3_regimes"
LAB4 = "lab4_peers"
LAB5 = "lab5_cmda"
LAB6 = "lab6_trees_and_mixtures"

AS_LIST = "np.asarray(result).tolist()"
AS_ARRAY = "np.asarray(result)"
NUMBER = ["float(result)", "np.array(result)", "round(result, 4)"]
COLUMN = [AS_LIST, AS_ARRAY, "pd.Series(result)"]
TABLE = [AS_LIST, AS_ARRAY, "pd.DataFrame(result)"]
DATES = ["list(result)", "result.to_numpy()", "pd.Series(result)", "result[::-1]"]
PAIR = ["list(result)", "(pd.Series(result[0]), pd.DataFrame(result[1]))"]
#: The containers that each task allows, as code that converts the master's `result`.
CONTAINERS = {
    (LAB2, 1): TABLE,
    (LAB2, 2): COLUMN,
    (LAB2, 3): TABLE,
    (LAB2, 4): NUMBER,
    (LAB2, 5): PAIR,
    (LAB2, 6): PAIR,
    (LAB2, 7): COLUMN,
    (LAB2, 8): COLUMN,
    (LAB3, 1): ["result.dropna()", "result.iloc[:, ::-1]"],
    (LAB3, 2): COLUMN,
    (LAB3, 3): ["result.iloc[::-1, ::-1]"],
    (LAB3, 4): TABLE,
    (LAB3, 5): COLUMN,
    (LAB3, 6): [*COLUMN, "result.dropna()", "result.fillna(0)", "result.tolist()[1:]"],
    (LAB4, 1): ["result.iloc[1:]", "result.iloc[:, ::-1]"],
    (LAB4, 2): ["result.iloc[::-1, ::-1]"],
    (LAB4, 3): ["result.iloc[:, ::-1]"],
    (LAB4, 4): ["result.astype(object)"],
    (LAB4, 7): NUMBER,
    (LAB4, 8): NUMBER,
    (LAB5, 1): [*TABLE, "result.iloc[::-1, ::-1]"],
    (LAB5, 2): NUMBER,
    (LAB5, 3): ["result.astype(object)"],
    (LAB5, 4): COLUMN,
    (LAB5, 5): [*COLUMN, "result.to_dict()", "result.sort_values()"],
    (LAB5, 6): NUMBER,
    (LAB5, 9): [*DATES, "set(result)"],
    (LAB6, 2): NUMBER,
    (LAB6, 3): COLUMN,
    (LAB6, 4): NUMBER,
    (LAB6, 5): TABLE,
    (LAB6, 6): [AS_LIST, AS_ARRAY, "tuple(map(pd.Series, result))"],
    (LAB6, 7): TABLE,
    ("project", 2): COLUMN,
    ("project", 3): COLUMN,
    ("project", 4): NUMBER,
    ("project", 5): [AS_ARRAY, "pd.Index(result)", "pd.Series(result)"],
    ("project", 6): NUMBER,
    ("project", 7): ["result.dropna()"],
    ("project", 8): DATES,
    ("project", 9): ["set(result)", "pd.Index(result)"],
    ("project", 10): NUMBER,
}
WRAPPER = """
import pandas as pd
_master = {name}
def {name}(*arguments):
    result = _master(*arguments)
    return {container}
"""


@pytest.mark.parametrize(("lab", "number"), CONTAINERS)
def test_a_right_answer_keeps_its_marks_in_every_container(lab, number):
    answer = slot(lab, f"answer_{number}")
    (name,) = answer.wanted
    hints = {}
    for container in CONTAINERS[lab, number]:
        result = marked(lab, number, answer.solved + WRAPPER.format(name=name, container=container))
        if result.lost:
            hints[container] = result.hints
    assert hints == {}


def test_every_natural_mistake_in_a_function_is_named_or_shown(record_property):
    lines = Path(__file__).with_name("natural_answers.jsonl").read_text(encoding="utf-8")
    counts = Counter()
    for answer in map(json.loads, lines.splitlines()):
        item = (answer["lab"], int(answer["cell"].removeprefix("answer_")))
        if item in CONTAINERS and not answer["right"]:
            result = marked(*item, answer["source"])
            assert result.lost and "neither" not in result.kinds, answer["what"]
            counts.update(result.kinds)
    record_property("mistakes", dict(counts))
    assert counts["named"] > counts["example"] > 0


@pytest.mark.parametrize(
    ("lab", "number", "old", "new"),
    [
        (
            LAB6,
            6,
            "return weights, means,",
            "import pandas\n    return weights, pandas.Series(means),",
        ),
        (LAB6, 6, "return weights", "responsibilities *= 0\n    return weights"),
        (LAB6, 5, "return resp", "x += 1\n    return resp"),
        (LAB6, 3, "return i,", "clusters.clear()\n    return i,"),
        (LAB3, 4, "return scaled", "past *= 0\n    return scaled"),
        (LAB5, 2, "-np.log(true_chance)", "-np.log(true_chance.clip(1e-15))"),
        (
            "project",
            1,
            'by_label["calm"],',
            'np.std(returns.loc[test_start:][day_before == "calm"].to_numpy()) * 252**0.5,',
        ),
    ],
)
def test_a_right_variant_keeps_its_marks(lab, number, old, new):
    result = edited(lab, number, old, new)
    assert (result.lost, result.hints) == (0, [])


@pytest.mark.parametrize(
    ("lab", "number", "old", "new", "lost", "hint"),
    [
        (
            "project",
            9,
            "fit(X.loc[training], y.loc[training])",
            "fit(X.loc[: validation[0]], y.loc[: validation[0]])",
            8,
            "Look-ahead",
        ),
        ("project", 5, "< test_start]", "< test_start].iloc[-252:]", 6, "not the last 252"),
        ("project", 1, 'by_label["calm"],', "99,", 5, "after_calm is not"),
        (LAB5, 2, "np.log(true_chance)", "np.log(true_chance.clip(0.01))", 2, "floor of 0.01"),
        (LAB6, 2, "gaps.mean()", "np.mean(list(set(gaps)))", 5, "Equal distances"),
        (LAB6, 3, "clusters[j], method)", "clusters[j], method) or np.inf", 2, "Do not skip"),
        (LAB5, 5, "ascending=False)", "ascending=False).astype(int)", 5, "whole number"),
        (LAB3, 6, "cost * held", "0.001 * held", 7, "always 0.001"),
        (LAB3, 6, "cost * held", "0.002 * held", 7, "\nWanted: "),
        (LAB2, 8, "max(a, b)", "max(a, b, 1)", 7, "\nWanted: "),
        (LAB5, 4, "return drops", "return np.abs(drops)", 4, "below 0"),
        (LAB5, 1, "X.corr()", "X.corr().abs()", 5, "correlation's sign"),
    ],
)
def test_a_slip_costs_its_own_part_and_gets_a_true_hint(lab, number, old, new, lost, hint):
    result = edited(lab, number, old, new)
    assert (result.lost, hint in result.text) == (lost, True), result.text


def test_a_position_counted_from_a_slice_is_shown_and_not_called_a_merge_with_itself():
    source = """
def next_merge(clusters, method):
    merges = []
    for i, one in enumerate(clusters):
        for j, other in enumerate(clusters[i + 1 :]):
            merges.append((cluster_distance(one, other, method), i, j))
    height, i, j = min(merges)
    return i, j, height
"""
    result = marked(LAB6, 3, source)
    assert (result.points, result.kinds) == (5, ["example"])
    assert "itself" not in result.text


def test_a_fault_on_tied_runs_costs_the_same_when_earlier_items_are_blank():
    source = """
def best_run(X, starts):
    runs = [run_kmeans(X, start) for start in starts]
    return sorted((total_inertia(X, *run), run) for run in runs)[0][1]
"""
    blanks = "run_kmeans = total_inertia = lambda *_: ...\n"
    assert marked(LAB2, 6, source).points == 8
    assert marked(LAB2, 6, blanks + source).points == 8


def test_an_example_on_real_prices_can_be_pasted():
    source = """
def choose_peers(prices, stock, test_start, n):
    return list(prices.columns.drop(stock)[:n])
"""
    example = marked("project", 5, source).text.split(":\n")[1].partition("Yours:")[0]
    scope = dict(namespace("project"))
    exec(example, scope)
    assert scope["stock"] in scope["prices"]
