"""Loading the compiled loops ahead of their first use."""

from .k_means import kmeans
from .silhouette import silhouette_samples


def precompile() -> None:
    """Compile or load every clustering kernel. No thread is started, so a fork may follow."""
    points = [1.0, 2.0, 10.0, 11.0]
    silhouette_samples(points, kmeans(points, 2, n_init=1).labels)
