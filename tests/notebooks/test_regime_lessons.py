"""Lessons 4 and 5: the numbers in their prose, their keys, and running them on other prices."""

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from scipy.stats import norm

from course_utils import find_regimes, load_index, load_long_stocks, read_prices, track_regimes
from course_utils.practice import regimes, using_regimes
from course_utils.regimes import backtest_regimes, forecast_volatility
from tests.notebooks.lessons import NOTEBOOKS, untied_numbers

SPY_SHARES = [0.720, 0.257, 0.023]
#: Numbers that no cell under the same heading prints.
WORKED = {"04_finding_regimes": SPY_SHARES, "05_using_regimes": []}


@pytest.mark.parametrize("lesson", WORKED)
def test_each_number_in_the_prose_comes_from_a_cell(lesson):
    assert untied_numbers(lesson, WORKED[lesson]) == []


def test_the_shares_quoted_for_spy(outside):
    spy = read_prices(outside / "spy_daily_1993_2026.csv").loc["2005":]
    shares = find_regimes(spy, method="kmeans").summary["share"]
    assert shares.tolist() == pytest.approx(SPY_SHARES, abs=0.0005)


def test_the_filter_step_ends_where_hmmlearn_does():
    hmm = pytest.importorskip("hmmlearn.hmm")
    A, sds, today = np.array([[0.95, 0.05], [0.2, 0.8]]), np.array([1.0, 3]), np.array([0.1, 0.9])
    model = hmm.GaussianHMM(2)
    model.startprob_, model.transmat_ = today @ A, A
    model.means_, model.covars_ = np.zeros((2, 1)), sds[:, None] ** 2
    returns = norm.rvs(0, 2, size=6, random_state=0)
    for r in returns:
        today = regimes.filter_step(today, A, r, sds)
    np.testing.assert_allclose(today, model.predict_proba(returns[:, None])[-1])


def test_the_students_forecast_and_score_are_the_librarys():
    prices = load_index()[:"2009"]
    returns = 100 * np.log(prices).diff().dropna()
    forecast = forecast_volatility(track_regimes(prices, refit_every="year"))
    variances = 1e4 * forecast.forecasts["EWMA"] ** 2 / 252
    assert using_regimes.ewma(returns.to_numpy(), 1, 0.94) == pytest.approx(variances.iloc[-1])
    assert using_regimes.qlike(returns, variances) == pytest.approx(forecast.losses["EWMA"].mean())


def test_the_k_means_rule_loses_its_lead_a_little_over_twenty_basis_points():
    prices = load_index()
    tracked = track_regimes(prices, method="kmeans")
    for cost, ahead in [(0.002, True), (0.0025, False)]:
        rule, hold = backtest_regimes(prices, tracked, cost=cost).summary["sharpe"]
        assert (rule > hold) == ahead


def run_on(lesson, prices):
    cells = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert code.count("load_index()") == 1
    scope = {"theirs": prices}
    exec(code.replace("load_index()", "theirs"), scope)
    plt.close("all")
    assert scope["hmm" if "finding" in lesson else "tracked"].labels.index[-1] == prices.index[-1]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("lesson", ["04_finding_regimes", "05_using_regimes"])
class TestOtherPrices:
    def test_a_stock(self, lesson):
        run_on(lesson, load_long_stocks("2005")["KO"])

    def test_a_users_file(self, lesson, outside):
        run_on(lesson, read_prices(outside / "spy_daily_1993_2026.csv").squeeze())
