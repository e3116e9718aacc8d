"""Pictures of peer groups. Each takes axes, or makes its own, and returns them."""

import textwrap
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from scipy.spatial import KDTree

from ..base.errors import InputError
from ..base.words import count
from ..clustering import leaf_order
from ..peers import PeerDrift, Peers, SectorAgreement
from ..peers.inputs import Tickers, as_tickers
from ..peers.similarity import MEASURES
from .point_labels import label_points
from .style import (
    BLUE,
    GREY,
    VERMILION,
    axes,
    cluster_colour,
    cluster_marker,
    outline_clusters,
    plain,
    titled,
)
from .trees import name_rows, plot_tree

MAX_IN_LEGEND = 12


def plot_peer_map(
    peers: Peers,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    highlight: Tickers = None,
    sold: Tickers = None,
    most_names: int = 60,
) -> Axes:
    """Each stock by beta and volatility, in its group's colour, with names that never overlap.

    Parameters
    ----------
    highlight : ticker or list, optional
        Ring each of these stocks, join it to its five nearest peers, and name them all.
    sold : ticker or list, optional
        Put a square round each of these stocks, as the legs of a hedge, and name them.
    most_names : int
        The most stocks to name. Those with the fewest close neighbours come first.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> ax = plot_peer_map(find_peers(load_stocks()), highlight="TXN")
    """
    ax = axes(ax, (8, 5.5))
    tickers = peers.labels.index
    points = peers.features.to_numpy()
    size = 26 if len(points) <= 150 else 10
    for number in range(peers.k):
        beta, volatility = points[peers.labels == number].T
        ax.scatter(
            beta,
            volatility,
            size,
            color=cluster_colour(number),
            marker=cluster_marker(number),
            lw=0,
            label=f"{number} ({len(beta):,})",
        )
    groups, _ = ax.get_legend_handles_labels()
    first, marks = _mark(ax, peers, highlight, sold)
    ax.margins(0.07)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel=f"Beta to {plain(peers.panel.market_name())}", ylabel="Volatility (% a year)")
    titled(ax, title, f"{_grouping(peers)}: silhouette {peers.silhouette:.2f}")
    if marks:
        key = ax.legend(
            handles=marks, ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.11), frameon=False
        )
    avoid = None
    if peers.k <= MAX_IN_LEGEND:
        if marks:
            ax.add_artist(key).set_clip_on(False)  # a second legend would replace it
        corner = _emptier_corner(points)
        legend = ax.legend(
            handles=groups, title="Group (members)", loc=corner, fontsize=8, framealpha=0.6
        )
        avoid = legend.get_window_extent()
    named = _loneliest(points)[:most_names]
    # Crowded points choose their places first, since they have the fewest.
    order = list(dict.fromkeys([*first, *named[::-1]]))
    label_points(ax, points, tickers, order, avoid, len(first))
    return ax


def plot_heatmap(
    peers: Peers, ax: Axes | None = None, *, title: str | None = None, ordered: bool = True
) -> Axes:
    """The correlation matrix: in the tree's order with a box round each group, or as given.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> ax = plot_heatmap(find_peers(load_stocks()))
    """
    correlation, tree = _correlation_and_tree(peers)
    ax = axes(ax, (8, 7))
    order = np.arange(len(correlation))
    ordered_by = "columns"
    if ordered:
        order = leaf_order(tree)
        ordered_by = "tree"
    values = correlation.to_numpy(dtype=np.float32)[np.ix_(order, order)]
    np.fill_diagonal(values, np.nan)
    known = values[~np.isnan(values)]
    if not known.size:
        known = np.array([-1, 1])
    lowest, highest = np.quantile(known, [0.005, 0.995])
    limit = max(0.1, -lowest, highest)
    # Every stock is correlated with itself, which would use up the colour scale.
    np.fill_diagonal(values, limit)
    ax.set_facecolor(GREY)  # shows through for a pair with too few shared dates
    if lowest > 0:
        colours = "Reds"
        floor = min(lowest, limit - 0.1)
    else:
        colours = "RdBu_r"
        floor = -limit
    image = ax.imshow(values, cmap=colours, vmin=floor, vmax=limit, aspect="auto")
    what = MEASURES[peers.by].capitalize()
    ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label=what, extend="both")
    for side in "xy":
        name_rows(ax, side, list(correlation.index[order]))
    if np.isnan(values).any():
        ax.set_xlabel("Grey: too few shared dates")
    if ordered:
        outline_clusters(ax, peers.labels.to_numpy()[order])
    return titled(ax, title, f"{what}, in the order of the {ordered_by}")


def plot_peer_tree(peers: Peers, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """The tree alone, cut into the groups.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> ax = plot_peer_tree(find_peers(load_stocks()))
    """
    _, tree = _correlation_and_tree(peers)
    ax = plot_tree(tree, peers.labels.index, peers.labels, ax=ax)
    return titled(ax, title, f"Ward's tree on {MEASURES[peers.by]}, cut into {peers.k} groups")


def plot_tree_heatmap(peers: Peers, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """The tree above the correlation matrix in its order. Returns the axes of the matrix.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> ax = plot_tree_heatmap(find_peers(load_stocks()))
    """
    _, tree = _correlation_and_tree(peers)
    ax = plot_heatmap(peers, ax=axes(ax, (8, 8.5)))
    above = plot_tree(tree, labels=peers.labels, ax=ax.inset_axes((0, 1.005, 1, 0.22)))
    above.set_ylabel("Distance")
    above.tick_params(labelsize=8)
    finding = f"{_grouping(peers)}: each branch is a block on the diagonal"
    return titled(ax, title, finding, y=1.23)


def plot_sectors(
    agreement: SectorAgreement, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """How many stocks of each sector are in each group.

    Examples
    --------
    >>> from course_utils import compare_sectors, find_peers, load_sectors, load_stocks
    >>> ax = plot_sectors(compare_sectors(find_peers(load_stocks()), load_sectors()))
    """
    counts = agreement.counts
    ax = axes(ax, (8, 4))
    if counts.empty:
        ax.set_axis_off()
        return titled(ax, title, "No sector is known for these stocks")
    # Sectors follow their main group, so that agreement shows as a diagonal.
    counts = counts.iloc[counts.to_numpy().argmax(axis=1).argsort(kind="stable")]
    values = counts.to_numpy()
    shares = values / values.sum(axis=1, keepdims=True)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(values):
        colour = "white" if shares[row, column] > 0.55 else "black"
        ax.text(column, row, values[row, column], ha="center", va="center", color=colour, size=9)
    ax.set_xticks(range(counts.shape[1]), counts.columns)
    name_rows(ax, "y", list(counts.index))
    ax.set_xlabel("Group (darker: more of that sector)")
    finding = "Stocks by sector and group"
    if not np.isnan(agreement.adjusted_rand):
        finding += f": agreement {agreement.adjusted_rand:.2f}"
    return titled(ax, title, finding)


def plot_drift(drift: PeerDrift, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """Each stock's group in each period: a column of one colour is a stock that stayed.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks, peer_drift
    >>> ax = plot_drift(peer_drift(find_peers(load_stocks())))
    """
    labels = drift.labels.sort_values(list(drift.labels.columns))
    ax = axes(ax, (9, 1.8 + 0.5 * labels.shape[1]))
    values = labels.to_numpy(dtype=float, na_value=np.nan).T
    k = int(np.nanmax(values)) + 1
    colours = ListedColormap([cluster_colour(number) for number in range(k)])
    ax.imshow(values, cmap=colours, vmin=-0.5, vmax=k - 0.5, aspect="auto", interpolation="nearest")
    ax.hlines(np.arange(1, len(values)) - 0.5, -0.5, len(labels) - 0.5, color="white", linewidth=2)
    if len(labels) <= 60:
        for row, column in np.argwhere(~np.isnan(values)):
            number = int(values[row, column])
            colour = "black" if number in (1, 5, 6) else "white"
            ax.text(column, row, str(number), ha="center", va="center", color=colour, size=6.5)
    name_rows(ax, "x", list(labels.index))
    name_rows(ax, "y", [textwrap.fill(period, 13) for period in labels.columns])
    measure = MEASURES[next(iter(drift.periods.values())).by]
    finding = f"Groups by {measure} in each period: agreement {drift.stability:.2f}"
    return titled(ax, title, finding)


def plot_beta(
    peers: Peers, ticker: object, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """A stock's returns against the market's. The slope of the line is its beta.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> ax = plot_beta(find_peers(load_stocks()), "TXN")
    """
    ax = axes(ax, (5, 4))
    ticker = peers.labels.index[peers.position(ticker)]
    beta, volatility = peers.features.loc[ticker]
    both = pd.concat([peers.panel.market, peers.panel.returns[ticker]], axis=1).dropna()
    market, own = both.to_numpy().T
    ends = np.array([market.min(), market.max()])
    ax.scatter(market, own, s=7, color=BLUE, alpha=0.35, linewidths=0)
    ax.plot(ends, own.mean() + beta * (ends - market.mean()), color=VERMILION)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel="The market's return", ylabel="The stock's return")
    return titled(ax, title, f"{ticker}: beta {beta:.2f}, volatility {volatility:.0%}")


def plot_jumps(
    prices: pd.Series, jumps: pd.DataFrame, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """One stock's price, with its rows of ``jumps`` marked.

    Examples
    --------
    >>> from course_utils import find_peers, load_raw_stocks
    >>> raw = load_raw_stocks()
    >>> ax = plot_jumps(raw["JDSU"], find_peers(raw).jumps)
    """
    ax = axes(ax, (7, 3.5))
    prices = prices.dropna().tz_localize(None).sort_index()
    ax.plot(prices.index, prices, color=BLUE, linewidth=1)
    own = jumps[jumps["ticker"] == prices.name]
    for jump in own.itertuples():
        ax.axvline(jump.date, color=VERMILION, linestyle=":", linewidth=1)
        note = f"{jump.move:+.0%}"
        place = ax.get_xaxis_transform()
        ax.text(jump.date, 0.98, note, transform=place, rotation=90, ha="right", va="top")
    ax.set(ylabel="Quoted price", ylim=(0, 1.25 * prices.max()))
    return titled(ax, title, f"{prices.name}: {count(len(own), 'split-like jump')}")


def _mark(
    ax: Axes, peers: Peers, highlight: Tickers, sold: Tickers
) -> tuple[list[int], list[Artist]]:
    """Draw the rings, lines and squares. Returns the marked stocks, and a key to the marks."""
    points = peers.features.to_numpy()
    hollow: dict[str, Any] = {"linestyle": "", "fillstyle": "none", "markersize": 9, "zorder": 4}
    marked: list[int] = []
    key: list[Artist] = []
    if highlight is not None:
        asked = [peers.position(ticker) for ticker in as_tickers(highlight)]
        marked += asked
        key += ax.plot(*points[asked].T, "o", color="black", label="Asked about", **hollow)
        for own in asked:
            nearest = peers.peers_of(peers.labels.index[own], 5).index
            for other in peers.labels.index.get_indexer(nearest):
                marked.append(other)
                ax.plot(*points[[own, other]].T, color=GREY, linewidth=0.8, zorder=0)
        key.append(Line2D([], [], color=GREY, linewidth=0.8, label="To its five nearest peers"))
    if sold is not None:
        legs = [peers.position(ticker) for ticker in as_tickers(sold)]
        marked += legs
        key += ax.plot(*points[legs].T, "s", color=VERMILION, label="In the hedge", **hollow)
    return list(dict.fromkeys(marked)), key


def _grouping(peers: Peers) -> str:
    return f"{peers.k} groups by {MEASURES[peers.by]}"


def _correlation_and_tree(peers: Peers) -> tuple[pd.DataFrame, np.ndarray]:
    if peers.correlation is None or peers.tree is None:
        raise InputError(
            "Groups by beta and volatility have no tree: draw them with plot_peer_map, or call "
            "find_peers(prices, by='correlation')."
        )
    return peers.correlation, peers.tree


def _unit_square(points: np.ndarray) -> np.ndarray:
    return (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-12)


def _loneliest(points: np.ndarray) -> np.ndarray:
    """Positions, from the point whose third-nearest neighbour is farthest."""
    unit = _unit_square(points)
    distances, _ = KDTree(unit).query(unit, [min(4, len(unit))])
    return np.argsort(-distances[:, 0], kind="stable")


def _emptier_corner(points: np.ndarray) -> Literal["upper left", "lower right"]:
    """Beta and volatility rise together, so one of these two corners is usually free."""
    x, y = _unit_square(points).T
    in_upper_left = ((x < 0.25) & (y > 0.6)).sum()
    in_lower_right = ((x > 0.75) & (y < 0.4)).sum()
    if in_upper_left <= in_lower_right:
        return "upper left"
    return "lower right"
