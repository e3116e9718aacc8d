"""The page on the cluster-based selection of features from one table."""

from collections.abc import Hashable, Sequence

import pandas as pd

from ..features import ClusterImportance, Comparison, FeatureClusters
from ..plots import features as plots
from .feature_summary import feature_answer, short_list
from .page import Block, Picture, Section

_HEADINGS = {
    "features": "Features",
    "mean_drop": "Importance",
    "standard_error": "Standard error",
    "p_value": "p-value",
    "correlation_p_value": "Correlation's p-value",
}
_REASONS = {
    "needed": "the model needs it",
    "related": "only related to the target",
    "needed together": "needed with other faint ones",
}


def feature_sections(
    compared: Comparison, opening: Sequence[str], is_limited: bool = False
) -> list[Section]:
    """The page for a result of ``compare_selections``.

    ``opening`` describes the table. If ``is_limited``, the answer is the comparison's short list.

    Examples
    --------
    >>> from course_utils import compare_selections, load_breast_cancer
    >>> compared = compare_selections(*load_breast_cancer(), n_runs=5)
    >>> feature_sections(compared, ["569 tumours."])[0].blocks[0].split()[0]
    'Keep'
    """
    cmda = compared.cmda
    assert compared.clusters is not None
    kept = short_list(compared) if is_limited else cmda.selected
    sections = [
        Section("The answer", feature_answer(compared, is_limited)),
        Section("Features to keep", _members(cmda, set(kept), with_reasons=True)),
        Section("The table", opening),
        Section("Which clusters matter?", _evidence(cmda)),
        Section("Does the selection hold on unseen rows?", _scores(compared)),
        Section("The clusters", _tree(compared.clusters)),
        Section("Features to leave out", _members(cmda, set(cmda.columns) - set(kept))),
    ]
    return [section for section in sections if section.blocks]


def _members(
    cmda: ClusterImportance, wanted: set[Hashable], with_reasons: bool = False
) -> list[Block]:
    """A table of the wanted features by cluster, best first, or nothing if there are none."""
    listed = []
    for cluster in cmda.clusters:
        listed.append(", ".join(str(column) for column in cluster if column in wanted))
    table = pd.DataFrame({"Features": listed}, cmda.scores.index)
    if with_reasons and cmda.rule != "rank":
        table.insert(0, "Why", cmda.reasons.map(_REASONS))
    table = table.loc[cmda.table().index].rename_axis("Cluster")
    table = table[table["Features"] != ""]
    if table.empty:
        return []
    return [table]


def _evidence(cmda: ClusterImportance) -> list[Block]:
    reading = (
        f"Importance is the rise in {cmda.loss} when a cluster is shuffled. The p-value is the "
        "chance of an importance that many standard errors above zero, if the cluster is noise."
    )
    if cmda.rule == "relevant":
        reading += (
            " The model needs a cluster that passes this test. It can do without one that is "
            "only related, as long as it has the others. Such a cluster is correlated with the "
            "target, or with what the other kept clusters leave unexplained."
        )
    if cmda.rule != "rank":
        reading += f" Tests have a false discovery rate of {cmda.alpha:.0%}."

    figures = cmda.formatted_table()
    table = figures.filter(items=list(_HEADINGS)).rename(columns=_HEADINGS)
    verdicts = cmda.chosen.map({True: "yes", False: "no"})
    if cmda.rule == "relevant":
        verdicts = cmda.reasons.replace("", "no")
    table.insert(0, "Kept", verdicts)
    caption = "What the model loses when a cluster's columns are shuffled together."
    picture = Picture(plots.plot_importance(cmda), caption)
    return [cmda.headline(), reading, table.rename_axis("Cluster"), picture]


def _scores(compared: Comparison) -> list[Block]:
    key = "cMDA is all the features of the selected clusters. MDA shuffles each feature alone."
    table = compared.formatted_table().rename(columns=_HEADINGS).rename_axis("Selection")
    scores = plots.plot_comparison(compared)
    instability = plots.plot_instability(compared.cmda, compared.mda)
    return [
        f"{key} {compared.verdict()}",
        table,
        Picture(scores, "Each selection, refitted and scored on the test rows."),
        Picture(instability, "How much ranks change from run to run. Lower is steadier."),
    ]


def _tree(clusters: FeatureClusters) -> list[Block]:
    tree = plots.plot_feature_tree(clusters)
    blocks: list[Block] = [Picture(tree, "Features that move together join early.")]
    if clusters.quality.count() > 1:
        caption = "The quality of each number of clusters."
        if clusters.fewest > 2:
            caption += (
                f" Fewer than {clusters.fewest} would join features that are too loosely "
                "correlated to stand in for one another."
            )
        blocks.append(Picture(plots.plot_quality(clusters), caption))
    return blocks
