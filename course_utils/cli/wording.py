"""The library's messages, with the command's flags where they name Python arguments."""

import re
import shlex
from collections.abc import Collection

from ..data import AmbiguousInput

COMPILING = "Compiling for this computer. It takes a few seconds, and later runs do not need it."


def explain(error: Exception, parameters: Collection[str]) -> str:
    """What went wrong, for a command that has these parameters."""
    if not isinstance(error, AmbiguousInput):
        return with_flags(str(error), parameters)
    if error.argument not in parameters:
        return error.cause
    remedy = " or ".join(_flag(error.argument, str(example)) for example in error.examples)
    return f"{error.cause} Add {remedy}"


def with_flags(text: str, parameters: Collection[str]) -> str:
    """``splits='keep'`` as ``--splits keep``, for each of these parameters."""

    def reworded(match: re.Match[str]) -> str:
        parameter, _, value = match.groups()
        if parameter in parameters:
            return _flag(parameter, value)
        return match[0]

    return re.sub(r"""\b([a-z_]+)=(['"]?)(\w+(?:-\d+)*)\2""", reworded, text)


def flag_of(parameter: str) -> str:
    """``min_history`` as ``--min-history``."""
    return f"--{parameter.replace('_', '-')}"


def _flag(parameter: str, value: str) -> str:
    return f"{flag_of(parameter)} {shlex.quote(value)}"
