"""Ambiguous files name the argument that settles them, and damaged ones the cell."""

import gzip

import numpy as np
import pandas as pd
import pytest

from course_utils import InputError, read_prices
from course_utils.base.validation.prices import periods_per_year
from course_utils.data import AmbiguousInput
from course_utils.data.readers import price_grid, sheet

DAYS = pd.bdate_range("2024-01-01", periods=100, name="Date")
STEPS = np.random.default_rng(1).normal(0, 0.01, (100, 5))
PRICES = pd.DataFrame(50 * np.exp(STEPS.cumsum(axis=0)), DAYS, list("ABCDE")).round(2)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="p.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


AMBIGUOUS = [
    (
        "Date,Close\n01/02/2024,10\n02/02/2024,11\n",
        "date_order",
        "dmy",
        {"2024-02-01": 10, "2024-02-02": 11},
    ),
    (
        "Date,Close\n01/02/2024,10\n02/02/2024,11\n",
        "date_order",
        "mdy",
        {"2024-01-02": 10, "2024-02-02": 11},
    ),
    (
        "Date,Close\n24/01/15,10\n24/01/16,11\n",
        "date_order",
        "ymd",
        {"2024-01-15": 10, "2024-01-16": 11},
    ),
    (
        "Date;Close\n2024-01-02;1.234\n2024-01-03;987\n",
        "decimal",
        ",",
        {"2024-01-02": 1234, "2024-01-03": 987},
    ),
    ('Date,Close\n2024-01-02,"1,234"\n', "decimal", ".", {"2024-01-02": 1234}),
    ('Date,Close\n2024-01-02,"1,234"\n', "decimal", ",", {"2024-01-02": 1.234}),
    ("Date,Bid,Ask\n2024-01-02,10,11\n", "column", "ask", {"2024-01-02": 11}),
    ("Date,Open,High,Low,Fin\n2024-01-02,10,12,9,11\n", "column", "Fin", {"2024-01-02": 11}),
    ("Date,Close (USD),Close (EUR)\n2024-01-02,10,9\n", "column", "Close (EUR)", {"2024-01-02": 9}),
    (
        "2024-01-02,10,12,9,11\n2024-01-03,11,13,9,12\n",
        "column",
        "column 5",
        {"2024-01-02": 11, "2024-01-03": 12},
    ),
    ("Date,Ticker,p,q\n2024-01-02,A,10,11\n", "column", "q", {"2024-01-02": 11}),
    (
        "Date,Close,Adj Close\n2024-01-02,10,\n2024-01-03,11,9\n",
        "column",
        "Close",
        {"2024-01-02": 10, "2024-01-03": 11},
    ),
    ("Date,Close\n2024-01-02,10\n2024-01-02,11\n", "duplicates", "first", {"2024-01-02": 10}),
    ("Date,Close\n2024-01-02,10\n2024-01-02,11\n", "duplicates", "last", {"2024-01-02": 11}),
    (
        "Date,Close\n2024-01-02 16:00,10\n2024-01-02 09:30,11\n",
        "duplicates",
        "last",
        {"2024-01-02": 10},
    ),
    (
        "Traded,Settled,Close\n2024-01-02,2024-01-04,10\n",
        "date_column",
        "Traded",
        {"2024-01-02": 10},
    ),
    (
        "When,Close\n45293,10\n45294,11\n",
        "date_column",
        "When",
        {"2024-01-02": 10, "2024-01-03": 11},
    ),
    ("Date,Close\n2024-01-14 15:00:00+00:00,10\n", "timezone", "Asia/Tokyo", {"2024-01-15": 10}),
    ("Fecha,Último\n2024-01-02,10\n".encode("cp1252"), "encoding", "cp1252", {"2024-01-02": 10}),
    ("Date\tClose\n2024-01-02\t10\n".encode("utf-16"), "encoding", "utf-16", {"2024-01-02": 10}),
]


@pytest.mark.parametrize(("content", "argument", "value", "expected"), AMBIGUOUS)
def test_an_ambiguous_file_names_what_settles_it(saved, content, argument, value, expected):
    with pytest.raises(AmbiguousInput, match=rf"^p\.csv: .* Pass {argument}="):
        read_prices(saved(content))
    prices = read_prices(saved(content), **{argument: value}).squeeze("columns")
    assert prices.rename(lambda day: str(day.date())).to_dict() == expected


def test_another_column_can_show_the_decimal_mark(saved):
    assert read_prices(saved("Datum;Schluss;%\n2024-01-02;1.234;0,5%\n")).iloc[0, 0] == 1234
    assert read_prices(saved("Date,Close\n2024-01-02,1.234\n")).iloc[0, 0] == 1.234


def test_bars_in_an_unknown_language_are_not_four_stocks(saved):
    close = PRICES["A"]
    opening = close.shift().bfill()
    bars = {
        "始値": opening,
        "高値": np.maximum(opening, close) + 0.1,
        "安値": np.minimum(opening, close) - 0.1,
        "終値": close,
    }
    path = saved(pd.DataFrame(bars).to_csv())
    with pytest.raises(
        AmbiguousInput, match="one stock's high, low, open and close.*column='終値'"
    ):
        read_prices(path)
    assert read_prices(path, column=list(bars)).shape == (100, 4)
    assert read_prices(saved(PRICES.to_csv())).shape == (100, 5)


def test_numbered_stocks_in_long_form_need_their_column_named(saved):
    long = PRICES.set_axis([11, 25, 37, 48, 59], axis="columns").rename_axis(columns="firm").stack()
    path = saved(long.rename("Close").to_csv())
    with pytest.raises(AmbiguousInput, match="ticker_column="):
        read_prices(path)
    np.testing.assert_array_equal(read_prices(path, ticker_column="firm"), PRICES)


def test_a_workbook_with_several_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as book:
        PRICES[["A"]].to_excel(book, sheet_name="Old")
        PRICES.to_excel(book, sheet_name="New", startrow=3, startcol=2)
    with pytest.raises(AmbiguousInput, match="several sheets: 'Old', 'New'. Pass sheet="):
        read_prices(tmp_path / "p.xlsx")
    np.testing.assert_array_equal(read_prices(tmp_path / "p.xlsx", sheet="new"), PRICES)


def rows(*changed):
    """Four days of one stock, with these rows in place of the second."""
    return "\n".join(
        [
            "Date,Close,Volume",
            "2024-01-02,10.5,7",
            *changed,
            "2024-01-04,12.5,7",
            "2024-01-05,13,7\n",
        ]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rows("2024-01-03,about 11,7"), "Row 3 of column 'Close' holds 'about 11', which is not a"),
        (rows("", "2024-01-03,#REF!,7"), "Row 4 of column 'Close' holds '#REF!'"),
        (rows('2024-01-03,"11,5",7'), "Row 3 .* '11,5', but the decimal mark of the other"),
        (rows("2024-01-03,11,5,7"), "Row 3 has more cells than the 3 of the header"),
        (rows("2024-02-30,11,7"), "Row 3 of column 'Date' holds '2024-02-30', which is not a date"),
        (rows("12345,11,7"), "Row 3 of column 'Date' holds '12345'"),
        (rows("Wednesday,11,7"), "Row 3 of column 'Date' holds 'Wednesday'"),
        (rows(",11,7"), "Row 3 of column 'Date' is empty, but the row has a price"),
        (rows().replace("2024-01-02", "2024-0102"), "Row 2 of column 'Date' holds '2024-0102'"),
        (rows().replace("2024-01-02", ""), "Row 2 of column 'Date' is empty"),
        (rows() + "2024-01-08,1", "Row 5 stops short"),
        (rows('2024-01-03,"11,7'), "Row 3|quote"),
        (rows("2024-01-03,0,7"), "has the price 0 on 2024-01-03"),
        (rows("2024-01-03,inf,7"), "has the price inf on 2024-01-03"),
        ("Date,Close\n2024-01-02,10,5\n2024-01-03,11,25\n", "Row 2 has more cells than the 2"),
        ("Date,Close\n13/01/2024,10\n14/01/2024,10\n01/15/2024,11\n", "Row 4 .* '01/15/2024'"),
        ("Date,A,A\n2024-01-02,10,11\n", "More than one column is named 'A'"),
        ("Date,Close,Close\n2024-01-02,10,11\n", "Several columns are called 'Close'"),
        ("Date,Ticker,Close\n2024-01-02,A,10\n2024-01-02,,11\n", "Row 3 .* has no ticker"),
        (PRICES.pct_change().to_csv(), "look like returns"),
        ((PRICES / PRICES.shift()).to_csv(), "look like returns"),
        (PRICES.pct_change()[1:].map("{:.2%}".format).to_csv(), "look like returns"),
        (PRICES.T.to_csv(), "Transpose it"),
        (PRICES.rename(lambda day: (day - pd.Timestamp(0)).days).to_csv(), "on weekends"),
        (rows("Date,Volume,Close"), "Row 3 .* a second table"),
        ("Date,Close\n2024-11-01,9\n2024-12-01,9\n15/01/2024,9\n", "swapped their day and month"),
        ("Date,AB,CD,Value\n2024-01-02,10,11,21\n", "may be any of 'Value', 'AB', 'CD'"),
        ("", "It is empty"),
        ("Date,Close\n", "No column holds dates"),
        ("Close\n10\n11\n", "one cell each"),
        ("<html><body>Too many requests</body></html>", "web page"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_prices(saved(content))


@pytest.mark.parametrize("name", ["p.xlsx", "p.parquet", "p.csv.gz", "p.zip"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(InputError, match=f"^{name}: .*cannot be"):
        read_prices(saved(PRICES.to_csv(), name))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "F"}, "No column is called 'F'. There are 'Date', 'A'"),
        ({"date_column": "A"}, "no dates|not a date"),
        ({"date_order": "day"}, "date_order must be one of"),
        ({"decimal": ";"}, "decimal must be one of"),
        ({"encoding": "latin-99"}, "no encoding called"),
        ({"timezone": "Tokyo"}, "no time zone"),
    ],
)
def test_bad_arguments(saved, options, message):
    with pytest.raises(InputError, match=message):
        read_prices(saved(PRICES.to_csv()), **options)


def test_missing_files_and_empty_or_clashing_folders(tmp_path, saved):
    with pytest.raises(InputError, match="no file at"):
        read_prices(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="holds no CSV"):
        read_prices(tmp_path)
    saved(PRICES.to_csv(), "old.csv")
    saved(PRICES.to_csv(), "new.csv")
    with pytest.raises(InputError, match="'A' is in both new.csv and old.csv"):
        read_prices(tmp_path)


@pytest.mark.parametrize(("rule", "periods"), [("W-FRI", 52), ("ME", 12)])
def test_weekly_and_monthly_prices_keep_their_calendar(saved, rule, periods):
    prices = read_prices(saved(PRICES.resample(rule).last().to_csv()))
    assert periods_per_year(prices.index) == periods


def test_size_limits(tmp_path, saved, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(1_000_000_001)
    with pytest.raises(InputError, match="more than 1,000,000,000 bytes"):
        read_prices(tmp_path / "huge.csv")
    (tmp_path / "huge.csv").unlink()
    with pytest.raises(InputError, match="more than 100,000 columns"):
        read_prices(saved("a," * 100_001))
    monkeypatch.setattr(sheet, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="more than 5,000 bytes once unpacked"):
        read_prices(saved(gzip.compress(b"a" * 6000), "p.csv.gz"))
    monkeypatch.setattr(price_grid, "MAX_VALUES", 5000)
    sparse = pd.DataFrame({"Ticker": [f"T{n}" for n in range(100)], "Close": 5.5}, DAYS)
    with pytest.raises(InputError, match="more than 5,000 prices"):
        read_prices(saved(sparse.to_csv()))


def test_text_in_another_encoding_is_refused_wherever_it_stands(tmp_path):
    rows = [f"{day:%Y-%m-%d},10.5,Acme" for day in pd.bdate_range("2000", periods=2000)]
    path = tmp_path / "late.csv"
    path.write_text("\n".join(["Date,Close,Name", *rows, "2020-01-02,11.5,Nestlé"]), "cp1252")
    with pytest.raises(InputError, match="not UTF-8.*encoding='cp1252'"):
        read_prices(path)
    assert read_prices(path, encoding="cp1252").iloc[-1, 0] == 11.5


def read_lines(tmp_path, *lines, **options):
    (tmp_path / "p.csv").write_text("\n".join(lines) + "\n")
    return read_prices(tmp_path / "p.csv", **options)


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (
            ["Date,Value,Growth,Quality", "2024-01-02,1.5,2.5,3.5"],
            {"Value": [1.5], "Growth": [2.5], "Quality": [3.5]},
        ),
        (["DATE,VALUE,GROWTH", "2024-01-02,1.5,2.5"], {"VALUE": [1.5], "GROWTH": [2.5]}),
        (['"Index","Z.Close","Z.Adjusted"', '"2024-01-02","2024-01-02",2.5,1.5'], {"Z": [1.5]}),
        (
            ["DATE,PERMNO,DLRET,PRC,VOL", "20200131,901,,9.5,40", "20200131,902,A,8.5,40"],
            {"901": [9.5], "902": [8.5]},
        ),
    ],
)
def test_labels_that_could_mislead(tmp_path, lines, wanted):
    assert read_lines(tmp_path, *lines).to_dict("list") == wanted


def test_times_are_not_tickers(tmp_path):
    rows = [f"2024-01-0{day},{hour}:00,{hour}.{day}" for day in (2, 3) for hour in (10, 11)]
    with pytest.raises(InputError, match="intraday"):
        read_lines(tmp_path, "Date,Time,Close", *rows)
    closes = read_lines(tmp_path, "Date,Time,Close", *rows, duplicates="last")
    assert closes["p"].tolist() == [11.2, 11.3]


def test_unquoted_thousands_in_some_rows_are_refused(tmp_path):
    with pytest.raises(InputError, match="Row 2 has more cells"):
        read_lines(tmp_path, "Date,Close", "2024-01-04,1,001.50", "2024-01-05,997.00")


@pytest.mark.parametrize("years", [range(1926, 2001), range(2000, 1919, -1), range(1990, 2025)])
def test_two_digit_years_make_one_history(tmp_path, years):
    prices = read_lines(tmp_path, "Date,Close", *(f"12/31/{y % 100:02},{y}.5" for y in years))
    assert prices.index.year.tolist() == sorted(years) == prices["p"].astype(int).tolist()
