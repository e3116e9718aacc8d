"""Lesson 4: its numbers, and its promise to run on other stocks."""

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from course_utils.peers import check_peers, compare_sectors, peer_drift
from course_utils.practice import lesson4

pytestmark = pytest.mark.slow


def run_lesson(root, prices=None):
    cells = nbformat.read(root / "notebooks/04_peers.ipynb", 4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    line = "\nprices = load_stocks()\n"
    assert sum(line in source for source in code) == 1
    scope = {"theirs": prices}
    for source in code:
        exec(source if prices is None else source.replace(line, "\nprices = theirs\n"), scope)
        plt.close("all")
    return scope, " ".join(" ".join(c.source for c in cells if c.cell_type == "markdown").split())


def test_the_prose_matches_the_results(root):
    scope, prose = run_lesson(root)
    risk, tree, table = scope["by_risk"], scope["by_correlation"], scope["test"].table()
    rand = [compare_sectors(p, scope["sectors"]).adjusted_rand for p in scope["results"].values()]
    hrp, inverse, equal = table.to_dict("records")
    for phrase in [
        "({:.2f}). The two trees do much better ({:.2f} and {:.2f})".format(*rand),
        f"silhouette is only {tree.silhouette:.2f}, far below the {risk.silhouette:.2f}",
        f"An agreement of {check_peers(tree).stability:.2f}",
        f"agree at only {peer_drift(risk).stability:.2f}",
        f"agree at {peer_drift(tree).stability:.2f}",
        "hold {} and {} stocks".format(*np.bincount(scope["mended"].labels)),
        f"was {hrp['volatility']:.1%}, against {equal['volatility']:.1%}",
        f"reached {inverse['volatility']:.1%}",
        f"{hrp['yearly_turnover']:.1f} a year against {equal['yearly_turnover']:.1f}",
        f"{hrp['yearly_return']:.1%} against {equal['yearly_return']:.1%}",
    ]:
        assert phrase in prose
    assert check_peers(tree).supported and not check_peers(risk).supported
    toy, market = scope["toy"], scope["toy"].mean(axis=1)
    assert lesson4.loner_beta.answer == pytest.approx(toy["Loner"].cov(market) / market.var())
    assert lesson4.residual.answer == (toy["Lively"] - 1.5 * market)["Wed"]
    gappy = pd.Series(np.where(np.isin(range(100), [50, 51, 52]), np.nan, 1))
    assert lesson4.known_returns.answer == (gappy / gappy.shift()).count()


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize(("stocks", "days", "freq"), [(3, 126, "B"), (16, 200, "W")])
def test_it_runs_on_other_tickers_and_dates(root, simulate, stocks, days, freq):
    prices = simulate(stocks, days, freq=freq)
    if stocks > 3:
        prices.iloc[:120, 0] = prices.iloc[90:, 1] = prices["S02"] = np.nan
    scope, _ = run_lesson(root, prices.add_prefix("$"))
    assert scope["ticker"] == "$S00" and len(scope["test"].returns) > 50
