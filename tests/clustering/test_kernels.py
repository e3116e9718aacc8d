import os
import threading

import numpy as np
import pytest

from course_utils import check_clusters, kmeans, silhouette_samples
from course_utils.base.compute import threads
from course_utils.clustering import precompile
from course_utils.clustering.kernels import loops, runs


def test_no_kind_of_array_compiles_anything_after_precompile():
    precompile()
    X = np.random.default_rng(0).normal(size=(40, 4)) * 9
    locked = X.copy()
    locked.flags.writeable = False
    for table in (locked, np.asfortranarray(X), X[::2, ::2], X[:, :1], X.astype("f4"), X > 0):
        labels = kmeans(table, np.int8(2), init=table[:2]).labels.astype("i1")
        silhouette_samples(table, labels)
        kmeans(table, 1)
    for name in ("assign", "move", "inertias", "potentials", "draw_candidates", "summed_distances"):
        assert len(getattr(loops, name).signatures) == 1


@pytest.mark.parametrize("shape", [(300, 3), (1500, 30)])
def test_results_are_identical_for_any_number_of_threads_and_none_stays(monkeypatch, shape):
    X = np.random.default_rng(0).normal(size=shape)
    monkeypatch.setattr(threads, "WORTH_SHARING", 0)
    running, found = threading.active_count(), []
    for count in (1, 3):
        for module in (threads, runs):
            monkeypatch.setattr(module, "thread_count", lambda count=count: count)
        fit, check = kmeans(X, 5), check_clusters(X[:50], 2)
        parts = fit.centres, silhouette_samples(X, fit.labels), check.noise["silhouette"]
        found.append([np.asarray(part).tobytes() for part in (*parts, check.stabilities)])
    assert found[0] == found[1]
    assert threading.active_count() == running


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_threads_after_its_parent_did(monkeypatch):
    import multiprocessing

    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    X = np.random.default_rng(0).normal(size=(3000, 3))
    kmeans(X, 4)
    child = multiprocessing.get_context("fork").Process(target=kmeans, args=(X, 4), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
