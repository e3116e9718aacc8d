import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from course_utils import InputError, find_peers, kmeans, load_sectors, load_stocks, standardise
from course_utils.clustering import leaf_order
from course_utils.peers import check_peers, compare_sectors, peer_drift

MEASURES = ["beta_volatility", "correlation", "residual_correlation", "robust_residual_correlation"]


@pytest.fixture
def ragged(stocks):
    stocks.iloc[:700, :4] = stocks.iloc[730:, 4:8] = stocks.iloc[300:340, 8:12] = np.nan
    return stocks


def by_pandas(prices):
    returns = prices / prices.shift() - 1
    market = returns.mean(axis=1)
    beta = returns.apply(lambda r: r.cov(market) / market[r.notna()].var())
    return returns, beta, returns - np.outer(market, beta)


def test_features_and_correlations_match_pandas_on_a_ragged_panel(ragged):
    returns, beta, residuals = by_pandas(ragged)
    wanted = pd.DataFrame({"beta": beta, "volatility": returns.std() * 252**0.5})
    assert_frame_equal(find_peers(ragged).features, wanted, rtol=1e-10)
    for by, series in [("correlation", returns), ("residual_correlation", residuals)]:
        found = find_peers(ragged, by=by).correlation
        assert_frame_equal(found, series.corr(min_periods=60), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("k", "sizes", "score"),
    [(2, [31, 23], 0.46), (3, [19, 29, 6], 0.49), (4, [14, 17, 17, 6], 0.41)],
)
def test_the_54_stocks_give_the_figures_of_the_lesson(stocks, k, sizes, score):
    peers = find_peers(stocks, k=k, by="beta_volatility")
    points = standardise(peers.features)
    assert np.bincount(peers.labels).tolist() == sizes
    assert round(peers.silhouette, 2) == score
    assert peers.silhouette == pytest.approx(silhouette_score(points, peers.labels))
    assert adjusted_rand_score(peers.labels, kmeans(points, k).labels) == 1
    assert peers.table()["volatility"].is_monotonic_increasing


@pytest.mark.parametrize("k", [2, 10, 53, None])
def test_the_tree_matches_scipy(stocks, k):
    distances = np.sqrt((1 - by_pandas(stocks)[0].corr().to_numpy()) / 2)
    tree = linkage(squareform(distances, checks=False), "ward")
    cuts = {tried: fcluster(tree, tried, "maxclust") for tried in ([k] if k else range(2, 19))}
    scores = pd.Series(
        {t: silhouette_score(distances, c, metric="precomputed") for t, c in cuts.items()}
    )
    peers = find_peers(stocks, k=k, by="correlation")
    assert peers.quality.to_dict() == pytest.approx(scores.to_dict())
    assert adjusted_rand_score(peers.labels, cuts[scores.idxmax()]) == 1
    np.testing.assert_allclose(cophenet(peers.tree), cophenet(tree))


@pytest.mark.parametrize("by", MEASURES[1:])
def test_the_chosen_k_is_the_true_one(simulate, by):
    peers = find_peers(simulate(stocks=24, groups=4), by=by)
    assert adjusted_rand_score(peers.labels, np.arange(24) % 4) == 1


@pytest.mark.parametrize("by", MEASURES)
def test_nothing_depends_on_the_order_of_columns_or_rows(ragged, by):
    ragged = ragged.iloc[:, :20]
    shuffled = ragged.sample(frac=1, axis=1, random_state=1).iloc[::-1]
    first, second = find_peers(ragged, by=by), find_peers(shuffled, by=by)
    assert second.labels.index.equals(shuffled.columns)
    assert_series_equal(first.labels, second.labels.sort_index())
    assert_frame_equal(first.peers_of("AIG"), second.peers_of("AIG"))
    assert repr(check_peers(first)) == repr(check_peers(second))
    assert_frame_equal(peer_drift(first).labels, peer_drift(second).labels)
    if first.tree is not None:
        assert first.labels.iloc[leaf_order(first.tree)].equals(
            second.labels.iloc[leaf_order(second.tree)]
        )


@pytest.mark.parametrize("by", MEASURES[1:])
def test_pairs_with_too_little_overlap_are_named_and_never_peers(ragged, by):
    peers = find_peers(ragged, by=by)
    assert "16 pairs" in peers.headline()
    assert len(peers.labels) == 54 and np.isfinite(peers.tree).all()
    assert not peers.peers_of("AIG", 53).index.isin(ragged.columns[4:8]).any()


@pytest.mark.parametrize("wild", [1, 2])
def test_wild_stocks_do_not_decide_the_chosen_k(stocks, bundled, wild):
    rng = np.random.default_rng(0)
    names = [f"WILD{i}" for i in range(wild)]
    stocks[names] = 100 * np.exp(rng.normal(0, 0.1, (len(stocks), wild)).cumsum(axis=0))
    peers = find_peers(stocks, by="beta_volatility")
    assert list(peers.apart) == names and "Set apart" in peers.headline()
    assert set(peers.labels[names]).isdisjoint(peers.labels.drop(names))
    assert (
        adjusted_rand_score(
            peers.labels.drop(names), find_peers(bundled, by="beta_volatility").labels
        )
        > 0.7
    )
    assert peers.quality.idxmax() == peers.k and peers.silhouette < 0.6
    assert len(peer_drift(peers).labels) == 54
    forced = find_peers(stocks, k=2, by="beta_volatility")
    assert "against the rest" in forced.headline()
    assert "odd stocks" in check_peers(forced).verdict


def test_an_inverse_fund_does_not_decide_the_tree(stocks):
    stocks["SHORT"] = 100 * (1 - by_pandas(stocks)[0].mean(axis=1).fillna(0)).cumprod()
    peers = find_peers(stocks, by="correlation")
    assert list(peers.apart) == ["SHORT"] and peers.k > 5


@pytest.mark.parametrize("by", MEASURES)
def test_three_stocks_work_and_are_too_few_to_check(stocks, by):
    peers = find_peers(stocks[["TXN", "KLAC", "GIS"]], by=by)
    assert peers.k == 2 and len(peers.peers_of("TXN")) == 2
    assert "too few" in check_peers(peers).verdict and not check_peers(peers).supported
    assert "<table" in peers._repr_html_()


@pytest.mark.parametrize("by", MEASURES)
def test_a_copied_column_is_its_twins_nearest_peer(stocks, by):
    assert find_peers(stocks.assign(COPY=stocks["TXN"]), by=by).peers_of("TXN").index[0] == "COPY"
    with pytest.raises(InputError, match="copies"):
        find_peers(pd.DataFrame(dict.fromkeys("abcd", stocks["TXN"])), by=by)


@pytest.mark.parametrize("tickers", [list(range(12, 0, -1)), ["b", 3, *"cdefghij$<"]])
def test_tickers_need_not_be_text(simulate, tickers):
    peers = find_peers(simulate().set_axis(tickers, axis=1), by="correlation")
    assert list(peers.labels.index) == tickers
    assert set(peers.peers_of(tickers[1], 3).index) == set(tickers[4::3])
    assert compare_sectors(peers, {t: i % 3 for i, t in enumerate(tickers)}).adjusted_rand == 1
    assert peer_drift(peers).stability == 1 and check_peers(peers).supported


def test_peers_of_ranks_and_explains(stocks):
    peers = find_peers(stocks.assign(NEW=np.nan), by="beta_volatility")
    points = standardise(peers.features)
    distances = ((points - points.loc["TXN"]) ** 2).sum(axis=1) ** 0.5
    wanted = distances.drop("TXN").nsmallest(10)
    assert_series_equal(peers.peers_of("txn")["distance"], wanted, check_names=False)
    for ticker, message in [
        ("NEW", "left out: no prices"),
        ("TXM", "mean 'TXN'"),
        ([["TXN"]], "a ticker or a list"),
    ]:
        with pytest.raises(InputError, match=message):
            peers.peers_of(ticker)


@pytest.mark.parametrize(
    "bad", [{"k": 1}, {"k": 2.5}, {"k": 54}, {"by": "beta"}, {"splits": True}, {"min_history": 1}]
)
def test_a_bad_argument_is_named(stocks, bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} "):
        find_peers(stocks, **bad)


def test_wards_tree_recovers_the_sectors_of_the_233():
    peers = find_peers(load_stocks(233), k=10, by="correlation")
    assert compare_sectors(peers, load_sectors()).adjusted_rand == pytest.approx(0.47, abs=0.005)


def test_the_outside_panel(outside):
    prices = pd.read_csv(outside / "panel_471_2015_2020.csv.gz", index_col=0, parse_dates=True)
    sectors = pd.read_csv(outside / "sp500_constituents.csv", index_col=0)["GICS Sector"]
    known = prices.loc[:, prices.columns.isin(sectors.index)]
    peers = find_peers(known, k=11, by="residual_correlation")
    assert len(peers.labels) == 376
    assert compare_sectors(peers, sectors).adjusted_rand == pytest.approx(0.42, abs=0.05)
    # The prices are adjusted, so every jump is real: few are mistaken, and the oil crash stays.
    everything = find_peers(prices)
    assert everything.left_out.empty and len(everything.jumps) <= 6
    assert everything.panel.returns.loc["2020-03-09", "OXY"] < -0.5
