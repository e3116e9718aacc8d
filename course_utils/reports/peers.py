"""The page on the peer groups of a panel of stocks."""

from collections.abc import Sequence

import pandas as pd

from ..base.words import names
from ..peers import Hedge, PeerCheck, PeerDrift, Peers, SectorAgreement
from ..peers.checks import STABLE
from ..peers.inputs import Tickers, as_tickers
from ..peers.similarity import MEASURES, ROBUST
from ..plots import peers as plots
from .page import Picture, Section
from .peer_summary import nearest_lines
from .stock_splits import jump_sections


def peer_sections(
    found: Peers,
    check: PeerCheck,
    drift: PeerDrift | str,
    agreement: SectorAgreement | None = None,
    of: Tickers = None,
    hedge: Hedge | None = None,
) -> list[Section]:
    """The page, with the peers ``of`` some tickers. Text for ``drift`` says why there is none.

    Examples
    --------
    >>> from course_utils import check_peers, find_peers, load_stocks, peer_drift
    >>> found = find_peers(load_stocks())
    >>> peer_sections(found, check_peers(found), peer_drift(found), of="TXN")[0].heading
    'The answer'
    """
    kind = found.panel.kind
    tickers = []
    if of is not None:
        tickers = [found.labels.index[found.position(ticker)] for ticker in as_tickers(of)]
    answer = nearest_lines(found, tickers)
    if hedge is not None:
        answer += [hedge.recommendation(ticker) for ticker in hedge.advice.index]
        answer.append(hedge.finding)
    answer.append(
        f"The {len(found.labels):,} {kind} fall into {found.k} groups by {MEASURES[found.by]}, "
        f"on {found.panel.span()}. The groups are listed below."
    )
    trust = list(check.reasons)
    if isinstance(drift, PeerDrift):
        trust.append(drift.headline())
    page = [
        Section("The answer", answer),
        Section("How far to trust it", [check.verdict, tuple(trust), *found.notes]),
        Section("What to try next", [_next_steps(found, check, drift, tickers, hedge, agreement)]),
    ]
    page += [Section(f"{t} and its nearest peers", [_with_peers(found, t)]) for t in tickers]
    if hedge is not None:
        page.append(_hedges(hedge))
    pictures = [_map(found, tickers, hedge)]
    if found.tree is not None:
        caption = "Correlations in the order of the tree. A group is a block on the diagonal."
        pictures.append(Picture(plots.plot_tree_heatmap(found), caption))
    page.append(Section("The groups", [found.finding, found.formatted_table(), *pictures]))
    if agreement is not None:
        picture = Picture(plots.plot_sectors(agreement), "Stocks by sector and group.")
        page.append(Section("Do they follow sectors?", [agreement.headline(), picture]))
    page.append(Section("Do they last?", [drift]))
    members = found.labels.groupby(found.labels).apply(lambda g: ", ".join(map(str, g.index)))
    page.append(Section("Members", [members.rename_axis("group").to_frame(kind)]))
    if len(found.left_out):
        reasons = found.left_out.str.replace("min_history is", "the minimum is")
        page.append(
            Section(f"{kind.capitalize()} left out", [reasons.rename_axis("ticker").to_frame()])
        )
    return page + jump_sections(found.jumps)


def _hedges(hedge: Hedge) -> Section:
    method = (
        "Each hedge was fitted on the first half of the dates, and the table gives the share of "
        "the variance that it removed in the second. The advice now is the simplest hedge that "
        "came within one point of the best. The advice then was chosen in the same way, within "
        "the first half alone. Nothing is charged for trading or for borrowing shares."
    )
    own_notes = [note for note in hedge.notes if note not in hedge.panel.notes]
    table = hedge.formatted_table().rename_axis("ticker")
    return Section("Hedging with peers", [method, table, *own_notes])


def _map(found: Peers, tickers: Sequence[object], hedge: Hedge | None) -> Picture:
    sold: list[object] = []
    if hedge is not None:
        for ticker in hedge.advice.index:
            sold.extend(hedge.peers_sold(ticker))
    caption = (
        f"Each mark is one of the {found.panel.kind}, by its beta to {found.panel.market_name()} "
        "and its yearly volatility. Marks of one colour and shape are a group."
    )
    if found.tree is not None:
        caption += " Peers move together, and need not lie together here."
    most_names = 60
    if tickers:
        most_names = 0  # other names would hide those that were asked about
    ax = plots.plot_peer_map(
        found, highlight=tickers or None, sold=sold or None, most_names=most_names
    )
    return Picture(ax, caption)


def _with_peers(found: Peers, ticker: object) -> pd.DataFrame:
    """The stock's own row above those of its ten nearest peers."""
    nearest = found.peers_of(ticker)
    own = found.features.assign(group=found.labels).iloc[[found.position(ticker)]]
    table = pd.concat([own, nearest])[nearest.columns].rename_axis("ticker")
    for column in table.columns.drop("group"):
        spec = found.formats.get(column, ".2f")
        table[column] = table[column].map(f"{{:{spec}}}".format, na_action="ignore")
    return table


def _next_steps(
    found: Peers,
    check: PeerCheck,
    drift: PeerDrift | str,
    tickers: Sequence[object],
    hedge: Hedge | None,
    agreement: SectorAgreement | None,
) -> tuple[str, ...]:
    drifting = isinstance(drift, PeerDrift) and drift.stability < STABLE
    are_stocks = found.panel.kind == "stocks"
    wants_index = are_stocks and not found.panel.has_index
    wants_sectors = are_stocks and agreement is None
    steps = {
        "Leave out --by: the default finds industries better.": found.by != ROBUST,
        "Rely on the lists of nearest peers, not on the groups' borders.": not check.supported,
        "The groups changed over time. For today's, keep recent years with --start.": drifting,
        "List the nearest peers of one ticker with --of.": not tickers,
        f"See what to sell against {names(tickers)} with --hedge.": tickers and hedge is None,
        "Hedge several holdings together with course hedge.": hedge is not None,
        "Measure beta against an index, such as SPY, with --market.": wants_index,
        "Compare the groups with a table of sectors, with --sectors.": wants_sectors,
        "Ask for broader or finer groups with -k.": True,
    }
    return tuple(step for step, applies in steps.items() if applies)
