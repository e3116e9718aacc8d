"""The article's open question: does clustering steady the rankings of SHAP and LIME too?"""

from collections.abc import Callable

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from course_utils.data import load_breast_cancer
from course_utils.features import cluster_features, cluster_importance, split_rows
from course_utils.features.importance.methods import MethodName
from course_utils.features.studies import make_clustered, published

from .verdicts import Claim, spread

TITLE = "Clustered SHAP and LIME"
SEEDS, RUNS, TREES, ROWS = 5, 5, 20, 30
METHODS: dict[str, MethodName] = {"MDA": "permutation", "SHAP": "shap", "LIME": "lime"}
#: From a seed, to the table, its target and the number of clusters if the article fixes it.
STUDIES: dict[str, Callable[[int], tuple[pd.DataFrame, pd.Series, int | None]]] = {
    "Breast cancer": lambda seed: (*load_breast_cancer(), len(published.BREAST_CANCER)),
    "Simulated classification": lambda seed: (
        *make_clustered("classification", random_state=seed),
        None,
    ),
}


def section(n_seeds: int) -> list[str | pd.DataFrame]:
    """The section's paragraphs and table, from at most ``SEEDS`` seeds."""
    seeds, rows = range(min(n_seeds, SEEDS)), []
    for study in STUDIES:
        for label, method in METHODS.items():
            found = pd.DataFrame([_trial(study, method, seed) for seed in seeds])
            claim = Claim("", found["clusters"] < found["features"])
            shown = [spread(found[unit], ".2f") for unit in ("features", "clusters")]
            rows.append([study, label, *shown, claim.seeds()])
    columns = ["Study", "Importance", "I(2), features", "I(2), clusters", "Clusters are steadier"]
    how = (
        "Man and Chan leave open whether clustering steadies the rankings of SHAP and LIME as it "
        "does those of MDA. Here the article's clusters, and then the single features, are ranked "
        f"by each method in {RUNS} runs. A run refits a forest of {TREES} trees with a new seed, "
        f"and explains a resample of {ROWS} validation rows. The table has {len(seeds)} seeds, and "
        "`python -m scripts.replicate --only attributions` rewrites it. As above, fewer clusters "
        "have fewer ranks to move between."
    )
    steadier = pd.Series([int(row[-1].split()[0]) for row in rows]).groupby([r[1] for r in rows])
    counts = ", ".join(f"{steadier.sum()[label]} for {label}" for label in METHODS)
    answer = f"Of {len(seeds) * len(STUDIES)} trials, the best two clusters are steadier than the"
    table = pd.DataFrame(rows, columns=columns)
    return [f"## {TITLE}", how, table, f"{answer} best two features in {counts}."]


def _trial(study: str, method: MethodName, seed: int) -> dict[str, float]:
    X, y, k = STUDIES[study](seed)
    train, validation, _ = split_rows(X, y, random_state=seed)
    training, rows = (X.iloc[train], y.iloc[train]), validation[:: len(validation) // ROWS][:ROWS]
    given = (
        RandomForestClassifier(TREES, random_state=seed).fit(*training),
        X.iloc[rows],
        y.iloc[rows],
    )
    units = {
        "features": None,
        "clusters": cluster_features(training[0], n_clusters=k, **published.CLUSTERING),
    }
    return {
        unit: cluster_importance(
            *given,
            clusters,
            method=method,
            n_runs=RUNS,
            rule="rank",
            refit=training,
            progress=False,
            random_state=seed,
        ).instability[2]
        for unit, clusters in units.items()
    }
