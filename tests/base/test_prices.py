import numpy as np
import pandas as pd
import pytest

from course_utils import InputError
from course_utils.base.validation.prices import as_prices, periods_per_year

DAYS = pd.bdate_range("2020-01-01", periods=300)
RETURNS = pd.Series(np.random.default_rng(0).normal(0, 0.01, 300), DAYS, name="X")
PRICES = (1 + RETURNS).cumprod()


def test_prices_come_back_sorted_on_the_local_date_with_gaps_kept():
    given = pd.DataFrame({"X": PRICES, "Y": PRICES.iloc[10:]}).iloc[::-1].tz_localize("Asia/Tokyo")
    prices = as_prices(given)
    assert prices.index.equals(DAYS)
    assert prices.isna().sum().tolist() == [0, 10]


@pytest.mark.parametrize("index", [DAYS.date, DAYS.strftime("%Y-%m-%d"), DAYS.to_period("D")])
def test_dates_of_any_unambiguous_kind(index):
    assert as_prices(PRICES.set_axis(index)).index.tolist() == DAYS.tolist()


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (RETURNS, "'X' look like returns"),
        (1 + RETURNS, "'X' look like returns"),
        (PRICES.mask(DAYS == "2020-01-06", 0), "'X' has the price 0 on 2020-01-06"),
        (PRICES.mask(DAYS == "2020-01-06", np.inf), "price inf on 2020-01-06"),
        (PRICES.astype(str), "'X' does not hold numbers"),
        (PRICES.reset_index(drop=True), "dates as its index"),
        (PRICES.set_axis(DAYS.strftime("%d/%m/%Y")), "dates as its index"),
        (PRICES.iloc[[0, 0, 1]], "dated 2020-01-01"),
        (PRICES * np.nan, "every value is missing"),
    ],
)
def test_bad_prices_are_named(bad, message):
    with pytest.raises(InputError, match=message):
        as_prices(bad)


@pytest.mark.parametrize(
    ("step", "periods"), [("B", 252), ("D", 365), ("W", 52), ("BME", 12), ("QE", 4)]
)
def test_periods_per_year(step, periods):
    assert periods_per_year(pd.date_range("2000", periods=60, freq=step)) == periods


def test_intraday_and_spliced_calendars_are_refused():
    with pytest.raises(InputError, match="several prices a day"):
        periods_per_year(pd.date_range("2000", periods=60, freq="h"))
    with pytest.raises(InputError, match="from 2018-01-31"):
        periods_per_year(pd.date_range("2018", "2020", freq="ME").append(DAYS))
