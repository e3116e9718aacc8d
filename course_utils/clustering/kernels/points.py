"""Rows of numbers, laid out for the compiled loops."""

from math import ceil, prod

import numpy as np

from ...base.compute.blocks import map_rows
from .loops import BLOCK


class Points:
    """Finite rows, shifted near the origin so that sums of them lose no digits.

    ``tiles`` holds them again, transposed a ``BLOCK`` at a time.
    """

    def __init__(self, X: np.ndarray) -> None:
        self.origin = middle(X)
        self.rows: np.ndarray = np.empty(X.shape)
        self.tiles = lines(ceil(len(X) / BLOCK), X.shape[1], length=min(len(X), BLOCK))

        def fill(some: slice) -> None:
            first, end, _ = some.indices(len(self.tiles))
            given = X[first * BLOCK : end * BLOCK]
            rows = self.rows[first * BLOCK : end * BLOCK]
            np.subtract(given, self.origin, out=rows, dtype=float)
            whole, rest = divmod(len(rows), BLOCK)
            if whole:
                stacked = rows[: whole * BLOCK].reshape(whole, BLOCK, -1)
                self.tiles[first : first + whole, :, :BLOCK] = stacked.transpose(0, 2, 1)
            if rest:
                self.tiles[-1, :, :rest] = rows[-rest:].T
                self.tiles[-1, :, rest:] = 0

        map_rows(fill, self.tiles.reshape(len(self.tiles), -1))

    def working_space(self, count: int) -> np.ndarray:
        """That many lines of zeros, each as long as those of a tile."""
        work = lines(count, length=min(len(self.rows), BLOCK))
        work.fill(0)
        return work


def middle(X: np.ndarray) -> np.ndarray:
    """A middling value of each feature: unlike a mean, it keeps whole numbers whole."""
    sample = np.sort(X[:: 1 + len(X) // 32], axis=0)
    return sample[len(sample) // 2]


def lines(*counts: int, length: int) -> np.ndarray:
    """An empty array whose lines hold over ``length`` floats, and start where the cache's do.

    A vector that straddles two lines of the cache takes twice as long to load, and lines of
    2 ** n bytes would collide there.
    """
    shape = (*counts, length // 8 * 8 + 8)
    memory = np.empty(prod(shape) + 8)
    bytes_to_boundary = -memory.ctypes.data % 64
    skip = bytes_to_boundary // 8
    return memory[skip : skip - 8].reshape(shape)
