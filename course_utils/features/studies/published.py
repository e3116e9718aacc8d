"""The figures in Xin Man and Ernest Chan, "Cluster-based Feature Selection" (2021)."""

from typing import Any

import pandas as pd

#: The article's arguments for ``cluster_features``.
CLUSTERING: dict[str, Any] = {"distance": "pearson", "criterion": "ratio"}
#: Its whole method, for ``compare_selections`` and ``ClusteredMDASelector``.
SETTINGS: dict[str, Any] = {**CLUSTERING, "rule": "rank"}

_CLASSIFICATION, _REGRESSION = ["F1", "AUC", "accuracy"], ["MSE", "MAE", "R2"]


def _results(columns: list[str], *rows: tuple[float, float, float]) -> pd.DataFrame:
    selections = ["cMDA", "MDA", "all features", "top 2 clusters"][: len(rows)]
    return pd.DataFrame(list(rows), selections, columns)


def _both(*measures: str) -> list[str]:
    return [f"{which} {measure}" for measure in measures for which in ("mean", "worst")]


def _errors(*measures: str) -> list[str]:
    return [f"{measure} error" for measure in measures]


#: Results on the test rows, by study. The regression's last R2 is printed as .9607 in the
#: article, though its MSE implies .9507.
METRICS = {
    "classification": _results(
        _CLASSIFICATION, (0.975, 0.998, 0.973), (0.960, 0.996, 0.957), (0.975, 0.995, 0.973)
    ),
    "regression": _results(
        _REGRESSION, (545_461, 585, 0.9626), (436_676, 510, 0.9700), (718_870, 663, 0.9607)
    ),
    "breast cancer": _results(
        _CLASSIFICATION, (0.953, 0.990, 0.953), (0.981, 0.982, 0.974), (0.954, 0.980, 0.939)
    ),
    "excess returns": _results(
        _CLASSIFICATION, (0.558, 0.561, 0.537), (0.551, 0.514, 0.533), (0.432, 0.461, 0.483)
    ),
    "meta-labelling": _results(
        _CLASSIFICATION,
        (0.658, 0.672, 0.614),
        (0.602, 0.537, 0.529),
        (0.481, 0.416, 0.414),
        (0.595, 0.640, 0.571),
    ),
}

#: How many of the 20 informative and 20 noise features were kept, by synthetic study.
KEPT = {
    "classification": pd.DataFrame({"informative": [20, 11], "noise": [1, 0]}, ["cMDA", "MDA"]),
    "regression": pd.DataFrame({"informative": [20, 9], "noise": [5, 0]}, ["cMDA", "MDA"]),
}

_SIZE, _SHAPE = ("radius", "perimeter", "area"), ("compactness", "concavity", "concave points")
#: The breast cancer clusters and their scores, best first. The names are ours.
BREAST_CANCER = pd.DataFrame.from_dict(
    {
        "size and shape": (0.360, _both(*_SIZE, *_SHAPE) + _errors(*_SIZE)),
        "texture": (0.174, _both("texture")),
        "shape errors": (0.112, _errors(*_SHAPE, "fractal dimension")),
        "smoothness error": (0.092, ["smoothness error"]),
        "symmetry error": (0.062, ["symmetry error"]),
        "texture error": (0.056, ["texture error"]),
        "symmetry": (0.055, _both("symmetry")),
        "fractal dimension": (0.049, _both("fractal dimension")),
        "smoothness": (0.042, _both("smoothness")),
    },
    orient="index",
    columns=["score", "features"],
)

#: The S&P 500 clusters and their scores, best first.
EXCESS_RETURNS = pd.DataFrame(
    {
        "score": [0.63, 0.37],
        "features": [
            ["d/p", "d/y", "e/p", "d/e", "svar", "ntis", "ltr", "tms"],
            ["b/m", "tbl", "lty", "dfy", "dfr", "infl"],
        ],
    }
)

#: The size of the meta-labelling study, whose strategy and features are proprietary.
META_LABELLING = {"features": 160, "clusters": 44, "clusters selected": 8, "features selected": 81}
