"""Peers and hedges in words, for the terminal and a page. It loads no plotting library."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from ..peers import Peers, PeerStudy, PortfolioHedge


def study_lines(study: "PeerStudy") -> list[object]:
    """The paragraphs and results that ``course peers`` prints, the answer first."""
    lines: list[object] = [*nearest_lines(study.peers, study.tickers)]
    if study.hedge is not None:
        lines.append(study.hedge)
    lines.append(study.peers)
    lines.append(f"Check: {study.check.verdict}")
    if study.agreement is not None:
        lines.append(study.agreement.headline())
    return lines


def nearest_lines(found: "Peers", tickers: Sequence[object]) -> list[str]:
    """A sentence for each ticker that names its five nearest peers, and says if none is real."""
    from ..peers.real_peers import knows_market, no_real_peer

    verdict = f"{no_real_peer(found.panel)}: beyond the market, it shares little with any of them."
    if not knows_market(found.panel):
        verdict = (
            "None is clearly nearer than the rest. To tell peers from the market among so few "
            f"{found.panel.kind}, give an index as the market."
        )
    lines = []
    for ticker in tickers:
        nearest = ", ".join(map(str, found.peers_of(ticker, 5).index))
        line = f"Nearest to {ticker}: {nearest or 'none'}."
        if not found.has_real_peer(ticker):
            line += f" {verdict}"
        lines.append(line)
    return lines


def portfolio_lines(hedge: "PortfolioHedge") -> list[object]:
    """What ``course hedge`` prints. Legs too many for a sentence follow in a table."""
    from ..peers.hedge_rules import MOST_NAMED

    lines: list[object] = [hedge]
    trades = trades_table(hedge)
    if len(trades) > MOST_NAMED:
        lines.append(trades.to_string())
    return lines


def trades_table(hedge: "PortfolioHedge") -> "pd.DataFrame":
    """The value to sell of each instrument, and the same for each 1 held, as text."""
    table = hedge.amounts.map("{:,.2f}".format).to_frame("value to sell")
    table["for each 1 held"] = hedge.ratios.map("{:.4f}".format)
    return table[hedge.ratios != 0]
