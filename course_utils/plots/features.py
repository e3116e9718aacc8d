"""Pictures of feature clusters, their importance and splits of the rows."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.dates import date_numbers, row_dates
from ..base.words import count, name
from ..clustering.hierarchy import leaf_order
from .style import BLUE, GREY, ORANGE, SKY, VERMILION, axes, lanes, outline_clusters, plain, titled
from .trees import name_rows, plot_tree

if TYPE_CHECKING:
    from ..features import ClusterImportance, Comparison, FeatureClusters

#: A legend between the axes and the title, where it covers nothing.
_ABOVE: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0}


def plot_feature_tree(
    clusters: "FeatureClusters",
    ax: Axes | None = None,
    *,
    title: str | None = None,
    names: bool = True,
) -> Axes:
    """The tree of features, with each cluster in a colour and the cut as a dashed line."""
    if clusters.tree is None:
        raise InputError("k-means makes no tree. Use plot_feature_distances, or method='tree'.")
    features = clusters.distances.index
    if len(features) < 2:
        ax = axes(ax, (7, 1))
        ax.set_axis_off()
        return titled(ax, title, f"Only {features[0]} varies, so there is no tree")
    leaves = map(_short, features) if names else None
    ax = plot_tree(clusters.tree, leaves, _labels(clusters), ax, orientation="right")
    return titled(ax, title, f"{len(features):,} features, cut into {count(clusters.k, 'cluster')}")


def plot_feature_distances(
    clusters: "FeatureClusters", ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """The distance between each pair of features, ordered so that clusters are dark squares."""
    ax = axes(ax, (7.5, 6.5))
    features, labels = clusters.distances.index, _labels(clusters)
    order = labels.argsort(kind="stable")
    if clusters.tree is not None and len(features) > 1:
        order = leaf_order(clusters.tree)
    image = ax.imshow(clusters.distances.to_numpy()[np.ix_(order, order)], "Blues_r", vmin=0)
    ax.figure.colorbar(image, ax=ax, label="Distance (0 for copies)", shrink=0.8)
    outline_clusters(ax, labels[order], color=ORANGE)
    name_rows(ax, "y", [_short(feature) for feature in features[order]])
    ax.set(xticks=[], xlabel="The same features, in the same order")
    outlined = count(clusters.k, "cluster")
    return titled(ax, title, f"Distances between features, with {outlined} outlined")


def plot_quality(
    clusters: "FeatureClusters", ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """The quality of each number of clusters, with the one in use marked."""
    ax = axes(ax)
    quality = clusters.quality
    measure = "q = mean / sd of silhouettes" if clusters.criterion == "ratio" else "Mean silhouette"
    ax.set(xlabel="Number of clusters, k", ylabel=measure)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    if quality.empty:
        return titled(ax, title, "Fewer than three features leave no k to choose")
    ax.plot(quality.index, quality, color=BLUE, marker=_if_few("o", quality), ms=4)
    for k in quality.index[np.isposinf(quality)]:
        ax.annotate("infinite", (k, 0.93), xycoords=("data", "axes fraction"), color=BLUE)
    ax.axvline(clusters.k, color=VERMILION, linestyle="--", label=f"In use: k = {clusters.k}")
    if clusters.fewest > quality.index[0]:
        edges = quality.index[0] - 0.5, clusters.fewest - 0.5
        ax.axvspan(*edges, color=GREY, alpha=0.15, linewidth=0, label="Joins unlike features")
    ax.legend(frameon=False, loc="best")
    return titled(ax, title, _why_this_k(clusters))


def _why_this_k(clusters: "FeatureClusters") -> str:
    best = clusters.quality.round(9).idxmax()
    if best == clusters.k:
        return f"Quality is highest at k = {best}"
    if best < clusters.fewest <= clusters.k:
        return f"k = {clusters.k} is in use, since k = {best} joins unlike features"
    return f"k = {clusters.k} is in use; quality peaks at {best}"


def plot_importance(
    importance: "ClusterImportance",
    most: int = 20,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    log: bool | None = None,
) -> Axes:
    """The best clusters' mean drops, with the range of the middle 90% of runs.

    With ``log``, the axis is logarithmic away from zero. By default it is when the largest drop
    would flatten the rest.
    """
    best = importance.table().head(check_int(most, "most"))
    ax = axes(ax, (7.5, max(0.27 * len(best) + 1.4, 2.6)))
    places = np.arange(len(best))
    chosen = best["selected"].to_numpy()
    positions = importance.scores.index.get_indexer(best.index)
    drops = importance.importances.to_numpy()[:, positions]
    means = drops.mean(axis=0)
    low, high = np.quantile(drops, [0.05, 0.95], axis=0)
    ax.hlines(places, low, high, color=SKY, lw=4, label="90% of runs")
    for rows, label, face in (chosen, "selected", BLUE), (~chosen, "not selected", "none"):
        if rows.any():
            ax.plot(means[rows], places[rows], "o", mfc=face, mec=BLUE, label=f"Mean, {label}")
    ax.axvline(0, color=GREY, linewidth=0.8)

    sizes = np.sort(np.abs(means[means != 0]))
    if log is None:
        log = len(sizes) > 2 and sizes[-1] > 20 * sizes[-3]
    label = plain(importance.label)
    if log and len(sizes):
        label += " (log scale)"
        typical = max(np.median(sizes), sizes[-1] / 1e5)
        linear = 10 ** np.ceil(np.log10(typical))  # the next power of ten
        ax.set_xscale("symlog", linthresh=linear)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.set_xlim(min(1.5 * drops.min(), -linear / 4), max(1.5 * drops.max(), linear))
    lanes(ax, map(_short, best.index))
    ax.set_xlabel(label)
    ax.legend(ncols=3, frameon=False, fontsize="small", **_ABOVE)
    total = count(len(importance.clusters), importance.unit)
    point = f"{importance.chosen.sum() or 'None'} of {total} selected"
    if len(best) < len(importance.clusters):
        point += f" (best {len(best)} shown)"
    return titled(ax, title, point, pad=22)


def plot_instability(
    cmda: "ClusterImportance",
    mda: "ClusterImportance | None" = None,
    ax: Axes | None = None,
    *,
    title: str | None = None,
) -> Axes:
    """How much the ranks of the best k vary from run to run, for cMDA beside plain MDA.

    Fewer items have fewer ranks to move between, so some of the gap comes from their number.
    """
    ax = axes(ax)
    lines = ((mda, "MDA", "feature", ORANGE, "s"), (cmda, "cMDA", "cluster", BLUE, "o"))
    for result, method, unit, colour, marker in lines:
        if result is not None:
            curve = result.instability
            label = f"{method}, {count(len(curve), unit)}"
            marker = _if_few(marker, curve)
            ax.plot(curve, color=colour, marker=marker, ms=4, label=label, clip_on=False)
    ax.set(xlabel="The best k clusters or features", ylabel="Instability (sd of rank, in places)")
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.legend(frameon=False)
    return titled(ax, title, "How far ranks move between runs: lower is steadier")


def plot_comparison(
    comparison: "Comparison",
    metric: str | None = None,
    ax: Axes | None = None,
    *,
    title: str | None = None,
) -> Axes:
    """One test score of each selection, with its 95% interval. By default AUC, or R2."""
    if metric is None:
        metric = comparison.main_metric
    check_option(metric, "metric", list(comparison.metrics))
    ax = axes(ax, (7, 2.8))
    places = np.arange(len(comparison.metrics))
    ax.hlines(places, comparison.lower[metric], comparison.upper[metric], color=SKY, linewidth=4)
    ax.plot(comparison.metrics[metric], places, "o", color=BLUE)
    chance = {"AUC": 0.5, "R2": 0.0}.get(metric)
    if chance is not None and comparison.lower[metric].min() < chance + 0.05:
        ax.axvline(chance, color=GREY, linestyle="--", linewidth=0.8)
        ax.text(chance, -0.45, " no skill", color=GREY, va="top", fontsize="small")
    lanes(ax, (f"{key} ({len(kept)})" for key, kept in comparison.selections.items()))
    better = "lower" if metric in ("MSE", "MAE") else "higher"
    ax.set(xlabel=f"{metric} ({better} is better)", ylabel="Selection (features)")
    rows = count(len(comparison.split.test), "test row")
    return titled(ax, title, f"{metric} on {rows}, with 95% intervals")


def plot_splits(cv: Any, X: Any, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """Which rows each fold of a splitter, or one ``Split``, trains on, holds out or leaves out."""
    folds = list(cv.split(X)) if hasattr(cv, "split") else [tuple(cv)]
    dates = row_dates(X)
    order = date_numbers(dates, len(X)).argsort(kind="stable")
    roles = np.zeros((len(folds), len(X)))
    for role, fold in zip(roles, folds, strict=True):
        for number, part in enumerate(fold, start=1):
            role[part] = number
    ax = axes(ax, (7.5, 0.35 * len(folds) + 1.6))
    legend = {"Left out": "#DDDDDD", "Training": BLUE, "Validation": ORANGE, "Test": VERMILION}
    colours = ListedColormap(list(legend.values()))
    ax.imshow(roles[:, order], colours, vmin=0, vmax=3, aspect="auto", interpolation="nearest")
    ax.hlines(np.arange(1, len(folds)) - 0.5, -0.5, len(X) - 0.5, color="white", linewidth=3)
    ticks = np.unique(np.linspace(0, len(X) - 1, 5).round().astype(int))
    shown = pd.RangeIndex(len(X)) if dates is None else dates[order]
    ax.set_xticks(ticks, [plain(name(shown[tick])) for tick in ticks], fontsize="small")
    labels = [""]
    if len(folds) > 1:
        labels = [f"Fold {number + 1}" for number in range(len(folds))]
    lanes(ax, labels)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_xlabel("Row" if dates is None else "Date")
    patches = [Patch(color=colour, label=label) for label, colour in legend.items()]
    ax.legend(handles=patches[: int(roles.max()) + 1], ncols=4, frameon=False, fontsize=8, **_ABOVE)
    return titled(ax, title, "The rows that fit the model, and those held out", pad=22)


def _if_few(marker: str, points: pd.Series) -> str:
    """The marker, or none if there are so many points that they would run together."""
    return marker if len(points) < 60 else ""


def _labels(clusters: "FeatureClusters") -> np.ndarray:
    """The cluster of each feature that varies."""
    return clusters.labels.to_numpy()[clusters.columns.get_indexer(clusters.distances.index)]


def _short(label: object, most: int = 40) -> str:
    text = str(label)
    if len(text) <= most:
        return text
    return f"{text[: most // 2 - 2]}...{text[-most // 2 + 1 :]}"
