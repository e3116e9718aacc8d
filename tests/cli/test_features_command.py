"""``course features``, as a user runs it."""

import numpy as np
import pandas as pd
import pytest

from tests.cli.commands import ODD, OUTPUTS, course, report

pytestmark = pytest.mark.usefixtures("scratch")


def test_features_of_a_dated_table_with_labels_and_report():
    random = np.random.default_rng(0)
    signal, noise = random.normal(size=(2, 300, 1)) + random.normal(0, 0.2, (2, 300, 3))
    dates = pd.bdate_range("2020-01-01", periods=300, name="date")
    table = pd.DataFrame(np.c_[signal, noise], dates, [ODD, "s2", "s3", "n1", "n2", "n3"])
    table.assign(desk="A", won=np.where(signal[:, 0] > 0, "yes", "no")).to_csv("trades.csv")
    printed = course(f"features trades.csv --target won --runs 5 -k 2 {OUTPUTS}")
    for part in ["split in time order", "Keep 3 of the 7 features", "Check: Scores on 60"]:
        assert part in printed
    labels = pd.read_csv("labels.csv", index_col="feature")
    assert list(labels.index[labels["selected"]]) == [f"'{ODD}", "s2", "s3"]
    assert f"{ODD}, s2, s3" in report(pictures=5)


@pytest.mark.slow
def test_with_no_argument_the_bundled_data_is_used():
    assert "569 rows" in course(f"features {OUTPUTS}")
    assert "569 rows" in report(pictures=5)


def test_a_short_list_is_offered_and_can_be_the_answer():
    random = np.random.default_rng(0)
    hidden = random.normal(size=(200, 2))
    table = pd.DataFrame(hidden.repeat(10, axis=1) + random.normal(0, 0.3, (200, 20)))
    table.add_prefix("x").assign(y=hidden.sum(axis=1)).to_csv("t.csv", index=False)
    printed = course("features t.csv --target y --runs 2")
    assert "Keep 20 of the 20" in printed and "For a short list, these 16 score" in printed
    printed = course(f"features t.csv --target y --runs 2 --max-features 2 {OUTPUTS}")
    assert "Keep 2 of the 20" in printed
    labels = pd.read_csv("labels.csv")
    assert labels.groupby("cluster")["selected"].sum().tolist() == [1, 1]
    assert "the model needs it" in report(pictures=5)
