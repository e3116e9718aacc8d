"""Cluster-based feature selection on one table, for the terminal and as a page."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from ..base.words import count, name, names
from ..data.readers.feature_files import FeatureTable
from ..features import compare_selections
from .findings import Findings

if TYPE_CHECKING:
    from .page import Section


def feature_findings(table: FeatureTable, **recipe: Any) -> Findings:
    """Select features and test the selection. ``recipe`` goes to :func:`compare_selections`."""
    compared = compare_selections(table.X, table.y, **recipe)
    cmda, clusters = compared.cmda, compared.clusters
    assert clusters is not None
    members = dict(zip(cmda.names, cmda.clusters, strict=True))
    ranked = cmda.scores.sort_values(ascending=False, kind="stable").index
    labels = pd.DataFrame(
        [
            (feature, cluster, round(cmda.scores[cluster], 4), cmda.chosen[cluster])
            for cluster in ranked
            for feature in members[cluster]
        ],
        columns=["feature", "cluster", "cluster_score", "selected"],
    ).set_index("feature")
    opening = [_described(table, "AUC" in compared.metrics), *table.notes]
    chosen = [cluster for cluster in ranked if cmda.chosen[cluster]]
    summary = [
        "\n".join(opening),
        "\n".join([cmda.headline(), *(f"  {names(members[c], 4)}" for c in chosen[:10])]),
        "Check: " + repr(compared).removeprefix(f"cMDA: {cmda.headline()}").lstrip(),
    ]

    def sections() -> "list[Section]":
        from ..plots import features as plots
        from .page import Picture, Section

        listing = pd.DataFrame(
            {"features": [", ".join(map(str, members[cluster])) for cluster in ranked]},
            ranked.rename("cluster"),
        )
        return [
            Section("The table", opening),
            Section(
                "Which clusters matter?",
                [
                    cmda,
                    Picture(
                        plots.plot_importance(cmda),
                        "What the model loses when a cluster's columns are shuffled together.",
                    ),
                ],
            ),
            Section(
                "Does the selection hold on unseen rows?",
                [
                    compared,
                    Picture(
                        plots.plot_comparison(compared),
                        "Each selection, refitted and scored on the test rows.",
                    ),
                    Picture(
                        plots.plot_instability(cmda, compared.mda),
                        "How much ranks change from run to run. Lower is steadier.",
                    ),
                ],
            ),
            Section(
                "The clusters",
                [
                    Picture(
                        plots.plot_feature_tree(clusters), "Features that move together join early."
                    ),
                    *(
                        [
                            Picture(
                                plots.plot_quality(clusters),
                                "The quality of each number of clusters.",
                            )
                        ]
                        if clusters.quality.count() > 1
                        else []
                    ),
                    listing,
                ],
            ),
        ]

    return Findings(summary, compared.headline(), labels, sections)


def _described(table: FeatureTable, classes: bool) -> str:
    rows, features = table.X.shape
    kind = f"{table.y.nunique()} classes" if classes else "a quantity"
    dated = isinstance(table.X.index, pd.DatetimeIndex)
    return (
        f"{count(rows, 'row')} and {count(features, 'feature')}. "
        f"The target is {name(table.y.name)} ({kind}). "
        + (
            "Rows are split in time order."
            if dated
            else "Rows have no dates, so are split at random."
        )
    )
