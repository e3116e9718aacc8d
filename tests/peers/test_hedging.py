import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from benchmarks.scorecard.peer_kinds import removed_by
from course_utils import InputError, hedge_with_peers, load_sectors, load_stocks, read_prices
from course_utils.data import read_sectors
from course_utils.peers import hedge_trials


def test_without_shrinkage_the_ratios_are_least_squares(stocks, monkeypatch):
    monkeypatch.setattr(hedge_trials, "PRIOR_RETURNS", 0)
    hedge, returns = hedge_with_peers(stocks, "txn", 4), stocks.pct_change().iloc[1:]
    legs = np.c_[returns.drop(columns="TXN").mean(axis=1), returns[hedge.ratios["TXN"].index]]
    wanted = LinearRegression().fit(legs, returns["TXN"]).coef_
    np.testing.assert_allclose([hedge.market_ratio["TXN"], *hedge.ratios["TXN"]], wanted)


def test_the_score_is_that_of_the_hedge_known_at_the_time(stocks):
    hedge = hedge_with_peers(stocks, "TXN", market="GIS")
    then = hedge_with_peers(stocks[stocks.index < hedge.tested_from], "TXN", market="GIS")
    later, ratios = stocks.pct_change().loc[hedge.tested_from :], then.ratios["TXN"]
    left = later["TXN"] - then.market_ratio["TXN"] * later["GIS"] - later[ratios.index] @ ratios
    wanted = 1 - left.var() / later["TXN"].var()
    assert hedge.variance_removed.loc["TXN", "market and peers"] == pytest.approx(wanted)


@pytest.mark.parametrize("panel", ["bundled", "outside"])
def test_peers_beat_the_sector(request, panel):
    prices, sectors = load_stocks(233), load_sectors()
    if panel == "outside":
        folder = request.getfixturevalue("outside")
        sectors = read_sectors(folder / "sp500_constituents.csv")
        prices = read_prices(folder / "panel_471_2015_2020.csv.gz").filter(sectors.index)
    returns, by_sector = prices.pct_change().iloc[1:], []
    for _, sector in returns.T.groupby(sectors):
        totals = np.c_[returns.sum(axis=1), sector.sum()]
        by_sector += [
            removed_by(pd.Series(own), pd.DataFrame(totals - own[:, None]))
            for own in sector.to_numpy()
        ]
    removed = hedge_with_peers(prices, splits="keep").variance_removed.mean()
    assert removed["market and peers"] > np.mean(by_sector) + 0.02 > removed["market alone"]


def test_a_young_stock_is_untested_and_a_delisted_one_is_not_sold(stocks):
    stocks.loc[:"2006", "TXN"] = stocks.loc["2007":, "KLAC"] = np.nan
    hedge = hedge_with_peers(stocks)
    assert "KLAC" not in hedge.ratios.index.get_level_values("peer")
    assert hedge.ratios.notna().all() and "to test: 'TXN'" in repr(hedge)
    with pytest.raises(InputError, match="'KLAC' was left out: it has stopped trading"):
        hedge_with_peers(stocks, "KLAC")
    with pytest.raises(InputError, match="takes 120 returns"):
        hedge_with_peers(stocks.iloc[:100])


@pytest.mark.parametrize("market", [None, "GIS"])
def test_the_advised_score_is_that_of_the_advice_at_the_time(stocks, market):
    hedge = hedge_with_peers(stocks, market=market)
    then = hedge_with_peers(stocks[stocks.index < hedge.tested_from], market=market)
    later = stocks.pct_change().loc[hedge.tested_from :]
    assert (then.advice != hedge.advice).any()
    for ticker, removed in hedge.variance_removed["advised"].items():
        common = later[market] if market else later.drop(columns=ticker).mean(axis=1)
        legs = then.sell[ticker]
        left = later[ticker] - later.assign(market=common)[legs.index] @ legs
        assert removed == pytest.approx(1 - left.var() / later[ticker].var())


def test_the_advice_is_never_far_behind_the_market_alone_or_all_the_peers(stocks):
    hedge = hedge_with_peers(stocks)
    removed = hedge.variance_removed
    gain = removed["market and peers"] - removed["market alone"]
    assert not (hedge.advice[gain < 0.01] == "market and peers").any()
    assert not (hedge.advice[gain > 0.01] == "market alone").any()
    assert "None of the peers" in hedge.recommendation("CL") and hedge.peers_sold("CL").empty
    assert "UPS" in hedge.recommendation("FDX")


@pytest.mark.parametrize("seed", range(3))
def test_peers_are_advised_only_where_they_exist(simulate, seed):
    with_groups = hedge_with_peers(simulate(30, 1000, seed=seed)).advice
    without = hedge_with_peers(simulate(30, 1000, seed=seed, pull=0)).advice
    assert with_groups.str.contains("peer").all() and (without == "market alone").mean() >= 0.8


def test_a_stock_listed_late_is_tried_on_its_own_dates(stocks):
    stocks.loc[:"2005", "FDX"] = stocks.loc[:"2007-09-15", "TXN"] = np.nan
    hedge = hedge_with_peers(stocks, ["FDX", "TXN"])
    assert hedge.peers_sold("FDX")[0] == "UPS"
    assert list(hedge.untried) == ["TXN"] and "too short" in hedge.recommendation("TXN")


def test_only_a_jump_that_changes_the_hedge_is_asked_about():
    prices = load_stocks(233).copy()
    clean = hedge_with_peers(prices, "TXN")
    prices.attrs.clear()
    prices.loc["2005-06-15":, ["GIS", "KO", "SO"]] /= 2
    assert hedge_with_peers(prices, "TXN").sell.to_dict() == pytest.approx(
        clean.sell.to_dict(), abs=0.01
    )
    prices.loc["2006-06-15":, "KLAC"] /= 2
    with pytest.raises(InputError, match=r"1 split-like jump \('KLAC'"):
        hedge_with_peers(prices, "TXN")
