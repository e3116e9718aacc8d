"""Cells that name things, such as tickers and classes."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def folded(word: str) -> str:
    """A word without what differs between two typings of it: case, width, spaces, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).rstrip(".")


def parse_words(cells: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    """A code for each cell, and the distinct words in order of appearance.

    Typings of one word, such as ``AAPL`` and ``aapl``, become the commonest of them.
    """
    encoded = pc.dictionary_encode(cells.cast(pa.string())).combine_chunks()
    codes = encoded.indices.to_numpy()
    typings = [unicodedata.normalize("NFC", t.strip()) for t in encoded.dictionary.to_pylist()]
    word_of, words = pd.factorize(np.array(list(map(folded, typings)), dtype=object))
    if len(words) == len(typings):
        return codes, typings
    commonest = {word_of[t]: typings[t] for t in np.argsort(-np.bincount(codes), stable=True)[::-1]}
    return word_of[codes], [commonest[word] for word in range(len(words))]
