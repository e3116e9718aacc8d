"""Controls for the lessons on feature selection."""

from typing import TYPE_CHECKING, Any

import ipywidgets
import numpy as np

from ..base.errors import InputError
from ..base.words import count
from ..plots.features import plot_feature_tree, plot_quality, plot_splits
from .redraw import slider_figure

if TYPE_CHECKING:
    from ..features import FeatureClusters


def feature_tree_explorer(clusters: "FeatureClusters") -> ipywidgets.VBox:
    """Move k, and see where the tree of features is cut and how good that cut is."""
    if clusters.tree is None or len(clusters.distances) < 3:
        raise InputError("Moving k needs a tree of at least three features that vary.")
    n_features = len(clusters.distances)

    def draw(axes: Any, k: int) -> None:
        cut = clusters.cut(k)
        tree, quality = plot_feature_tree(cut, axes[0]), plot_quality(cut, axes[1])
        for ax in (tree, quality):
            ax.set_title(ax.get_title(), y=1)  # A title that places itself is slower.
            ax.locator_params(nbins=4, axis="x" if ax is tree else "both")

    return slider_figure(
        draw,
        range(1, n_features + 1),
        description="Clusters, k",
        value=clusters.k,
        size=(9, float(np.clip(0.14 * n_features + 1, 3.5, 6.5))),
        panels=2,
        width_ratios=(3, 2),
    )


def purge_explorer(*, embargo: int = 0, forward: bool = False) -> ipywidgets.VBox:
    """Move the label's horizon, and see which of 100 days each of five folds must leave out."""
    from ..features import PurgedKFold

    days = np.zeros((100, 1))

    def draw(ax: Any, horizon: int) -> None:
        plot_splits(PurgedKFold(5, horizon=horizon, embargo=embargo, forward=forward), days, ax=ax)
        ax.set_xlabel("Day")
        gap = f", and the embargo is {count(embargo, 'day')}" if embargo else ""
        ax.set_title(f"Each label looks {count(horizon, 'day')} ahead{gap}", pad=22)

    return slider_figure(draw, range(11), description="Label horizon (days)", size=(7.5, 3.4))
