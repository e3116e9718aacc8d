import numpy as np
import pandas as pd
import pytest

from course_utils import InputError, find_regimes, track_regimes
from course_utils.regimes import backtest_regimes

DATES = pd.bdate_range("2024-01-01", periods=5)
PRICES = pd.Series([100, 110, 99, 49.5, 99], DATES)
LABELS = pd.Series(["calm", "calm", "crisis", "calm", "calm"], DATES)
BY_HAND = {"exposure": {"calm": 1, "crisis": 0}, "allow_hindsight": True}


@pytest.fixture(scope="module")
def tracked(prices):
    return track_regimes(prices, warm_up=200)


def test_a_label_is_acted_on_the_next_day_and_each_trade_is_paid_for():
    backtest = backtest_regimes(PRICES, LABELS, cost=0.01, **BY_HAND)
    assert backtest.positions["regime rule"].tolist() == [1, 1, 0, 1]
    assert backtest.returns["regime rule"].tolist() == pytest.approx([0.09, -0.1, -0.01, 0.99])
    assert backtest.returns["buy and hold"].tolist() == pytest.approx([0.09, -0.1, -0.5, 1])
    assert backtest.summary["max_drawdown"].tolist() == pytest.approx([-0.109, -0.55])
    assert backtest.summary["yearly_turnover"].tolist() == pytest.approx([3 * 63, 63])


def test_weights_are_dated_by_the_close_at_which_they_were_bought():
    weights = backtest_regimes(PRICES, LABELS, delay=2, **BY_HAND).weights
    assert weights["price"].to_dict() == dict(zip(DATES[1:4], [1, 1, 0], strict=True))


def test_a_fall_that_looks_like_a_split_is_suffered_and_named(prices, tracked):
    backtest = backtest_regimes(prices.where(prices.index < "2002-06-03", prices / 2), tracked)
    assert backtest.returns.loc["2002-06-03", "buy and hold"] < -0.45
    assert "2002-06-03" in backtest.notes[0]


def test_a_longer_delay_and_interest_on_cash():
    backtest = backtest_regimes(PRICES, LABELS, cost=0, delay=2, cash_rate=0.252, **BY_HAND)
    assert backtest.returns["regime rule"].tolist() == pytest.approx([-0.1, -0.5, 0.001])


def test_a_loss_on_the_first_day_counts_as_a_drawdown():
    backtest = backtest_regimes(PRICES[1:], LABELS, cost=0, **BY_HAND)
    assert backtest.summary["max_drawdown"]["regime rule"] == pytest.approx(-0.1)


def test_always_holding_is_buy_and_hold(prices, tracked):
    backtest = backtest_regimes(prices, tracked, dict.fromkeys(tracked.names, 1), cost=0)
    growth = prices.iloc[-1] / prices[tracked.labels.index[0]]
    assert backtest.wealth.iloc[-1].tolist() == pytest.approx([growth, growth])
    assert backtest.sharpe_interval == (0, 0)


def test_hindsight_is_refused_however_it_is_passed(prices):
    found = find_regimes(prices)
    exposure = {"calm": 1, "middling": 0.5, "crisis": 0}
    for labels in (found, found.labels, found.labels["2001":].astype("category"), found.states):
        with pytest.raises(InputError, match="track_regimes.*allow_hindsight=True"):
            backtest_regimes(prices, labels, exposure)
    assert "later prices" in repr(backtest_regimes(prices, found, allow_hindsight=True))


def test_later_prices_never_change_an_earlier_return(prices, tracked):
    whole = backtest_regimes(prices, tracked).returns
    early = backtest_regimes(prices[:600], track_regimes(prices[:600], warm_up=200)).returns
    assert early.equals(whole.iloc[: len(early)])


def test_trading_stops_when_the_labels_do(prices):
    backtest = backtest_regimes(prices, track_regimes(prices[:600], warm_up=200))
    assert backtest.returns.index[-1] == prices.index[600]


def test_monthly_prices_are_annualised_by_twelve(index):
    monthly = index.resample("ME").last()
    backtest = backtest_regimes(monthly, track_regimes(monthly, refit_every="year"), cost=0)
    wanted = monthly.pct_change()[backtest.returns.index].std() * 12**0.5
    assert backtest.summary["volatility"]["buy and hold"] == pytest.approx(wanted)


def test_a_weekly_label_is_not_traded_before_its_date(index):
    weekly = track_regimes(index.resample("W-FRI").last(), refit_every="year")
    with pytest.raises(InputError, match="one label a week"):
        backtest_regimes(index, weekly)
    held = backtest_regimes(index, weekly, allow_hindsight=True).positions["regime rule"]
    assert (held.index[held.diff().fillna(0) != 0].day_of_week <= 2).all()


def test_the_interval_tells_foresight_from_luck(prices, tracked):
    rises_next = (prices.pct_change().shift(-1) > 0).map({True: "calm", False: "crisis"})
    assert backtest_regimes(prices, rises_next, **BY_HAND).sharpe_interval[0] > 0
    assert "did worse" in backtest_regimes(prices, tracked, cost=0.05).verdict
    assert "Too few" in backtest_regimes(prices[-100:], tracked).verdict


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ({"cost": 10}, "basis points"),
        ({"cost": -0.001}, "cost"),
        ({"delay": 0}, "delay"),
        ({"cash_rate": 3}, "0.03"),
        ({"exposure": {"calm": 1}}, "each of.*'crisis'"),
        ({"exposure": {"calm": 100, "middling": 50, "crisis": 0}}, "0.5"),
        ({"exposure": {"calm": 1, "middling": np.nan, "crisis": 0}}, "'middling'"),
        ({"exposure": {"calm": 1, "middling": 1, "crisis": 0, "panic": 0}}, "'panic'"),
    ],
)
def test_bad_arguments_are_named(prices, tracked, argument, message):
    with pytest.raises(InputError, match=message):
        backtest_regimes(prices, tracked, **argument)


@pytest.mark.parametrize("years", [-10, 10])
def test_prices_from_other_dates_are_refused(prices, tracked, years):
    with pytest.raises(InputError, match="too few dates"):
        backtest_regimes(prices.shift(364 * years, freq="D"), tracked)


def test_ruin_is_reported_with_its_date():
    with pytest.raises(InputError, match="everything on 2024-01-04"):
        backtest_regimes(PRICES, LABELS, {"calm": 1, "crisis": 3}, allow_hindsight=True)


def test_cash_earns_the_rate_known_when_the_period_began():
    rates = pd.Series([0.0, 0.252, 0.504], DATES[[0, 2, 3]])
    backtest = backtest_regimes(PRICES, LABELS, cost=0, cash_rate=rates, **BY_HAND)
    assert backtest.returns["regime rule"].tolist() == pytest.approx([0.1, -0.1, 0.001, 1])
    excess = np.mean([0.1, -0.1, 0, 0.998]) / np.std([0.1, -0.1, 0.001, 1], ddof=1)
    assert backtest.summary["sharpe"]["regime rule"] == pytest.approx(excess * 252**0.5)
    for spoilt, message in [(rates * 10, "on 2024-01-04.*0.03"), (rates[1:], "begins on")]:
        with pytest.raises(InputError, match=message):
            backtest_regimes(PRICES, LABELS, cash_rate=spoilt, **BY_HAND)


def test_causal_labels_of_your_own_are_not_called_hindsight(prices, tracked):
    exposure = {"calm": 1, "middling": 0.5, "crisis": 0}
    own = backtest_regimes(prices, tracked.labels, exposure, causal=True)
    assert repr(own) == repr(backtest_regimes(prices, tracked)) and not own.hindsight
    with pytest.raises(InputError, match="causal is for a Series"):
        backtest_regimes(prices, find_regimes(prices), causal=True)
