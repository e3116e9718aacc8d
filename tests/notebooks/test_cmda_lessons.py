"""Lessons 8 to 10: the numbers and claims in their prose, and their keys against the libraries."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control
from sklearn.metrics import log_loss, r2_score, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from course_utils import cluster_features
from course_utils.data import load_monthly
from course_utils.exercises.comparing import same_partition
from course_utils.features import rank_scores, split_rows, studies
from course_utils.practice import feature_importance, models, time_series
from course_utils.practice.quizzes import QUIZZES
from tests.notebooks.lessons import NOTEBOOKS, executed, run, untied_numbers

#: Numbers that the prose works out by hand, or that are settings of the library.
WORKED = {
    "08_models": [15, 19, (14 + 16) / 2, (18 + 20) / 2, 16, 18, 0.8 * 0.75],
    "09_cmda": [30, 18],
    "10_cmda_in_markets": [20, 160, 160 / 10, 1980],
}


def printed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return " ".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


@pytest.mark.parametrize("lesson", WORKED)
def test_each_number_in_the_prose_comes_from_a_cell(lesson):
    assert untied_numbers(lesson, WORKED[lesson]) == []


@pytest.mark.parametrize(("lesson", "quiz"), [("08_models", "7-8"), ("10_cmda_in_markets", "9-10")])
def test_the_answer_cell_has_a_blank_for_each_quiz_question(lesson, quiz):
    [cell] = [c.source for c in executed(lesson).cells if c.source.startswith("answers =")]
    assert cell.count("...") == len(QUIZZES[quiz])


def test_what_lesson_9_says_is_selected():
    text = printed(executed("09_cmda"))
    assert "tested: Found nothing" in text and "the same nine clusters: True" in text
    assert "as published: 7 informative" in text and "defaults: 20 informative, 0 noise" in text
    assert re.search(r"smoothness error .* True", text) and re.search("worst symm.* False", text)
    assert "Selected 9 of 14" in text and "tested: Selected 3 of 14" in text
    assert re.search("worst symmetry +related", text)
    assert "Selector: ['mean concave points', 'area error', 'worst perimeter']" in text
    assert "SelectKBest: ['worst radius', 'worst perimeter'," in text


def test_volatility_is_forecast_and_returns_are_not():
    text = printed(executed("10_cmda_in_markets"))
    lowest = dict(re.findall(r"skill against (.*?): \S+ \((\S+) to", text))
    assert [name for name, low in lowest.items() if float(low) <= 0] == [
        "line on both",
        "all features",
    ]
    assert "3 that the model needs and 5 related" in text and "plain MDA: Found nothing" in text
    assert "30 clusters" in text and "short list: drawdown_" in text
    assert "2 needed only together" in text
    assert text.count("Found nothing to select among 8 clusters") == 1


def test_the_differenced_yield_stays_below_its_mean_for_twenty_years():
    series = studies.monthly_predictors(load_monthly())[0]["aaa yield"].loc["1940":"2005"]
    differenced = studies.fractional_difference(series, 0.4).dropna()
    below = differenced < differenced.mean()
    assert below.rolling(240).mean().max() > 0.98


def test_the_keys_are_what_the_libraries_compute():
    differenced = studies.fractional_difference(pd.Series([8, 12, 16, 10]), 0.5, window=3)
    for question, answer in [
        (models.one_loss, log_loss([0], [0.8], labels=[0, 1])),
        (feature_importance.top_score, rank_scores([[0.5, 0.1], [0.3, 0.2]])[0]),
        (time_series.next_value, differenced[3]),
        (models.area, roc_auc_score),
        (feature_importance.many_tests, lambda p, a: (false_discovery_control(p) <= a).sum()),
        (
            time_series.forecast_skill,
            lambda y, f, b: 1 - (1 - r2_score(y, f)) / (1 - r2_score(y, b)),
        ),
        (time_series.labelling, lambda r, days: sum(r.shift(-n - 1) for n in range(days))),
        (feature_importance.shapley, lambda *case: dict(feature_importance.shapley_values(*case))),
        (feature_importance.shapley, lambda *case: feature_importance.shapley_values(*case)[::-1]),
    ]:
        assert question.reply(answer).startswith("Right")


def test_a_label_that_leaves_out_the_first_rows_is_not_accepted():
    reply = time_series.labelling.reply(lambda r, days: r.shift(-days).rolling(days).sum())
    assert "Sum first" in reply


def test_the_solutions_agree_with_the_libraries():
    x, y, _ = models.gini.cases()[0]
    stump = DecisionTreeClassifier(max_depth=1).fit(x[:, None], y).tree_
    wanted = np.average(stump.impurity[1:], weights=stump.n_node_samples[1:])
    assert models.cut_impurity(x, y, stump.threshold[0]) == pytest.approx(wanted)

    train = split_rows(np.zeros((200, 1)), shares=(2, 1, 1), horizon=5).train
    np.testing.assert_array_equal(time_series.training_rows(100, 5), train)

    for X, k in feature_importance.clustering.cases():
        labels = cluster_features(X, n_clusters=k).labels.to_numpy()
        assert same_partition(feature_importance.column_labels(X, k), labels)


def test_shapley_values_of_the_glove_game():
    """One left glove and two right ones: the textbook values are 2/3, 1/6 and 1/6."""
    values = feature_importance.shapley_values(
        lambda known: "left" in known and len(known) > 1, ["left", "right", "other right"]
    )
    np.testing.assert_allclose(values, [2 / 3, 1 / 6, 1 / 6])


@pytest.mark.slow
def test_lesson_10_runs_on_the_workbook_by_changing_one_line(outside, tmp_path):
    notebook = nbformat.read(NOTEBOOKS / "10_cmda_in_markets.ipynb", 4)
    path = str(outside / "goyal_welch_PredictorData2019.xlsx")
    for cell in notebook.cells:
        cell.source = cell.source.replace("workbook = None", f"workbook = {path!r}")
    # Only the first optional section reads the workbook.
    start, end = (n for n, c in enumerate(notebook.cells) if c.source.startswith("## Optional"))
    notebook.cells[2:] = notebook.cells[start:end]
    run(notebook, tmp_path)
    text = printed(notebook)
    assert "900 months and 14 predictors" in text and "48 test rows" in text


@pytest.mark.slow
def test_on_earlier_years_the_line_on_two_variables_is_ahead(tmp_path):
    notebook = nbformat.read(NOTEBOOKS / "10_cmda_in_markets.ipynb", 4)
    for cell in notebook.cells:
        earlier = re.sub(
            r"(load_index|load_long_stocks)\(\)", r'\1(start=None).loc[:"2004"]', cell.source
        )
        cell.source = earlier.replace(".named(topics)", "")
    end = next(n for n, cell in enumerate(notebook.cells) if cell.source.startswith("## Optional"))
    del notebook.cells[end:]
    run(notebook, tmp_path)
    r2 = {name: float(n) for name, n in re.findall(r" *(\w[\w ]*): R2 +(\S+)", printed(notebook))}
    assert r2["constant"] + 0.5 < r2["short list"] < r2["line on both"]
