"""How often check_clusters supports simulated noise and blobs: python -m scripts.calibrate_checks.

It prints the table in docs/cluster-checks.md, and takes a few minutes.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial.distance import pdist

from course_utils.clustering import check_clusters, standardise
from course_utils.clustering.simulated import NOISES

Shape = tuple[int, int]
Family = Callable[[Generator, Shape, int], np.ndarray]

ROWS = (40, 150, 600)
FEATURES = (1, 2, 5, 10)
KS = (2, 3, 5)


def noise(draw: Callable[[Generator, Shape], np.ndarray], correlated: bool = False) -> Family:
    """Noise, mixed by a random matrix if it is to be correlated and elongated."""

    def family(rng: Generator, shape: Shape, k: int) -> np.ndarray:
        X = draw(rng, shape)
        return X @ rng.standard_normal((shape[1], shape[1])) if correlated else X

    return family


def blobs(
    rng: Generator,
    shape: Shape,
    k: int,
    *,
    gap: float,
    signal: int | None = None,
    first_share: float | None = None,
    freedom: float | None = None,
) -> np.ndarray:
    """k blobs of unit spread, the nearest two ``gap`` apart, on the first ``signal`` features."""
    rows, features = shape
    used = min(features, signal or features)
    layouts = [rng.random((k, used)) for _ in range(30)]
    centres = max(layouts, key=lambda layout: pdist(layout).min() / pdist(layout).max())
    groups = np.arange(rows) % k
    if first_share:
        groups = np.where(np.arange(rows) < first_share * rows, 0, 1 + np.arange(rows) % (k - 1))
    X = rng.standard_t(freedom, shape) if freedom else rng.standard_normal(shape)
    X[:, :used] += centres[groups] * gap / pdist(centres).min()
    return X


def one_too_many(rng: Generator, shape: Shape, k: int) -> np.ndarray:
    """Clean blobs, one fewer than the k that is checked."""
    if k == 2:
        return rng.standard_normal(shape)
    return blobs(rng, shape, k - 1, gap=10)


def curve(rng: Generator, shape: Shape, k: int, *, kind: Literal["parabola", "arc"]) -> np.ndarray:
    """Rows along one unbroken curve in the first two features, with a little noise in all."""
    rows, features = shape
    along = rng.uniform(-1, 1, rows)
    if kind == "parabola":
        path = np.column_stack([along, rng.uniform(1, 3) * along**2])
    else:
        angle = along * rng.uniform(1.5, 3)
        path = np.column_stack([np.sin(angle), np.cos(angle)])
    X = 0.05 * rng.standard_normal((rows, max(features, 2)))
    X[:, :2] += path
    return X


def stretched_blobs(rng: Generator, shape: Shape, k: int) -> np.ndarray:
    """Blobs 10 apart, stretched to three times their width in one direction."""
    X = blobs(rng, shape, k, gap=10)
    direction = rng.standard_normal(shape[1])
    direction /= np.linalg.norm(direction)
    return X + 2 * np.outer(X @ direction, direction)


NOISE: dict[str, Family] = {
    "Gaussian": noise(NOISES["gaussian"]),
    "Gaussian, correlated": noise(NOISES["gaussian"], correlated=True),
    "Uniform": noise(NOISES["uniform"]),
    "Uniform, correlated": noise(NOISES["uniform"], correlated=True),
    "Student's t(3)": noise(NOISES["heavy_tailed"]),
    "Student's t(1)": noise(lambda rng, shape: rng.standard_cauchy(shape)),
    "Multivariate t(2), correlated": noise(
        lambda rng, shape: rng.standard_normal(shape) / rng.chisquare(2, (shape[0], 1)) ** 0.5,
        correlated=True,
    ),
    "Lognormal": noise(NOISES["skewed"]),
    "Exponential, correlated": noise(lambda rng, shape: rng.exponential(size=shape), True),
    "Binomial counts": noise(lambda rng, shape: rng.binomial(10, 0.5, shape)),
    "Poisson counts": noise(lambda rng, shape: rng.poisson(3, shape)),
    "Rounded Gaussian": noise(lambda rng, shape: (1.5 * rng.standard_normal(shape)).round()),
}
#: Tables with some structure, but not the k separate groups that are checked.
FALSE_SPLITS: dict[str, Family] = {
    "Blobs 10 apart, with k one too many": one_too_many,
    "A parabola": partial(curve, kind="parabola"),
    "An arc": partial(curve, kind="arc"),
    "A random walk without dates": noise(lambda rng, shape: rng.normal(size=shape).cumsum(axis=0)),
}
BLOBS: dict[str, Family] = {
    "Blobs 6 apart": partial(blobs, gap=6),
    "Blobs 4.5 apart": partial(blobs, gap=4.5),
    "Blobs 8 apart, t(5) tails": partial(blobs, gap=8, freedom=5),
    "Blobs 8 apart, one with 10% of the rows": partial(blobs, gap=8, first_share=0.1),
    "Blobs 10 apart, stretched": stretched_blobs,
    "Blobs 8 apart in two features only": partial(blobs, gap=8, signal=2),
    "The same, then standardised": lambda *args: standardise(blobs(*args, gap=8, signal=2)),
}


def supported(families: dict[str, Family], rows: Sequence[int] = ROWS) -> pd.DataFrame:
    """The share supported, by family and rows, over one table for each of FEATURES and KS."""
    found = []
    for name, n, features, k in product(families, rows, FEATURES, KS):
        rng = np.random.default_rng([n, features, k, *name.encode()])
        check = check_clusters(families[name](rng, (n, features), k), k, random_state=rng)
        found.append((name, n, check.supported))
    table = pd.DataFrame(found, columns=["data", "rows", "supported"])
    return table.pivot_table("supported", "data", "rows", sort=False)


if __name__ == "__main__":
    print("| Data |", *(f"{n} rows |" for n in ROWS), "All |")
    print("|---|" + "---:|" * (len(ROWS) + 1))
    for name, family in (NOISE | FALSE_SPLITS | BLOBS).items():
        shares = supported({name: family}).loc[name]
        print(f"| {name} |", *(f"{share:.0%} |" for share in [*shares, shares.mean()]), flush=True)
