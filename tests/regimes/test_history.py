import numpy as np
import pandas as pd
import pytest

from course_utils import InputError, find_regimes, track_regimes
from course_utils.regimes import regime_features


def test_features_follow_their_definition(prices):
    last = np.diff(np.log(prices.to_numpy()))[-20:]
    features = regime_features(prices)
    assert features.index.equals(prices.index[20:])
    assert features.iloc[-1].tolist() == pytest.approx([last.std(ddof=1) * 252**0.5, last.sum()])


@pytest.mark.parametrize(
    ("rule", "periods", "word"), [("W-FRI", 52, "weeks"), ("ME", 12, "months")]
)
def test_sparser_prices_are_annualised_by_their_own_calendar(index, rule, periods, word):
    sparse = index.resample(rule).last()
    found = find_regimes(sparse)
    wanted = np.log(sparse).diff().iloc[-20:].std() * periods**0.5
    assert found.features["volatility"].iloc[-1] == pytest.approx(wanted)
    assert word in found.headline()
    assert not found.history.notes


def test_the_same_prices_in_other_shapes_give_the_same_labels(prices):
    wanted = find_regimes(prices).labels
    with_weekends = prices.reindex(pd.date_range(prices.index[0], prices.index[-1]))
    zoned = prices.tz_localize("Asia/Tokyo")
    for variant in (prices.to_frame(), prices.iloc[::-1], prices * 1e6, with_weekends, zoned):
        before = variant.copy()
        assert find_regimes(variant).labels.to_dict() == wanted.to_dict()
        assert variant.equals(before)


def test_a_return_across_a_long_gap_is_not_a_crash(prices):
    broken = pd.concat([prices.iloc[:300], prices.iloc[400:] / 3])
    found = find_regimes(broken)
    assert found.features["volatility"].max() < 1
    assert prices.index[400] not in found.labels.index
    assert str(prices.index[400].date()) in found.notes[0]


def test_what_looks_like_a_split_is_named(prices):
    unadjusted = prices.where(prices.index < "2001-03-01", prices / 2)
    found = find_regimes(unadjusted)
    assert "Kept 1 split-like jump" in found.headline() and "2001-03-01" in found.headline()
    assert found.jumps["looks_like"].tolist() == ["2-for-1 split"]


def test_so_is_a_misprint_that_is_no_splits_ratio(prices):
    (note,) = find_regimes(prices.where(prices.index != "2001-03-01", prices * 1.75)).notes
    assert "leaps on 2001-03-01, 2001-03-02" in note


@pytest.mark.parametrize("left", [0.5, 0.58, 0.1])
@pytest.mark.parametrize("workflow", [find_regimes, track_regimes])
def test_a_crash_is_a_crisis_whether_or_not_it_looks_like_a_split(prices, workflow, left):
    found = workflow(prices.where(prices.index < "2002-06-03", prices * left))
    assert found.history.returns["2002-06-03"] == pytest.approx(np.log(left), abs=0.05)
    assert found.labels["2002-06-03"] == "crisis"


def test_a_week_of_holidays_is_no_gap(prices):
    assert find_regimes(prices.drop(prices.index[300:306])).notes == ()


def test_a_stale_stretch_is_not_calm(prices, method):
    stale = prices.copy()
    stale.iloc[300:400] = stale.iloc[300]
    found = find_regimes(stale, method=method)
    assert found.features["volatility"].min() > 0.03
    assert not found.labels.index.isin(prices.index[305:400]).any()
    assert "95 stale prices" in found.headline()


@pytest.mark.parametrize("workflow", [find_regimes, track_regimes])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: pd.DataFrame({"A": p, "B": p}), r"2 columns.*prices\['A'\]"),
        (lambda p: pd.DataFrame({"Open": p, "Close": p}), r"prices\['Close'\]"),
        (lambda p: p.iloc[:1], "too short"),
        (lambda p: p.iloc[:25], "too short.* 25 "),
        (lambda p: p * 0 + 7, "always 7"),
        (lambda p: p.where(p.index < p.index[10]).ffill(), "too short.*stale"),
        (lambda p: (p * 0 + 1.001).cumprod(), "same in every window"),
        (lambda p: p.pct_change(), "look like returns"),
        (lambda p: p.mask(p.index == "2001-03-01", 0), "2001-03-01"),
        (lambda p: p.to_numpy(), "dates as its index"),
    ],
)
def test_bad_prices_are_refused_with_the_cause(prices, workflow, spoil, message):
    with pytest.raises(InputError, match=message):
        workflow(spoil(prices))


@pytest.mark.parametrize("start", range(7))
def test_weekends_that_are_filled_forward_are_no_calm_days(index, start):
    days = pd.date_range("2019-01-07", "2020-03-22")[start:]
    filled = index.reindex(days, method="ffill")
    weekdays = filled[days.day_of_week < 5]
    pd.testing.assert_frame_equal(regime_features(filled), regime_features(weekdays))


@pytest.mark.parametrize("rule", ["W-MON", "MS", "QS"])
def test_a_last_period_that_is_given_twice_counts_once(index, rule):
    daily = index[:"2022-12-16"]
    bars = daily.resample(rule, label="left", closed="left").last()
    twice = pd.concat([bars, daily[-1:]])
    assert regime_features(twice).to_numpy() == pytest.approx(regime_features(bars).to_numpy())
