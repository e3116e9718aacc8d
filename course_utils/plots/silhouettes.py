"""Pictures that judge clusters: silhouettes, the choice of k, and the checks."""

import numpy as np
from matplotlib.axes import Axes

from ..base.validation.tables import LabelsLike, TableLike, as_table
from ..clustering import ClusterCheck, KChoice, silhouette_parts, silhouette_samples
from ..clustering.null_models import NOISE_NAMES
from ..clustering.silhouette import Metric
from ..clustering.stability import STABLE
from .clusters import display_numbers, plot_clusters
from .style import BLUE, GREY, VERMILION, Panels, axes, cluster_colour, grid, lanes, titled


def plot_distances(
    points: TableLike,
    labels: LabelsLike,
    row: int,
    ax: Axes | None = None,
    *,
    title: str | None = None,
) -> Axes:
    """For points on a line, the distances from the one at position ``row`` that make a and b."""
    table = as_table(points)
    values = table.values[:, 0]
    clusters, _ = display_numbers(labels, table)
    a, b, s = silhouette_parts(points, labels).iloc[row]
    ax = plot_clusters(values, clusters, ax=axes(ax, (7, 2.8)))
    gaps = np.abs(values - values[row])
    others = [other for other in np.argsort(gaps, kind="stable") if other != row]
    for height, other in enumerate(others, start=1):
        colour = cluster_colour(clusters[other])
        ends = values[[row, other]]
        ax.plot(ends, [height, height], color=colour, marker="|")
        ax.plot(values[[other, other]], [0, height], color=colour, linestyle=":", linewidth=0.7)
        ax.text(ends.mean(), height + 0.1, f"{gaps[other]:g}", ha="center", va="bottom")
    ax.plot(values[row], 0, "o", markersize=16, fillstyle="none", color="black")
    ax.set_ylim(-0.7, len(others) + 1)
    return titled(ax, title, f"The point {values[row]:g}: a = {a:.4g}, b = {b:.4g}, s = {s:.4g}")


def plot_silhouettes(
    X: TableLike,
    labels: LabelsLike,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    metric: Metric = "euclidean",
) -> Axes:
    """A bar for each row's silhouette, sorted within its cluster, and a line at the mean."""
    values = np.asarray(silhouette_samples(X, labels, metric=metric))
    clusters, names = display_numbers(labels, as_table(X))
    ax = axes(ax, (5.6, 4.2))
    top = 0.0
    middles = []
    for cluster in names:
        bars = np.sort(values[clusters == cluster])[::-1]
        edges = top + np.arange(len(bars) + 1)
        widths = np.append(bars, bars[-1])
        ax.fill_betweenx(edges, widths, step="post", color=cluster_colour(cluster), linewidth=0)
        middles.append(edges.mean())
        top = edges[-1] + 0.03 * len(values)
    ax.axvline(values.mean(), color="black", linestyle="--", linewidth=1)
    ax.set_yticks(middles, names.values())
    ax.set(xlabel="Silhouette of each row (dashed: the mean)", ylabel="Cluster")
    ax.set(xlim=(min(-0.2, values.min() - 0.05), 1), ylim=(top, -0.03 * len(values)))
    return titled(ax, title, f"Mean silhouette {values.mean():.2f}")


def plot_choice(
    choice: KChoice, ax: Panels | None = None, *, title: str | None = None
) -> np.ndarray:
    """Inertia and mean silhouette against k, on a pair of axes."""
    left, right = grid(ax, 2, (4.6, 3.4), 2, title)
    for panel, values in ((left, choice.inertia), (right, choice.silhouette)):
        axes(panel).plot(values.index, values.to_numpy(), "o-", color=BLUE)
        panel.set(xlabel="Number of clusters, k", xticks=values.index[:: 1 + len(values) // 15])
    best = choice.best_k
    right.plot(best, choice.silhouette[best], "o", markersize=14, fillstyle="none", color="black")
    left.set(ylabel="Inertia (squared units)", ylim=(0, None))
    right.set(ylabel="Mean silhouette", ylim=(min(0, choice.silhouette.min()), 1))
    left.set_title("More clusters leave less inertia")
    right.set_title(f"The silhouette is highest at k = {best}")
    return np.array([left, right])


def plot_check(check: ClusterCheck, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """The clusters' silhouette as a line, beside a dot for each table of noise."""
    ax = axes(ax, (6.4, 3.4))
    kinds = list(check.p_values.index)
    for height, kind in enumerate(kinds):
        draws = check.noise[check.noise["reference"] == kind]
        _strip(ax, draws["silhouette"].to_numpy(), height, draws["comparable"].to_numpy())
    ax.axvline(check.tested_silhouette, color=VERMILION, linewidth=2)
    lanes(ax, (NOISE_NAMES[kind] for kind in kinds))
    ax.set(xlabel="Mean silhouette (line: the data; dots: noise)", xlim=(0, 1))
    finding = "Noise does as well" if "noise" in check.failed else "The clusters beat noise"
    return titled(ax, title, f"{finding} (p = {check.p_value:.3f})")


def plot_stability(
    check: ClusterCheck, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """A dot for each repeat's agreement with the clusters, and a mark at each check's value."""
    ax = axes(ax, (6.4, 3.4))
    for height, (kind, agreements) in enumerate(check.agreements.items()):
        ax.plot([check.stabilities[kind]] * 2, [height - 0.4, height + 0.4], color=VERMILION)
        _strip(ax, agreements.to_numpy(), height, np.ones(len(agreements), bool))
    ax.axvline(STABLE, color="black", linestyle="--", linewidth=1)
    lanes(ax, ["other starts", "resampled rows", "a feature left out"])
    ax.set(xlabel="Agreement (dashed: the pass mark)", xlim=(-0.1, 1.05))
    finding = "come back" if check.stability >= STABLE else "do not come back"
    return titled(ax, title, f"The same clusters {finding}")


def _strip(ax: Axes, values: np.ndarray, height: int, filled: np.ndarray) -> None:
    """Dots spread over a narrow band, so that equal values stay visible."""
    heights = height + 0.25 * np.linspace(-1, 1, len(values) + 2)[1:-1]
    ax.plot(values[filled], heights[filled], "o", color=GREY, markersize=4, alpha=0.7, mew=0)
    ax.plot(values[~filled], heights[~filled], "o", color=GREY, markersize=4, mew=0.5, mfc="none")
