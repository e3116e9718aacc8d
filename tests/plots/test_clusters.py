import matplotlib.pyplot as plt
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering

from course_utils import InputError, check_clusters, choose_k
from course_utils.clustering import kmeans_steps, linkage_tree, simulate_blobs
from course_utils.plots.clusters import plot_clusters, plot_inertia, plot_step, plot_steps
from course_utils.plots.silhouettes import (
    plot_check,
    plot_choice,
    plot_distances,
    plot_silhouettes,
    plot_stability,
)
from course_utils.plots.style import cluster_colour
from course_utils.plots.trees import plot_tree

SIX, HALVES = [1, 2, 3, 10, 11, 12], [0, 0, 0, 1, 1, 1]


def test_a_cluster_keeps_its_colour_and_its_rows():
    X = pd.DataFrame({"a": SIX, "b": 0})
    ax = plot_clusters(X, pd.Series([2, 2, 2, 0, 0, 0])[::-1])
    drawn = {line.get_color(): line.get_xdata().tolist() for line in ax.lines}
    assert drawn == {cluster_colour(2): [1, 2, 3], cluster_colour(0): [10, 11, 12]}


def test_names_stay_text():
    X = pd.DataFrame({r"$\oops$": SIX, "b": 0})
    ax = plot_clusters(X, [r"$\x$"] * 3 + ["_b"] * 3, title=r"$\y$")
    ax.figure.canvas.draw()
    assert len(ax.get_legend().get_texts()) == 2


def test_steps_say_what_happened():
    trace = kmeans_steps(SIX, 2, init=[2, 9])
    assert [ax.get_title() for ax in plot_steps(SIX, trace)] == [
        "Step 1: assign (inertia 16)",
        "Step 2: move (inertia 4)",
        "Step 3: assign, nothing changes (inertia 4)",
    ]
    with pytest.raises(InputError, match="from 1 to 3"):
        plot_step(SIX, trace, 0)


def test_silhouette_pictures_show_the_numbers():
    assert [text.get_text() for text in plot_distances(SIX, HALVES, 2).texts] == list("12789")
    assert plot_silhouettes(SIX, HALVES).lines[0].get_xdata()[0] == pytest.approx(0.8505, abs=1e-4)
    assert "k = 2" in plot_choice(choose_k(SIX, range(1, 5)))[1].get_title()


def test_check_pictures_have_a_dot_for_each_repeat():
    check = check_clusters(simulate_blobs([0, 9], 40), 2)
    for plot, repeats in [(plot_check, len(check.noise)), (plot_stability, 40)]:
        dots = [line for line in plot(check).lines if line.get_marker() == "o"]
        assert sum(len(line.get_xdata()) for line in dots) == repeats


def test_every_picture_takes_axes_and_a_title():
    trace = kmeans_steps(SIX, 2, init=[2, 9])
    check = check_clusters(simulate_blobs([0, 9], 20), 2, AgglomerativeClustering())
    for plot, *data in [
        (plot_clusters, SIX, HALVES, None),
        (plot_step, SIX, trace, 2),
        (plot_inertia, trace),
        (plot_distances, SIX, HALVES, 2),
        (plot_silhouettes, SIX, HALVES),
        (plot_check, check),
        (plot_stability, check),
        (plot_tree, linkage_tree([[0, 1], [1, 0]]), None, None),
    ]:
        ax = plt.subplots()[1]
        assert plot(*data, ax, title="Mine") is ax and ax.get_title() == "Mine"
    for plot, *data in [(plot_steps, SIX, trace, [1, 3]), (plot_choice, choose_k(SIX, [2, 3]))]:
        figure, pair = plt.subplots(1, 2)
        assert plot(*data, pair, title="Mine").tolist() == pair.tolist()
        assert figure.get_suptitle() == "Mine"
        with pytest.raises(InputError, match="must hold 2 axes"):
            plot(*data, pair[0])
