"""SciPy's optimal leaf order, which can run for minutes and cannot be interrupted."""

import pickle
import subprocess
import sys

import numpy as np

#: Past this many leaves it runs in a process of its own, which Ctrl+C can end.
MAX_IN_PROCESS = 400

_PROGRAM = """
import pickle, sys
from scipy.cluster.hierarchy import optimal_leaf_ordering
pickle.dump(optimal_leaf_ordering(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
"""


def optimally_ordered(tree: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The same tree, with branches flipped so that neighbouring leaves are as near as can be."""
    from scipy.cluster.hierarchy import optimal_leaf_ordering
    from scipy.spatial.distance import squareform

    arguments = tree, squareform(distances, checks=False)
    if len(distances) <= MAX_IN_PROCESS:
        return optimal_leaf_ordering(*arguments)
    command = [sys.executable, "-P", "-c", _PROGRAM]
    done = subprocess.run(command, input=pickle.dumps(arguments), capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace") or "It may have run out of memory."
        raise RuntimeError(f"The search for the optimal leaf order failed. {cause}")
    return pickle.loads(done.stdout)
