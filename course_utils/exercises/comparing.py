"""Compare an answer with the right one and with known mistakes, and say how it differs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .answers import as_number
from .marking import Miss, expect

#: Half a unit in the second decimal, so that a right answer rounded to two decimals passes.
TWO_DECIMALS = 0.005


def is_close(got: Any, wanted: Any, tolerance: float = TWO_DECIMALS) -> bool:
    """Whether two numbers or arrays have the same shape, gaps and values, within the tolerance."""
    got = np.asarray(got, dtype=float)
    wanted = np.asarray(wanted, dtype=float)
    return got.shape == wanted.shape and np.allclose(
        got, wanted, rtol=0, atol=tolerance + 1e-9, equal_nan=True
    )


def likely_mistake(number: float, mistakes: Mapping[float, str], tolerance: float) -> str:
    """The hint of the nearest known wrong value that the number matches, or an empty text."""
    matching = [wrong for wrong in mistakes if is_close(number, wrong, tolerance)]
    if not matching:
        return ""
    nearest = min(matching, key=lambda wrong: abs(wrong - number))
    return mistakes[nearest]


def expect_number(
    answer: object,
    wanted: float,
    *,
    tolerance: float = TWO_DECIMALS,
    mistakes: Mapping[float, str] | None = None,
) -> None:
    """Lose the current part unless the answer is near ``wanted``. ``mistakes`` maps to hints."""
    number = as_number(answer)
    expect(is_close(number, wanted, tolerance), likely_mistake(number, mistakes or {}, tolerance))


def expect_array(
    answer: Any,
    wanted: Any,
    *,
    tolerance: float = TWO_DECIMALS,
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """Lose the current part unless every value is near the one wanted.

    ``mistakes`` maps hints to the wrong results that they explain. Failing those, the hint says
    what is plain from the values: a wrong shape, a NaN, a sign, a factor or an offset.
    """
    got = np.asarray(answer, dtype=float)
    wanted = np.asarray(wanted, dtype=float)
    if is_close(got, wanted, tolerance):
        return
    for hint, wrong in (mistakes or {}).items():
        expect(not is_close(got, wrong, tolerance), hint)
    raise Miss(plain_difference(got, wanted, tolerance))


def plain_difference(got: np.ndarray, wanted: np.ndarray, tolerance: float) -> str:
    """What is plain from two results that differ: a shape, NaN, sign, factor or offset."""
    if is_close(got.T, wanted, tolerance):
        return "Your result has its rows and columns the wrong way round."
    if got.shape != wanted.shape:
        return f"Your result has shape {got.shape} where {wanted.shape} is wanted."
    known = np.isfinite(wanted)
    if not np.isfinite(got[known]).all():
        return "Your result has NaN or infinity where there should be a number."
    got = got[known]
    wanted = wanted[known]
    if is_close(got, wanted, tolerance):
        return "Your result has a number where the value is unknown and should be NaN."
    if is_close(-got, wanted, tolerance):
        return "The sign is the wrong way round."
    if len(np.unique(wanted)) > 2:  # fewer values fit any factor or offset by chance
        factor = got @ wanted / (wanted @ wanted)
        offset = np.mean(got - wanted)
        if factor and np.allclose(got, factor * wanted, rtol=1e-6, atol=1e-12):
            return f"Every value is {factor:.4g} times what it should be."
        if np.allclose(got - wanted, offset, rtol=1e-6, atol=0):
            return f"Every value is {abs(offset):.4g} too {'high' if offset > 0 else 'low'}."
    return ""


def in_other_units(got: Any, wanted: Any) -> bool:
    """Whether values are the wanted ones, but for one positive factor or one offset.

    Examples
    --------
    >>> in_other_units([10, 20, 50], [1, 2, 5]), in_other_units([10, 20, 40], [1, 2, 5])
    (True, False)
    """
    got = np.asarray(got, dtype=float)
    wanted = np.asarray(wanted, dtype=float)
    if got.shape != wanted.shape:
        return False
    slack = 1e-3 * np.nanstd(wanted)
    factor = np.nansum(np.abs(got)) / np.nansum(np.abs(wanted))
    if factor > 0 and is_close(got / factor, wanted, slack):
        return True
    offset = np.nanmean(got - wanted)
    return is_close(got - offset, wanted, slack)


def same_partition(labels: Any, other: Any) -> bool:
    """Whether two labellings make the same groups, however the groups are numbered."""
    first = np.ravel(labels).tolist()
    second = np.ravel(other).tolist()
    if len(first) != len(second):
        return False
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))
