import numpy as np
import pandas as pd
import pytest

from course_utils.markets.correlation import pairwise_correlation


def ragged(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(60, 9)) + rng.normal(size=(60, 1))
    values[rng.random(values.shape) < rng.choice([0, 0, 0.2, 0.8], size=9)] = np.nan
    values[rng.integers(60, size=seed % 3)] = np.nan
    return values


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("min_overlap", [3, 20])
def test_agrees_with_pandas(seed, min_overlap):
    values = ragged(seed)
    before = values.copy()
    expected = pd.DataFrame(values).corr(min_periods=min_overlap).to_numpy().copy()
    np.fill_diagonal(expected, 1)
    found = pairwise_correlation(values, min_overlap)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_array_equal(found, found.T)
    np.testing.assert_array_equal(values, before)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_many_columns_and_some_rows_of_the_result(gaps):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 1100))
    values[:, 500:900][rng.random((40, 400)) < gaps] = np.nan
    expected = pd.DataFrame(values).corr(min_periods=20).to_numpy().copy()
    np.fill_diagonal(expected, 1)
    found = pairwise_correlation(values, 20)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_array_equal(found, found.T)
    for of in (rng.permutation(1100)[:size] for size in (1, 530, 1000)):
        np.testing.assert_allclose(pairwise_correlation(values, 20, of=of), found[of], atol=1e-12)


def test_units_change_nothing():
    values = ragged(1)
    scaled = (values + 1e3) * np.logspace(-200, 200, 9)
    np.testing.assert_allclose(
        pairwise_correlation(scaled, 3), pairwise_correlation(values, 3), atol=1e-9
    )


def test_a_column_that_is_constant_on_the_shared_rows_has_no_correlation():
    nan = np.nan
    columns = [[0.1, 0.1, 0.1, 7, 9, 4], [1, 2, 4, nan, nan, nan], [0.1] * 6, [nan] * 6]
    found = pairwise_correlation(np.array(columns).T, 3)
    assert np.isnan(found[~np.eye(4, dtype=bool)]).all()


def test_rounding_errors_within_the_tolerance_have_no_correlation():
    values = np.random.default_rng(0).normal(size=(30, 2)) * [1, 1e-17]
    assert np.isfinite(pairwise_correlation(values, 3)[0, 1])
    assert np.isnan(pairwise_correlation(values, 3, tolerance=1e-10)[0, 1])
