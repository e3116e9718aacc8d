"""The layout in which the compiled loops read a table by date."""

import numpy as np


def as_histories(values: np.ndarray) -> np.ndarray:
    """(stocks, dates) from (dates, stocks); read-only, so that a loop compiles only once."""
    histories = np.ascontiguousarray(values.T, dtype=float).view()
    histories.flags.writeable = False
    return histories
