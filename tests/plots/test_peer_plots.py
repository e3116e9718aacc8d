from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.legend import Legend
from matplotlib.text import Text
from scipy.cluster.hierarchy import dendrogram

from course_utils import InputError, find_peers, load_sectors, load_stocks
from course_utils.clustering import leaf_order
from course_utils.peers import backtest_hrp, compare_sectors, peer_drift, risk_parity
from course_utils.plots import peers as plots
from course_utils.plots.portfolios import plot_backtest, plot_weights
from course_utils.plots.trees import plot_tree
from course_utils.widgets.peers import explore_peers


@pytest.fixture(scope="module")
def peers():
    return find_peers(load_stocks().iloc[:, ::-1], k=10, by="correlation")


@pytest.mark.parametrize(("size", "fewest"), [(54, 54), (233, 45)])
def test_names_on_the_map_do_not_overlap(size, fewest):
    ax = plots.plot_peer_map(find_peers(load_stocks(size), k=3, by="beta_volatility"))
    ax.figure.canvas.draw()
    boxes = [Text.get_window_extent(text).padded(-1) for text in ax.texts]
    assert len(boxes) >= fewest
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.overlaps(ax.get_legend().get_window_extent()) for box in boxes)


def test_the_tree_has_scipys_brackets(peers):
    ax = plot_tree(peers.tree, peers.labels.index, peers.labels)
    theirs = dendrogram(peers.tree, labels=list(peers.labels.index), no_plot=True)
    wanted = np.stack([(np.array(theirs["icoord"]) - 5) / 10, theirs["dcoord"]], axis=-1)
    ours = np.array(ax.collections[0].get_segments())
    np.testing.assert_allclose(ours, wanted[wanted[:, 1, 1].argsort()])
    assert [label.get_text() for label in ax.get_xticklabels()] == theirs["ivl"]
    assert len(np.unique(ax.collections[0].get_colors(), axis=0)) == 11


def test_the_heatmap_is_in_the_order_of_the_tree(peers):
    ax = plots.plot_tree_heatmap(peers)
    order = peers.labels.index[leaf_order(peers.tree)]
    assert [label.get_text() for label in ax.get_yticklabels()] == list(order)
    off = ~np.eye(54, dtype=bool)
    wanted = peers.correlation.loc[order, order].to_numpy()
    np.testing.assert_allclose(ax.images[0].get_array()[off], wanted[off], atol=1e-6)
    assert [box.get_width() for box in ax.patches] == np.bincount(peers.labels).tolist()


def test_beta_and_volatility_have_no_tree():
    with pytest.raises(InputError, match="by='correlation'"):
        plots.plot_tree_heatmap(find_peers(load_stocks(), by="beta_volatility"))


def test_every_picture_takes_and_returns_axes_and_keeps_names_as_text():
    prices = load_stocks().iloc[:400, :9].rename(columns={"AIG": r"$\bad{$"})
    prices.iloc[200:, 0] /= 2
    found = find_peers(prices, by="residual_correlation")
    pictures = [
        (plots.plot_peer_map, found),
        (plots.plot_peer_tree, found),
        (plots.plot_tree_heatmap, found),
        (plots.plot_beta, found, r"$\bad{$"),
        (plots.plot_jumps, prices.iloc[:, 0], found.jumps),
        (plots.plot_sectors, compare_sectors(found, load_sectors() + r"$\bad{$")),
        (plots.plot_sectors, compare_sectors(found, {})),
        (plots.plot_drift, peer_drift(found)),
        (plot_weights, risk_parity(prices, splits="skip")),
        (plot_backtest, backtest_hrp(prices, splits="skip")),
    ]
    figure, grid = plt.subplots(2, 5, figsize=(20, 8), dpi=40)
    for ax, (plot, *arguments) in zip(grid.flat, pictures, strict=True):
        assert plot(*arguments, ax) is ax and ax.get_title()
    figure.canvas.draw()
    for ax, (plot, *arguments) in zip(grid.flat, pictures, strict=True):
        assert plot(*arguments, ax=ax, title="In $").get_title() == r"In \$"


@pytest.mark.parametrize("by", ["beta_volatility", "correlation"])
def test_the_slider_redraws_for_each_possible_k(by):
    slider, image = explore_peers(load_stocks().iloc[:, :5], by=by).children
    before = bytes(image.value)
    slider.value = 3
    assert list(slider.options) == [2, 3, 4] and bytes(image.value) != before


def test_a_highlighted_stock_and_its_peers_are_named_in_a_crowd():
    found = find_peers(load_stocks(233))
    ticker = ((found.features / found.features.median() - 1) ** 2).sum(axis=1).idxmin()
    named = {text.get_text() for text in plots.plot_peer_map(found, highlight=ticker).texts}
    assert named >= {ticker, *found.peers_of(ticker, 5).index}


@pytest.mark.parametrize("k", [4, 15])
def test_the_map_names_what_is_sold_and_has_a_key_to_its_marks(k):
    found = find_peers(load_stocks(), k)
    ax = plots.plot_peer_map(found, highlight="TXN", sold=["KLAC", "GIS"], most_names=0)
    assert {"TXN", "KLAC", "GIS"} <= {text.get_text() for text in ax.texts}
    keys = {text.get_text() for legend in ax.findobj(Legend) for text in legend.get_texts()}
    assert {"Asked about", "To its five nearest peers", "In the hedge"} <= keys
