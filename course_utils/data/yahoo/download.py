"""Adjusted daily closes from Yahoo Finance, through yfinance."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs
from tqdm import tqdm

from ...base.errors import InputError
from ...base.validation.periods import Day, first_and_last
from ...base.validation.prices import as_prices
from ...base.words import count, name, names
from ..adjusted import mark_adjusted
from ..errors import check_size
from .cache import History, load_history, store_history

MAX_TICKERS = 10_000
WAITS = (2, 8, 30)  # seconds before each new try after a rate limit
MAX_FAULTS = 3  # tickers in a row that time out or get an error, before the rest are given up
_NO_PRICES = "Yahoo has no prices for those dates"


class DownloadError(InputError):
    """Some tickers could not be downloaded. ``failures`` gives the reason for each.

    Examples
    --------
    >>> try:
    ...     prices = download_prices(["KO", "XOM"], "2020")
    ... except DownloadError as error:
    ...     print("Failed:", list(error.failures))
    """

    failures: dict[str, str]


class _NoPrices(Exception):
    """Yahoo answered, but with nothing for this ticker."""


class _NoService(Exception):
    """Yahoo did not answer, so the remaining tickers would fare no better."""


class _Fault(Exception):
    """A request timed out or got an error, which says nothing about the ticker or the next one."""


class _Recorder:
    """Stands in for a Ticker's private client, to keep Yahoo's last reply about prices.

    yfinance reports a server error as a missing ticker, and plain closes as adjusted ones.
    """

    def __init__(self, client: Any) -> None:
        self.client = client
        self.status = 200
        self.text = ""

    def __getattr__(self, attribute: str) -> Any:
        found = getattr(self.client, attribute)

        def recorded(url: str, *arguments: Any, **options: Any) -> Any:
            reply = found(url, *arguments, **options)
            if "/chart/" in url:
                self.status = reply.status_code
                self.text = reply.text
            return reply

        if attribute in ("get", "cache_get"):
            return recorded
        return found


def download_prices(
    tickers: str | Iterable[str],
    start: Day = None,
    end: Day = None,
    *,
    refresh: bool = False,
    progress: bool = True,
    cache: str | Path | None = None,
    session: Any = None,
) -> pd.DataFrame:
    """Download daily closes, adjusted for splits and dividends, from Yahoo Finance.

    Today's price is left out, because it may not be a close yet. Each history is kept on disk
    until the day ends at its exchange, so asking again costs nothing.

    Parameters
    ----------
    tickers
        Such as ``["AAPL", "BRK.B", "VOD.L"]`` or ``"AAPL MSFT"``.
    start, end
        Both included, as ``"2020"``, ``"2020-03"`` or ``"2020-03-31"``. By default, all there is.
    refresh
        Download again what is in the cache.
    cache
        The cache's folder. By default, one of the user's own.
    session
        An HTTP session for yfinance to use.

    Returns
    -------
    DataFrame of shape (dates, tickers)
        As from :func:`read_prices`, with the tickers spelt and ordered as given.

    Raises
    ------
    DownloadError
        Naming every ticker that failed, and why. The others stay in the cache.

    Examples
    --------
    >>> prices = download_prices(["KO", "XOM"], "2020", "2023")
    >>> prices.columns.tolist(), str(prices.index[-1].date())
    (['KO', 'XOM'], '2023-12-29')
    """
    symbols = _symbols(tickers)
    first, last = first_and_last(start, end)
    if cache is None:
        cache = platformdirs.user_cache_path("clustering-course", appauthor=False) / "yahoo"
    folder = Path(cache).expanduser()
    closes = {}
    failures = {}
    outage = ""
    faults = 0
    with tqdm(symbols, "Yahoo", unit="ticker", disable=not progress, delay=1, leave=False) as bar:
        for ticker in bar:
            history = None
            if not refresh:
                history = load_history(folder, symbols[ticker])
            try:
                if history is None or not history.serves(first, _now()):
                    if outage:
                        raise _NoService(outage)
                    history = _fetch(symbols[ticker], first, session)
                    faults = 0
                    store_history(folder, symbols[ticker], history)
                closes[ticker] = history.closes.loc[first:last]
                if closes[ticker].empty:
                    raise _NoPrices(_NO_PRICES)
            except _NoPrices as problem:
                failures[ticker] = str(problem)
            except _Fault as problem:
                failures[ticker] = str(problem)
                faults = faults + 1
                if faults >= MAX_FAULTS:
                    outage = str(problem)
            except _NoService as problem:
                failures[ticker] = outage = str(problem)
    if failures:
        raise _failure(failures, len(symbols))
    prices = pd.concat(closes, axis="columns", sort=True)
    dates = pd.DatetimeIndex(prices.index.to_numpy("M8[us]"), name="date")
    return mark_adjusted(as_prices(prices.set_axis(dates)), closes)


def yahoo_symbol(ticker: str) -> str:
    """Yahoo's spelling: a share class takes a dash (``BRK-B``), an exchange a dot (``VOD.L``)."""
    share_class = r"^([A-Z]{1,5})[./ ]([ABCU]|UN)(?=$|\.[A-Z]{1,2}$)"
    return re.sub(share_class, r"\1-\2", ticker.strip().upper())


def _symbols(tickers: str | Iterable[str]) -> dict[str, str]:
    """Yahoo's symbol for each ticker, leaving out repeats."""
    if isinstance(tickers, str):
        tickers = re.findall(r"[^\s,;]+", tickers)
    given = list(tickers)
    if not given:
        raise InputError("Name at least one ticker, such as 'SPY'.")
    check_size(len(given), MAX_TICKERS, "tickers")
    spellings: dict[str, str] = {}
    for ticker in given:
        symbol = yahoo_symbol(ticker) if isinstance(ticker, str) else ""
        if not re.fullmatch(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,31}", symbol):
            raise InputError(f"{name(ticker)} is not a ticker like 'AAPL', 'VOD.L' or '^GSPC'.")
        spellings.setdefault(symbol, ticker.strip())
    return {ticker: symbol for symbol, ticker in spellings.items()}


def _now() -> pd.Timestamp:
    return pd.Timestamp.now("UTC")


def _fetch(symbol: str, start: pd.Timestamp | None, session: Any) -> History:
    asked = _now()
    try:
        bars = _bars(symbol, start, session)
    except _Fault:
        time.sleep(WAITS[0])
        bars = _bars(symbol, start, session)
    closes = bars["Adj Close"].dropna()
    if closes.empty:
        raise _NoPrices(_NO_PRICES)
    fetched = asked.tz_convert(closes.index.tz)
    closes.index = closes.index.tz_localize(None).normalize()
    closes = closes[closes.index < pd.Timestamp(fetched.date())]
    if (closes <= 0).any():
        bad = closes.index[closes <= 0][-1]
        raise _NoPrices(f"Yahoo's adjusted close of {name(bad)} is not positive; start later")
    return History(closes, start, fetched)


def _bars(symbol: str, start: pd.Timestamp | None, session: Any) -> pd.DataFrame:
    """Daily bars up to now.

    No end is sent, because yfinance answers a request that ends in the past from memory,
    however old the answer is.
    """
    import yfinance
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    # Noon of the day before exists in every zone, which midnight does not when clocks change.
    span = {"period": "max"}
    if start is not None:
        span = {"start": start - pd.Timedelta(hours=12)}
    debug = yfinance.config.debug
    for wait in (0, *WAITS):
        time.sleep(wait)
        # By default yfinance logs its errors and returns an empty table.
        hidden = debug.hide_exceptions
        debug.hide_exceptions = False
        last = _Recorder(None)
        try:
            ticker = yfinance.Ticker(symbol, session=session)
            last.client = getattr(ticker, "_data", None)
            ticker._data = last
            bars = ticker.history(**span, auto_adjust=False, actions=False)
        except YFRateLimitError:
            continue
        except Exception as error:
            # yfinance would repeat a bad answer from memory, and has no public way to forget it.
            with suppress(AttributeError):
                yfinance.data.YfData.cache_get.cache_clear()
            status = getattr(getattr(error, "response", None), "status_code", None)
            if last.status >= 400:
                status = last.status
            elif not status:
                status = 200
            # yfinance can fail while handling a timeout, which is then the context.
            if any("Timeout" in type(e).__name__ for e in (error, error.__context__)):
                raise _Fault("Yahoo did not answer in time; try again") from error
            if status >= 500 or status in (401, 403):
                cause = f"Yahoo answered with error {status}; try again, or upgrade yfinance"
                raise _Fault(cause) from error
            if isinstance(error, YFTickerMissingError) or status in (400, 404):
                raise _NoPrices(f"{_NO_PRICES}; misspelt or delisted?") from error
            if isinstance(error, KeyError | TypeError | IndexError):
                raise _NoPrices("Yahoo's answer holds no prices; misspelt or delisted?") from error
            cause = f"no usable answer from Yahoo ({type(error).__name__}); are you online?"
            raise _NoService(cause) from error
        finally:
            debug.hide_exceptions = hidden
        if len(bars) and last.text and '"adjclose"' not in last.text:
            raise _NoPrices("Yahoo sent closes that are not adjusted; try again later")
        return bars
    raise _NoService("Yahoo is limiting requests; try again in some minutes")


def _failure(failures: dict[str, str], asked: int) -> DownloadError:
    lines = []
    for reason in dict.fromkeys(failures.values()):
        tickers = [ticker for ticker in failures if failures[ticker] == reason]
        if not reason.endswith("?"):
            reason += "."
        lines.append(f"{names(tickers, 60)}: {reason}")
    error = DownloadError(f"{len(failures)} of {count(asked, 'ticker')} failed. {' '.join(lines)}")
    error.failures = failures
    return error
