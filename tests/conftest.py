import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

from course_utils.exercises.personal import SEED_VARIABLE

os.environ["MPLBACKEND"] = "Agg"
os.environ["YF_DISABLE_CURL_CFFI"] = "1"  # curl would bypass the socket guard below

settings.register_profile("course", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("course")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def outside():
    """The folder of real files that may not be redistributed."""
    folder = os.environ.get("COURSE_OUTSIDE_DATA")
    if not folder:
        pytest.skip("COURSE_OUTSIDE_DATA is not set")
    return Path(folder)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fail any test that looks up a host other than this machine."""
    look_up = socket.getaddrinfo
    local = {None, "", "localhost", "127.0.0.1", "::1", socket.gethostname()}

    def guarded(host, *args, **kwargs):
        if host not in local:
            pytest.fail(f"a test tried to reach {host}")
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    # yfinance 1.2 always uses curl, which has its own sockets.
    monkeypatch.setattr("curl_cffi.Curl.perform", lambda *_, **__: pytest.fail("a test ran curl"))


@pytest.fixture(autouse=True)
def forget_the_seed():
    """A master that is run in this process leaves its seed in the environment."""
    yield
    os.environ.pop(SEED_VARIABLE, None)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
