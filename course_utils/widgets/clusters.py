"""Sliders for k-means and the silhouette."""

from collections.abc import Iterable

import numpy as np
from ipywidgets import VBox
from matplotlib.axes import Axes

from ..base.validation.tables import TableLike, as_table
from ..clustering import KMeansTrace, choose_k, kmeans
from ..plots.clusters import plot_clusters, plot_inertia, plot_step
from ..plots.silhouettes import plot_silhouettes
from .redraw import slider_figure

_TWO_PANELS = (9.2, 3.9)


def step_slider(X: TableLike, trace: KMeansTrace) -> VBox:
    """Step through a run from ``kmeans_steps``, with its inertia alongside."""

    def draw(panels: np.ndarray, step: int) -> None:
        plot_step(X, trace, step, panels[0])
        plot_inertia(trace, panels[1], mark=step)

    steps = range(1, len(trace) + 1)
    return slider_figure(draw, steps, description="Step", size=_TWO_PANELS, widths=(3, 2))


def start_slider(X: TableLike, k: int, seeds: Iterable[int] = range(20)) -> VBox:
    """Where k-means ends from k rows picked at random, for each of several seeds."""
    rows = as_table(X).values

    def draw(ax: Axes, seed: int) -> None:
        fit = kmeans(X, k, init=np.random.default_rng(seed).choice(rows, k, replace=False))
        title = f"Start {seed} ends at inertia {fit.inertia:,.0f}"
        plot_clusters(X, fit.labels, fit.centres, ax, title=title)

    return slider_figure(draw, seeds, description="Start", size=(5.6, 4.2))


def k_slider(X: TableLike, ks: Iterable[int] = range(2, 9)) -> VBox:
    """Move k, and see the clusters beside their silhouettes."""
    fits = choose_k(X, ks).fits

    def draw(panels: np.ndarray, k: int) -> None:
        plot_clusters(X, fits[k].labels, fits[k].centres, panels[0], title=f"k = {k}")
        plot_silhouettes(X, fits[k].labels, panels[1])

    return slider_figure(draw, fits.keys(), description="k", size=_TWO_PANELS, widths=(1, 1))
