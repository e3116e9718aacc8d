"""Fitting a stock's candidate hedges on some dates, and trying them on later ones."""

from dataclasses import dataclass, field, replace

import numpy as np

from .closing_hours import out_of_step
from .estimates import moments
from .hedge_rules import MARKET_ALONE, NO_HEDGE, days_for, over_days, share_removed, simplest
from .market import average_market
from .nearest import nearest_pairs
from .panel import Panel
from .similarity import ROBUST, correlations

#: The pull towards equal ratios for the peers counts as much as this many returns.
PRIOR_RETURNS = 300

ALL_PEERS = "market and peers"
#: The hedges that are tried, simplest first, and their legs: the market, then the peers in order.
CANDIDATES = {
    NO_HEDGE: slice(0),
    MARKET_ALONE: slice(1),
    "nearest peer alone": slice(1, 2),
    "market and nearest peer": slice(2),
    "market and three peers": slice(4),
    ALL_PEERS: slice(None),
}
#: A trial starts at the first of these shares of the dates that leaves a stock enough on each side.
TRIAL_STARTS = (1 / 2, 3 / 4, 7 / 8, 1 / 4, 15 / 16)


def hedge_ratios(own: np.ndarray, legs: np.ndarray, days: int = 1) -> np.ndarray:
    """The h that minimises ``|own - legs h|^2 + penalty * |h_peers - mean(h_peers)|^2``.

    The first leg is the market. The penalty is ``PRIOR_RETURNS`` times the peers' mean variance
    net of the market. Overlapping returns over several ``days`` say less, so it is larger for them.
    """
    x = legs - legs.mean(axis=0)
    gram = x.T @ x
    peers = legs.shape[1] - 1
    if peers > 1:
        net_of_market = gram.diagonal()[1:] - gram[0, 1:] ** 2 / gram[0, 0]
        penalty = days * PRIOR_RETURNS * net_of_market.mean() / len(x)
        gram[1:, 1:] += penalty * (np.eye(peers) - 1 / peers)
    return np.linalg.lstsq(gram, x.T @ own, rcond=1e-10)[0]


@dataclass(frozen=True, eq=False)
class Known:
    """What the rows before some date tell.

    ``peers`` has the columns of each stock's nearest peers, ``members`` marks the series
    that make up the market, ``betas`` are to that market, and ``days`` is the length of the
    returns to fit on. ``too_new`` has the column of any nearest peer that was passed over, since
    no trial could test it.
    """

    peers: dict[int, np.ndarray]
    members: np.ndarray
    betas: np.ndarray
    days: int
    too_new: dict[int, int]


@dataclass(frozen=True, eq=False)
class Past:
    """What was known of some stocks before any row of a panel, worked out once for each.

    Every stock in the panel still trades at its end, so an earlier stop is only a gap.
    Advice is given at the row ``today``, and passes over the peers that are too new to test then.
    """

    panel: Panel
    stocks: list[int]
    n: int
    today: int
    _known: dict[tuple[int, bool], Known] = field(default_factory=dict)

    def before(self, stop: int) -> Known:
        key = (stop, stop == self.today)
        if key not in self._known:
            self._known[key] = self._work_out(stop)
        return self._known[key]

    def at_halfway(self) -> "Past":
        """The past of someone who is advised from the first half of the rows alone."""
        return replace(self, today=self.today // 2)

    def _work_out(self, stop: int) -> Known:
        panel = self.panel
        returns = panel.returns.to_numpy()[:stop]
        if panel.has_index:
            market = panel.market.to_numpy()[:stop]
            members = np.zeros(returns.shape[1], bool)
            counted = moments(returns, market)
        else:
            market, members, counted = average_market(returns)
        is_usable = (counted.shared >= panel.min_history) & counted.varies
        usable = np.flatnonzero(is_usable)
        of = np.flatnonzero(np.isin(usable, self.stocks))
        if len(usable) < 3 or not len(of):
            return Known({}, members, counted.beta, 1, {})

        returns = returns[:, usable]
        lagged = out_of_step(returns, market, counted.deviation[usable], panel.periods_per_year)
        rho = correlations(returns, market, ROBUST, panel.min_history, panel.has_index, lagged, of)
        too_new = {}
        if stop == self.today:
            is_new = counted.shared[usable] < 2 * panel.min_history
            too_new = _pass_over(rho, of, is_new)
        too_new = {int(usable[stock]): int(usable[peer]) for stock, peer in too_new.items()}
        most = min(self.n, (len(usable) - 1) // 2)
        rows, columns = nearest_pairs({"correlation": rho}, of, most)
        found, starts = np.unique(usable[of[rows]], return_index=True)
        nearest = np.split(usable[columns], starts)[1:]
        peers = dict(zip(found.tolist(), nearest, strict=True))
        return Known(peers, members, counted.beta, days_for(lagged), too_new)


def _pass_over(rho: np.ndarray, of: np.ndarray, is_new: np.ndarray) -> dict[int, int]:
    """Blank the new columns of ``rho``, and give each stock's nearest peer if it was among them."""
    if not is_new.any() or (~is_new).sum() < 2:
        return {}
    rows, nearest = nearest_pairs({"correlation": rho}, of, 1)
    rho[:, is_new] = np.nan
    lost = is_new[nearest]
    return dict(zip(of[rows[lost]], nearest[lost], strict=True))


class Trials:
    """Hedges of the stocks in ``returns``, with the peers and the market that ``past`` knew."""

    def __init__(self, past: Past, returns: np.ndarray) -> None:
        self._past = past
        self._returns = returns
        self._listed = np.isfinite(returns).argmax(axis=0)
        self._totals: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}
        self._scores: dict[tuple[int, int, int], dict[str, float] | None] = {}

    def ratios(self, stock: int, stop: int) -> dict[str, np.ndarray]:
        """Each candidate's ratios, fitted on the rows before ``stop``; 0 for an unused leg.

        Those with peers are fitted on the rows since the nearest peer listed.
        """
        known = self._past.before(stop)
        listed = self._listed[known.peers[stock][0]]
        series = {}
        for first in {0, listed}:
            own, legs = self._series(stock, known, slice(first, stop))
            series[first] = over_days(own, known.days), over_days(legs, known.days)
        fitted = {}
        for hedge, used in CANDIDATES.items():
            own, legs = series[0 if hedge == MARKET_ALONE else listed]
            fitted[hedge] = np.zeros(legs.shape[1])
            if hedge != NO_HEDGE:
                fitted[hedge][used] = hedge_ratios(own, legs[:, used], known.days)
        return fitted

    def scores(self, stock: int, start: int, stop: int) -> dict[str, float] | None:
        """The share of the variance that each candidate, fitted before ``start``, removes after.

        None if the stock has too few returns on either side.
        """
        if (stock, start, stop) not in self._scores:
            self._scores[stock, start, stop] = self._score(stock, start, stop)
        return self._scores[stock, start, stop]

    def advice(self, stock: int, stop: int) -> str:
        """The simplest candidate that did as well as any in a trial on the rows before ``stop``.

        With no trial, it is the market alone.
        """
        start = self.start(stock, stop)
        if start is None:
            return MARKET_ALONE
        return simplest(self.scores(stock, start, stop) or {})

    def start(self, stock: int, stop: int) -> int | None:
        """The row at which that trial starts: if it can, once the nearest peer has a history."""
        least = self._past.panel.min_history
        starts = [*(int(share * stop) for share in TRIAL_STARTS), stop - least]
        peers = self._past.before(stop).peers.get(stock)
        if peers is not None:
            history = np.isfinite(self._returns[:stop, peers[0]]).cumsum()
            starts.sort(key=lambda start: history[start - 1] < least)
        return next((s for s in starts if self.scores(stock, s, stop) is not None), None)

    def _score(self, stock: int, start: int, stop: int) -> dict[str, float] | None:
        least = self._past.panel.min_history
        if np.isfinite(self._returns[:start, stock]).sum() < least:
            return None
        known = self._past.before(start)
        if stock not in known.peers:
            return None
        own, legs = self._series(stock, known, slice(start, stop))
        if len(own) < least:
            return None
        days = self._past.before(stop).days
        ratios = np.column_stack(list(self.ratios(stock, start).values()))
        removed = share_removed(over_days(own, days), over_days(legs @ ratios, days))
        return dict(zip(CANDIDATES, removed.tolist(), strict=True))

    def _series(self, stock: int, known: Known, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """The stock's returns and its legs', without the gaps in its nearest peer's prices.

        Any other peer with no return earns its beta times the market.
        """
        own = self._returns[rows, stock]
        market = self._market_for(stock, known.members)[rows]
        peers = self._returns[rows, known.peers[stock]]
        expected = np.outer(market, known.betas[known.peers[stock]])
        legs = np.column_stack([market, np.where(np.isnan(peers), expected, peers)])
        is_listed = np.arange(rows.start, rows.stop) >= self._listed[known.peers[stock][0]]
        is_gap = is_listed & np.isnan(peers[:, 0])
        kept = np.isfinite(own + market)
        if (kept & ~is_gap).sum() >= self._past.panel.min_history:
            kept &= ~is_gap
        return own[kept], legs[kept]

    def _market_for(self, stock: int, members: np.ndarray) -> np.ndarray:
        """The index, or else the average of the market's other members."""
        if self._past.panel.has_index:
            return self._past.panel.market.to_numpy()
        key = members.tobytes()
        if key not in self._totals:
            inside = self._returns[:, members]
            self._totals[key] = (np.nansum(inside, axis=1), np.isfinite(inside).sum(axis=1))
        total, present = self._totals[key]
        if members[stock]:
            total = total - self._returns[:, stock]
            present = present - 1
        return total / np.where(present > 0, present, np.nan)
