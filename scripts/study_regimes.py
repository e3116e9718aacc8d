"""Print the tables of docs/regimes.md that come from simulation. It takes a few minutes."""

import numpy as np
import pandas as pd

from course_utils import find_regimes, track_regimes
from course_utils.regimes import check_regimes, compare_regimes, simulate_market
from course_utils.regimes.models import METHODS

MARKETS = 20
TRIALS = 100
DAYS = 756


def scores() -> pd.DataFrame:
    """Each method's mean scores on simulated 20-year markets, with yearly refits."""
    tables, true_switches = [], []
    for seed in range(MARKETS):
        market = simulate_market(random_state=seed)
        results = {}
        for method, title in METHODS.items():
            results[f"{title}, hindsight"] = find_regimes(market.prices, method=method)
            tracked = track_regimes(market.prices, method=method, refit_every="year")
            results[f"{title}, tracked"] = tracked
        comparison = compare_regimes(results, truth=market.labels)
        tables.append(comparison.scores[["accuracy", "switches", "detected", "lag"]])
        true_switches.append(comparison.true_switches)
    means = pd.concat(tables).groupby(level=0, sort=False).mean()
    means.loc["truth", "switches"] = pd.Series(true_switches).mean()
    return means


def pass_rates() -> pd.DataFrame:
    """How often check_regimes supports three years of returns, with regimes and without."""
    passes = []
    for seed in range(TRIALS):
        rng = np.random.default_rng([seed, 1])
        market = simulate_market(DAYS, random_state=seed).prices
        independent = {"normal": rng.normal(size=DAYS + 1), "t(3)": rng.standard_t(3, DAYS + 1)}
        histories = {
            kind: pd.Series(100 * np.exp(0.01 * returns.cumsum()), market.index)
            for kind, returns in independent.items()
        }
        for kind, prices in (histories | {"simulated regimes": market}).items():
            for method in METHODS:
                found = find_regimes(prices, method=method)
                check = check_regimes(found, n_shuffles=19, random_state=seed)
                passes.append({"returns": kind, "method": method, "passed": check.supported})
    return pd.DataFrame(passes).pivot_table("passed", "returns", "method", sort=False)


if __name__ == "__main__":
    print(scores().round(2), flush=True)
    print(pass_rates())
