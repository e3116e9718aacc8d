"""The format versions of the files that users keep between releases."""

from pathlib import Path

from .errors import InputError


def check_format_version(stored: object, supported: int, path: str | Path) -> None:
    """Refuse a file from a later release, which this one could misread or write over.

    ``stored`` is the version that the file records, and ``supported`` is the latest that this
    release knows. Call it before reading any other field, since those may have changed too.
    Call it outside ``except ValueError``, since ``InputError`` is a ``ValueError``.
    """
    if isinstance(stored, int | float) and stored > supported:
        raise InputError(
            f"{path} was written by a later release of the course. Upgrade to read it."
        )
