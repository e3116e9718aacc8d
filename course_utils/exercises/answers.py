"""Read an answer in any of the forms in which a student may rightly give it."""

import difflib
import math
import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from ..base.words import normalise


class FormError(AssertionError):
    """An answer is blank or has the wrong form. The message never depends on the right answer."""

    def _render_traceback_(self) -> list[str]:
        """Make Jupyter show the message alone."""
        return [f"Not ready: {self}"]


def is_blank(answer: object) -> bool:
    """Whether the answer is still ``...``, or as good as."""
    return answer is ... or answer is None or (isinstance(answer, str) and not answer.strip(" ."))


def as_number(answer: Any) -> float:
    """One finite number, from a Python or NumPy number, its text, or a container of just one."""
    _refuse_blank(answer)
    text = ""
    if isinstance(answer, str):
        text = answer
    if "%" in text:
        raise FormError("Give the number without quotes or a % sign. As a fraction, 45% is 0.45.")
    if re.search(r"\d,\s*\d", text) or (isinstance(answer, tuple) and len(answer) == 2):
        raise FormError("Give one number. Write decimals with a point, not a comma: 2.5 or 1200.5.")
    try:
        value = np.asarray(answer).item()
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise FormError(f"Give one number, such as 2.5, not a {type(answer).__name__}.") from None
    if isinstance(value, bool) or not math.isfinite(number):
        raise FormError(f"Give one finite number, not {value}.")
    return number


def as_choice(answer: Any, options: Collection[str]) -> str:
    """The option meant, whatever its letter case, spaces or brackets.

    ``options`` is a list of texts, or a string of letters such as ``"abcd"``.
    """
    _refuse_blank(answer)
    given = [answer]
    if np.iterable(answer) and not isinstance(answer, str):
        given = list(answer)
    by_key = {normalise(option): option for option in options}
    if len(given) != 1 or normalise(given[0]) not in by_key:
        raise FormError(f"Give exactly one of {_listed(options)}, in quotes.")
    return by_key[normalise(given[0])]


def as_choices(answer: Any, options: Collection[str]) -> set[str]:
    """The options meant by ``["a", "c"]``, ``"a, c"`` or ``"AC"``. An empty list picks none."""
    return set(_sequence(answer, options))


def as_order(answer: Any, options: Collection[str]) -> list[str]:
    """Every option once, in the order given."""
    if isinstance(answer, set | frozenset) or sorted(_sequence(answer, options)) != sorted(options):
        raise FormError(f"Give a list in square brackets with each of {_listed(options)} once.")
    return _sequence(answer, options)


def as_matching(answer: Any, keys: Collection[str], options: Collection[str]) -> dict[str, str]:
    """The usable pairs of a dictionary from keys to options. Blank or bad ones are left out."""
    pairs = {}
    for key in keys:
        try:
            pairs[key] = as_choice(entry(answer, key, keys), options)
        except FormError:
            continue
    return pairs


def entry(answer: Any, key: str, keys: Collection[str] = ()) -> Any:
    """What a dictionary or Series holds for a key in any letter case; None if nothing.

    Given all the question's ``keys``, another spelling such as "center" serves for the key that
    it is closest to.
    """
    _refuse_blank(answer)
    if not hasattr(answer, "items"):
        raise FormError("Keep the answer as a dictionary, {name: choice, ...}.")
    filled = {normalise(name): value for name, value in answer.items() if not is_blank(value)}
    asked = [normalise(name) for name in keys]
    respelt = {}
    for name, value in filled.items():
        for meant in difflib.get_close_matches(name, asked, n=1, cutoff=0.7):
            respelt[meant] = value
    return (respelt | filled).get(normalise(key))


def unwrapped(function: Any) -> Any:
    """The function inside any ``functools.partial``, ``np.vectorize`` or decorator."""
    for attribute in ("func", "pyfunc", "__wrapped__"):
        inner = getattr(function, attribute, None)
        if callable(inner):
            return unwrapped(inner)
    return function


def _sequence(answer: Any, options: Collection[str]) -> list[str]:
    _refuse_blank(answer)
    if isinstance(answer, str):
        if all(len(option) == 1 for option in options):
            answer = normalise(re.sub(r"\band\b", "", answer))
        else:
            answer = answer.split(",")
    try:
        return [as_choice(one, options) for one in answer]
    except (FormError, TypeError):
        raise FormError(f"Give a list that holds only {_listed(options)}, in quotes.") from None


def _refuse_blank(answer: object) -> None:
    if is_blank(answer):
        raise FormError("There is no answer yet. Replace the ... and run the answer's cell.")


def _listed(options: Iterable[str]) -> str:
    return ", ".join(f'"{option}"' for option in options)
