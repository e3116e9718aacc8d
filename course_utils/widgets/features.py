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
        plot_feature_tree(cut, axes[0]).locator_params("x", nbins=4)
        plot_quality(cut, axes[1]).locator_params(nbins=4)

    ks, size = range(1, n_features + 1), (9, float(np.clip(0.14 * n_features + 1, 3.5, 6.5)))
    return slider_figure(
        draw, ks, description="Clusters, k", value=clusters.k, size=size, widths=(3, 2)
    )


def purge_explorer(*, embargo: int = 0, forward: bool = False) -> ipywidgets.VBox:
    """Move the label's horizon, and see which of 100 days each of five folds must leave out."""
    from ..features import PurgedKFold

    days = np.zeros((100, 1))

    def draw(ax: Any, horizon: int) -> None:
        folds = PurgedKFold(5, horizon=horizon, embargo=embargo, forward=forward)
        gap = f", and the embargo is {count(embargo, 'day')}" if embargo else ""
        title = f"Each label looks {count(horizon, 'day')} ahead{gap}"
        plot_splits(folds, days, ax, title=title).set_xlabel("Day")

    return slider_figure(draw, range(11), description="Label horizon (days)", size=(7.5, 3.4))
