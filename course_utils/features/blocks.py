"""Blocks of neighbouring rows that are close to independent of one another."""

import numpy as np
import pandas as pd

from ..base.arguments import check_int
from ..base.errors import InputError
from .dates import date_numbers
from .rows import Rows

#: The automatic length leaves at least this many blocks, where there are as many dates.
FEWEST_BLOCKS = 8


def row_blocks(rows: Rows, block: int | None, classifies: bool) -> np.ndarray:
    """The block of each row: 0, 1, 2, ...

    A block holds ``block`` consecutive dates, or rows if there are no dates. By default undated
    rows stand alone. Dated rows get blocks of n^(1/3) dates, or twice the target's memory
    if that is longer, as it is when labels overlap.
    """
    dates = date_numbers(rows.dates, len(rows))
    n_dates = int(dates.max()) + 1
    if block is not None:
        n_blocks = n_dates // check_int(block, "block")
        if n_blocks < 2:
            raise InputError(
                f"block={block} leaves fewer than two blocks. Use {n_dates // 2} or less."
            )
    elif rows.dates is None:
        n_blocks = n_dates
    else:
        target = pd.get_dummies(rows.y, dtype=float) if classifies else pd.DataFrame(rows.y)
        longest = max(
            memory(series.to_numpy()) for _, series in target.groupby(dates).mean().items()
        )
        length = max(n_dates ** (1 / 3), 2 * longest)
        n_blocks = min(max(int(n_dates / length), FEWEST_BLOCKS), n_dates)
    return dates * n_blocks // n_dates


def memory(series: np.ndarray) -> float:
    """How many values are worth one independent value: 1 + 2 (rho_1 + rho_2 + ...).

    The sum of autocorrelations stops before the first that is not positive.
    """
    centred = series - series.mean()
    if not centred.any():
        return 1.0
    power = np.abs(np.fft.rfft(centred, 2 * len(series))) ** 2
    covariances = np.fft.irfft(power)[: len(series)]
    rho = covariances[1:] / covariances[0]
    return float(1 + 2 * rho[np.cumprod(rho > 0) == 1].sum())
