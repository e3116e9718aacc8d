"""Shorten the start-up of a command, most of which is importing."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

#: jsonschema imports this if it can, and then spends a second on building parsers for the
#: format "iri", which no notebook's schema has.
UNUSED = "rfc3987_syntax"


@contextmanager
def quick_start() -> Iterator[None]:
    """Leave that module out, and seldom look for garbage: what is imported never becomes any."""
    is_left_out = sys.modules.setdefault(UNUSED, None) is None  # type: ignore[arg-type]
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # the search at exit is the longest
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        if is_left_out:
            del sys.modules[UNUSED]
