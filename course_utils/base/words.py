"""Wording shared by messages, and the matching of what users type."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime, time


def name(label: object) -> str:
    """A row or column label as a reader would write it: ``'beta'``, ``3`` or ``2008-10-15``."""
    if isinstance(label, datetime) and label == label and label.time() == time.min:
        return label.date().isoformat()
    return repr(str(label)) if isinstance(label, str) else str(label)


def names(labels: Iterable[object], most: int = 5) -> str:
    """The first few labels, and how many more there are."""
    labels = list(labels)
    shown = ", ".join(map(name, labels[:most]))
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most:,} more"


def count(number: int, noun: str) -> str:
    """``1 row`` or ``1,200 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def fold(text: object) -> str:
    """Text without what differs between two typings: case, width, spacing, a final full stop.

    Other punctuation stays, so the ratings ``A+`` and ``A-`` remain two words.
    """
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split()).rstrip(".")


def normalise(text: object) -> str:
    """The letters and digits of the folded text, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(text))))
