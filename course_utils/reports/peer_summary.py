"""Peers in words, for the terminal and a page. It loads no plotting library."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..peers import Peers


def nearest_lines(found: "Peers", tickers: Sequence[object]) -> list[str]:
    """A sentence for each ticker that names its five nearest peers."""
    nearest = {ticker: ", ".join(map(str, found.peers_of(ticker, 5).index)) for ticker in tickers}
    return [f"Nearest to {ticker}: {peers or 'none'}." for ticker, peers in nearest.items()]
