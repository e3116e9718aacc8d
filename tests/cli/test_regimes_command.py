"""``course regimes``, as a user runs it."""

import shlex

import pandas as pd
import pytest

from course_utils import data, find_regimes, load_index
from course_utils.regimes import RegimeModel, track_regimes
from tests.cli.commands import ODD, OUTPUTS, course, refusal, report

pytestmark = pytest.mark.usefixtures("scratch")


def test_regimes_of_a_file_with_labels_and_report():
    prices = load_index("2006")[:"2009"].rename(ODD)
    prices.to_csv("index.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    printed = course(f"regimes index.csv {OUTPUTS}")
    assert f"Regimes of {ODD}" in printed
    assert "Check: The labels say more about coming volatility" in printed
    labels = pd.read_csv("labels.csv", index_col="date", parse_dates=True)
    assert labels["regime_with_hindsight"].to_dict() == find_regimes(prices).labels.to_dict()
    assert (
        labels["regime_known_that_day"].dropna().to_dict() == track_regimes(prices).labels.to_dict()
    )
    page = report(pictures=8)
    assert page.index(track_regimes(prices).today) < page.index("How far") < page.index("try next")
    assert (
        "than holding: 1 became" in page
        and "buy and hold" in page
        and "_" not in page.replace(ODD, "")
    )


def test_regimes_with_a_feature_a_cash_rate_a_choice_and_a_saved_model():
    prices = load_index()[:"2009"]
    drawdown = (prices / prices.cummax() - 1).rename("fall")
    drawdown.to_frame().assign(rate=2.0).to_csv("own.csv")
    own = "--feature own.csv:fall"
    fit = f"regimes --end 2009-06 {own} --choose --save-model model.json --cash-percent"
    printed = course(f"{fit} own.csv:rate")
    assert "Of 4 candidates" in printed and printed == course(f"{fit} 2")
    wanted = RegimeModel.load("model.json").track(prices, drawdown)
    assert wanted.today in course(
        f"regimes --end 2009 {own} --model model.json --labels labels.csv"
    )
    assert pd.read_csv("labels.csv")["regime_known_that_day"].iloc[-1] == wanted.current
    assert "--k does not apply" in refusal("regimes --model model.json -k 2")
    assert "would overwrite" in refusal("regimes --save-model own.csv")
    assert "a file and its column" in refusal("regimes --feature own.csv")


def test_a_penalty_is_for_the_jump_model_only():
    printed = course("regimes --start 2007 --end 2008 --method jump --penalty 3")
    wanted = find_regimes(load_index()["2007":"2008"], method="jump", penalty=3)
    assert wanted.formatted_table().to_string() in printed
    assert "penalty does not apply to --method student" in refusal("regimes --penalty 3")
    assert "penalty does not apply to --method hmm" in refusal("regimes --method hmm --penalty 3")


def test_the_report_on_regimes_lists_a_split():
    data.load_raw_stocks()["MSFT"][:"2004"].to_csv("raw.csv")
    assert "listed in the report" in course("regimes raw.csv --report report.html")
    assert "2-for-1 split" in report(pictures=4)


def test_a_short_history_gets_hindsight_only():
    printed = course("regimes --start 1998 --end 1998 -k 2")
    assert "2 regimes" in printed and "to 1998-12-31" in printed
    assert "No labels as known on each day" in printed and "--warm-up" in printed


def test_monthly_prices_are_not_annualised_as_daily():
    monthly = load_index(None).resample("ME").last()
    monthly.to_csv("monthly.csv", date_format="%b %Y")
    volatility = find_regimes(monthly).summary["volatility"].max()
    assert volatility < 0.3
    assert f"{volatility:.1%}" in course("regimes monthly.csv")


@pytest.mark.slow
def test_with_no_argument_the_bundled_data_is_used():
    assert "S&P 500" in course(f"regimes {OUTPUTS}")
    assert "S&P 500" in report(pictures=8)


@pytest.mark.slow
def test_a_real_file(outside):
    spy = shlex.quote(str(outside / "spy_daily_1993_2026.csv"))
    assert "calm      72.0%      12.4%" in course(f"regimes {spy} --start 2005 --method kmeans")
