"""The page on the cluster-based selection of features from one table."""

from collections.abc import Sequence

import pandas as pd

from ..features import Comparison
from ..plots import features as plots
from .feature_summary import feature_answer
from .page import Block, Picture, Section

_HEADINGS = {
    "selected": "Kept",
    "p_value": "p-value",
    "mean_drop": "Importance",
    "standard_error": "Standard error",
    "features": "Features",
}


def feature_sections(compared: Comparison, opening: Sequence[str]) -> list[Section]:
    """The page for a result of ``compare_selections``. ``opening`` describes the table."""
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

    table = cmda.formatted_table().assign(selected=cmda.chosen.map({True: "yes", False: "no"}))
    table = table[list(_HEADINGS)].rename(columns=_HEADINGS).rename_axis("Cluster")
    listed = [", ".join(map(str, cluster)) for cluster in cmda.clusters]
    members = pd.DataFrame({"Features": listed}, cmda.names).loc[table.index].rename_axis("Cluster")
    is_kept = table["Kept"] == "yes"
    reading = (
        f"Importance is the rise in {cmda.loss} when a cluster is shuffled. The p-value is the "
        "chance of an importance that many standard errors above zero, if the cluster is noise."
    )
    if cmda.rule == "tested":
        reading += f" Clusters are kept at a false discovery rate of {cmda.alpha:.0%}."
    verdict = compared.headline().removeprefix(f"cMDA: {cmda.headline()}").strip()
    key = "cMDA is the selection above. MDA shuffles each feature alone."
    compared_table = compared.formatted_table().rename(columns=_HEADINGS).rename_axis("Selection")
    sections = [
        Section("The answer", feature_answer(compared)),
        Section("Features to keep", [members[is_kept]] if is_kept.any() else []),
        Section("The table", opening),
        Section("Which clusters matter?", [cmda.headline(), reading, table, importance]),
        Section(
            "Does the selection hold on unseen rows?",
            [f"{key} {verdict}", compared_table, scores, instability],
        ),
        Section("The clusters", tree),
        Section("Features to leave out", [] if is_kept.all() else [members[~is_kept]]),
    ]
    return [section for section in sections if section.blocks]
