import numpy as np
import pandas as pd
import pytest

from course_utils import (
    InputError,
    backtest_hrp,
    find_peers,
    hedge_with_peers,
    load_raw_stocks,
    read_prices,
    risk_parity,
)
from course_utils.peers import clean_returns


@pytest.mark.parametrize(
    ("factor", "looks_like"),
    [
        (1 / 2, "2-for-1 split"),
        (2 / 3, "3-for-2 split"),
        (2 / 5, "5-for-2 split"),
        (1 / 20, "20-for-1 split"),
        (3 / 2, "2-for-3 reverse split"),
        (10, "1-for-10 reverse split"),
    ],
)
def test_a_split_is_named_and_does_not_decide_the_groups(stocks, bundled, factor, looks_like):
    stocks.loc["2005-06-15":, "GIS"] *= factor
    peers = find_peers(stocks, k=3, by="beta_volatility")
    assert peers.jumps[["ticker", "looks_like"]].to_numpy().tolist() == [["GIS", looks_like]]
    assert "'GIS'" in peers.headline() and "2005-06-15" in peers.headline()
    assert peers.labels.equals(find_peers(bundled, k=3, by="beta_volatility").labels)


def test_nearly_every_split_put_into_real_prices_is_found(stocks):
    rng = np.random.default_rng(0)
    for column in range(54):
        stocks.iloc[rng.integers(1, len(stocks)) :, column] *= rng.choice([2 / 3, 1 / 2, 1 / 3, 5])
    assert len(clean_returns(stocks).jumps) >= 52


@pytest.mark.parametrize(("rule", "date"), [("W", "2005-06-19"), ("ME", "2005-06-30")])
def test_splits_are_found_in_weekly_and_monthly_prices(stocks, rule, date):
    stocks.loc["2005-06-15":, "GIS"] /= 2
    jumps = clean_returns(stocks.resample(rule).last()).jumps
    assert jumps.loc[jumps["ticker"] == "GIS", "date"].astype(str).tolist() == [date]


def test_a_price_in_the_wrong_units_for_a_day_is_skipped(stocks):
    stocks.loc["2005-06-15", "GIS"] *= 100
    assert find_peers(stocks, k=3).features.loc["GIS", "volatility"] < 0.15


def test_a_crash_that_is_no_ratio_stays(stocks):
    stocks.loc["2005-06-15":, "GIS"] *= 0.58
    found = clean_returns(stocks)
    assert found.jumps.empty and found.returns["GIS"].min() < -0.4


def test_a_halving_on_a_day_of_panic_stays(stocks):
    stocks.loc["2005-06-15":] *= 0.9
    stocks.loc["2005-06-15":, "GIS"] *= 0.5
    assert clean_returns(stocks).jumps.empty


def test_the_raw_stocks_spring_the_trap_only_on_request():
    raw = load_raw_stocks()
    trapped = find_peers(raw, k=2, by="beta_volatility", splits="keep")
    assert np.bincount(trapped.labels).tolist() == [449, 3]
    assert trapped.silhouette == pytest.approx(0.92, abs=0.005)
    assert "Kept" in trapped.headline() and "against the rest" in trapped.headline()
    mended = find_peers(raw, k=2, by="beta_volatility")
    assert np.bincount(mended.labels).min() > 100
    assert {"JDSU", "PCLN", "TIE", "AAPL", "MSFT", "CMCSA"} <= set(mended.jumps["ticker"])
    assert "MRK" not in set(mended.jumps["ticker"])  # a real fall of 27% in September 2004


@pytest.mark.parametrize("layout", ["long", "named", "folder", "two headers"])
def test_a_crash_in_adjusted_closes_counts(simulate, tmp_path, layout):
    prices = simulate(stocks=5).rename_axis(index="Date", columns="Ticker")
    prices.iloc[280:, 0] *= 0.1

    def read(label):
        path = tmp_path / (label if layout == "folder" else "prices.csv")
        if layout == "folder":
            path.mkdir(exist_ok=True)
            for ticker in prices:
                prices[ticker].rename(label).to_csv(path / f"{ticker}.csv")
        elif layout == "two headers":
            pd.concat({label: prices}, axis=1, names=["Price"]).to_csv(path)
        else:
            prices.stack().rename(label).to_csv(path)
        return read_prices(path, column=label if layout == "named" else None)

    adjusted, truth = read("Adj Close").loc["2015":], backtest_hrp(prices, splits="keep")
    np.testing.assert_allclose(backtest_hrp(adjusted).returns, truth.returns)
    assert truth.returns["equal weight"].min() < -0.1 and find_peers(adjusted).jumps.empty
    assert len(find_peers(adjusted.assign(RAW=prices["S00"])).jumps) == 1
    for workflow in (backtest_hrp, risk_parity, hedge_with_peers):
        with pytest.raises(InputError, match="'S00' -90% on 2016-02-01.*splits='keep' or"):
            workflow(read("Close"))
