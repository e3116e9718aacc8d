"""A reader's folder: the files that the examples name, made up, and a stand-in for Yahoo."""

import zlib

import numpy as np
import pandas as pd
import pytest

from course_utils.data.datasets.goyal_welch import COLUMNS
from course_utils.grading.autograde.simulate import copy_course, hand_in, read_answers

LAB = "lab1_clustering"
DAYS = pd.bdate_range("2019", "2024-12-31", name="Date")


def made_up_closes(ticker):
    market = np.random.default_rng(0).normal(0, 0.01, len(DAYS))
    rng = np.random.default_rng(zlib.crc32(ticker.encode()))
    returns = rng.uniform(0.5, 1.5) * market + rng.normal(0, 0.01, len(DAYS))
    return pd.Series(100 * np.exp(returns.cumsum()), DAYS)


def write_prices(path):
    pd.DataFrame({t: made_up_closes(t) for t in ["AAPL", "KO", "MSFT", "XOM"]}).to_csv(path)


def write_one_stock(path):
    made_up_closes(path.stem).rename("Adj Close").to_csv(path)


def write_workbook(path):
    months = pd.period_range("1926-01", "2019-12", freq="M").strftime("%Y%m").astype(int)
    values = np.random.default_rng(0).uniform(0.01, 0.02, (len(months), len(COLUMNS)))
    table = pd.DataFrame(values, pd.Index(months, name="yyyymm"), COLUMNS)
    table.to_excel(path, sheet_name="Monthly")


#: Add a file here when an example reads a new one.
FILES = {
    "prices.csv": write_prices,
    "spy.csv": write_one_stock,
    "PredictorData2019.xlsx": write_workbook,
}


class MadeUpTicker:
    def __init__(self, symbol, session=None):
        self.closes = made_up_closes(symbol).tz_localize("America/New_York")

    def history(self, **_):
        return self.closes.to_frame("Adj Close")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Work in an empty folder, with a stand-in for Yahoo."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("yfinance.Ticker", MadeUpTicker)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


@pytest.fixture
def prepare_folder(root, tmp_path, scratch):
    """Work in a course folder with one submission. Call it to add the files that code names."""
    copy_course(root, tmp_path, [LAB])
    hand_in(tmp_path, LAB, read_answers(root, LAB)[0], "ada")

    def prepare(code):
        for file, write in FILES.items():
            if file in code:
                write(tmp_path / file)

    return prepare
