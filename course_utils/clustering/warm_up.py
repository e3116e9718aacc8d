"""Compiling the loops ahead of their first use."""

import numpy as np

from .k_means import kmeans
from .kernels.distance_sums import WIDE
from .silhouette import silhouette_samples


def precompile() -> None:
    """Compile the loops of k-means and the silhouette, or load them if they are stored.

    Otherwise that happens on first use. No thread is started, so the process may fork afterwards.

    Examples
    --------
    >>> precompile()
    """
    points = [1.0, 2.0, 10.0, 11.0]
    silhouette_samples(points, kmeans(points, 2).labels)
    silhouette_samples(np.eye(2, WIDE), [0, 1])  # wide tables have a loop of their own
