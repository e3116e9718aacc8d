"""The page on the peer groups of a panel of stocks."""

import pandas as pd

from ..peers import PeerCheck, PeerDrift, Peers, SectorAgreement
from ..plots import peers as plots
from .page import Picture, Section


def peer_sections(
    found: Peers,
    check: PeerCheck,
    drift: PeerDrift | str,
    agreement: SectorAgreement | None = None,
    of: str | None = None,
) -> list[Section]:
    """The page, with the peers ``of`` one ticker. Text for ``drift`` says why there is none."""
    caption = "Each stock's beta to the average of these stocks, and its yearly volatility."
    pictures = [Picture(plots.plot_peer_map(found, highlight=of), caption)]
    if found.tree is not None:
        caption = "Correlations in the order of the tree. A group is a block on the diagonal."
        pictures.append(Picture(plots.plot_tree_heatmap(found), caption))
    page = [
        Section("The groups", [found, *pictures]),
        Section("Are they more than chance?", [check.verdict, check.reasons]),
    ]
    if of is not None:
        nearest = found.peers_of(of).map(lambda v: f"{v:.3f}" if isinstance(v, float) else v)
        page.append(Section(f"The nearest peers of {of}", [nearest.rename_axis("ticker")]))
    if agreement is not None:
        picture = Picture(plots.plot_sectors(agreement), "Stocks by sector and group.")
        page.append(Section("Do they follow sectors?", [agreement.headline(), picture]))
    page.append(Section("Do they last?", [drift]))
    members = found.labels.groupby(found.labels).apply(lambda g: ", ".join(map(str, g.index)))
    page.append(Section("Members", [members.rename_axis("group").to_frame("stocks")]))
    if len(found.left_out):
        page.append(Section("Stocks left out", [found.left_out.rename_axis("ticker").to_frame()]))
    return page + jump_sections(found.jumps)


def jump_sections(jumps: pd.DataFrame) -> list[Section]:
    """A section that lists the split-like jumps, if there are any."""
    shown = jumps.assign(move=jumps["move"].map("{:+.0%}".format))
    return [Section("Jumps that look like unadjusted splits", [shown])] if len(jumps) else []
