"""Follow-through: marking a function so that a mistake in an earlier item costs nothing here."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from .answers import FormError, unwrapped
from .marking import Miss

Function = Callable[..., Any]


def try_with_earlier(
    trial: Callable[[], None], function: Any, given: Mapping[str, Function]
) -> None:
    """Run ``trial``, which raises if ``function`` is wrong, so that no earlier item can fail it.

    ``given`` has right versions of the earlier functions, by name. It is enough to pass once:

    1. with the given versions;
    2. with the student's own, which may take more arguments or return another container;
    3. with the given versions in the style of the student's, in case theirs is also wrong.
    """
    scope = _namespace(function)
    theirs = {name: scope[name] for name in given if callable(scope.get(name))}
    returned: dict[str, Any] = {}

    def watched(name: str) -> Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            returned[name] = theirs[name](*args, **kwargs)
            return returned[name]

        return call

    def restyled(name: str) -> Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            with suppress(KeyError, TypeError, ValueError):  # theirs may be missing or unreadable
                values = inspect.signature(theirs[name]).bind(*args, **kwargs).arguments.values()
                count = len(inspect.signature(given[name]).parameters)
                args = tuple(values)[:count]
                kwargs = {}
            return _like(given[name](*args, **kwargs), returned.get(name))

        return call

    own_versions = {name: watched(name) for name in theirs}
    restyled_versions = {name: restyled(name) for name in given}
    errors = []
    for versions in (given, own_versions, restyled_versions):
        try:
            with swapped(function, **versions):
                return trial()
        except Exception as error:
            errors.append(error)
    # The second try may have met the earlier item's mistake, which is not this item's.
    first, _, last = errors
    if isinstance(first, Miss | FormError) and not isinstance(last, Miss):
        raise first
    raise last


@contextmanager
def swapped(function: Any, **versions: object) -> Iterator[None]:
    """Inside the block, the student's function finds these versions under their names."""
    scope = _namespace(function)
    theirs = {name: scope[name] for name in versions if name in scope}
    scope.update(versions)
    try:
        yield
    finally:
        for name in versions:
            scope.pop(name, None)
        scope.update(theirs)


def _namespace(function: Any) -> dict[str, Any]:
    return getattr(unwrapped(function), "__globals__", {})


def _like(value: Any, example: Any) -> Any:
    """``value`` in the same kinds of container as ``example``."""
    if isinstance(value, tuple) and isinstance(example, tuple | list):
        if len(value) != len(example):
            return value
        return tuple(map(_like, value, example))
    if isinstance(example, pd.Series | pd.DataFrame) and np.ndim(value) == example.ndim:
        return type(example)(value)
    if isinstance(example, np.ndarray) and not isinstance(value, tuple):
        return np.asarray(value)
    if isinstance(example, tuple | list) and len(example) and np.ndim(value):
        return type(example)(_like(part, example[0]) for part in np.asarray(value))
    return value
