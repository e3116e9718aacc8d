import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from benchmarks.scorecard.peer_panels import prices_from, simulated
from course_utils import InputError, hedge_portfolio, hedge_with_peers, load_index

CHIPS = {"TXN": 0.5, "MU": 0.5}


@pytest.mark.parametrize("seed", range(5))
def test_the_true_ratios_are_found_among_useless_instruments(seed):
    rng = np.random.default_rng(seed)
    returns = pd.DataFrame(rng.normal(0, 0.01, (1000, 12)), pd.bdate_range("2015", periods=1000))
    returns[0] = 0.3 * returns[0] + 1.2 * returns[2]
    returns[1] = 0.3 * returns[1] + 0.8 * returns[3]
    hedge = hedge_portfolio(prices_from(returns), {0: 750, 1: 250})
    assert hedge.ratios.iloc[:2].to_dict() == pytest.approx({2: 0.9, 3: 0.2}, abs=0.03)
    assert len(hedge.ratios) <= 3 and hedge.amounts[2] == pytest.approx(900, abs=30)
    assert hedge.variance_removed == pytest.approx(0.85 / (0.85 + 0.09 * 0.625), abs=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_no_holding_is_sold_and_the_score_is_that_of_the_advice_at_the_time(stocks, seed):
    rng = np.random.default_rng(seed)
    weights = pd.Series(rng.uniform(1, 9, 1 + seed), rng.choice(stocks.columns, 1 + seed, False))
    prices = stocks
    if seed % 2:
        prices = stocks.assign(INDEX=load_index("2003"))
    market = "INDEX" if seed % 2 else None
    hedge = hedge_portfolio(prices, weights, market=market)
    assert hedge.ratios.index.intersection(weights.index).empty and (hedge.ratios > 0).all()
    then = hedge_portfolio(prices[prices.index < hedge.tested_from], weights, market=market).ratios
    later = prices.pct_change().loc[hedge.tested_from :]
    own = later[weights.index] @ (weights / weights.sum())
    left = own - later[then.index] @ then
    assert hedge.variance_removed == pytest.approx(1 - left.var() / own.var())
    np.testing.assert_allclose(hedge.returns["hedged"], left, atol=1e-12)


def test_two_columns_are_enough_and_the_ratio_is_the_beta(stocks):
    returns = stocks.pct_change().iloc[1:]
    beta = LinearRegression().fit(returns[["UPS"]], returns["FDX"]).coef_[0]
    assert hedge_portfolio(stocks[["FDX", "UPS"]], {"fdx": 1}).ratios["UPS"] == pytest.approx(beta)
    by_index = hedge_portfolio(stocks[["FDX"]], {"FDX": 1}, market=stocks["UPS"])
    assert by_index.ratios["UPS"] == pytest.approx(beta)


def test_a_holding_is_not_sold_even_if_it_is_named(stocks):
    hedge = hedge_portfolio(stocks, CHIPS, ["TXN", "KLAC"], market="MU")
    assert list(hedge.ratios.index) == ["KLAC"] and "Held, and so not sold: 'TXN'." in hedge.notes


def test_a_short_position_is_hedged_by_buying(stocks):
    long, short = (hedge_portfolio(stocks, {"FDX": size}, "UPS") for size in (1, -1))
    assert short.ratios["UPS"] == pytest.approx(-long.ratios["UPS"]) and "buy" in repr(short)


def test_what_does_not_help_is_not_advised(stocks):
    noise = np.random.default_rng(0).normal(0, 0.01, len(stocks))
    hedge = hedge_portfolio(stocks.assign(NOISE=np.exp(noise.cumsum())), CHIPS, "NOISE")
    assert hedge.ratios["NOISE"] == 0 and "unhedged" in hedge.recommendation


def test_young_and_delisted_stocks(stocks):
    stocks.loc[:"2006", ["ALTR", "GIS"]] = stocks.loc["2007":, "KLAC"] = np.nan
    hedge = hedge_portfolio(stocks, {"TXN": 0.9, "GIS": 0.1})
    assert not {"ALTR", "KLAC"} & set(hedge.ratios.index)
    without = hedge_portfolio(stocks.drop(columns=["ALTR", "KLAC"]), {"TXN": 0.9, "GIS": 0.1})
    assert hedge.variance_removed == without.variance_removed > 0
    for words in ("returns of 'GIS' are estimated", "luck): 'ALTR'", "never change): 'KLAC'"):
        assert words in repr(hedge)
    with pytest.raises(InputError, match="'KLAC' has no recent return"):
        hedge_portfolio(stocks, {"KLAC": 1})
    assert hedge_portfolio(stocks, CHIPS, "ALTR").ratios["ALTR"] > 0.3


def test_instruments_from_another_zone_get_most_of_their_true_ratio():
    def total(lag):
        prices, sectors, is_early = simulated(20, lag)
        held = prices.columns[is_early & (sectors == 0)]
        return hedge_portfolio(prices, dict.fromkeys(held, 1), prices.columns[~is_early])

    assert total(0.7).days == 5 and total(0).days == 1
    assert total(0.7).ratios.sum() > 0.75 * total(0).ratios.sum()


def test_only_a_jump_that_changes_the_hedge_is_asked_about(stocks):
    clean = hedge_portfolio(stocks, CHIPS)
    stocks.attrs.clear()
    stocks.loc["2005-06-15":, "GIS"] /= 2
    pd.testing.assert_series_equal(hedge_portfolio(stocks, CHIPS).ratios, clean.ratios)
    for ticker in ("KLAC", "TXN"):
        stocks.loc["2006-06-15":, ticker] /= 2
        with pytest.raises(InputError, match=f"1 split-like jump \\('{ticker}'"):
            hedge_portfolio(stocks, CHIPS)
    assert "Skipped 3" in repr(hedge_portfolio(stocks, CHIPS, splits="skip"))


@pytest.mark.parametrize(
    ("weights", "using", "message"),
    [
        (["TXN"], None, "value held in each"),
        ({}, None, "holds nothing"),
        ({"TXN": np.nan}, None, "must be a number"),
        ({"TXN": "60%"}, None, "must be a number"),
        ({"TXM": 1}, None, "mean 'TXN'"),
        (CHIPS, "SPY", "not among the tickers"),
        (CHIPS, "MU", "Nothing is left to sell"),
    ],
)
def test_bad_holdings_are_named(stocks, weights, using, message):
    with pytest.raises(InputError, match=message):
        hedge_portfolio(stocks, weights, using)


@pytest.mark.parametrize("weights", [CHIPS, pd.Series(CHIPS), pd.Series({"TXN": 6, "MU": 4})])
def test_weights_are_never_silently_ignored(stocks, weights):
    with pytest.raises(InputError, match="hedge_portfolio"):
        hedge_with_peers(stocks, weights)


def test_calm_holdings_do_not_stand_in_for_one_with_much_of_the_risk(stocks):
    holdings = {"MU": 2400, "GIS": 7600}
    stocks.loc[:"2006", "MU"] = np.nan
    hedge = hedge_portfolio(stocks, holdings, using=["TXN", "KLAC"])
    since_listing = hedge_portfolio(stocks.loc["2007":], holdings, using=["TXN", "KLAC"])
    assert hedge.amounts.to_dict() == pytest.approx(since_listing.amounts.to_dict())
    assert "'MU' is too new" in repr(hedge)


def mixed_assets(rng, kinds):
    """Returns of three funds, and of holdings that each follow one of them."""
    funds = rng.normal(0, [0.01, 0.003, 0.01], (1200, 3))
    returns = pd.DataFrame(funds, pd.bdate_range("2015", periods=1200), ["SPY", "AGG", "GLD"])
    for number, (fund, beta, noise) in enumerate(kinds):
        returns[number] = beta * returns[fund] + rng.normal(0, noise, 1200)
    return returns


STOCK = ("SPY", 1, 0.012)
BOND = ("AGG", 1, 0.001)
KINDS = [STOCK, STOCK, STOCK, BOND, ("AGG", 0.05, 0.0002), ("GLD", 1, 0.003), ("SPY", -4, 0.03)]


@pytest.mark.parametrize("seed", range(30))
def test_a_young_holding_of_any_kind_costs_little_of_the_hedge(seed):
    rng = np.random.default_rng(seed)
    drawn = rng.integers(len(KINDS), size=rng.integers(1, 6))
    kinds = [KINDS[seed % len(KINDS)], STOCK, *(KINDS[kind] for kind in drawn)]
    returns = mixed_assets(rng, kinds)
    volatility = returns[list(range(len(kinds)))].std()
    weights = rng.uniform(0.1, 1, len(kinds)) / volatility**0.5
    own = returns[weights.index] @ weights

    def truly_removed(prices):
        amounts = hedge_portfolio(prices, weights, splits="keep").amounts
        return 1 - (own - returns[amounts.index] @ amounts).var() / own.var()

    prices = prices_from(returns)
    with_all_dates = truly_removed(prices)
    prices.loc[prices.index[: -rng.choice([250, 500, 900])], 0] = np.nan
    assert truly_removed(prices) > with_all_dates - 0.1


@pytest.mark.parametrize("days", [3, 30, 250, 750])
def test_a_young_bond_fund_is_not_hedged_as_if_it_were_a_stock(days):
    prices = prices_from(mixed_assets(np.random.default_rng(days), [STOCK, STOCK, BOND]))
    prices.loc[prices.index[:-days], 2] = np.nan
    hedge = hedge_portfolio(prices, {0: 3000, 1: 3000, 2: 4000}, "SPY")
    assert hedge.amounts["SPY"] == pytest.approx(6000, rel=0.12)


def test_gaps_in_a_calm_peer_do_not_shrink_its_ratio():
    rng = np.random.default_rng(0)
    returns = mixed_assets(rng, [BOND, STOCK, STOCK, STOCK])
    prices = prices_from(returns)
    prices.loc[rng.random(len(prices)) < 0.05, "AGG"] = np.nan
    hedge = hedge_with_peers(prices, 0, market="SPY")
    assert hedge.sell.loc[0, "AGG"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("share", [0.03, 0.1])
@pytest.mark.parametrize("gappy", ["TWIN", "SPY"])
def test_gaps_in_an_instrument_do_not_put_others_in_its_place(share, gappy):
    rng = np.random.default_rng(0)
    returns = mixed_assets(rng, [STOCK, STOCK]).rename(columns={0: "TWIN"})
    returns["HELD"] = returns["TWIN"] + rng.normal(0, 0.004, len(returns))
    prices = prices_from(returns)
    prices.loc[prices.index[:-9][rng.random(len(prices) - 9) < share], gappy] = np.nan
    hedge = hedge_portfolio(prices, {"HELD": 100}, market="SPY")
    assert hedge.amounts.to_dict() == pytest.approx({"TWIN": 100}, abs=3)
    assert hedge.variance_removed > 0.9


def test_a_stale_holding_is_refused_unless_it_has_little_of_the_risk(stocks):
    stocks["MU"] = stocks["MU"].where(stocks.index.day_of_week == 4).ffill()
    with pytest.raises(InputError, match="'MU', stale"):
        hedge_portfolio(stocks, CHIPS, "KLAC", splits="keep")
    assert hedge_portfolio(stocks, {"TXN": 95, "MU": 5}, "KLAC", splits="keep").amounts.sum() > 40
