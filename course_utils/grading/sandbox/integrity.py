"""Notice, and undo, changes that a submission makes to the code that marks it.

Tests run in the submission's process, so this finds replaced functions and not every trick.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from operator import is_, itemgetter
from types import FunctionType
from typing import Any

from ... import exercises

#: These packages are watched whole, classes included. Of the libraries, the functions are.
OURS = (exercises.__name__, __package__)
LIBRARIES = ("builtins", "course_utils", "math", "numpy", "pandas", "statistics")
#: Notebooks replace these for their own ends, and no mark depends on them.
HARMLESS = ("display", "exit", "input", "open", "print", "quit")


class Integrity:
    """What the marking code was before any of the submission ran."""

    def __init__(self) -> None:
        watched = (n for n in sys.modules if n.startswith(OURS) or n in LIBRARIES)
        self.modules = {name: sys.modules[name] for name in watched}
        self.owners: dict[str, Any] = dict(self.modules)
        for path in self.modules.keys() - set(LIBRARIES):
            for name, value in vars(self.modules[path]).items():
                if isinstance(value, type) and value.__module__ == path:
                    self.owners[f"{path}.{name}"] = value
        self.originals = {path: dict(vars(owner)) for path, owner in self.owners.items()}
        self.is_unchanged = {path: _unchanged_test(then) for path, then in self.originals.items()}
        self.code = {}
        for path in self.owners.keys() - set(LIBRARIES):
            for name, value in self.originals[path].items():
                if isinstance(value, FunctionType):
                    self.code[f"{path}.{name}"] = (value, value.__code__)

    def restore(self) -> list[str]:
        """Put everything back, and name what had been changed."""
        changed = [name for name in self.modules if sys.modules.get(name) is not self.modules[name]]
        sys.modules.update(self.modules)
        for path, owner in self.owners.items():
            if self.is_unchanged[path](owner):
                continue
            original = self.originals[path]
            for name, value in list(vars(owner).items()):
                if value is not original.get(name) and _matters(path, name, value, original):
                    changed.append(f"{path}.{name}")
                    if name in original:
                        setattr(owner, name, original[name])
                    else:
                        delattr(owner, name)
        for path, (function, code) in self.code.items():
            if function.__code__ is not code:
                changed.append(path)
                function.__code__ = code
        return changed


def _unchanged_test(original: dict[str, Any]) -> Callable[[Any], bool]:
    """Whether an owner still has just these values.

    It takes no reference to a name, since in a copied kernel that would copy the name's page.
    """
    values_of = itemgetter(*original)

    def is_unchanged(owner: Any) -> bool:
        with suppress(KeyError):
            now = vars(owner)
            return len(now) == len(original) and all(map(is_, values_of(now), original.values()))
        return False

    return is_unchanged


def _matters(path: str, name: str, value: object, original: dict[str, Any]) -> bool:
    """Importing adds names to a package, and Python keeps its own books in underscored ones."""
    if name in HARMLESS or name == "_" or (name.startswith("_") and not callable(value)):
        return False
    if name in original:
        return path not in LIBRARIES or callable(original[name])
    is_foreign = not str(getattr(value, "__module__", "")).startswith("course_utils")
    return path.startswith("course_utils") and callable(value) and is_foreign
