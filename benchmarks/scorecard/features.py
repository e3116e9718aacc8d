"""Feature selection on tables whose truth is known, and on next month's volatility."""

import io
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from course_utils import ClusteredMDASelector, cluster_features
from course_utils.data import load_index, load_long_stocks
from course_utils.features.studies import market_features

from ..known_features import NOISE, ROWS, SIGNAL, TEST_ROWS, Draw
from .tables import Row, table

#: From a table, its target and a forest, to whether each column is kept.
Method = Callable[[pd.DataFrame, np.ndarray, Any], np.ndarray]
TREES = 20
#: Tables of each kind with signal and of pure noise: for the quick methods, and for the slow.
QUICK, SLOW = (6, 40), (1, 2)


def ours(X: pd.DataFrame, y: np.ndarray, forest: Any, **options: Any) -> np.ndarray:
    return ClusteredMDASelector(forest, progress=False, **options).fit(X, y).support_


def article(X: pd.DataFrame, y: np.ndarray, forest: Any) -> np.ndarray:
    return ours(X, y, forest, distance="pearson", criterion="ratio", rule="rank")


def lasso(X: pd.DataFrame, y: np.ndarray, forest: Any) -> np.ndarray:
    return LassoCV().fit(scale(X), y).coef_ != 0


def boruta(X: pd.DataFrame, y: np.ndarray, forest: Any) -> np.ndarray:
    from boruta import BorutaPy

    shallow = forest.set_params(max_depth=5)  # as its authors advise
    return BorutaPy(shallow, TREES, max_iter=30, random_state=0).fit(X.to_numpy(), y).support_


def rfecv(X: pd.DataFrame, y: np.ndarray, forest: Any) -> np.ndarray:
    return RFECV(forest, step=0.1, cv=3).fit(X, y).support_


def hidimstat(X: pd.DataFrame, y: np.ndarray, forest: Any) -> np.ndarray:
    from hidimstat import CFICV

    clusters = cluster_features(X)
    groups = {n: list(X.columns.get_indexer(c)) for n, c in enumerate(clusters.clusters)}
    test = CFICV(forest, cv=KFold(5), n_permutations=10, features_groups=groups, random_state=0)
    with redirect_stderr(io.StringIO()):  # its progress bars
        test.fit_importance(X.to_numpy(), y)
    return np.asarray(test.fdr_selection(0.05), dtype=bool)[clusters.labels]


METHODS: dict[str, tuple[Method, tuple[int, int]]] = {
    "Ours": (ours, QUICK),
    "The article's": (article, QUICK),
    "Lasso": (lasso, QUICK),
    "Boruta": (boruta, SLOW),
    "RFECV": (rfecv, SLOW),
    "hidimstat": (hidimstat, SLOW),
}


def next_months_volatility() -> tuple[pd.DataFrame, np.ndarray]:
    """The 160 market features on every fifth day, and the log volatility of the next 21 days."""
    index = load_index()
    X = market_features(index, load_long_stocks())
    y = np.log(X["volatility_21d"].shift(-21))
    known = X.notna().all(axis=1) & y.notna()
    return X[known][::5], y[known][::5].to_numpy()


def section(outside: Path) -> str:
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        signal = pd.DataFrame(_trials(SIGNAL, 0))
        noise = pd.DataFrame(_trials(NOISE, 1))
        volatility = _volatility()
    sums = signal.groupby("method", sort=False).sum(numeric_only=True)
    means = signal.groupby("method", sort=False).mean(numeric_only=True)
    rows = [
        Row("True groups kept", dict(sums["found"] / sums["groups"]), max, ".0%"),
        Row("Noise among the kept features", dict(sums["noise"] / sums["kept"]), min, ".1%"),
        Row("Test loss over that of all features", dict(means["loss"]), min),
    ]
    for kind, trials in noise.groupby("kind", sort=False):
        rates = (trials["kept"] > 0).groupby(trials["method"]).mean()
        rows.append(Row(f"Selects from pure noise, {kind}", dict(rates), min, ".0%"))
    rows.append(Row("Seconds a table", dict(means["seconds"]), min))
    return f"""\
Each simulated table has {ROWS:,} undated rows, in blocks of one to five noisy copies of a factor
with either sign, and six lone noise columns. The kinds with signal are:
{", ".join(SIGNAL)}.
A group is kept if any member is. The test loss is the squared error (the Brier score for classes)
of a forest refitted on the kept features, on {TEST_ROWS:,} further rows. These seeds played no part
in choosing the defaults.

Ours, the article's method and `LassoCV` see {QUICK[0]} tables of each kind with signal and
{QUICK[1]} of each kind of noise. The other three are slower and see only {SLOW[0]} of each kind
with signal and {SLOW[1]} of each kind of noise, so their figures are rough.
All but the lasso use a forest of {TREES} trees. Boruta has 30 rounds at
depth 5, and RFECV three folds and steps of 10%. hidimstat is its conditional feature importance
(`CFICV`) on our clusters, with five folds and a false discovery rate of 5%. Times are processor
time.

{table(rows)}

Next month's log volatility of the bundled index, from the 160 market features on every fifth day.
Features are chosen on the first 80% of the dates, and scored on the rest after a gap of a month.

{volatility}"""


def _forest(y: np.ndarray) -> Any:
    kind = RandomForestClassifier if y.dtype.kind == "i" else RandomForestRegressor
    return kind(TREES, random_state=0)


def _predicted(past: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> np.ndarray:
    if past.empty:
        return np.full(len(test), y.mean())
    forest = _forest(y).fit(past, y)
    return forest.predict_proba(test)[:, 1] if is_classifier(forest) else forest.predict(test)


def _trials(kinds: dict[str, Draw], which: int) -> Iterator[dict[str, Any]]:
    for number, (kind, draw) in enumerate(kinds.items()):
        for trial in range(QUICK[which]):
            X, y, groups = draw(np.random.default_rng([1, which, number, trial]))
            every = _loss(X, y) if groups else np.nan
            for name, (method, counts) in METHODS.items():
                if trial < counts[which]:
                    start = time.process_time()
                    kept = X.columns[method(X[:ROWS], y[:ROWS], _forest(y))]
                    yield {
                        "seconds": time.process_time() - start,
                        "method": name,
                        "kind": kind,
                        "groups": len(groups),
                        "found": sum(kept.isin(group).any() for group in groups),
                        "kept": len(kept),
                        "noise": len(set(kept).difference(*groups)),
                        "loss": _loss(X[kept], y) / every if groups else np.nan,
                    }


def _loss(X: pd.DataFrame, y: np.ndarray) -> float:
    return float(np.mean((_predicted(X[:ROWS], y[:ROWS], X[ROWS:]) - y[ROWS:]) ** 2))


def _volatility() -> str:
    X, y = next_months_volatility()
    past, test = slice(int(0.8 * len(X)) - 5), slice(int(0.8 * len(X)), None)
    kept = {
        name: X.columns[method(X[past], y[past], _forest(y))]
        for name, (method, _) in METHODS.items()
    } | {"All features": X.columns}
    scores = {
        name: r2_score(y[test], _predicted(X[past][columns], y[past], X[test][columns]))
        for name, columns in kept.items()
    }
    measures = X.columns[X.columns.str.fullmatch(r"volatility_\d+d")]
    shares = {name: measures.isin(columns).mean() for name, columns in kept.items()}
    sizes = {name: len(columns) for name, columns in kept.items()}
    return table(
        [
            Row("Test R2", scores),
            Row("The index's ten volatilities kept", shares, max, ".0%"),
            Row("Features kept", sizes, lambda _: -1, "d"),  # no number is the best
        ]
    )
