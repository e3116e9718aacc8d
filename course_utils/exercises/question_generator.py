"""Small cases to work by hand, drawn from a seed text. They hold questions, not answers.

A submitted lab records only its seed, so the numbers that a seed gives must never change.
They come from SHA-256 and not from a library's generator, which may change between versions.
"""

import hashlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean, median

Points = tuple[int, ...]
Draw = Callable[[int, int], int]


@dataclass(frozen=True)
class Case:
    """A question about whole numbers on a line.

    ``clusters`` are the points by group. ``point``, if asked about, is in the first group.
    """

    question: str
    clusters: tuple[Points, ...]
    centres: Points = ()
    point: int = 0


def draw_case(kind: str, seed: str) -> Case:
    """The case of this kind (a key of ``KINDS``) that belongs to the seed."""
    return KINDS[kind](seeded(kind, seed))


def seeded(kind: str, seed: str) -> Draw:
    """A function that draws whole numbers from ``lowest`` to ``highest``, both included."""
    counter = itertools.count()

    def draw(lowest: int, highest: int) -> int:
        digest = hashlib.sha256(f"{kind}/{next(counter)}/{seed}".encode()).digest()
        return lowest + int.from_bytes(digest[:8]) % (highest - lowest + 1)

    return draw


def _centre(draw: Draw) -> Case:
    while True:
        low = _ascending(draw, draw(1, 9), 3)
        high = _ascending(draw, low[-1] + draw(4, 7), 4)
        centres = (low[0] + draw(0, 3), high[0] + draw(-1, 2))
        splits_cleanly = low[-1] < mean(centres) < high[0]
        if splits_cleanly and mean(high) not in (median(high), centres[1]):
            break
    question = (
        f"The points are {_listed(low + high)}. The centres start at {_listed(centres)}. "
        f"After one round of k-means, where is the centre that started at {centres[1]}?"
    )
    return Case(question, (low, high), centres)


def _inertia(draw: Draw) -> Case:
    def around(centre: int) -> Points:
        near = draw(1, 2)
        far, side = near + draw(1, 3), draw(0, 1) * 2 - 1
        return tuple(sorted(centre + side * step for step in (-near - far, near, far)))

    first = draw(8, 14)
    clusters = (around(first), around(first + draw(20, 26)))
    return Case(f"k-means has finished with {_described(clusters)}. What is the inertia?", clusters)


def _a(draw: Draw) -> Case:
    own = _ascending(draw, draw(1, 12), 5)
    clusters = (own, _ascending(draw, own[-1] + draw(8, 12), 2))
    point = own[draw(1, 3)]
    question = f"There are {_described(clusters)}. For the point {point}, what is the value of a?"
    return Case(question, clusters, point=point)


def _silhouette(draw: Draw) -> Case:
    point = draw(22, 40)
    own = (point - draw(1, 4), point, point + draw(3, 5))
    b, spread, beyond = draw(11, 15), draw(2, 3), draw(4, 6)
    near = (point + b - spread, point + b + spread)
    far = (point - b - beyond - 1, point - b - beyond + 1)
    clusters = (own, far, near)
    question = f"There are {_described(clusters)}. What is the silhouette of the point {point}?"
    return Case(question, clusters, point=point)


KINDS = {"centre": _centre, "inertia": _inertia, "a": _a, "silhouette": _silhouette}


def _ascending(draw: Draw, first: int, size: int) -> Points:
    return tuple(itertools.accumulate((draw(1, 4) for _ in range(size - 1)), initial=first))


def _listed(things: tuple[object, ...]) -> str:
    return f"{', '.join(map(str, things[:-1]))} and {things[-1]}"


def _described(clusters: tuple[Points, ...]) -> str:
    groups = tuple("{" + ", ".join(map(str, points)) + "}" for points in sorted(clusters))
    return f"the clusters {_listed(groups)}"
