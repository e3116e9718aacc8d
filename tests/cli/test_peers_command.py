"""``course peers``, as a user runs it."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from course_utils import data, find_peers, hedge_portfolio, load_index, load_stocks
from tests.cli.commands import ODD, OUTPUTS, course, refusal, report

pytestmark = pytest.mark.usefixtures("scratch")


def test_peers_of_a_ragged_file_with_labels_and_report():
    prices = load_stocks().iloc[:400, :12].copy()
    prices.columns = [ODD, *prices.columns[1:]]
    prices.iloc[200:, 1] /= 2
    prices["NEW"] = prices.iloc[-10:, 2]
    prices.to_parquet("panel.parquet")
    data.load_sectors().to_csv("sectors.csv")
    printed = course(
        f"peers panel.parquet --by correlation -k 3 --of '{ODD}' --sectors sectors.csv {OUTPUTS}"
    )
    for part in ["Check: ", f"Nearest to {ODD}: ", "Agreement with sectors", "--splits keep"]:
        assert part in printed
    labels = pd.read_csv("labels.csv", index_col="ticker")
    assert list(labels.index) == [f"'{ODD}", *prices.columns[1:]]
    assert (
        labels["group"].dropna().tolist()
        == find_peers(prices, k=3, by="correlation").labels.tolist()
    )
    assert labels["left_out"].dropna().index.tolist() == ["NEW"]
    assert "2-for-1 split" in report(pictures=3)


def test_peers_with_a_market_features_and_hedges():
    prices = load_stocks().iloc[:300, :13]
    first, second, *_, last = prices.columns
    prices.to_csv("panel.csv")
    prices[last].to_csv("index.csv")
    pd.DataFrame({"Name": "x", "Symbol": prices.columns, "Size": range(13)}).to_csv(
        "f.csv", index=False
    )
    line = f"peers panel.csv --of {first},{second} --features f.csv --hedge --market"
    printed = course(f"{line} {last} {OUTPUTS}")
    assert course(f"{line} index.csv {OUTPUTS}") == printed
    for part in ["12 stocks", f"Nearest to {second}", "and 'Size'", "Out of sample", "'Name'"]:
        assert part in printed
    text = report(pictures=2)
    parts = ["The answer", f"Nearest to {first}", "How far to trust", "What to try", "Hedging with"]
    assert sorted(parts, key=text.index) == parts and "_" not in text
    assert "--of" in refusal("peers --hedge")


def test_features_are_matched_on_the_ticker_where_another_code_comes_first():
    rows = [f"US{n:010},{ticker},{n}\n" for n, ticker in enumerate(load_stocks().columns)]
    Path("sizes.csv").write_text("ISIN,Ticker,size\n" + "".join(rows))
    assert "not numbers): 'ISIN'" in course("peers --features sizes.csv")


def test_the_flag_that_a_side_file_asks_for_reaches_it_and_no_other():
    rows = [f"{ticker};{1 + n % 9},{n:03}\n" for n, ticker in enumerate(load_stocks().columns)]
    Path("sizes.csv").write_text("Ticker\tsize\n" + "".join(rows).replace(";", "\t"))
    load_index("2003")[:"2008"].to_csv("index.csv")
    line = "peers --features sizes.csv --market index.csv"
    assert "--decimal ," in refusal(line)
    assert "Peers among 54 stocks" in course(f"{line} --decimal ,")
    assert "--decimal is for reading a file" in refusal("peers --decimal ,")


def test_a_side_file_does_not_ask_for_a_flag_that_is_for_the_prices():
    index = load_index("2003")[:"2008"]
    pd.concat([index, 1.01 * index[:1]]).to_csv("index.csv")
    message = refusal("peers --market index.csv")
    assert "index.csv" in message and "--duplicates" not in message
    assert "There is no file" in refusal("peers --market missing.tsv")


@pytest.mark.slow
def test_with_no_argument_the_bundled_data_is_used():
    assert "54 stocks" in course(f"peers {OUTPUTS}")
    assert "54 stocks" in report(pictures=3)


@pytest.mark.slow
def test_a_real_file(outside):
    panel = shlex.quote(str(outside / "panel_471_2015_2020.csv.gz"))
    assert "471 stocks in 3 groups" in course(f"peers {panel} -k 3")


def test_the_answer_says_what_to_sell_and_when_there_is_no_peer():
    load_stocks().iloc[:, ::2].assign(**load_stocks()[["FDX", "UPS", "CL"]]).to_csv("panel.csv")
    printed = course(f"peers panel.csv --of FDX,CL --hedge {OUTPUTS}")
    answer = report(pictures=2).partition("How far to trust")[0]
    for text in (printed, answer):
        assert "For each 1 of FDX held, sell" in text and "of UPS" in text
        assert "no real peer" in text
    assert "course hedge" in refusal("peers --of FDX=60,UPS=40 --hedge")


@pytest.mark.parametrize(
    "table",
    [
        "Ticker,Value\nTXN,6000\nMU,4000\n",
        'Symbol,Name,Shares,Market Value\nTXN,Texas,10,"$6,000.00"\nmu,Micron,99,"$4,000.00"\n',
        "Ticker;Weight\nTXN;2500,0\nMU;4000,0\nTXN;3500,0\n",
    ],
)
def test_holdings_from_a_file_or_typed_give_the_librarys_hedge(table):
    Path("held.csv").write_text(table)
    wanted = hedge_portfolio(load_stocks(), {"TXN": 6000, "MU": 4000}, ["KLAC", "ALTR"])
    printed = course("hedge --holdings held.csv --using KLAC,ALTR")
    assert wanted.recommendation in printed
    note = "Columns of held.csv that were not used: 'Name', 'Shares'.\n"
    assert (note in printed) == ("Shares" in table)
    typed = course("hedge --holdings TXN=6000,MU=4000 --using KLAC --using ALTR")
    assert typed == printed.replace(note, "")


def test_the_page_on_a_portfolios_hedge_keeps_names_as_text():
    load_stocks().rename(columns={"KLAC": ODD}).to_csv("panel.csv")
    course("hedge panel.csv --holdings TXN=1 --market GIS --report report.html")
    assert f"of {ODD}" in report(pictures=1)


def test_holdings_that_cannot_be_read_are_refused():
    Path("held.csv").write_text("Ticker,Shares\nTXN,10\nMU,99\n")
    assert "not its number of shares" in refusal("hedge --holdings held.csv")
    Path("held.csv").write_text("TXN,6000\nMU,4000\n")
    assert "needs a header row" in refusal("hedge --holdings held.csv")
    assert "cannot read 'TXN'" in refusal("hedge --holdings TXN,MU")
    assert "cannot read '000'" in refusal("hedge --holdings TXN=6,000")
    assert "There is no file" in refusal("hedge --holdings missing.csv")
