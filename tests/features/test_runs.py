import os

import joblib
import pandas as pd
import psutil
import pytest
from sklearn.linear_model import LogisticRegression

from course_utils import cluster_importance


@pytest.fixture
def results(pairs, held_out, groups):
    """A function giving the fast, general, scorer and refitting paths' results for some n_jobs."""
    forest, X, y = held_out
    training = (pairs[0][:250], pairs[1][:250])
    cases = [
        (forest, {"n_runs": 110}),
        (LogisticRegression().fit(*training), {"n_runs": 110}),
        (forest, {"n_runs": 4, "scoring": "roc_auc"}),
        (forest, {"n_runs": 4, "refit": training}),
    ]

    def run(n_jobs):
        each = [cluster_importance(m, X, y, groups, n_jobs=n_jobs, **more) for m, more in cases]
        return [table for result in each for table in (result.drops, result.table())]

    return run


def assert_identical(first, second):
    for one, other in zip(first, second, strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize("backend", ["threading", pytest.param("loky", marks=pytest.mark.slow)])
def test_the_number_of_workers_changes_nothing(results, backend):
    alone = results(1)
    with joblib.parallel_config(backend=backend, max_nbytes=1):
        assert_identical(results(2), alone)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_result(results):
    distributed = pytest.importorskip("distributed")
    alone = results(1)
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert_identical(results(-1), alone)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        ours = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
        sockets = [socket for process in ours for socket in process.net_connections()]
    assert sum(done.values()) > 0
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_progress_is_shown_when_asked(held_out, groups, capsys):
    cluster_importance(*held_out, groups, n_runs=7)
    assert capsys.readouterr().err == ""
    cluster_importance(*held_out, groups, n_runs=7, progress=True)
    assert "21/21" in capsys.readouterr().err
