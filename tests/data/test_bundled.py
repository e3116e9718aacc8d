import pandas as pd
import pytest

from course_utils import data
from course_utils.base.errors import InputError


def test_index_has_the_closes_of_well_known_days():
    index = data.load_index()
    assert index.index[0] == pd.Timestamp("2005-01-03")
    assert index["2009-03-09"] == 676.53
    assert index["2020-03-23"] == 2237.40
    assert data.load_index(None).index[0].year == 1990


def test_undated_stocks_line_up_with_the_index():
    average = data.load_raw_stocks().pct_change().mean(axis=1)
    assert average.corr(data.load_index(None).pct_change()) == pytest.approx(0.968, abs=0.001)


def test_the_233_are_exactly_those_without_a_big_move():
    raw = data.load_raw_stocks()
    assert raw.shape == (1258, 452)
    pd.testing.assert_frame_equal(
        data.load_stocks(233), raw.loc[:, raw.pct_change().abs().max() < 0.18]
    )


def test_the_54_follow_the_sectors_of_the_233():
    sectors = data.load_sectors()
    few, many = (sectors[data.load_stocks(size).columns].value_counts() for size in (54, 233))
    assert few.sum() == 54
    assert (few.sub(many * 54 / 233, fill_value=0).abs() < 1).all()


def test_monthly_figures_are_fractions_at_month_ends():
    monthly = data.load_monthly()
    assert monthly.index.is_month_end.all()
    assert monthly.loc["1987-10-31", "market_excess"] == pytest.approx(-0.232, abs=0.001)
    assert (monthly.baa > monthly.aaa).all()


def test_other_sets_are_whole():
    assert data.load_long_stocks().notna().all().sum() == 20
    X, y = data.load_breast_cancer()
    assert (X.shape, y.sum()) == ((569, 30), 357)


def test_an_unknown_size_names_the_choices():
    with pytest.raises(InputError, match="54 or 233"):
        data.load_stocks(452)


@pytest.mark.parametrize("load", [data.load_stocks, data.load_raw_stocks, data.load_monthly])
def test_changing_a_loaded_table_leaves_the_next_one_whole(load):
    table = load()
    whole = table.copy()
    table.iloc[:] = 0
    table.index.name = table.columns.name = "changed"
    pd.testing.assert_frame_equal(load(), whole)
