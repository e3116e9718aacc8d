"""Sliders for linkages and for HDBSCAN."""

from collections.abc import Iterable

import numpy as np
from ipywidgets import VBox
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import HDBSCAN

from ..base.validation.tables import TableLike, as_table
from ..plots.clusters import plot_clusters
from ..plots.style import GREY
from ..plots.trees import plot_tree
from .redraw import slider_figure


def linkage_slider(X: TableLike, k: int) -> VBox:
    """Change the linkage, and see its tree beside the ``k`` clusters cut from it."""
    rows = as_table(X).values

    def draw(panels: np.ndarray, method: str) -> None:
        tree = linkage(rows, method)
        labels = fcluster(tree, k, "maxclust") - 1
        plot_clusters(X, labels, ax=panels[0], title=f"{method.title()} linkage, k = {k}")
        plot_tree(tree, labels=labels, ax=panels[1], title="Its dendrogram")

    methods = ["ward", "complete", "average", "single"]
    return slider_figure(draw, methods, description="Linkage", size=(9.2, 3.6), widths=(1, 1))


def density_slider(X: TableLike, sizes: Iterable[int]) -> VBox:
    """Change HDBSCAN's smallest cluster. The rows that it leaves out are grey crosses."""
    rows = as_table(X).values

    def draw(ax: Axes, size: int) -> None:
        labels = HDBSCAN(min_cluster_size=size, copy=True).fit_predict(rows)
        kept = labels >= 0
        if kept.any():
            plot_clusters(rows[kept], labels[kept], ax=ax)
        ax.plot(*rows[~kept, :2].T, "x", color=GREY, markersize=4)
        ax.set_title(f"{labels.max() + 1} clusters, and {(~kept).sum()} rows left out")

    return slider_figure(draw, sizes, description="min_cluster_size", size=(5.6, 3.8))
