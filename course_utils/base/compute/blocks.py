"""Large arrays, a block at a time: on every core, within the cache, and open to Ctrl+C.

The blocks depend on the arrays' shapes alone, so no result depends on the number of threads.
"""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from .threads import WORTH_SHARING, Answer, Item, map_threads, stop_if_interrupted

#: The values in a block of rows.
BLOCK_VALUES = 2**18
#: The most rows on each side of one matrix product, and the most columns.
PRODUCT_ROWS = 512
PRODUCT_COLUMNS = 8192

_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def slices(length: int, most: int) -> list[slice]:
    """``range(length)`` in the fewest nearly equal parts of up to ``most``; one at least."""
    parts = max(1, math.ceil(length / max(1, most)))
    return [slice(length * i // parts, length * (i + 1) // parts) for i in range(parts)]


def map_rows(function: Callable[[slice], Answer], array: np.ndarray) -> list[Answer]:
    """``function(rows)`` for each block of the rows of a 2-D array."""
    if array.size <= BLOCK_VALUES:
        return [function(slice(None))]
    blocks = slices(len(array), BLOCK_VALUES // array.shape[1])
    return map_threads(function, blocks, 2 * array.size)


def lower_triangle(length: int) -> list[tuple[slice, slice]]:
    """The rows and columns of a square matrix's blocks: below its diagonal, then on it."""
    parts = slices(length, PRODUCT_ROWS)
    blocks = []
    for position, rows in enumerate(parts):
        for columns in parts[:position]:
            blocks.append((rows, columns))
    for part in parts:
        blocks.append((part, part))
    return blocks


def rectangle(rows: int, columns: int) -> list[tuple[slice, slice]]:
    """The rows and columns of all the blocks of a matrix."""
    return list(product(slices(rows, PRODUCT_ROWS), slices(columns, PRODUCT_ROWS)))


def row_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """``a @ b.T``, in steps if the rows are long."""
    total = a[:, :PRODUCT_COLUMNS] @ b[:, :PRODUCT_COLUMNS].T
    for start in range(PRODUCT_COLUMNS, a.shape[1], PRODUCT_COLUMNS):
        stop_if_interrupted()
        columns = slice(start, start + PRODUCT_COLUMNS)
        total += a[:, columns] @ b[:, columns].T
    return total


def map_products(
    function: Callable[[Item], Answer], items: Iterable[Item], operations: float
) -> list[Answer]:
    """``map_threads`` for work that multiplies matrices, which BLAS would share out again."""
    items = list(items)
    with one_blas_thread(len(items) > 1 and operations >= WORTH_SHARING):
        return map_threads(function, items, operations)


@contextmanager
def one_blas_thread(wanted: bool = True) -> Iterator[None]:
    """The limit holds for the whole process, so the first user sets it and the last lifts it."""
    global _blas_users
    if not wanted:
        yield
        return
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
