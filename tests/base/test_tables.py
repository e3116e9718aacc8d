from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from course_utils import InputError
from course_utils.base.validation.tables import as_table, matching_rows


@pytest.mark.parametrize(
    "X",
    [
        [1, 0],
        (1.0, 0.0),
        [[True], [False]],
        np.array([1, 0], dtype=object),
        pd.Series([1, 0], dtype="Int64"),
        pd.DataFrame({"a": [Decimal(1), Decimal(0)]}),
    ],
)
def test_any_kind_of_number_becomes_a_column_of_floats(X):
    values = as_table(X).values
    assert values.dtype == float and values.tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame({"a": 1, "b": [1, None]}, ["u", "v"]), "Column 'b' .* missing .* row 'v'"),
        (pd.Series([1, pd.NA], dtype="Int64", name="n"), "Column 'n' .* missing"),
        (pd.Series([np.inf], pd.to_datetime(["2008-10-15"])), "infinite value in row 2008-10-15"),
        ([[1, 2], [3, np.nan]], r"Column 1 \(counting from 0\) .* row 1 \(counting from 0\)"),
        ([1, None], "missing"),
        (np.ma.array([1, 2], mask=[0, 1]), "missing"),
        (pd.DataFrame({"size": ["1", "n/a"]}), "Column 'size' .* row 1 has 'n/a'"),
        (pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}), "Column 'day' .* not hold numbers"),
        (pd.DataFrame({"kind": pd.Categorical([1, 2])}), "Column 'kind'"),
        ([[1, "x"]], "Column 1 .* 'x'"),
        ([1e200, 1], "too large"),
        ([1j], "real numbers"),
        ([[1, 2], [3]], "same length"),
        ([], "empty"),
        (pd.DataFrame(columns=["a"]), "empty"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ("prices.csv", "type str"),
        (..., "type ellipsis"),
    ],
)
def test_bad_tables_are_refused_with_the_place_named(X, message):
    with pytest.raises(InputError, match=message):
        as_table(X)


def test_missing_values_can_be_allowed_but_infinity_never():
    assert np.isnan(as_table([1, np.nan], allow_missing=True).values[1, 0])
    with pytest.raises(InputError, match="infinite"):
        as_table([np.nan, np.inf], allow_missing=True)


def test_rows_are_matched_by_label_where_both_sides_have_labels():
    values = pd.Series([1, 2, 3], list("abc"))
    assert matching_rows(values, pd.Index(["c", "a"]), "y").tolist() == [3, 1]
    assert matching_rows(values, None, "y") is values
    assert matching_rows([1, 2], pd.Index(["c", "a"]), "y") == [1, 2]
    for index, fault in [("abd", "no row 'd'"), ("aab", "repeated labels")]:
        with pytest.raises(InputError, match=f"index of y .*{fault}"):
            matching_rows(values, pd.Index(list(index)), "y")
