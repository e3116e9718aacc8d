"""The page on the cluster-based selection of features from one table."""

from collections.abc import Sequence

import pandas as pd

from ..features import Comparison
from ..plots import features as plots
from .page import Block, Picture, Section


def feature_sections(compared: Comparison, opening: Sequence[str]) -> list[Section]:
    """The page for a result of ``compare_selections``, after paragraphs that describe the table."""
    cmda, clusters = compared.cmda, compared.clusters
    assert clusters is not None
    caption = "What the model loses when a cluster's columns are shuffled together."
    importance = Picture(plots.plot_importance(cmda), caption)
    caption = "Each selection, refitted and scored on the test rows."
    scores = Picture(plots.plot_comparison(compared), caption)
    caption = "How much ranks change from run to run. Lower is steadier."
    instability = Picture(plots.plot_instability(cmda, compared.mda), caption)
    caption = "Features that move together join early."
    tree: list[Block] = [Picture(plots.plot_feature_tree(clusters), caption)]
    if clusters.quality.count() > 1:
        caption = "The quality of each number of clusters."
        tree.append(Picture(plots.plot_quality(clusters), caption))
    ranked = cmda.scores.sort_values(ascending=False, kind="stable").index
    members = pd.DataFrame(
        {"features": [", ".join(map(str, c)) for c in cmda.clusters]}, cmda.names
    )
    return [
        Section("The table", opening),
        Section("Which clusters matter?", [cmda, importance]),
        Section("Does the selection hold on unseen rows?", [compared, scores, instability]),
        Section("The clusters", [*tree, members.loc[ranked].rename_axis("cluster")]),
    ]
