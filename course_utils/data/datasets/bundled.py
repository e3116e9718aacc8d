"""The real data sets that ship with the course. ``sets/NOTICE.md`` has their licences."""

from functools import cache
from pathlib import Path
from typing import Literal

import pandas as pd

from ...base.errors import InputError
from ..adjusted import mark_adjusted

SETS = Path(__file__).parents[1] / "sets"
_LARGE_STOCKS = {
    "Communication Services": "DIS GOOGL META NFLX VZ",
    "Consumer Discretionary": "AMZN HD MCD NKE TSLA",
    "Consumer Staples": "COST KO PEP PG WMT",
    "Energy": "COP CVX EOG SLB XOM",
    "Financials": "BAC BRK.B GS JPM V WFC",
    "Health Care": "ABBV JNJ LLY MRK PFE UNH",
    "Industrials": "BA CAT DE LMT UNP",
    "Information Technology": "AAPL AVGO CSCO MSFT NVDA ORCL",
    "Materials": "APD FCX SHW",
    "Real Estate": "AMT O PLD SPG",
    "Utilities": "AEP DUK NEE SO",
}


def load_index(start: str | None = "2005") -> pd.Series:
    """Daily closes of the S&P 500 index, from ``start`` to December 2022.

    ``start=None`` begins in 1990. The index leaves out dividends, so its returns are about
    two points a year below an investor's.

    Examples
    --------
    >>> float(load_index().loc["2020-03-23"])
    2237.4
    """
    return _dated("sp500_index.csv.gz").loc[start:, "SP500"].rename("S&P 500")


def load_long_stocks(start: str | None = "2005") -> pd.DataFrame:
    """Daily closes of 20 large US stocks to December 2022, adjusted for splits and dividends.

    All 20 survived to 2022, which flatters their returns. ``start=None`` begins in 1990, but
    RRC's price is stale for long stretches of the 1990s.

    Examples
    --------
    >>> load_long_stocks().columns[:3].tolist()
    ['AAPL', 'AMD', 'BAC']
    """
    prices = _dated("long_stocks.csv.gz").loc[start:]
    return mark_adjusted(prices, prices.columns)


def load_stocks(size: Literal[54, 233] = 54) -> pd.DataFrame:
    """Daily closes of 54 or 233 US stocks, 2003 to 2007, a column a ticker.

    The 233 are those of :func:`load_raw_stocks` with no daily move of 18% or more. That
    removes the splits, but also the wildest stocks. The 54 are drawn from the 233: each sector
    gets places in proportion to its size, filled at even steps along its sorted tickers.
    All are survivors, and dividends are left out.

    Examples
    --------
    >>> load_stocks().shape
    (1258, 54)
    """
    if size not in (54, 233):
        raise InputError(f"size must be 54 or 233, not {size!r}. load_raw_stocks() has all 452.")
    companies = _companies()
    chosen = companies.index[companies[f"in_{size:.0f}"]]
    prices = _parsed("huge_prices.csv.gz")
    return prices.loc[:, prices.columns.isin(chosen)].copy()


def load_raw_stocks() -> pd.DataFrame:
    """Daily closes of 452 S&P 500 stocks, 2003 to 2007, **not adjusted** for splits.

    A two-for-one split shows as a fall of 50%. Dividends are left out, and all 452 are
    survivors. The source has no dates: its 1,258 rows are set on the index's trading days.

    Examples
    --------
    >>> load_raw_stocks().shape
    (1258, 452)
    """
    return _dated("huge_prices.csv.gz")


def load_sectors() -> pd.Series:
    """The sector of each of the 452 stocks, by ticker.

    Examples
    --------
    >>> load_sectors()["XOM"]
    'Energy'
    """
    return _companies()["sector"]


def load_monthly() -> pd.DataFrame:
    """US market and interest-rate series, July 1926 to November 2018, dated at month ends.

    Returns
    -------
    DataFrame
        ``market_excess`` and ``risk_free`` are the month's returns, and ``aaa`` and ``baa``
        yearly corporate bond yields, all as fractions. ``core_cpi`` is a price level. It starts
        in 1957, is as later revised, and was published only in the following month.

    Examples
    --------
    >>> load_monthly().columns.tolist()
    ['market_excess', 'risk_free', 'aaa', 'baa', 'core_cpi']
    """
    return _dated("monthly.csv.gz")


def load_breast_cancer() -> tuple[pd.DataFrame, pd.Series]:
    """scikit-learn's Wisconsin data: 569 tumours by 30 features, and 1 where benign.

    Examples
    --------
    >>> X, y = load_breast_cancer()
    >>> X.shape, int(y.sum())
    ((569, 30), 357)
    """
    from sklearn import datasets

    return datasets.load_breast_cancer(return_X_y=True, as_frame=True)


def large_us_stocks() -> pd.Series:
    """The sector of each of 54 large US stocks, by ticker, from all eleven GICS sectors.

    All were in the S&P 500 in 2026 and have traded since January 2013. They were picked as
    today's household names, so their past returns flatter the market's.
    ``download_prices(large_us_stocks().index, "2020")`` fetches their prices.

    Examples
    --------
    >>> large_us_stocks()["KO"]
    'Consumer Staples'
    """
    sectors = {}
    for sector, tickers in _LARGE_STOCKS.items():
        for ticker in tickers.split():
            sectors[ticker] = sector
    return pd.Series(sectors, name="sector").rename_axis("ticker")


def preload() -> None:
    """Read the price files now, for the processes that will be copied from this one."""
    for file in SETS.glob("*.csv.gz"):
        _parsed(file.name)


def _dated(file: str) -> pd.DataFrame:
    return _parsed(file).copy()


@cache
def _parsed(file: str) -> pd.DataFrame:
    table = pd.read_csv(SETS / file, index_col="date")
    dates = pd.to_datetime(table.index, format="%Y-%m-%d")
    return pd.DataFrame(table.to_numpy(dtype=float), dates, table.columns)


def _companies() -> pd.DataFrame:
    return pd.read_csv(SETS / "huge_companies.csv", index_col="ticker", keep_default_na=False)
