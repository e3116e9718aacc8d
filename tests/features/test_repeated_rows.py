"""Copies of a row never fall on both sides of a split, however the table was put together."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from course_utils.features import compare_selections, split_rows
from course_utils.features.model_selection.folds import k_folds
from course_utils.features.model_selection.timeline import Timeline

SAVED = {
    "twice, end to end": lambda rng: np.tile(np.arange(300), 2),
    "each row three times": lambda rng: np.arange(300).repeat(3),
    "twice, shuffled": lambda rng: rng.permutation(np.tile(np.arange(300), 2)),
    "a few again": lambda rng: np.r_[np.arange(300), rng.choice(300, 9)],
    "resampled": lambda rng: rng.integers(300, size=500),
    "a small table twice": lambda rng: np.tile(np.arange(30), 2),
}
TABLES = {
    "numbers": lambda rng: rng.normal(size=(300, 5)),
    "answers from 1 to 5": lambda rng: rng.integers(1, 6, size=(300, 12)),
    "random walks": lambda rng: rng.normal(size=(300, 5)).cumsum(axis=0),
    "text and gaps": lambda rng: {"a": rng.random(300), "b": rng.choice(["x", None], 300)},
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("table", TABLES)
def test_copies_stay_together(saved, table):
    rng = np.random.default_rng(0)
    originals = SAVED[saved](rng)
    X = pd.DataFrame(TABLES[table](rng)).iloc[originals].reset_index(drop=True)
    y = rng.integers(2, size=300)[originals]
    folds = k_folds(Timeline(X, y, None, None, 0), y, np.arange(len(y)), 5, True, 0)
    for one, other in [*combinations(split_rows(X, y), 2), *folds]:
        assert not set(originals[one]) & set(originals[other])


def test_noise_saved_twice_is_still_noise():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(300, 5)), (2, 1)), np.tile(rng.integers(2, size=300), 2)
    result = compare_selections(X, y, RandomForestClassifier(10), n_runs=5, n_resamples=200)
    assert result.cmda.selected == []
    assert result.lower.loc["all features", "AUC"] < 0.5


@pytest.mark.parametrize("levels", [4, 150])
def test_rows_that_agree_by_chance_are_not_copies(levels):
    rng = np.random.default_rng(0)
    store = rng.integers(levels, size=3000)
    y = rng.random(3000) < rng.random(levels)[store]
    split = split_rows(store[:, None], y)
    assert set(store[split.test]) <= set(store[split.train])
