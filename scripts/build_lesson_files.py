"""Write the raw files of lesson 11 from the bundled data: ``python -m scripts.build_lesson_files``.

The index is given the faults of a real download, so that students have something to clean.
"""

from pathlib import Path

import pandas as pd

from course_utils import load_index, load_long_stocks

FOLDER = Path(__file__).resolve().parents[1] / "notebooks" / "data"
START = "2000"
#: On this day the decimal point is one place too far to the left.
SLIP = "2006-03-15"
#: This month is listed twice, as when two downloads overlap.
REPEATED = "2011-12"


def raw_index() -> str:
    """The S&P 500, newest first, with American dates and a row for each holiday."""
    prices = load_index(start=START).copy()
    prices.loc[SLIP] /= 10
    weekdays = prices.asfreq("B")
    rows = pd.concat([weekdays, weekdays.loc[REPEATED]]).sort_index(ascending=False)
    text = rows.map("{:,.2f}".format, na_action="ignore").rename("Close")
    return text.to_csv(
        index_label="Date", date_format="%m/%d/%Y", na_rep="closed", lineterminator="\n"
    )


def monthly_stocks() -> str:
    """The last price in each month of the 20 long-lived stocks."""
    prices = load_long_stocks(start=START).resample("ME").last()
    return prices.to_csv(index_label="Date", lineterminator="\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "sp500.csv").write_bytes(raw_index().encode())
    (FOLDER / "stocks.csv").write_bytes(monthly_stocks().encode())
