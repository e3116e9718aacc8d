"""The check of an argument that is an amount: a penalty, a cost, an exposure."""

import math
from numbers import Real

from ..base.errors import InputError


def check_amount(
    value: object, argument: str, least: float = 0, most: float = math.inf, advice: str = ""
) -> float:
    """``value`` as a ``float``, if it is a finite number within the bounds."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (math.isfinite(number) and least <= number <= most):
        bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{argument} must be a number {bounds}, not {value!r}. {advice}".strip())
    return number
