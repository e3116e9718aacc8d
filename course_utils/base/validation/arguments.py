"""Checks of single arguments."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from ..errors import InputError


def check_int(value: object, argument: str, least: int = 1) -> int:
    """``value`` as an ``int``, if it is a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{argument} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_amount(
    value: object, argument: str, least: float = 0, most: float = math.inf, advice: str = ""
) -> float:
    """``value`` as a ``float``, if it is a finite number within the bounds."""
    if isinstance(value, Real) and math.isfinite(value) and least <= float(value) <= most:
        return float(value)
    bounds = f"from {least:g} to {most:g}"
    if most == math.inf:
        bounds = f"of at least {least:g}"
    raise InputError(f"{argument} must be a number {bounds}, not {value!r}. {advice}".strip())


def check_option(value: object, argument: str, options: Collection[str]) -> None:
    """Refuse a value that is not one of the named options."""
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise InputError(f"{argument} must be one of {listed}, not {value!r}.")
