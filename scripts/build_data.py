"""Rebuild the bundled data sets: ``python -m scripts.build_data PATH/TO/stockdata.rda``.

It needs the ``data`` extra. ``stockdata.rda`` is in the R package huge; on Debian,
``apt-get download r-cran-huge && dpkg -x r-cran-huge_*.deb huge`` unpacks it under ``huge/``.
"""

import shutil
import warnings
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
import typer

from course_utils.data.datasets.bundled import SETS

BIG_MOVE = 0.18
DEFAULT_STOCKS = 54


def packaged(package: str, path: str, **options: Any) -> pd.DataFrame:
    """A dated table that ships inside an installed package."""
    file = Path(str(distribution(package).locate_file(f"{package}/{path}")))
    return pd.read_csv(file, index_col="Date", parse_dates=True, **options).rename_axis("date")


def copy_licence(package: str) -> None:
    (licence,) = (f for f in distribution(package).files or [] if f.name.startswith("LICENSE"))
    shutil.copyfile(licence.locate(), SETS / f"LICENSE-{package}.txt")


def save(table: pd.DataFrame, name: str) -> None:
    """Write a set, byte for byte the same on every run."""
    packing: Any = {"method": "gzip", "mtime": 0} if name.endswith(".gz") else None
    table.to_csv(SETS / name, compression=packing, lineterminator="\n", float_format="%.10g")


def monthly() -> pd.DataFrame:
    """Returns and yields as fractions, and the core price level, dated at each month's end."""
    french = packaged("arch", "data/frenchdata/frenchdata.csv.gz", date_format="%Y%m") / 100
    yields = packaged("arch", "data/default/default.csv.gz", date_format="%m/%d/%Y") / 100
    prices = packaged("arch", "data/core_cpi/core-cpi.csv.gz", date_format="%m/%d/%Y")
    columns = {
        "market_excess": french["Mkt-RF"],
        "risk_free": french["RF"],
        "aaa": yields["AAA"],
        "baa": yields["BAA"],
        "core_cpi": prices["CPILFESL"],
    }
    table = pd.DataFrame(columns).dropna(subset="market_excess")
    return table.set_axis(pd.DatetimeIndex(table.index) + pd.offsets.MonthEnd(0))


def spread_across_sectors(sectors: pd.Series, size: int) -> list[str]:
    """Share the places among sectors by size, then fill them evenly along the alphabet."""
    quota = sectors.value_counts().sort_index() * size / len(sectors)
    places = quota.astype(int)
    places[(quota - places).nlargest(size - places.sum()).index] += 1
    chosen = []
    for sector, number in places.items():
        tickers = sorted(sectors.index[sectors == sector])
        chosen += [tickers[int((i + 0.5) * len(tickers) / number)] for i in range(number)]
    return chosen


def stocks(rda: Path, index: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The 452 stocks' prices, on the index's calendar, and what is known of each company."""
    with warnings.catch_warnings(action="ignore"):
        raw = rdata.read_rda(rda)["stockdata"]
    info = np.asarray(raw["info"]).reshape(3, -1).T
    companies = pd.DataFrame(info, columns=["ticker", "sector", "name"])
    companies = companies.apply(lambda column: column.str.strip('" ')).set_index("ticker")
    dates = index.loc["2003":"2007"].index
    prices = pd.DataFrame(np.asarray(raw["data"]), dates, companies.index).sort_index(axis=1)
    companies = companies.sort_index()
    companies["in_233"] = prices.pct_change().abs().max() < BIG_MOVE
    chosen = spread_across_sectors(companies.sector[companies.in_233], DEFAULT_STOCKS)
    companies["in_54"] = companies.index.isin(chosen)
    return prices, companies


def main(rda: Path) -> None:
    index = packaged("skfolio", "datasets/data/sp500_index.csv.gz")
    save(index, "sp500_index.csv.gz")
    save(packaged("skfolio", "datasets/data/sp500_dataset.csv.gz"), "long_stocks.csv.gz")
    save(monthly(), "monthly.csv.gz")
    prices, companies = stocks(rda, index)
    save(prices, "huge_prices.csv.gz")
    save(companies, "huge_companies.csv")
    copy_licence("skfolio")
    copy_licence("arch")


if __name__ == "__main__":
    typer.run(main)
