"""What to call the columns of a panel."""

import re
from collections.abc import Collection
from typing import Literal

_CURRENCY_OR_PAIR = re.compile(r"([A-Z]{3})(?:[/_-]?([A-Z]{3}))?(?:=X)?")
_INDEX_FUTURE_OR_COIN = re.compile(r"\^.*|.*=[XF]|.*-USD|VIX")


def kind_of(tickers: Collection[object]) -> Literal["stocks", "currencies", "assets"]:
    """``currencies`` if nearly all have such codes; ``assets`` if some are plainly no stocks."""
    labels = [str(ticker).strip().upper() for ticker in tickers]
    if _mostly_currencies(labels):
        return "currencies"
    if any(map(_INDEX_FUTURE_OR_COIN.fullmatch, labels)):
        return "assets"
    return "stocks"


def _mostly_currencies(labels: list[str]) -> bool:
    needed = 0.8 * len(labels)
    matches = [match for match in map(_CURRENCY_OR_PAIR.fullmatch, labels) if match]
    if len(matches) < needed:
        return False
    from babel.numbers import list_currencies

    codes = list_currencies()
    return sum(match[1] in codes for match in matches) >= needed
