"""Rosters, feature tables and sector lists, as people save them."""

import numpy as np
import pandas as pd
import pytest

from course_utils import InputError
from course_utils.data import (
    AmbiguousInput,
    NoHeader,
    read_cells,
    read_features,
    read_sectors,
    read_table,
)
from course_utils.data.readers.dated_columns import read_column

TABLE = pd.DataFrame(
    {
        "day": pd.bdate_range("2024-01-10", periods=6),
        "size": [1234.5, 2345.25, np.nan, 987.0, 1500.75, 3000.5],
        "ratio": [0.125, -0.5, 0.25, 1.125, 0.0, 2.5],
        "listed": [True, False, True, True, False, True],
        "move": ["up", "down", "up", "up", "down", "down"],
    }
)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize("separator", ",;\t|")
def test_cells_stay_text_and_keep_their_row_numbers(saved, separator):
    text = 'Class list\n\nid,name,email\n007,"Ng\nAnn",a@x\n,,\nNA, Bo \n'.replace(",", separator)
    cells = read_cells(saved(text))
    assert cells.to_dict("index") == {
        4: {"id": "007", "name": "Ng\nAnn", "email": "a@x"},
        6: {"id": "NA", "name": "Bo", "email": ""},
    }


def test_one_column_of_names_is_not_split_at_spaces(saved):
    assert read_cells(saved("full name\nAnn Ng\nBo Li\n"))["full name"].tolist() == [
        "Ann Ng",
        "Bo Li",
    ]


def test_the_caller_can_recognise_the_header(saved, tmp_path):
    path = saved("Course,Clustering\nid,name\n1,Ann\n")
    assert read_cells(path, is_header=lambda row: "id" in row).to_dict("list") == {
        "id": ["1"],
        "name": ["Ann"],
    }
    with pytest.raises(NoHeader, match="t.csv: .*starts with 'Course', 'Clustering'"):
        read_cells(path, is_header=lambda row: "email" in row)


def test_a_workbooks_whole_numbers_have_no_point(tmp_path):
    pd.DataFrame({"id": [20240001], "mark": [7.5]}).to_excel(tmp_path / "t.xlsx", index=False)
    assert read_cells(tmp_path / "t.xlsx").iloc[0].tolist() == ["20240001", "7.5"]


def test_a_byte_that_is_not_utf8_is_found_far_down(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"id,name\n" + b"1,Ann\n" * 5000 + b"2,Zo\xeb\n")
    with pytest.raises(AmbiguousInput, match="not UTF-8 text.*encoding='cp1252'"):
        read_cells(tmp_path / "t.csv")
    assert read_cells(tmp_path / "t.csv", encoding="cp1252").iloc[-1, 1] == "Zoë"


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1\u00a0234,5", 1234.5), ("1'234.5", 1234.5),
     ("12,34,567.5", 1234567.5), ("($1,234.50)", -1234.5), ("−0,5", -0.5), ("12.5%", 0.125),
     ("1,5E-03", 0.0015), ("+3", 3), ("1.234.567", 1234567)],
)  # fmt: skip
def test_number_styles(saved, cell, value):
    table = read_table(saved(f"a;b\n{cell};x\nn/a;y\n"))
    np.testing.assert_allclose(table["a"], [value, np.nan])


WAYS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "numbered.csv": lambda path: TABLE.to_csv(path),
    "german.csv": lambda path: TABLE.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "descending.csv": lambda path: TABLE[::-1].to_csv(path, index=False),
    "titled.csv": lambda path: path.write_text(
        f"Study\n\nwhen,what,,,result\n{TABLE.to_csv(index=False)}\nTotal,9068,3.5,4,\nA note\n"
    ),
    "xlsx": lambda path: TABLE.to_excel(path, startrow=2),
    "parquet": lambda path: TABLE.set_index("day").to_parquet(path),
}


@pytest.mark.parametrize("way", WAYS)
def test_features_come_in_date_order_however_they_were_saved(tmp_path, way):
    WAYS[way](tmp_path / f"t.{way}")
    table = read_features(tmp_path / f"t.{way}", "Move")
    assert list(table.X) == ["size", "ratio", "listed"]
    assert list(table.X.index) == list(table.y.index) == list(TABLE["day"])
    np.testing.assert_array_equal(table.X, TABLE[list(table.X)].astype(float))
    assert table.y.tolist() == TABLE["move"].tolist()


def test_whatever_is_left_out_is_said(saved):
    path = saved("id,a,b,c,town,void,y\n1,1.5,2,3,Ayr,,1\n2,2.5,3,4,Ely,,\n3,3.5,4,5,Rye,,0\n")
    table = read_features(path, "y", drop=["C"])
    assert table.X.to_dict("list") == {"a": [1.5, 3.5], "b": [2, 4]}
    assert table.y.to_dict() == {2: 1, 4: 0}
    assert table.notes == (
        "Left out (row numbers): 'id'.",
        "Left out (names, not categories): 'town'.",
        "Left out (empty): 'void'.",
        "Left out (no target): 1 row.",
    )


def test_numbers_as_column_names_and_months_as_dates(saved):
    table = read_features(saved("yyyymm,0,1,y\n202402,1.5,2,0.5\n202401,2.5,3,0.25\n"), "y")
    assert table.X.to_dict("list") == {"0": [2.5, 1.5], "1": [3, 2]}
    assert table.y.index[0] == pd.Timestamp("2024-01-31")


@pytest.mark.parametrize(
    ("late", "early", "column"),
    [("2024Q1", "2023Q4", None), ("Q1 2024", "Q4 2023", None), (2024, 2023, "when")],
)
def test_quarters_and_years_as_dates(saved, late, early, column):
    table = read_features(
        saved(f"when,a,b,y\n{late},1,2,0\n{early},3,4,1\n"), "y", date_column=column
    )
    assert table.y.index[0] == pd.Timestamp("2023-12-31")
    assert table.y.tolist() == [1, 0]


def test_an_index_level_is_a_feature(saved):
    assert list(read_features(saved("Index,b,y\n10.5,2,0\n11.5,3,1\n"), "y").X) == ["Index", "b"]


def test_two_typings_of_a_class_are_one_class(saved):
    path = saved("a,b,y\n1,2,up\n2,3,Up \n3,4,down\n4,5,up\n")
    assert read_features(path, "y").y.tolist() == ["up", "up", "down", "up"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,z\n1,2,0\n", "No column is called 'y'. There are 'a', 'b', 'z'"),
        ("a,a,y\n1,2,0\n", "More than one column is called 'a'"),
        ("a,b,y\n1,2,0\n2,oops,1\n3,4,0\n", "Row 3 of column 'b' holds 'oops'"),
        ("a,b,y\n1,2,0\n2,3,4,1\n", "Row 3 has more cells"),
        ("a,b,y\n1,2,0\n2,3,1\n3,4", "Row 4 stops short"),
        ("a,b,y\n1,x,0\n", "1 column of numbers"),
        ("a,b,y\n1,2,\n", "The target, 'y', is empty"),
        ("a,b,y\n", "no rows"),
        ("date,a,b,y\nweek 1,1,2,0\n", "'week 1', which is not a date"),
        ("a;b;y\n1.234;2;0\n", "decimal="),
        ("date,a,b,y\n01/02/2024,1,2,0\n", "date_order="),
        ("date,a,b,y\n2024-01-02,1,2,0\n,1,2,0\n2024-01-04,1,2,0\n", "Row 3 .* not a date"),
        ("from,to,a,b,y\n2024-01-02,2024-01-05,1,2,0\n", "date_column='from'"),
    ],
)
def test_a_bad_feature_table_names_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_features(saved(text), "y")


def test_sectors(saved):
    path = saved("Members\nSecurity;GICS Sector;Symbol\nAb;Energy;AB\nNa;Utilities;NA\nCd;;CD\n")
    assert read_sectors(path).to_dict() == {"AB": "Energy", "NA": "Utilities"}
    with pytest.raises(InputError, match="more than one sector for 'AB'"):
        read_sectors(saved("ticker,sector\nAB,Energy\nAB,Utilities\n"))
    with pytest.raises(InputError, match="needs a column Ticker and a column Sector"):
        read_sectors(saved("a,b\n1,2\n"))


@pytest.mark.parametrize("clock", ["", " 00:00:00-04:00", " 00:00:00+09:00", " 18:00:00-04:00"])
def test_a_column_by_date_keeps_the_clock_that_its_file_shows(tmp_path, clock):
    """As prices do. Moved to UTC, a day's value from New York would count from the next day."""
    days = ["2020-03-15", "2020-03-16", "2020-03-17"]
    path = tmp_path / "vix.csv"
    path.write_text("Date,Close\n" + "".join(f"{day}{clock},{day[-2:]}.5\n" for day in days))
    wanted = {pd.Timestamp(day + clock[:9]): float(f"{day[-2:]}.5") for day in days}
    assert read_column(path, "Close").to_dict() == wanted


def test_text_that_is_named_xls_is_read_as_text(tmp_path):
    path = tmp_path / "roster.xls"
    path.write_text("Username\tMark\nada\t7\n", encoding="utf-16")
    assert read_cells(path, encoding="utf-16").loc[2].tolist() == ["ada", "7"]


def test_a_table_of_firms_and_years_is_dated_by_its_years(tmp_path):
    years = np.tile(range(2015, 2021), 10)
    values = np.random.default_rng(0).normal(size=(60, 3))
    firms = pd.DataFrame(values, columns=["roe", "size", "ret"]).assign(Year=years)
    firms.to_csv(tmp_path / "firms.csv", index=False)
    table = read_features(tmp_path / "firms.csv", "ret")
    assert table.X.columns.tolist() == ["roe", "size"]
    assert table.X.index.year.tolist() == sorted(years)
