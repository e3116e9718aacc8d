"""Columns in units that trees cannot work in.

Trees round values to float32, and scikit-learn's take values within 1e-7 to be equal.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

#: A column is rescaled if its spread is under this, or under this share of its median,
MIN_SPREAD = 1e-5
#: or if it has a value beyond this.
MAX_VALUE = 1e30


class Scale(NamedTuple):
    """The median and spread of a column."""

    centre: float
    spread: float

    def standardised(self, values: np.ndarray) -> np.ndarray:
        """The values in spreads from the centre. Gaps and infinities stay as they are."""
        with np.errstate(over="ignore"):
            scaled = (values - self.centre) / self.spread
        return np.where(np.isinf(values), values, scaled.clip(-MAX_VALUE, MAX_VALUE))


def extreme_scale(column: pd.Series) -> Scale | None:
    """The scale of a column of numbers that needs rescaling, or else None."""
    if column.dtype.kind not in "iuf":
        return None
    values = column.to_numpy(float, na_value=np.nan)
    distinct = np.unique(values[np.isfinite(values)])
    if not distinct.size:
        return None
    centre = distinct[len(distinct) // 2]
    is_huge = np.abs(distinct).max() > MAX_VALUE
    if len(distinct) == 1:
        return Scale(centre, 1) if is_huge else None
    distances = np.sort(np.abs(distinct - centre))
    spread = distances[len(distinct) // 2]
    is_rounding = distances[-1] <= 1e-15 * abs(centre)
    is_narrow = spread < MIN_SPREAD * max(abs(centre), 1) and not is_rounding
    return Scale(centre, spread) if is_huge or is_narrow else None
