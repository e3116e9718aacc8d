import pandas as pd
import pytest

from course_utils import load_index
from course_utils.regimes import simulate_market
from course_utils.regimes.models import METHODS


@pytest.fixture(scope="session")
def index():
    return load_index()


@pytest.fixture(scope="session")
def prices():
    """Three years of a simulated market that switches often."""
    return simulate_market(760, durations=(60, 40, 30), random_state=1).prices


@pytest.fixture(scope="session")
def spy(outside):
    path = outside / "spy_daily_1993_2026.csv"
    return pd.read_csv(path, index_col=0, parse_dates=True)["Close"]


@pytest.fixture(params=list(METHODS), scope="session")
def method(request):
    return request.param
