"""An experiment that shows the substitution effect: copy a feature, and watch it seem to fade."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from ...base.validation.arguments import check_int
from ...base.validation.seeds import Seed, as_seed
from ..importance.permutation import cluster_importance

TOGETHER = "all copies together"


def substitution_drops(
    copies: Iterable[int] = (1, 2, 3, 5, 8), *, random_state: Seed = 0
) -> pd.DataFrame:
    """The fall in a forest's accuracy as a strong feature is given ever more near copies.

    The label of 1,000 simulated rows is the sign of ``2 * strong + weak`` plus noise. For each
    number of copies a forest is fitted on 600 rows, and columns of the other 400 are shuffled.

    Returns
    -------
    DataFrame by number of copies
        Columns ``strong 1``, ``strong 2``, ... (NaN if absent), ``weak`` and ``noise``, each
        shuffled alone, then ``all copies together``.

    Examples
    --------
    >>> drops = substitution_drops([1, 8])["strong 1"]
    >>> bool(drops[8] < drops[1] / 5)
    True
    """
    counts = sorted(check_int(n, "copies") for n in copies)
    seed = as_seed(random_state)
    rng = np.random.default_rng(seed)
    strong, weak, noise, luck = rng.standard_normal((4, 1000))
    y = 2 * strong + weak + 0.7 * luck > 0
    twins = {f"strong {n + 1}": strong + rng.normal(0, 0.05, 1000) for n in range(max(counts))}
    table = pd.DataFrame({**twins, "weak": weak, "noise": noise})

    drops = {}
    for n in counts:
        cluster = list(twins)[:n]
        X = table[[*cluster, "weak", "noise"]]
        forest = RandomForestClassifier(50, min_samples_leaf=5, random_state=seed)
        forest.fit(X[:600], y[:600])
        measure = partial(cluster_importance, n_runs=10, scoring="accuracy", random_state=seed)
        results = [measure(forest, X[600:], y[600:], each) for each in (None, {TOGETHER: cluster})]
        drops[n] = pd.concat(result.mean_drop for result in results)
    return pd.DataFrame(drops).T[[*table, TOGETHER]].rename_axis(index="copies", columns=None)
