"""The real yfinance code against made-up responses. No request leaves the process."""

import json
import os
from types import SimpleNamespace

import curl_cffi
import numpy as np
import pandas as pd
import pytest
import requests
import yfinance
from curl_cffi import requests as curl
from pyarrow import parquet
from typer.testing import CliRunner

from course_utils import InputError, data, download_prices, load_stocks
from course_utils.cli import app
from course_utils.data import DownloadError, large_us_stocks
from course_utils.data.yahoo import cache, download

DAYS = pd.bdate_range("2023-01-02", "2024-03-08")
NOW = pd.Timestamp("2024-03-08 12:00", tz="America/New_York")  # a Friday, in mid-session
ZONES = {"VOD.L": "Europe/London", "7203.T": "Asia/Tokyo"}
CLOSES = pd.Series(100 + np.arange(len(DAYS)) / 4, DAYS)


class MadeUpYahoo(curl.Session):
    """A session that answers by itself. yfinance 1.2 accepts only curl_cffi's kind."""

    def __init__(self):
        super().__init__()
        self.listed = dict.fromkeys(["AAPL", "MSFT", "BRK-B", "^GSPC", *ZONES], CLOSES)
        self.adjustment = 0.9
        self.limited = 0
        self.trouble = None
        self.charts = []
        self.faults = {}  # by symbol, what each of its next requests gets

    def request(self, method, url, params=None, **_):
        if isinstance(self.trouble, Exception):
            raise self.trouble
        if "/chart/" not in url:
            return reply(url, 404, "{}") if "finance/quote" in url else reply(url, 200, "made-up")
        symbol = url.rsplit("/", 1)[1]
        if self.faults.get(symbol):
            if isinstance(fault := self.faults[symbol].pop(), Exception):
                raise fault
            return reply(url, fault[0], json.dumps(fault[1]))
        if self.limited:
            self.limited -= 1
            return reply(url, 429, "Too Many Requests")
        if self.trouble:
            return reply(url, 200, self.trouble)
        if symbol not in self.listed:
            error = {"code": "Not Found", "description": "No data found"}
            return reply(url, 404, json.dumps({"chart": {"result": None, "error": error}}))
        if "period1" in params:
            self.charts.append(symbol)
        return reply(url, 200, json.dumps(self.chart(symbol, params)))

    def get(self, url, **options):
        return self.request("GET", url, **options)

    def chart(self, symbol, params):
        zone, closes = ZONES.get(symbol, "America/New_York"), self.listed[symbol]
        opens = (closes.index + pd.Timedelta(hours=8, minutes=30)).tz_localize(zone)
        stamps = opens.as_unit("s").asi8
        kept = (stamps >= params.get("period1", 0)) & (stamps < params.get("period2", 2**40))
        prices = closes[kept].tolist()
        quote = dict.fromkeys(["open", "high", "low", "close"], prices)
        meta = {
            "currency": "USD",
            "instrumentType": "EQUITY",
            "exchangeTimezoneName": zone,
            "priceHint": 2,
            "validRanges": ["1d", "1mo", "max"],
        }
        indicators = {
            "quote": [quote | {"volume": [1000] * len(prices)} if prices else {}],
            "adjclose": [{"adjclose": [price * (self.adjustment or 1) for price in prices]}],
        }
        if self.adjustment is None:
            del indicators["adjclose"]
        result = {"meta": meta, "timestamp": stamps[kept].tolist(), "indicators": indicators}
        return {"chart": {"result": [result], "error": None}}


def reply(url, status, text):
    response = requests.Response()
    response.url, response.status_code, response._content = url, status, text.encode()
    return response


@pytest.fixture
def world(monkeypatch, tmp_path):
    def never(*_, **__):
        pytest.fail("a real session was used")

    monkeypatch.setattr(curl_cffi.Curl, "perform", never)
    monkeypatch.setattr(requests.Session, "send", never)
    # yfinance keeps one session, its answers and the exchanges' zones for the whole process.
    forgetful = SimpleNamespace(lookup=lambda _: None, store=lambda *_: None)
    monkeypatch.setattr(yfinance.data.SingletonMeta, "_instances", {})
    monkeypatch.setattr(yfinance.cache, "get_tz_cache", lambda: forgetful)
    monkeypatch.setattr(yfinance.cache, "get_cookie_cache", lambda: forgetful)
    monkeypatch.setattr(yfinance.base, "_tz_info_fetch_ctr", 0)
    world = SimpleNamespace(yahoo=MadeUpYahoo(), now=NOW, waits=[], cache=tmp_path / "cache")
    monkeypatch.setattr(download, "_now", lambda: world.now)
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=world.waits.append))
    world.download = lambda *arguments, **options: download_prices(
        *arguments, session=world.yahoo, cache=world.cache, **options
    )
    return world


def test_adjusted_closes_in_the_order_and_spelling_given(world):
    prices = world.download(["MSFT", "BRK.B", "aapl", "VOD.L", "AAPL"], "2023-02-01", "2023-03-31")
    assert list(prices) == ["MSFT", "BRK.B", "aapl", "VOD.L"]
    assert world.yahoo.charts == ["MSFT", "BRK-B", "AAPL", "VOD.L"]
    assert list(prices.index) == list(pd.bdate_range("2023-02-01", "2023-03-31"))
    for ticker in prices:
        np.testing.assert_allclose(prices[ticker], 0.9 * CLOSES["2023-02":"2023-03"])


def test_no_start_means_the_whole_history_without_the_unfinished_day(world):
    assert list(world.download("^GSPC").index) == list(DAYS[:-1])


def test_each_exchange_keeps_its_own_calendar(world):
    prices = world.download("7203.T, AAPL", 2024)  # in Tokyo, Friday is over
    assert list(prices.index) == list(DAYS[DAYS >= "2024"])
    assert prices.iloc[-1].isna().tolist() == [False, True]


def test_a_year_as_the_end_includes_all_of_it(world):
    assert world.download("AAPL", "2023", "2023").index[-1] == pd.Timestamp("2023-12-29")


@pytest.mark.parametrize(
    ("ticker", "symbol"),
    [("BRK.B", "BRK-B"), ("bf/b", "BF-B"), ("BT.A.L", "BT-A.L"), ("REI.UN.TO", "REI-UN.TO")]
    + [(same, same) for same in ["VOD.L", "7203.T", "BMW.F", "SAP.DE", "EURUSD=X", "BRK-B"]],
)
def test_share_classes_take_a_dash_and_exchanges_keep_their_dot(ticker, symbol):
    assert download.yahoo_symbol(ticker) == symbol


def test_every_failed_ticker_is_named_and_the_rest_are_cached(world):
    world.yahoo.listed["OLD"] = CLOSES[:"2023-03"]
    bad = ["NOPE", "OLD", "GONE", "NIL"]
    with pytest.raises(DownloadError, match="4 of 6 tickers failed. 'NOPE'.*delisted") as error:
        world.download([bad[0], "AAPL", *bad[1:], "MSFT"], "2024")
    assert list(error.value.failures) == bad
    assert all(repr(ticker) in str(error.value) for ticker in bad)
    world.yahoo.charts.clear()
    assert world.download("AAPL MSFT", "2024").shape[1] == 2
    assert world.yahoo.charts == []
    assert yfinance.config.debug.hide_exceptions


def test_dates_before_a_listing_are_an_error(world):
    with pytest.raises(DownloadError, match="'AAPL': Yahoo has no prices for those dates"):
        world.download("AAPL", "2001", "2002")


def test_a_negative_adjusted_close_is_refused(world):
    world.yahoo.adjustment = -1
    with pytest.raises(DownloadError, match="not positive"):
        world.download("AAPL", "2024")


def test_a_rate_limit_is_waited_out(world):
    world.yahoo.limited = 4  # yfinance itself asks twice each time
    assert len(world.download("AAPL", "2024")) == 49
    assert world.waits == [0, 2, 8]


def test_a_lasting_rate_limit_ends_the_download(world):
    world.yahoo.limited = 1000
    with pytest.raises(DownloadError, match="'AAPL', 'MSFT': Yahoo is limiting requests"):
        world.download("AAPL MSFT", "2024")
    assert world.waits == [0, *download.WAITS]


@pytest.mark.parametrize(
    "trouble", [curl.exceptions.ConnectionError("no route"), "<html>Will be right back</html>"]
)
def test_an_outage_is_named_at_once_and_does_not_outlast_itself(world, trouble):
    world.yahoo.trouble = trouble
    with pytest.raises(DownloadError, match="'AAPL', 'MSFT': no usable answer from Yahoo"):
        world.download("AAPL MSFT", "2024")
    assert world.waits == [0]
    world.yahoo.trouble = None
    assert world.download("AAPL MSFT", "2024").shape == (49, 2)


TIMEOUT = curl.exceptions.Timeout("timed out")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (TIMEOUT, "in time"),
        ((500, {"chart": {"result": None, "error": {"description": "Internal"}}}), "error 500"),
        ((401, {"finance": {"error": {"description": "Invalid Crumb"}}}), "error 401"),
    ],
)
def test_a_fault_is_named_and_costs_only_its_own_ticker(world, fault, cause):
    world.yahoo.faults["AAPL"] = [fault] * 99
    with pytest.raises(DownloadError, match=f"1 of 2 .*'AAPL': [^?]*{cause}[^?]*$"):
        world.download("AAPL MSFT", "2024")
    assert world.yahoo.charts == ["MSFT"]


def test_timeouts_in_a_row_end_the_download(world):
    world.yahoo.trouble = TIMEOUT
    with pytest.raises(DownloadError, match="6 of 6.*in time"):
        world.download("A B C D E F")
    assert world.waits.count(download.WAITS[0]) == download.MAX_FAULTS


def test_plain_closes_are_not_passed_on_as_adjusted(world):
    world.yahoo.adjustment = None
    with pytest.raises(DownloadError, match="not adjusted"):
        world.download("AAPL", "2024")


def test_a_report_is_finished_despite_a_timeout_and_keeps_a_crash(world, monkeypatch, tmp_path):
    prices = load_stocks().iloc[: len(DAYS), :6].set_axis(DAYS).set_axis([*"ABCDEF"], axis=1)
    prices.iloc[200:, 0] /= 2
    world.yahoo.listed, world.yahoo.faults = dict(prices.items()), {"B": [TIMEOUT]}
    monkeypatch.setattr(data, "download_prices", world.download)
    line = ["peers", "--tickers", "A,B,C,D,E,F", "--start", "2023", "--of", "A", "--hedge"]
    result = CliRunner().invoke(app, [*line, "--report", str(tmp_path / "page.html")])
    assert result.exit_code == 0 and "split-like" not in result.output
    assert "Nearest to A" in (tmp_path / "page.html").read_text()


def test_yfinance_still_has_the_private_cache_that_a_failure_clears(world):
    world.download("AAPL", "2024")
    remembered = yfinance.data.YfData.cache_get.cache_info
    assert remembered().currsize > 0
    with pytest.raises(DownloadError):
        world.download("NOPE", "2024")
    assert remembered().currsize == 0


def test_the_cache_serves_the_same_day_and_any_later_start(world):
    fresh = world.download("AAPL", "2023-06")
    pd.testing.assert_frame_equal(world.download("AAPL", "2023-06"), fresh)
    pd.testing.assert_frame_equal(world.download("AAPL", "2024"), fresh.loc["2024":])
    assert world.yahoo.charts == ["AAPL"]
    assert world.download("AAPL", "2023").index[0] == DAYS[0]
    world.download("AAPL", "2023", refresh=True)
    assert world.yahoo.charts == ["AAPL"] * 3


@pytest.mark.parametrize("end", [None, "2023-12-31"])
def test_after_a_dividend_the_whole_history_is_replaced(world, end):
    world.download("AAPL", "2023", end)
    world.now += pd.Timedelta(days=1)
    world.yahoo.adjustment = 0.8
    np.testing.assert_allclose(world.download("AAPL", "2023", end)["AAPL"], 0.8 * CLOSES[:end])


def test_yesterdays_history_is_not_served_when_offline(world):
    world.download("AAPL", "2023")
    world.now += pd.Timedelta(days=1)
    world.yahoo.trouble = curl.exceptions.ConnectionError("no route")
    with pytest.raises(DownloadError, match="online"):
        world.download("AAPL", "2023")


def test_a_damaged_or_newer_cache_file_is_downloaded_again(world, monkeypatch):
    fresh = world.download("AAPL", "2024")
    (file,) = world.cache.iterdir()
    assert json.loads(parquet.read_schema(file).metadata[b"course"])["format"] == 1
    file.write_bytes(file.read_bytes()[:100])
    pd.testing.assert_frame_equal(world.download("AAPL", "2024"), fresh)
    monkeypatch.setattr(cache, "FORMAT", 0)
    world.download("AAPL", "2024")
    assert len(world.yahoo.charts) == 3


def test_a_failed_write_keeps_the_old_file_and_the_download(world, monkeypatch):
    world.download("AAPL", "2024")
    (file,) = world.cache.iterdir()
    before = file.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(UserWarning, match="not being cached.*No space"):
        assert len(world.download("AAPL", "2023")) == len(DAYS) - 1
    assert list(world.cache.iterdir()) == [file]
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[]], "at least one ticker"),
        ([["prices/a.csv"]], "is not a ticker"),
        ([[None]], "is not a ticker"),
        (["AAPL", "01/02/2020"], "start must be like"),
        (["AAPL", "2020", "2021-13-01"], "end must be like"),
        (["AAPL", "2021", "2020"], "is after the end"),
        ([["A"] * 10_001], "more than 10,000 tickers"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(world, arguments, message):
    with pytest.raises(InputError, match=message):
        world.download(*arguments)
    assert world.waits == []


def test_the_list_of_large_stocks_matches_the_index(outside):
    members = pd.read_csv(outside / "sp500_constituents.csv", index_col="Symbol")["GICS Sector"]
    stocks = large_us_stocks()
    assert (len(stocks), stocks.nunique()) == (54, 11)
    assert stocks.to_dict() == members[stocks.index].to_dict()
