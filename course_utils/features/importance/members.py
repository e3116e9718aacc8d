"""Which member of a cluster speaks for it best."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..inputs.rows import Rows
from .correlation import RankedRows

#: A feature's ranks are bent into cosines of this many half waves: a U, an N and a W.
HALF_WAVES = (2, 3, 4)
#: A curve counts only if it is this clear, so that chance does not reorder faint members.
CLEAR_CURVE = 1e-3


def best_first(
    clusters: list[np.ndarray],
    p_values: np.ndarray,
    ranked: RankedRows,
    rows: Rows,
    block: int | None,
    classifies: bool,
) -> list[np.ndarray]:
    """Each cluster's columns, from the most clearly related to the target to the least.

    ``p_values`` are those of the rank correlations, which miss a U-shaped effect, so curves are
    tested too. Where p-values are too small to differ, the larger correlation comes first.
    """
    p_values = p_values.copy()
    strengths = ranked.strengths()
    has_rivals = np.zeros(len(p_values), dtype=bool)
    for cluster in clusters:
        has_rivals[cluster] = len(cluster) > 1
    is_numbers = np.array([dtype.kind in "iuf" for dtype in rows.X.dtypes])
    bent = np.flatnonzero(has_rivals & is_numbers)
    if bent.size:
        ranks = rows.X.iloc[:, bent].rank(pct=True).to_numpy(float, na_value=np.nan)
        for half_waves in HALF_WAVES:
            curves = pd.DataFrame(np.cos(half_waves * np.pi * ranks), rows.X.index)
            curved = RankedRows(replace(rows, X=curves), block, classifies)
            of_curves = curved.p_values()
            is_clearer = (of_curves < CLEAR_CURVE) & (of_curves < p_values[bent])
            p_values[bent[is_clearer]] = of_curves[is_clearer]
            strengths[bent] = np.maximum(strengths[bent], curved.strengths())
    return [cluster[np.lexsort((-strengths[cluster], p_values[cluster]))] for cluster in clusters]
