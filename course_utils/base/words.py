"""Wording shared by messages, and the matching of what users type."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime, time


def name(label: object) -> str:
    """A row or column label as a reader would write it: ``'beta'``, ``3`` or ``2008-10-15``."""
    if isinstance(label, str):
        return repr(str(label))
    if isinstance(label, datetime):
        is_missing = label != label  # pandas' NaT, which has no time
        if not is_missing and label.time() == time.min:
            return label.date().isoformat()
    return str(label)


def names(labels: Iterable[object], most: int = 5) -> str:
    """The first few labels, and how many more there are."""
    labels = list(labels)
    shown = ", ".join(map(name, labels[:most]))
    if len(labels) <= most:
        return shown
    return f"{shown} and {len(labels) - most:,} more"


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    """``a``, ``a and b``, or ``a, b and c``."""
    words = list(words)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def count(number: int, noun: str) -> str:
    """``1 row`` or ``1,200 rows``."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return "".join(filter(str.isprintable, text))


def fold(text: object) -> str:
    """Text without what differs between two typings: case, width, spacing, a final full stop.

    Other punctuation stays, so the ratings ``A+`` and ``A-`` remain two words.
    """
    folded = unicodedata.normalize("NFKC", str(text)).casefold()
    return " ".join(folded.split()).rstrip(".")


def normalise(text: object) -> str:
    """The letters and digits of the folded text, without accents."""
    accents_apart = unicodedata.normalize("NFKD", fold(text))
    return "".join(character for character in accents_apart if character.isalnum())
