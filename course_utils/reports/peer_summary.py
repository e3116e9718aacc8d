"""Peers in words, for the terminal and a page. It loads no plotting library."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..peers import Peers, PeerStudy


def study_lines(study: "PeerStudy") -> list[object]:
    """The paragraphs and results that the command prints."""
    lines: list[object] = [*nearest_lines(study.peers, study.tickers)]
    lines.append(study.peers)
    lines.append(f"Check: {study.check.verdict}")
    if study.agreement is not None:
        lines.append(study.agreement.headline())
    if study.hedge is not None:
        lines.append(study.hedge)
    return lines


def nearest_lines(found: "Peers", tickers: Sequence[object]) -> list[str]:
    """A sentence for each ticker that names its five nearest peers."""
    nearest = {ticker: ", ".join(map(str, found.peers_of(ticker, 5).index)) for ticker in tickers}
    return [f"Nearest to {ticker}: {peers or 'none'}." for ticker, peers in nearest.items()]
