"""Errors that an argument settles, and the size limits of what is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import InputError

MAX_BYTES = 1_000_000_000  # of one file once unpacked, or of a folder
MAX_COLUMNS = 100_000
MAX_VALUES = 100_000_000  # dates times tickers, or the cells of a workbook or Parquet file


class AmbiguousInput(InputError):
    """Input that can be read once the caller gives one more argument.

    ``argument`` and ``examples`` let a command word the remedy with its own flag.

    Examples
    --------
    >>> print(AmbiguousInput("01/02/2024 may be either of two days.", "date_order", "dmy", "mdy"))
    01/02/2024 may be either of two days. Pass date_order='dmy' or date_order='mdy'.
    """

    def __init__(self, cause: str, argument: str, *examples: object) -> None:
        super().__init__(cause, argument, *examples)
        self.cause = cause
        self.argument = argument
        self.examples = examples

    def __str__(self) -> str:
        remedy = " or ".join(f"{self.argument}={example!r}" for example in self.examples)
        return f"{self.cause} Pass {remedy}."


class NoHeader(InputError):
    """No row passed the caller's test for the header.

    Catch it around ``read_table`` or ``read_cells`` to tell the user which columns are needed.

    Examples
    --------
    >>> issubclass(NoHeader, InputError)
    True
    """


def check_size(size: int, limit: int, unit: str) -> None:
    """Refuse what is past a limit."""
    if size > limit:
        raise InputError(f"There are more than {limit:,} {unit}, the limit. Use a part of them.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        cause, *remedy = error.args
        raise type(error)(f"{path.name}: {cause}", *remedy) from None
