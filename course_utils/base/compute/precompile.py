"""Compiling the hot loops ahead of their first use."""

from collections.abc import Iterable
from importlib import import_module

#: The packages with compiled loops. Each has a function ``precompile`` that starts no thread.
PACKAGES = tuple(f"course_utils.{name}" for name in ("clustering", "regimes", "peers", "features"))


def precompile(packages: Iterable[str] = PACKAGES) -> None:
    """Compile the loops of these packages and store them, or load what is already stored."""
    for package in packages:
        import_module(package).precompile()
