"""Are these peer groups real?"""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.compute.blocks import map_products
from ..base.validation.seeds import Seed, as_generator, as_seed
from ..base.verdicts import SIGNIFICANT, Verdict, monte_carlo_p_value
from ..clustering import adjusted_rand, check_clusters
from .clustering import group, is_lopsided
from .estimates import market_return, moments, residuals, winsorised
from .inputs import rank_values
from .null_models import market_only_panels
from .result import Peers, need_peers
from .similarity import ROBUST, Similarity, correlations, measure

RESAMPLES = 20
REFERENCES = 19
STABLE = 0.6
#: Fewer stocks than this cannot be checked. Of more than the second, a random sample is.
FEWEST_CHECKED = 6
MAX_CHECKED = 500


@dataclass(frozen=True, eq=False, repr=False)
class PeerCheck(Verdict):
    """Whether peer groups deserve trust. For a tree, ``p_value`` is never below 0.05.

    Attributes
    ----------
    silhouette : float
    stability : float
        The mean adjusted Rand index between the groups and those found on resampled dates.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> check_peers(find_peers(load_stocks(), 2, by="beta_volatility")).supported
    False
    """

    silhouette: float
    stability: float

    formats: ClassVar[dict[str, str]] = {"value": ".2f"}

    def table(self) -> pd.DataFrame:
        rows = {
            "p-value against no groups": (self.p_value, f"{SIGNIFICANT} or less"),
            "stability on resampled dates": (self.stability, f"{STABLE} or more"),
        }
        return pd.DataFrame.from_dict(rows, "index", columns=["value", "passes at"]).dropna()


def check_peers(peers: Peers, *, random_state: Seed = 0) -> PeerCheck:
    """Test the groups against stocks that have none, and find them again on resampled dates.

    For beta and volatility, the reference is the noise of ``check_clusters``. For a tree, it is
    the same stocks with the sign of each residual flipped at random. That keeps their betas,
    gaps, fat tails and turbulent spells, and leaves them only the market in common. The
    score is how much of the residuals the groups explain, because on correlations the silhouette
    is high for the market alone.

    Dates are resampled in blocks, with replacement, and the whole measurement is made again.
    Stocks that were set apart as wild take no part.

    Examples
    --------
    >>> from course_utils import find_peers, load_stocks
    >>> check_peers(find_peers(load_stocks(), 10, by="correlation")).p_value
    0.05
    """
    need_peers(peers)
    seed = as_seed(random_state)
    rng = as_generator(seed)
    tickers = peers.panel.returns.columns
    kind = peers.panel.kind
    rest = np.flatnonzero(~tickers.isin(peers.apart))
    rows = peers.labels.index.get_indexer(tickers[rest])
    labels = peers.labels.to_numpy()[rows]
    k = len(set(labels))
    if len(rest) < max(FEWEST_CHECKED, 2 * k):
        verdict = f"Not checked: {len(rest)} {kind} are too few to tell {k} groups from chance."
        return PeerCheck(False, verdict, (), np.nan, peers.silhouette, np.nan)

    sample = np.sort(rng.permutation(len(rest))[: max(MAX_CHECKED, 2 * k)])
    checked = _Checked(
        peers,
        returns=np.asfortranarray(peers.panel.returns.to_numpy()[:, rest[sample]]),
        market=peers.panel.market.to_numpy(),
        is_index=peers.panel.has_index,
        ranks=rank_values(peers.ranks, tickers[rest[sample]]),
        lagged=peers.panel.lagged()[rest[sample]],
    )
    stability = _across_resamples(checked, labels[sample], rng)
    if peers.points is not None:
        p_value = check_clusters(peers.points[rows], k, random_state=seed).p_value
        subject = "The silhouette is"
        claim = "higher than that of one cloud of points with no groups"
    else:
        p_value = _against_market_alone(checked, k, rng)
        subject = "The groups are"
        claim = f"tighter than among {kind} that have only the market in common"

    real = p_value <= SIGNIFICANT
    if not real:
        claim = f"not clearly {claim}"
    stable = stability >= STABLE
    which = "much the same" if stable else "different"
    reasons = [
        f"{subject} {claim} (p = {p_value:.2f}).",
        f"On resampled dates {which} groups come back "
        f"(agreement {stability:.2f}, where 1 is the same groups and 0 is chance).",
    ]
    if len(sample) < len(rest):
        reasons.append(f"Groups were found again for a random {len(sample)} of the {kind}.")
    lopsided = is_lopsided(labels)
    verdict = _verdict(real, stable, lopsided, kind)
    supported = bool(real and stable and not lopsided)
    return PeerCheck(supported, verdict, tuple(reasons), p_value, peers.silhouette, stability)


def _verdict(real: bool, stable: bool, lopsided: bool, kind: str) -> str:
    if lopsided:
        return f"Not supported: the groups only set a few odd {kind} against all the rest."
    if real and stable:
        return "Supported: the groups are clearer than chance, and come back on resampled dates."
    if real:
        return "Partly supported: there is real structure, but where it is cut is partly luck."
    if stable:
        return f"Not supported: the groups come back, but could be slices of one cloud of {kind}."
    return "Not supported: the groups are no clearer than chance, and change with the dates."


@dataclass(frozen=True, eq=False)
class _Checked:
    """The returns under test, with all that it takes to measure them as the peers were."""

    peers: Peers
    returns: np.ndarray
    market: np.ndarray
    is_index: bool
    ranks: np.ndarray | None
    lagged: np.ndarray

    def similarity(self) -> Similarity:
        least = self.peers.panel.min_history
        by = self.peers.by
        return measure(self.returns, self.market, by, least, self.is_index, self.ranks, self.lagged)

    def only(self, stocks: np.ndarray) -> "_Checked":
        if stocks.all():
            return self
        some = replace(self, returns=self.returns[:, stocks], lagged=self.lagged[stocks])
        if self.ranks is None:
            return some
        return replace(some, ranks=self.ranks[stocks])


def _across_resamples(checked: _Checked, labels: np.ndarray, rng: np.random.Generator) -> float:
    """The mean agreement with the groups found on blocks of dates drawn with replacement."""
    dates = len(checked.returns)
    block = round(dates ** (1 / 3))
    if checked.lagged.any():
        block *= 3  # each join between blocks parts a day from the next

    def agreement(starts: np.ndarray) -> float | None:
        rows = (starts[:, None] + np.arange(block)).ravel()[:dates] % dates
        returns = checked.returns.T.take(rows, axis=1).T
        drawn = replace(checked, returns=returns, market=checked.market[rows])
        # A short history may hardly be drawn at all.
        counted = moments(drawn.returns, drawn.market)
        seen = counted.varies & (2 * counted.shared >= max(checked.peers.panel.min_history, 8))
        k = len(set(labels[seen]))
        if not 2 <= k < seen.sum():
            return None
        again = group(drawn.only(seen).similarity(), k)
        return adjusted_rand(labels[seen], again.labels)

    blocks = math.ceil(dates / block)
    draws = [rng.integers(dates, size=blocks) for _ in range(RESAMPLES)]
    found = map_products(agreement, draws, RESAMPLES * checked.returns.size)
    scores = [score for score in found if score is not None]
    if not scores:
        return 0.0
    return float(np.mean(scores))


def _against_market_alone(checked: _Checked, k: int, rng: np.random.Generator) -> float:
    """The share of sign-flipped panels, counting the real one, whose groups are as tight."""
    least = checked.peers.panel.min_history

    def tightness(returns: np.ndarray) -> float:
        """How much of the standardised residuals the groups' averages explain."""
        average = market_return(returns)
        panel = replace(checked, returns=returns, market=average, is_index=False)
        labels = group(panel.similarity(), k).labels
        members = labels[:, None] == np.unique(labels)
        if checked.lagged.any():
            rho = correlations(returns, average, "residual_correlation", least, lagged=panel.lagged)
            explained = (np.nan_to_num(rho) @ members * members).sum(axis=0)
        else:
            own = residuals(returns, average)
            own = np.where(np.isnan(own), 0.0, own)
            sizes = np.sqrt(np.einsum("ij,ij->j", own, own)).clip(1e-12)
            totals = own @ (members / sizes[:, None])
            explained = (totals**2).sum(axis=0)
        return float((explained / members.sum(axis=0)).sum())

    returns = checked.returns
    market = checked.market
    if checked.peers.by == ROBUST:  # so that one crash or split does not decide the verdict either
        returns = winsorised(returns)
    if checked.peers.by == ROBUST or checked.is_index:
        # What all these stocks share is no sign of groups, even if an index does not share it.
        market = market_return(returns)
    correlation = correlations(returns, market, "correlation", least, lagged=checked.lagged)
    panels = market_only_panels(returns, market, correlation, rng)
    makers = [lambda: returns, *islice(panels, REFERENCES)]
    found, *others = map_products(lambda make: tightness(make()), makers, REFERENCES * returns.size)
    return monte_carlo_p_value([other >= found for other in others])
