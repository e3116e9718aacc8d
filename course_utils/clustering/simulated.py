"""Simulated tables whose truth is known, for trying the methods out."""

from typing import Literal

import numpy as np
import pandas as pd

from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed, as_generator
from ..base.validation.tables import TableLike, as_table

NoiseKind = Literal["gaussian", "uniform", "heavy_tailed", "skewed"]

NOISES = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "heavy_tailed": lambda rng, shape: rng.standard_t(3, shape),
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
}


def simulate_blobs(
    centres: TableLike, rows: int = 150, *, spread: float = 1.0, random_state: Seed = 0
) -> pd.DataFrame:
    """Round groups of equal size, with this standard deviation in each feature.

    ``centres`` has shape (groups, features). Row i belongs to group ``i % groups``.

    Examples
    --------
    >>> simulate_blobs([[0, 0], [7, 1]], rows=3, spread=0.01).round().abs()
         x    y
    0  0.0  0.0
    1  7.0  1.0
    2  0.0  0.0
    """
    middles = as_table(centres, "centres").values
    noise = simulate_noise("gaussian", rows, features=middles.shape[1], random_state=random_state)
    groups = np.arange(rows) % len(middles)
    return noise * spread + middles[groups]


def simulate_noise(
    kind: NoiseKind = "gaussian", rows: int = 150, *, features: int = 2, random_state: Seed = 0
) -> pd.DataFrame:
    """Independent features with no groups in them.

    ``kind`` is ``"gaussian"``, ``"uniform"``, ``"heavy_tailed"`` (Student's t with 3 degrees of
    freedom) or ``"skewed"`` (lognormal).

    Examples
    --------
    >>> simulate_noise("uniform", rows=200, features=3).shape
    (200, 3)
    """
    check_option(kind, "kind", NOISES)
    shape = check_int(rows, "rows"), check_int(features, "features")
    names = [f"x{j + 1}" for j in range(features)]
    if features <= 3:
        names = ["x", "y", "z"][:features]
    values = NOISES[kind](as_generator(random_state), shape)
    return pd.DataFrame(values, columns=names)
