"""A file of holdings gives the right values, or a message that names the cause."""

import pandas as pd
import pytest

from course_utils import InputError
from course_utils.data.readers.holdings_files import read_holdings


@pytest.fixture
def read(tmp_path):
    def values(table):
        path = tmp_path / "held.csv"
        path.write_text(table.replace("|", "\n") + "\n", encoding="utf-8")
        return read_holdings(path)[0].to_dict()

    return values


@pytest.mark.parametrize(
    "table",
    [
        "Ticker,Value|TXN,60|MU,-40",
        ",weight|TXN,60|MU,-40",
        "My shares||Market Value,20|Symbol,Market Value|TXN,60|MU,(40)|Total,20|Prices are delayed",
        "Symbol,Market Value|TXN,60|MU,-40|Account Total,20",
        "Ticker,Side,Value|TXN,Long,60|MU,Short,-40",
        "Ticker,Short,Value|TXN,0,60|MU,1,-40",
        "Ticker,Quantity,Price,Value,Weight,Gain|TXN,3,20,60,0.6,-5|MU,-4,10,-40,-0.4,2",
        "Symbol;Stück;Kurs;Kurswert;Währung|TXN;3;20,0;60,00 €;EUR|MU;-4;10,0;-40,00 €;EUR",
        "Ticker,Currency,Value (USD)|TXN,USD,60|MU,EUR,-40",
        "Ticker,Currency,Weight|TXN,USD,60|MU,EUR,-40",
        "Date,Ticker,Value|2024-01-31,TXN,$60|2024-01-31,MU,-40",
    ],
)
def test_the_values_are_read(read, table):
    assert read(table) == {"TXN": 60, "MU": -40}


def test_tickers_stay_as_they_are_written(read):
    assert read("Ticker,Value|0700,1|NA,2|SUM,3") == {"0700": 1, "NA": 2, "SUM": 3}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("TXN,60|MU,40", "starts with 'TXN', '60'. It needs a header row"),
        ("Ticker,Side,Value|TXN,Long,60|MU,Short,40", "Row 3 of column 'Side' holds 'Short'"),
        ("Ticker,Side,Value|TXN,Long,-60|MU,Short,-40", "Row 2 of column 'Side' holds 'Long'"),
        ("Ticker,L/S,Value|TXN,L,60|MU,S,40", "'L/S' holds 'S'"),
        ("Ticker,Direction,Value|TXN,1,60|MU,-1,40", "'Direction' holds '-1'"),
        ("Ticker,Is short,Value|TXN,0,60|MU,1,40", "'Is short' holds '1'"),
        ("Ticker,Type,Value|TXN,Cash,60|MU,SELL SHORT,40", "'Type' holds 'SELL SHORT'"),
        ("Ticker,Qty,Value|TXN,3,60|MU,-4,40", "'Qty' holds '-4'. The sign"),
        ("Ticker,Stück,Value|TXN,3,60|MU,(4),40", "'Stück' holds"),
        ("Ticker,Weight,Value|TXN,60%,60|MU,-40%,40", "'Weight' holds '-40%'"),
        ("Ticker,Value,Ccy|TXN,60,USD|MU,40,HKD", "several currencies: 'HKD', 'USD'"),
        ("Ticker,Value,In|TXN,60,USD|MU,40,JPY", "several currencies"),
        ("Ticker,Value|TXN,$60|MU,€40", "mixes units"),
        ("Ticker,Weight|TXN,60%|MU,40", "mixes units"),
        ("Ticker,Stück|TXN,3|MU,4", "not its number of shares"),
        ("Ticker,Price|TXN,20|MU,10", "or its price"),
        ("Ticker,Quantity,Price|TXN,3,20|MU,4,10", "Its columns are 'Ticker', 'Quantity', 'Price'"),
        ("Ticker,Amount|TXN,3|MU,4", "one column Value or Weight"),
        ("Ticker,Value,Market Value|TXN,3,60|MU,4,40", "one column Value or Weight"),
        ("Value,Name|60,Texas|40,Micron", "a column Ticker"),
        ("Ticker,Type,Value|TXN,Stock,60|TXN,Put,4", "derivative"),
        ("Date,Ticker,Value|2024-01-31,TXN,60|2024-02-29,TXN,62", "holdings of one date"),
        ("Ticker,Value|TXN,60|MU,", "Row 3 of column 'Value' is empty"),
        ("Ticker,Value|TXN,60|,40|MU,1", "Row 3 of column 'Ticker' is empty"),
        ("Ticker,Value|TXN,much|MU,little", "Row 2 of column 'Value' holds 'much'"),
    ],
)
def test_what_would_be_misread_is_refused(read, table, cause):
    with pytest.raises(InputError, match=f"held.csv.*{cause}"):
        read(table)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_other_formats_are_checked_alike(tmp_path, suffix):
    path = tmp_path / f"held.{suffix}"
    table = pd.DataFrame({"Ticker": ["TXN", "MU"], "Qty": [3.0, -4.0], "Value": [60.0, -40.0]})
    write = pd.DataFrame.to_excel if suffix == "xlsx" else pd.DataFrame.to_parquet
    write(table, path, index=False)
    assert read_holdings(path)[0].to_dict() == {"TXN": 60, "MU": -40}
    write(table.assign(Value=[60.0, 40.0]), path, index=False)
    with pytest.raises(InputError, match="'Qty' holds '-4'"):
        read_holdings(path)
