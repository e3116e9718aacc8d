import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from course_utils import InputError, hedge_with_peers, load_sectors, load_stocks, read_prices
from course_utils.data import read_sectors
from course_utils.peers import hedging


def test_without_shrinkage_the_ratios_are_least_squares(stocks, monkeypatch):
    monkeypatch.setattr(hedging, "PRIOR_RETURNS", 0)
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
            hedging.variance_removed(own, totals - own[:, None], len(own) // 2)
            for own in sector.to_numpy()
        ]
    removed = hedge_with_peers(prices, splits="keep").variance_removed.mean()
    assert removed["market and peers"] > np.mean(by_sector) + 0.02 > removed["market alone"]


def test_a_young_stock_is_untested_and_a_delisted_one_is_not_sold(stocks):
    stocks.loc[:"2006", "TXN"] = stocks.loc["2007":, "KLAC"] = np.nan
    hedge = hedge_with_peers(stocks)
    assert "KLAC" not in hedge.ratios.index.get_level_values("peer")
    assert hedge.ratios.notna().all() and "to test: 'TXN'" in repr(hedge)
    with pytest.raises(InputError, match="'KLAC' has stopped"):
        hedge_with_peers(stocks, "KLAC")
    with pytest.raises(InputError, match="takes 120 returns"):
        hedge_with_peers(stocks.iloc[:100])
