"""Time our code and its peers on the same work, after checking that the answers agree."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

Work = Callable[[], Any]


@dataclass(frozen=True)
class Race:
    """Our time beside each peer's, in seconds. ``wanted`` is the ratio to the fastest peer.

    A ``headline`` goes in the short table that opens the page.
    """

    work: str
    ours: float
    peers: Mapping[str, float]
    wanted: float = 2
    headline: bool = False

    @property
    def ratio(self) -> float:
        return min(self.peers.values()) / self.ours

    def missed_target(self) -> str:
        """A remark for the terminal. The page shows only what was measured."""
        if self.ratio < self.wanted:
            return f"Below the target of {self.wanted:.3g}x."
        return ""


@dataclass(frozen=True)
class Reading:
    """A measurement with no peer, such as a redraw time or peak memory, and its limit if any."""

    work: str
    value: float
    unit: str
    limit: float | None = None

    def missed_target(self) -> str:
        """A remark for the terminal. The page shows only what was measured."""
        if self.limit is not None and self.value > self.limit:
            return f"Above the limit of {self.limit:,.3g} {self.unit}."
        return ""


Row = Race | Reading


def timed(work: Work, budget: float = 1.0) -> tuple[float, Any]:
    """The median seconds of the calls that fit in ``budget``, after a warm-up, and the answer.

    A first call of over five seconds is taken as it is: warming up is a small part of it.
    """
    start = time.perf_counter()
    answer = work()
    first = time.perf_counter() - start
    if first > 5:
        return first, answer
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times), answer


def race(
    work: str,
    ours: Work,
    peers: Mapping[str, Work],
    agree: Callable[[Any, Any], bool],
    wanted: float = 2,
    headline: bool = False,
) -> Race:
    """Time each side. ``agree(our_answer, their_answer)`` must hold for every peer."""
    our_time, our_answer = timed(ours)
    times = {}
    for peer, theirs in peers.items():
        times[peer], their_answer = timed(theirs)
        if not agree(our_answer, their_answer):
            raise AssertionError(f"{work}: our answer differs from that of {peer}")
    return Race(work, our_time, times, wanted, headline)
