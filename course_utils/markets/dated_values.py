"""Values by date that go with prices, such as features and interest rates."""

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.prices import checked_dates
from ..base.words import name, names


def as_dated(values: pd.Series | pd.DataFrame, argument: str) -> pd.DataFrame:
    """Numbers on ascending dates, with text for column names. Gaps stay NaN."""
    if isinstance(values, pd.Series):
        if values.name is None:
            values = values.rename(argument)
        values = values.to_frame()
    if not isinstance(values, pd.DataFrame) or values.index.dtype.kind in "iuf" or values.empty:
        raise InputError(f"{argument} must be a Series or DataFrame with dates as its index.")
    text = [column for column, dtype in values.dtypes.items() if dtype.kind not in "biuf"]
    if text:
        raise InputError(f"In {argument}, column {names(text)} does not hold numbers.")
    table = values.astype(float).set_axis(checked_dates(values.index)).rename(columns=str)
    if table.columns.has_duplicates:
        raise InputError(f"In {argument}, two columns have the same name. Rename one.")
    unusable = np.isinf(table).any() | table.isna().all()
    if unusable.any():
        raise InputError(f"In {argument}, {names(table.columns[unusable])} is infinite or empty.")
    return table.sort_index()


def spacing(dates: pd.Index) -> float:
    """The median number of days from one date to the next."""
    if len(dates) < 2:
        return 1.0
    return float(np.median(np.diff(dates) / np.timedelta64(1, "D")))


def as_of(values: pd.Series, dates: pd.Index, argument: str) -> pd.Series:
    """The latest value known on each date; NaN before the first. An outdated one is refused."""
    known = values.dropna()
    dated = known.index.to_series().reindex(dates, method="ffill")
    outdated = dates.to_series() - dated > pd.Timedelta(days=10 + 2 * spacing(known.index))
    if outdated.any():
        raise InputError(
            f"In {argument}, {name(values.name)} has no value from {name(dated[outdated].iloc[0])} "
            f"to {name(outdated.idxmax())}. Fill the gap, or end the prices before it."
        )
    return known.reindex(dates, method="ffill")
