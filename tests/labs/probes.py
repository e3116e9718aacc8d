"""Valid inputs for each function that a lab asks for, drawn apart from those of its tests.

They decide whether a mutant gives another result than the master's answer.
"""

import numpy as np
import pandas as pd


def days(n):
    return pd.bdate_range("2022-01-03", periods=n)


def points(rng):
    """Rows, labels that include a pair of twins and a lone row, and centres with one to spare."""
    X = rng.normal(0, 3, (14, 3))
    X[1] = X[0]
    return X, np.r_[0, 0, rng.permutation(11) % 3 + 1, 4], rng.normal(0, 3, (6, 3))


def returns(rng, gaps=True):
    table = pd.DataFrame(rng.normal(0, 0.02, (30, 5)), days(30), list("ABCDE"))
    table = table.add(rng.normal(0, 0.02, 30), axis=0)
    if gaps:
        table.iloc[:12, 1] = table.iloc[20:23, 3] = np.nan
    return table


def prices(rng):
    return (1 + returns(rng, gaps=False)).cumprod()


def features(rng):
    groups = np.array([[0.1, 0.02], [0.3, -0.01], [0.9, -0.05]])
    kinds = np.r_[2, rng.integers(2, size=8), rng.integers(3, size=21)]
    rows = groups[rng.permuted(kinds[:9]).tolist() + kinds[9:].tolist()]
    return pd.DataFrame(rows * rng.uniform(0.5, 1.5, (30, 2)), days(30), ["volatility", "return"])


def regimes(rng):
    return pd.Series(np.take(["calm", "crisis", "middling"], rng.permutation(30) % 3), days(30))


def chance(table):
    return 1 / (1 + np.exp(-40 * table.sum(axis=1).to_numpy()))


def ranks(rng):
    return returns(rng, gaps=False).rank(axis=1)


def label_ends(rng):
    return pd.Series(days(40)[np.arange(30) + rng.integers(1, 9, 30)], days(30))


def clusters(rng, count):
    return [rng.normal(0, 3, (rng.integers(1, 5), 2)) for _ in range(count)]


def linkage(rng):
    return str(rng.choice(["single", "complete", "average"]))


def shares(rng, rows=None):
    return rng.dirichlet(np.ones(3), rows)


def history(rng, count=30):
    return pd.Series(rng.normal(0.2, 1.5, count), days(count))


def selection_task(rng):
    """Two copies that matter and a feature that stops mattering, with the rows to use."""
    X = pd.DataFrame(rng.normal(size=(120, 4)), days(120), list("ABCD"))
    X["B"] = 0.2 * X["B"] - X["A"]
    y = 2 * X["A"] + (X["C"] - X["D"]) * np.repeat([1, -1], 60) + rng.normal(0, 0.3, 120)
    return X, y, X.index[:60], X.index[65:110]


PROBES = {
    "lab2_from_scratch": {
        "distance_table": lambda rng: points(rng)[::2],
        "assign": lambda rng: points(rng)[::2],
        "move": points,
        "total_inertia": points,
        "run_kmeans": lambda rng: (X := rng.normal(size=(40, 2)), X[:4]),
        "best_run": lambda rng: (X := rng.normal(size=(40, 2)), [X[i : i + 4] for i in (0, 5, 9)]),
        "a_and_b": lambda rng: (*points(rng)[:2], rng.choice([0, 5, 13])),
        "silhouettes": lambda rng: points(rng)[:2],
    },
    "lab3_regimes": {
        "day_features": lambda rng: (prices(rng)["A"], 5),
        "name_clusters": lambda rng: (regimes(rng).str.len(), features(rng)["volatility"]),
        "transition_matrix": lambda rng: (regimes(rng),),
        "scale_by_past": lambda rng: (features(rng)[20:], features(rng)[:20]),
        "walk_forward": lambda rng: (features(rng), 9, 8),
        "rule_returns": lambda rng: (prices(rng)["A"], features(rng)["volatility"] / 1.4, 0.01),
    },
    "lab4_peers": {
        "daily_returns": lambda rng: (1 + returns(rng),),
        "beta_and_volatility": lambda rng: (returns(rng),),
        "market_residuals": lambda rng: (returns(rng), pd.Series(rng.random(5), list("CAEBD"))),
        "nearest_peers": lambda rng: (returns(rng), "B", rng.integers(2, 6), rng.integers(15, 19)),
        "left_share": lambda rng: (returns(rng, False), ["A", "B"], ["C", "D", "E"]),
        "future_volatility": lambda rng: (
            returns(rng, False),
            days(30)[15],
            lambda past: past.std(),
        ),
    },
    "lab5_cmda": {
        "distance_table": lambda rng: (returns(rng, False),),
        "mean_log_loss": lambda rng: (rng.integers(2, size=9), rng.uniform(0.1, 0.9, 9)),
        "shuffle_cluster": lambda rng: (returns(rng, False), ["D", "B"], rng.permutation(30)),
        "cluster_drops": lambda rng: (
            *(chance, returns(rng, False), rng.integers(2, size=30), ["D", "B"]),
            [rng.permutation(30) for _ in range(3)],
        ),
        "cluster_scores": lambda rng: (returns(rng, False).round(2),),
        "instability": lambda rng: (ranks(rng), rng.integers(1, 5)),
        "training_dates": lambda rng: (label_ends(rng), days(30)[20]),
    },
    "lab6_trees_and_mixtures": {
        "cluster_distance": lambda rng: (*clusters(rng, 2), linkage(rng)),
        "next_merge": lambda rng: (clusters(rng, 5), linkage(rng)),
        "rand_index": lambda rng: tuple(rng.integers(3, size=(2, 13))),
        "e_step": lambda rng: (rng.normal(size=7), shares(rng), *rng.uniform(0.5, 2, (2, 3))),
        "m_step": lambda rng: (rng.normal(size=7), shares(rng, 7)),
        "forward_filter": lambda rng: (rng.random((7, 3)), shares(rng, 3), shares(rng)),
    },
    "project": {
        "regime_forecast": lambda rng: (
            *(history(rng), pd.DataFrame(shares(rng, 25), days(30)[5:])),
            days(30)[20],
        ),
        "ewma_forecast": lambda rng: (history(rng, 400), days(400)[390], rng.uniform(0.7, 0.9)),
        "qlike": lambda rng: (history(rng), history(rng) ** 2 + 0.1),
        "choose_peers": lambda rng: (
            pd.DataFrame({name: np.exp(history(rng, 320).cumsum() / 100) for name in "ABCDEFG"}),
            *("B", days(320)[300], 3),
        ),
        "variance_removed": lambda rng: (history(rng), returns(rng, False), days(30)[18]),
        "next_volatility": lambda rng: (history(rng), rng.integers(3, 7)),
        "purge": lambda rng: (days(30), days(30)[20], rng.integers(1, 7)),
        "select_features": lambda rng: (*selection_task(rng), str(rng.choice(["tested", "rank"]))),
        "selection_skill": selection_task,
    },
}
