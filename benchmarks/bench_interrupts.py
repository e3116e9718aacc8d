"""How long a call runs on after Ctrl+C, on simulated inputs of about ten times the usual size.

Each call is sent the signal by another process at five moments, spread over its first four seconds.
The reading is the longest wait. Every loop has been compiled beforehand.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import course_utils as cu
from course_utils import features, peers, regimes
from course_utils.base.compute.precompile import precompile

from .bench_features import families
from .bench_peers import simulated_prices
from .harness import Reading, Row

LONGEST = 4.0
SENDER = """
import os, signal, sys, time
print(flush=True)
time.sleep(float(sys.argv[2]))
print(time.time(), flush=True)
os.kill(int(sys.argv[1]), signal.SIGINT)
"""


def interrupted(call: Callable[[], object], after: float) -> tuple[float, float]:
    """The seconds that the call ran in all, and those of them that came after the signal."""
    command = [sys.executable, "-c", SENDER, str(os.getpid()), str(after)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as sender:
        assert sender.stdout
        sender.stdout.readline()
        start = time.time()
        end = None
        with suppress(KeyboardInterrupt):
            call()
            end = time.time()
            time.sleep(after + 10)
        end = end or time.time()
        return end - start, max(0, end - float(sender.stdout.readline()))


def longest_wait(call: Callable[[], object]) -> float:
    length, wait = interrupted(call, LONGEST)
    moments = min(length, LONGEST) * np.array([0.05, 0.25, 0.5, 0.75])
    return max(wait, *(interrupted(call, moment)[1] for moment in moments))


def measure() -> Iterator[Row]:
    precompile()
    noise = np.random.default_rng(0).normal(size=(300_000, 20))
    wide = noise.reshape(-1, 300)
    labels = np.arange(20_000) % 5
    index = regimes.simulate_market(50_400).prices
    stocks = simulated_prices(3000, 10, ragged=True)
    X, y = families(20_000, 80)
    y = y > 0
    model = HistGradientBoostingClassifier().fit(X, y)
    importance = partial(features.cluster_importance, model, X, y, None, progress=False)
    calls: dict[str, Callable[[], object]] = {
        "`kmeans`, 300,000 by 20": partial(cu.kmeans, noise, 20),
        "`check_clusters`, the same": partial(cu.check_clusters, noise, 8),
        "`silhouette_samples`, 20,000 by 300": partial(cu.silhouette_samples, wide, labels),
        "`track_regimes` by `hmm`, 200 years": partial(cu.track_regimes, index, method="hmm"),
        "`check_regimes`, 200 years": partial(regimes.check_regimes, cu.find_regimes(index)),
        "`find_peers`, 3,000 stocks by 10 years": partial(cu.find_peers, stocks),
        "`check_peers`, the same": partial(peers.check_peers, cu.find_peers(stocks)),
        "`cluster_features`, 5,000 features": partial(cu.cluster_features, families(1000, 5000)[0]),
        "`cluster_importance`, 20,000 rows by 80": importance,
        "`ClusteredMDASelector`, the same": partial(
            features.ClusteredMDASelector(progress=False).fit, X, y
        ),
    }
    for work, call in calls.items():
        yield Reading(work, 1000 * longest_wait(call), "ms", 1000)
