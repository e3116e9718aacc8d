"""Loading the compiled loops ahead of their first use."""

import numpy as np
import pandas as pd

from .finding import find_peers
from .likeness import MEASURES


def precompile() -> None:
    """Compile or load every loop that the peers workflows use."""
    walks = np.exp(np.random.default_rng(0).normal(0, 0.01, (70, 4)).cumsum(axis=0))
    prices = pd.DataFrame(100 * walks, pd.bdate_range("2020", periods=len(walks)))
    for by in MEASURES:
        find_peers(prices, k=2, by=by)
