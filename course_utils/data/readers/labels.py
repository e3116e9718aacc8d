"""Cells that name things: what a header means, and which typings are one word."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import InputError
from ...base.words import fold, name, names, normalise


class Field(Enum):
    """What a column holds. The first three are prices, the best first."""

    ADJUSTED = auto()
    CLOSE = auto()
    PRICE = auto()
    OTHER = auto()
    DATE = auto()
    TICKER = auto()


PRICES = (Field.ADJUSTED, Field.CLOSE, Field.PRICE)

# Without accents, spaces or punctuation.
_WORDS = {
    Field.ADJUSTED: """adjclose adjustedclose closeadj closeadjusted adjusted adjprice adjustedprice
        adjustedcloseprice adjustedclosingprice adjcloseprice adjclosingprice priceadjusted adjprc
        cierreajustado clotureajustee bereinigterschlusskurs angepassterschlusskurs
        totreturnindexgrossdvds""",
    Field.CLOSE: """close closelast closeprice closingprice priceclose closing pxlast lastprice prc
        prccd trdprc1 schluss schlusskurs zuletzt cierre ultimo cloture dernier chiusura fechamento
        slot slotkoers zamkniecie ostatnio""",
    Field.PRICE: "price last value nav settle kurs precio prix cours prezzo preco koers",
    Field.OTHER: """open high low volume vol dividends dividend stocksplits splits capitalgains
        change chg var adjopen adjhigh adjlow adjvolume openprice highprice lowprice
        prevclose previousclose pxopen pxhigh pxlow pxvolume bid ask vwap turnover openint repaired
        return returns ret currency eroffnung hoch tief volumen apertura maximo minimo
        ouverture otwarcie najwyzszy najnizszy wolumen""",
    Field.DATE: """date dates datetime timestamp time day month week period tradedate tradingday
        observationdate datadate caldt yyyymmdd dtyyyymmdd yyyymm fecha datum data dato""",
    Field.TICKER: """ticker tickers symbol symbols tic permno ric isin security instrument stock
        asset code stockcode tscode""",
}
_FIELDS: dict[str, Field] = {}
for _field, _words in _WORDS.items():
    _FIELDS.update(dict.fromkeys(_words.split(), _field))
_UNITS = re.compile(r"\s[(\[].*[)\]]\W*$|^\d\. |\s(in )?(usd|eur|gbp|chf|jpy)$")
_JOINT = re.compile(r"[\s._,:|/-]+")


@functools.lru_cache(maxsize=65536)
def field_of(label: str) -> Field | None:
    """What a label such as ``Adj Close``, ``<CLOSE>`` or ``Último (EUR)`` names, if it is known."""
    return _FIELDS.get(normalise(_UNITS.sub("", label.casefold())))


def ticker_position(labels: Sequence[str]) -> int | None:
    """Where a table has its tickers, if a label says. Ticker and Symbol go before other codes."""
    named = [p for p, label in enumerate(labels) if field_of(label) is Field.TICKER]
    return min(named, key=lambda p: labels[p].lower() not in ("ticker", "symbol"), default=None)


def may_be_ticker(label: str) -> bool:
    """Whether a known word is written as a ticker is: LOW, OPEN and NAV are all stocks."""
    return label.isupper() and label.isalpha() and len(label) <= 4


def split_label(label: str) -> tuple[str, Field] | None:
    """The ticker and field of ``AAPL.Adjusted``, ``Close_AAPL`` or ``('Close', 'AAPL')``."""
    if label.startswith("('"):
        label = label.strip("()").replace("'", "")
    splits = []
    for joint in _JOINT.finditer(label):
        left = label[: joint.start()]
        right = label[joint.end() :]
        splits += [(left, right), (right, left)]
    # The longest field first, so that "AAPL Adj Close" is not the close of "AAPL Adj".
    for ticker, word in sorted(splits, key=lambda split: -len(split[1])):
        field = field_of(word)
        if ticker and field in (*PRICES, Field.OTHER):
            return ticker, field
    return None


def parse_words(cells: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    """A code for each cell, and the distinct words in order of appearance.

    Typings of one word, such as ``AAPL`` and ``aapl``, become the commonest of them.
    """
    encoded = pc.dictionary_encode(cells.cast(pa.string())).combine_chunks()
    codes = encoded.indices.to_numpy()
    typings = [unicodedata.normalize("NFC", t.strip()) for t in encoded.dictionary.to_pylist()]
    word_of, words = pd.factorize(np.array(list(map(fold, typings)), dtype=object))
    if len(words) == len(typings):
        return codes, typings
    rarest_first = np.argsort(-np.bincount(codes), stable=True)[::-1]
    commonest = {word_of[typing]: typings[typing] for typing in rarest_first}
    return word_of[codes], [commonest[word] for word in range(len(words))]


def find(wanted: str, labels: Sequence[str], noun: str = "column") -> int:
    """The position of a label, in another letter case if need be."""
    if wanted in labels:
        return labels.index(wanted)
    folded = [fold(label) for label in labels]
    if fold(wanted) in folded:
        return folded.index(fold(wanted))
    present = dict.fromkeys(filter(None, labels))
    raise InputError(f"No {noun} is called {name(wanted)}. There are {names(present, 12)}.")
