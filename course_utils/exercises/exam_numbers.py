"""The numbers of the exam's items. The questions and their answers are in its master alone.

The ranges keep each item clear of ties, and its answer apart from those of the usual mistakes.
Nothing here works an answer out. What a seed draws must never change.
"""

from collections.abc import Callable
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

from .question_generator import Draw


class Numbers(SimpleNamespace):
    """Named values, shown as lines that can be pasted into a cell."""

    @property
    def question(self) -> str:
        return "".join(f"\n{name} = {value!r}" for name, value in vars(self).items())


def _sign(draw: Draw) -> int:
    return 2 * draw(0, 1) - 1


def _shuffled(draw: Draw, values: list[Any]) -> list[Any]:
    left = list(values)
    return [left.pop(draw(0, len(left) - 1)) for _ in values]


def _item_1(draw: Draw) -> Numbers:
    x, y = draw(5, 12), draw(1, 9)
    centres = [(x, y), (x + 2 * draw(6, 8) + 1, y + 2 * draw(0, 2))]
    points = [(a + _sign(draw) * draw(2, 4), b + draw(1, 6)) for a, b in centres * 2]
    return Numbers(centres=centres, points=_shuffled(draw, points))


def _item_2(draw: Draw) -> Numbers:
    price, volatility = draw(30, 50), draw(12, 20)
    return Numbers(
        stock_a=(price, volatility + draw(9, 20)),
        stock_b=(price + draw(21, 45), volatility),
        means=(draw(52, 60), draw(21, 27)),
        standard_deviations=(draw(12, 20), draw(5, 8)),
    )


def _item_3(draw: Draw) -> Numbers:
    point = draw(30, 60)
    own = [point - draw(17, 24), point - draw(12, 16), point - draw(8, 11), point]
    right = [point + draw(4, 7), point + draw(8, 13)]
    left = [point - draw(29, 30), point - draw(26, 28)]
    return Numbers(point=point, clusters=[left, own, right])


def _item_4(draw: Draw) -> Numbers:
    return Numbers(higher=draw(2, 7), equal=draw(1, 3), lower=draw(14, 29))


def _item_5(draw: Draw) -> Numbers:
    steps = [draw(1, 9), draw(1, 2), draw(14, 40), draw(3, 4), draw(5, 9)]
    return Numbers(points=list(accumulate(steps)))


def _item_6(draw: Draw) -> Numbers:
    wild = draw(10, 25)
    return Numbers(
        calm_weight=(100 - wild) / 100,
        wild_weight=wild / 100,
        calm_density=draw(45, 60) / 1000,
        wild_density=draw(70, 130) / 1000,
    )


def _item_7(draw: Draw) -> Numbers:
    spells = [("calm", draw(3, 9))]
    for _ in range(draw(2, 3)):
        spells += [("crisis", draw(2, 3)), ("calm", draw(3, 9))]
    return Numbers(spells=spells)


def _item_8(draw: Draw) -> Numbers:
    return Numbers(
        yesterday=draw(70, 90) / 100,
        calm_stays=draw(92, 98) / 100,
        crisis_stays=draw(75, 85) / 100,
        calm_density=draw(50, 70) / 1000,
        crisis_density=draw(80, 130) / 1000,
    )


def _item_9(draw: Draw) -> Numbers:
    returns = [draw(20, 30) / 10, -draw(31, 45) / 10, -draw(50, 70) / 10]
    return Numbers(monday_variance=draw(100, 200) / 100, returns=returns)


def _item_10(draw: Draw) -> Numbers:
    names = ["crisis", "middling", "calm"]
    levels = [2, draw(0, 1)]
    cents = [10 * draw(400, 900)]
    cents.append(cents[0] - 10 * draw(5, 30) - 5)
    for odd_cents in (2, 0, 0, 0):
        level = (levels[-1] + draw(1, 2)) % 3
        direction = 1 if level > levels[-1] else -1
        levels.append(level)
        cents.append(cents[-1] + direction * 10 * draw(5, 30) + odd_cents)
    return Numbers(closes=[each / 100 for each in cents], labels=[names[each] for each in levels])


def _item_11(draw: Draw) -> Numbers:
    small, large = draw(1, 2), draw(3, 6)
    market_level, stock_level = draw(1, 2), -draw(1, 3)
    market, stock = [], []
    for move in _shuffled(draw, [-large, -small, small, large]):
        direction = 1 if move > 0 else -1
        market.append(market_level + move)
        stock.append(stock_level + move + direction * draw(1, 4))
    return Numbers(market=market, stock=stock)


def _item_12(draw: Draw) -> Numbers:
    return Numbers(
        training_covariance=draw(10, 16) / 10,
        training_peer_variance=draw(20, 25) / 10,
        test_covariance=draw(40, 46) / 10,
        test_peer_variance=draw(30, 40) / 10,
        test_stock_variance=draw(110, 150) / 10,
    )


def _item_13(draw: Draw) -> Numbers:
    new, old = [(3, 2), (5, 2), (3, 1), (4, 1)][draw(0, 3)]
    unit = draw(20, 40)
    cents = old * (100 * unit + _sign(draw) * draw(8 * unit, 16 * unit))
    return Numbers(new_shares=new, old_shares=old, closes=[float(new * unit), cents / 100])


def _item_14(draw: Draw) -> Numbers:
    return Numbers(
        variance_a=draw(2, 4),
        variance_b=draw(6, 12),
        covariance=draw(1, 3),
        right_variance=draw(5, 12),
    )


def _item_15(draw: Draw) -> Numbers:
    rows = [(1, draw(60, 95)), (1, draw(25, 55)), (0, draw(5, 25)), (0, draw(26, 45))]
    rows = _shuffled(draw, rows)
    return Numbers(labels=[row[0] for row in rows], probabilities=[row[1] / 100 for row in rows])


def _item_16(draw: Draw) -> Numbers:
    labels = [draw(10, 30) for _ in range(4)]
    rows = [(label, _sign(draw)) for label in labels]
    return Numbers(
        labels=labels,
        predictions=[label + sign * draw(1, 2) for label, sign in rows],
        after_shuffling=[label - sign * draw(3, 9) for label, sign in rows],
    )


def _item_17(draw: Draw) -> Numbers:
    runs = []
    places = [[0, 0, 2], [0, 0, 3], [0, 1, 1]][draw(0, 2)]
    for place in _shuffled(draw, places):
        largest = draw(30, 39) if place == 0 else draw(150, 190)
        drops = [largest, draw(20, 29), draw(10, 19), draw(1, 9)]
        first = drops.pop(place)
        runs.append([each / 100 for each in [first, *_shuffled(draw, drops)]])
    return Numbers(run_1=runs[0], run_2=runs[1], run_3=runs[2])


def _item_18(draw: Draw) -> Numbers:
    ranges = [(2, 29), (64, 77), (79, 92), (95, 150), (160, 185), (190, 245), (300, 900)]
    odd = [2 * draw(low, high) + 1 for low, high in [*ranges, (1000, 3000)]]
    return Numbers(p_values=[each / 10_000 for each in _shuffled(draw, odd)])


def _item_19(draw: Draw) -> Numbers:
    return Numbers(start=draw(400, 1900), horizon=draw(5, 30), look_back=draw(40, 90))


def _item_20(draw: Draw) -> Numbers:
    level = draw(10, 25)
    rows = []
    for low, high, miss in [(1, 2, 1), (2, 3, 1), (4, 5, 1), (5, 7, 2)]:
        label = level + draw(low, high)
        rows.append((label, label + _sign(draw) * draw(miss, miss + 1)))
    rows = _shuffled(draw, rows)
    labels = [row[0] for row in rows]
    return Numbers(training_mean=level, labels=labels, forecasts=[row[1] for row in rows])


_ITEMS = (
    *(_item_1, _item_2, _item_3, _item_4, _item_5, _item_6, _item_7, _item_8, _item_9, _item_10),
    *(_item_11, _item_12, _item_13, _item_14, _item_15, _item_16, _item_17, _item_18, _item_19),
    _item_20,
)
EXAM_KINDS: dict[str, Callable[[Draw], Numbers]] = {
    f"exam {number}": item for number, item in enumerate(_ITEMS, start=1)
}
