"""The rival of the volatility forecast: `arch`'s GJR-GARCH(1, 1) with Student's t errors."""

import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
from arch import arch_model


def garch_variances(returns: pd.Series, refits: np.ndarray, horizon: int) -> pd.DataFrame:
    """The variance expected 1 to ``horizon`` periods ahead, by the date on which it was known.

    The model is fitted to the returns up to each position in ``refits``, and used until the next.
    """
    scale = 1 / returns.iloc[: refits[0] + 1].std()  # the optimiser wants numbers near 1
    forecasts = []
    for refit, until in pairwise([*refits, len(returns)]):
        scaled = scale * returns.iloc[:until]
        model = arch_model(scaled, mean="zero", o=1, dist="t", rescale=False)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fitted = model.fit(last_obs=refit + 1, disp="off", show_warning=False)
        forecasts.append(fitted.forecast(horizon=horizon, start=refit).variance)
    return pd.concat(forecasts) / scale**2
