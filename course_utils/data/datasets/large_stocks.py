"""A list of large US stocks to download."""

import pandas as pd

_BY_SECTOR = {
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


def large_us_stocks() -> pd.Series:
    """The sector of each of 54 large US stocks, by ticker, from all eleven GICS sectors.

    All were in the S&P 500 in 2026 and have traded since January 2013. They were picked as
    today's household names, so their past returns flatter the market's.
    ``download_prices(large_us_stocks().index, "2020")`` fetches their prices.
    """
    sectors = {
        ticker: sector for sector, tickers in _BY_SECTOR.items() for ticker in tickers.split()
    }
    return pd.Series(sectors, name="sector").rename_axis("ticker")
