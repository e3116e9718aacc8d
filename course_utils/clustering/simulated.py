"""Simulated tables whose truth is known, for trying the methods out."""

import numpy as np
import pandas as pd

from ..base.validation.arguments import check_int, check_option
from ..base.validation.seeds import Seed, as_generator
from ..base.validation.tables import TableLike, as_table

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
    """
    middles = as_table(centres, "centres").values
    noise = simulate_noise("gaussian", rows, features=middles.shape[1], random_state=random_state)
    return noise * spread + middles[np.arange(rows) % len(middles)]


def simulate_noise(
    kind: str = "gaussian", rows: int = 150, *, features: int = 2, random_state: Seed = 0
) -> pd.DataFrame:
    """Independent features with no groups in them.

    ``kind`` is ``"gaussian"``, ``"uniform"``, ``"heavy_tailed"`` (Student's t with 3 degrees of
    freedom) or ``"skewed"`` (lognormal).
    """
    check_option(kind, "kind", NOISES)
    shape = check_int(rows, "rows"), check_int(features, "features")
    names = list("xyz"[:features]) if features <= 3 else [f"x{j + 1}" for j in range(features)]
    return pd.DataFrame(NOISES[kind](as_generator(random_state), shape), columns=names)
