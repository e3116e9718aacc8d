"""What the null models of ``check_clusters`` look like."""

import numpy as np

from ..base.validation.seeds import Seed, as_generator
from ..base.validation.tables import TableLike, as_table
from ..clustering import kmeans
from ..clustering.null_models import NOISE_NAMES, null_models
from .clusters import plot_clusters
from .style import Panels, grid


def plot_null_tables(
    X: TableLike,
    k: int,
    ax: Panels | None = None,
    *,
    title: str | None = None,
    random_state: Seed = 0,
) -> np.ndarray:
    """``X`` beside one table of each kind of noise that it must beat, all cut up by k-means."""
    rows = as_table(X).values
    rng = as_generator(random_state)
    noise = {NOISE_NAMES[kind]: draw(rng) for kind, draw in null_models(rows).items()}
    tables = {"the data": rows} | noise
    panels = grid(ax, len(tables), (2.0, 2.3), len(tables), title)
    for panel, (name, table) in zip(panels, tables.items(), strict=True):
        plot_clusters(table, kmeans(table, k).labels, ax=panel, title=name)
        panel.set(xlabel="", ylabel="", xticks=[], yticks=[])
    return panels
