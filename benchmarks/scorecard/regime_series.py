"""The real price series of the regimes' scorecard, in a tuning half and a held-out half.

Each kind of series is listed in a fixed order and dealt out in turn, the first to the tuning half.
"""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from arch.data import crude, nasdaq, wti

from course_utils import load_index, load_long_stocks, load_monthly

Half = Literal["tuning", "held out"]

CURRENCIES = ("USD", "JPY", "GBP", "CHF", "AUD", "CAD", "SEK", "NOK", "PLN", "ZAR", "KRW", "MXN")
#: The first and last month of the short histories.
SHORT_SPANS = (
    ("2015-07", "2016-06"),
    ("2019-09", "2020-08"),
    ("2016-01", "2017-12"),
    ("2018-07", "2020-06"),
    ("2015-01", "2017-12"),
    ("2017-09", "2020-08"),
)
#: The duration, in years, of the bond whose price is derived from a yield.
DURATION = 10


class RealSeries(NamedTuple):
    """A price history, its kind (such as ``"currency"``), and the half that it belongs to."""

    name: str
    kind: str
    half: Half
    prices: pd.Series


def real_series(outside: Path) -> list[RealSeries]:
    """Every series of the scorecard. ``outside`` has the files that may not be redistributed."""
    stocks = dict(load_long_stocks(None).items())
    indices = _indices(outside)
    currencies = _currencies(outside)
    daily = stocks | indices | currencies
    weekly = ("SPY", "DAX", "KO", "JPM", "EUR/USD", "EUR/JPY", "Nikkei", "WTI oil")
    kinds = {
        "stock": stocks,
        "index or oil": indices,
        "currency": currencies,
        "weekly": {f"{name}, weekly": daily[name].resample("W-FRI").last() for name in weekly},
        "monthly": _monthly(outside),
        "short": _short(outside),
    }
    halves: tuple[Half, Half] = ("tuning", "held out")
    series = []
    for kind, members in kinds.items():
        for position, (name, prices) in enumerate(members.items()):
            series.append(
                RealSeries(name, kind, halves[position % 2], prices.dropna().rename(name))
            )
    return series


def read_dated(path: Path) -> pd.DataFrame:
    """A table whose first column is its dates, oldest first."""
    return pd.read_csv(path, index_col=0, parse_dates=True).sort_index()


def _indices(outside: Path) -> dict[str, pd.Series]:
    foreign = read_dated(outside / "four_indices_1994_2018.csv.gz")
    foreign = foreign.where(foreign.diff() != 0)  # the file repeats a price on a holiday
    return {
        "SPY": read_dated(outside / "spy_daily_1993_2026.csv")["Close"],
        "NASDAQ": nasdaq.load()["Adj Close"],
        "DAX": foreign["dax"],
        "FTSE": foreign["ftse"],
        "Nikkei": foreign["nikkei"],
        "WTI oil": wti.load()["DCOILWTICO"],
    }


def _currencies(outside: Path) -> dict[str, pd.Series]:
    rates = read_dated(outside / "ecb_euro_rates_1999_2024.csv.gz")
    return {f"EUR/{currency}": rates[currency] for currency in CURRENCIES}


def _monthly(outside: Path) -> dict[str, pd.Series]:
    monthly = load_monthly()
    workbook = pd.read_excel(outside / "goyal_welch_PredictorData2019.xlsx", index_col=0)
    bonds = workbook[["ltr", "corpr"]].apply(pd.to_numeric, errors="coerce").dropna()
    bonds.index = pd.to_datetime(bonds.index, format="%Y%m") + pd.offsets.MonthEnd()
    baa_returns = monthly["baa"].shift() / 12 - DURATION * monthly["baa"].diff()
    aaa_returns = monthly["aaa"].shift() / 12 - DURATION * monthly["aaa"].diff()
    return {
        "S&P 500, monthly": load_index(None).resample("ME").last(),
        "US market, monthly": (1 + monthly["market_excess"] + monthly["risk_free"]).cumprod(),
        "Corporate bonds, monthly": (1 + bonds["corpr"]).cumprod(),
        "Treasury bonds, monthly": (1 + bonds["ltr"]).cumprod(),
        "Aaa bonds, monthly": (1 + aaa_returns).cumprod(),
        "Baa bonds, monthly": (1 + baa_returns).cumprod(),
        "GE, monthly": load_long_stocks(None)["GE"].resample("ME").last(),
        "Brent oil, monthly": crude.load()["Brent"],
    }


def _short(outside: Path) -> dict[str, pd.Series]:
    """One to three years of stocks at even steps along a panel, two stocks to a span."""
    panel = read_dated(outside / "panel_471_2015_2020.csv.gz")
    columns = np.linspace(0, panel.shape[1] - 1, 2 * len(SHORT_SPANS)).astype(int)
    short = {}
    for position, ticker in enumerate(panel.columns[columns]):
        first, last = SHORT_SPANS[position // 2]
        short[f"{ticker}, {first} to {last}"] = panel.loc[first:last, ticker]
    return short
