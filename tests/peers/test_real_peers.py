"""Who has a real peer and who stands alone, where the truth is known."""

import numpy as np
import pytest

from benchmarks.scorecard.peer_panels import prices_from, with_known_peers
from benchmarks.scorecard.real_peers import ALONE, INVENTED, MISSED, error_rates
from course_utils import find_peers, load_index
from course_utils.peers.similarity import MEASURES
from course_utils.reports.peer_summary import nearest_lines


@pytest.mark.parametrize("stocks", [3, 4, 5, 8, 15, 50, 200])
def test_both_errors_are_rare(stocks):
    rates = error_rates(stocks, max(1, 60 // stocks))
    most = 0.25 if stocks < 8 else 0.08
    assert rates[f"{INVENTED}: independent noise"] < 0.08
    assert rates[f"{INVENTED}: a market alone"] < most and rates[MISSED] < most
    assert rates[ALONE] < 0.01


@pytest.mark.parametrize("by", MEASURES)
def test_the_answer_does_not_depend_on_the_measure(stocks, by):
    peers = find_peers(stocks[["TXN", "KLAC", "GIS"]], by=by)
    assert [peers.has_real_peer(ticker) for ticker in peers.labels.index] == [True, True, False]


def test_three_stocks_of_one_industry_need_an_index_and_none_stands_alone(stocks):
    chips = stocks[["TXN", "KLAC", "ALTR"]]
    peers = find_peers(chips)
    assert peers.alone.empty and "give an index" in nearest_lines(peers, ["TXN"])[0]
    with_index = find_peers(chips, market=load_index("2003"))
    assert with_index.alone.empty and all(map(with_index.has_real_peer, chips))


def test_a_weak_pair_beside_a_strong_market_does_not_stand_alone():
    prices, _ = with_known_peers(30, 2500, "groups", 0)
    moves = np.random.default_rng(0).normal(0, 0.01, (len(prices), 3))
    returns = prices.pct_change().fillna(0)
    returns[[30, 31]] = moves[:, :2] + 0.5 * moves[:, 2:]
    peers = find_peers(prices_from(returns), splits="keep")
    assert peers.alone.empty and peers.has_real_peer(30)
