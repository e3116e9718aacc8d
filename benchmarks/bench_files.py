"""Reading price files, and the analysis commands.

Prices are simulated random walks over ten years of weekdays, and a tenth of the stocks list late.
`read_prices` is given only the path: it finds the layout and checks the prices. pandas is told
the layout and makes the same table: `read_csv` with its default engine, then `pivot` for the long
form and `concat` for the folder. Files are in the system's cache, and the tables must agree.

Commands are timed from the start of the process to its end. A first run has an empty numba cache.
A report comes with the file of labels. The larger inputs are simulated.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from sklearn.datasets import make_classification

from course_utils import read_prices
from course_utils.classroom.student.materials import lessons
from course_utils.regimes import simulate_market

from .harness import Race, Reading, Row, race

WANTED = 1 / 1.5
COURSE = "from course_utils.cli import app; app()"


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _reading(folder)
        yield from _commands(folder)


def _reading(folder: Path) -> Iterator[Row]:
    prices = _simulated(3000)
    wide = _saved(prices.reset_index(), folder / "wide.csv")
    yield _race("3,000 tickers, wide", wide, _dated)
    long = prices.stack(future_stack=True).dropna().rename("Close").reset_index()
    yield _race(
        "3,000 tickers, long",
        _saved(long, folder / "long.csv"),
        lambda path: _dated(path).pivot(columns="Ticker", values="Close"),
    )
    del long

    (folder / "each").mkdir()
    for ticker in prices.columns[:300]:
        _saved(_bars(prices[ticker].dropna()), folder / "each" / f"{ticker}.csv")
    yield _race(
        "a folder of 300 files of bars",
        folder / "each",
        lambda path: pd.concat(
            {file.stem: _dated(file)["Adj Close"] for file in sorted(path.iterdir())},
            axis="columns",
            sort=True,
        ),
    )
    german = folder / "german.csv"
    prices.iloc[:, :300].to_csv(german, sep=";", decimal=",", date_format="%d.%m.%Y")
    yield _race(
        "300 tickers, decimal commas and day first",
        german,
        partial(_dated, sep=";", decimal=",", date_format="%d.%m.%Y"),
    )

    program = "import sys, course_utils; course_utils.read_prices(sys.argv[1])"
    huge = _saved(_simulated(30_000).reset_index(), folder / "huge.csv")
    seconds, megabytes = _process(program, str(huge))
    yield Reading("read_prices, 30,000 tickers, wide, in a new process", seconds, "s")
    yield Reading("read_prices, 30,000 tickers, wide: peak memory", megabytes, "MB")
    huge.unlink()


def _commands(folder: Path) -> Iterator[Row]:
    simulate_market(50_400).prices.to_csv(folder / "index.csv")
    X, y = make_classification(5_690, 30, n_informative=5, n_redundant=15, random_state=0)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / "table.csv", index=False)
    larger = {
        "regimes": ("200 years", [str(folder / "index.csv")]),
        "peers": ("3,000 tickers", [str(folder / "wide.csv")]),
        "features": ("5,690 rows by 30", [str(folder / "table.csv"), "--target", "y"]),
    }
    outputs = ["--labels", str(folder / "labels.csv"), "--report", str(folder / "report.html")]
    for command, (size, inputs) in larger.items():
        run = partial(_process, COURSE, command, NUMBA_CACHE_DIR=str(folder / command))
        yield Reading(f"`course {command}`, bundled data, first run", run()[0], "s")
        yield Reading(f"`course {command}`, bundled data", run()[0], "s")
        yield Reading(f"`course {command}`, bundled data, with a report", run(*outputs)[0], "s")
        seconds, megabytes = run(*inputs, *outputs)
        yield Reading(f"`course {command}`, {size}, with a report", seconds, "s")
        if command == "peers":
            yield Reading(f"`course peers`, {size}: peak memory", megabytes, "MB", limit=2000)
    lesson = next(path for path in lessons().values() if path.stem == "04_finding_regimes")
    seconds, _ = _process(COURSE, "slides", str(lesson), "--to", str(folder))
    yield Reading("`course slides`, one lesson", seconds, "s")


def _simulated(tickers: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    days = pd.bdate_range("2015-01-01", periods=2520, name="Date")
    moves = random.normal(0, 0.012, (len(days), tickers)) + random.normal(0, 0.01, (len(days), 1))
    prices = (80 * np.exp(moves.cumsum(axis=0))).round(4)
    prices[:500, ::10] = np.nan
    return pd.DataFrame(prices, days, pd.Index([f"T{n:04}" for n in range(tickers)], name="Ticker"))


def _bars(closes: pd.Series) -> pd.DataFrame:
    factors = {"Open": 1.01, "High": 1.03, "Low": 0.99, "Close": 1.02, "Adj Close": 1}
    bars = pd.DataFrame({field: closes * factor for field, factor in factors.items()})
    return bars.round(4).assign(Volume=1_234_500).reset_index()


def _saved(table: pd.DataFrame, path: Path) -> Path:
    """Write what ``to_csv`` would, many times faster."""
    columns = pa.Table.from_pandas(table, preserve_index=False)
    columns = columns.set_column(0, "Date", columns["Date"].cast(pa.date32()))
    with path.open("wb") as file:
        file.write(",".join(table.columns).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(columns, file, options)
    return path


def _dated(path: Path, **options: str) -> pd.DataFrame:
    return pd.read_csv(path, index_col="Date", parse_dates=True, **options)


def _race(work: str, path: Path, with_pandas: Callable[[Path], pd.DataFrame]) -> Race:
    def agree(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
        values = ours.sort_index(axis="columns")
        return ours.index.equals(theirs.index) and np.allclose(values, theirs, equal_nan=True)

    peers = {"pandas": partial(with_pandas, path)}
    return race(f"read_prices, {work}", partial(read_prices, path), peers, agree, WANTED)


def _process(program: str, *arguments: str, **variables: str) -> tuple[float, float]:
    """The seconds and the peak megabytes, sampled every 10 ms, of a new Python process."""
    start = time.perf_counter()
    peak = 0
    command = [sys.executable, "-c", program, *arguments]
    child = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | variables)
    while child.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, child.memory_info().rss)
        time.sleep(0.01)
    if child.returncode:
        raise AssertionError(f"{arguments} failed")
    return time.perf_counter() - start, peak / 1e6
