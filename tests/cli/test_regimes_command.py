"""``course regimes``, as a user runs it."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from course_utils import data, find_regimes, load_index
from course_utils.regimes import RegimeModel, forecast_volatility, track_regimes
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
    page = report(pictures=9)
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
    assert "Of 4 candidates" in printed
    fixed = printed.replace("the given rates, 2.00% a year on average", "2.00% a year")
    assert fixed != printed and fixed == course(f"{fit} 2")
    wanted = RegimeModel.load("model.json").track(prices, drawdown)
    assert wanted.today in course(
        f"regimes --end 2009 {own} --model model.json --labels labels.csv"
    )
    assert pd.read_csv("labels.csv")["regime_known_that_day"].iloc[-1] == wanted.current
    assert "--k does not apply" in refusal("regimes --model model.json -k 2")
    assert "would overwrite" in refusal("regimes --save-model own.csv")
    assert "a file and its column" in refusal("regimes --feature own.csv")


def test_the_answer_names_its_date_period_rule_and_interest():
    course("regimes --start 2006 --end 2009 --report report.html")
    answer = report(pictures=9).partition("How far to trust it")[0]
    for part in ["last day, 2009-12-31,", "50% when middling", "to 2009-12-31", "no interest"]:
        assert part in answer
    assert answer.index("expect a yearly volatility") < answer.index("The last day")


def test_several_tickers_get_a_row_each_and_a_program_gets_the_same():
    prices = data.load_long_stocks().loc["2017":"2020-02-27", ["XOM", "KO", "GE", "PG"]]
    prices.loc[:"2019", "GE"] = np.nan
    prices.loc[:"2020-02-20", "PG"] = np.nan
    prices.to_csv("four.csv")
    options = "four.csv --horizon 5 --level 0.95"
    rows = {row["ticker"]: row for row in json.loads(course(f"regimes {options} --json"))}
    printed = course(f"regimes {options}")
    for ticker in ("XOM", "KO"):
        tracked = track_regimes(prices[ticker])
        forecast = forecast_volatility(tracked, 5)
        row = rows[ticker]
        assert (row["date"], row["regime"]) == ("2020-02-27", tracked.current)
        assert row["changed"] == (tracked.labels.iloc[-2] != tracked.current)
        assert row["volatility"] == pytest.approx(forecast.forecasts.iloc[-1, 0])
        assert row["value_at_risk"] == pytest.approx(forecast.value_at_risk(0.95).iloc[-1])
        assert f"{row['value_at_risk']:.2%}" in printed
    assert rows["GE"]["regime"] is None and rows["GE"]["volatility"] > 0
    assert rows["PG"]["volatility"] is None and "too short" in rows["PG"]["note"]
    assert refusal("regimes four.csv --report r.html").endswith("Add --tickers XOM")
    assert "level must be" in refusal("regimes four.csv --level 99")
    assert "k can be at most" in refusal("regimes four.csv -k 50")


def test_the_daily_routine_moves_a_saved_model_on():
    prices = data.load_long_stocks()["XOM"]["2016":"2020-02-28"]
    prices[:"2020-02-21"].to_csv("prices.csv")
    course("regimes prices.csv --json --save-model model.json")
    wanted = RegimeModel.load("model.json").track(prices)
    prices[-1:].to_csv("prices.csv")
    assert "2020-02-24 is skipped" in refusal("regimes prices.csv --model model.json")
    for date in prices["2020-02-24":].index:
        prices[[date]].to_csv("prices.csv")
        printed = course("regimes prices.csv --model model.json --save-model model.json --json")
    (row,) = json.loads(printed)
    assert row["probability"] == pytest.approx(wanted.probabilities.iloc[-1].max())
    assert row["volatility"] == pytest.approx(forecast_volatility(prices).forecasts.iloc[-1, 0])


def test_the_daily_routine_takes_no_ticker_from_a_files_name():
    prices = data.load_long_stocks().loc["2016":"2020-02-26", ["XOM", "KO"]]
    closes = prices["XOM"].rename("Close").rename_axis("Date")
    closes[:"2020-02-21"].to_csv("spy.csv")
    course("regimes spy.csv --json --save-model s.json")
    evening = "regimes today.csv --model s.json"
    closes[["2020-02-24"]].to_csv("today.csv")
    assert "The last day, 2020-02-24" in course(evening)
    assert "The last day, 2020-02-24" in course(f"{evening} --save-model s.json")
    closes[["2020-02-26"]].to_csv("today.csv")
    assert "--closed 2020-02-25" in refusal(evening)
    assert "The last day, 2020-02-26" in course(f"{evening} --closed 2020-02-25")
    assert "does not apply without --model" in refusal("regimes spy.csv --closed 2020-02-25")

    RegimeModel().fit(prices["XOM"][:-1]).save("xom.json")
    prices["KO"][-1:].to_csv("KO.csv")  # its header names the ticker
    assert "The model is of 'XOM'" in refusal("regimes KO.csv --model xom.json")
    prices.to_csv("both.csv")
    other = "regimes both.csv --tickers KO --model xom.json"
    assert "The model is of 'XOM'" in course(other)
    (row,) = json.loads(course(f"{other} --json --level 0.95"))
    assert (row["ticker"], row["model_of"]) == ("KO", "XOM") and "'XOM'" in row["note"]
    assert (row["value_at_risk_level"], row["expected_shortfall_level"]) == (0.95, 0.975)


def test_each_row_names_the_period_of_its_limits():
    prices = data.load_long_stocks().loc["2005":"2019", ["XOM", "KO"]]
    prices["KO"] = prices["KO"].groupby(prices.index.to_period("M")).tail(1)
    prices.to_csv("mixed.csv")
    rows = json.loads(course("regimes mixed.csv --json"))
    assert [row["period"] for row in rows] == ["day", "month"]


def test_a_ticker_that_stops_early_gets_a_note():
    prices = data.load_long_stocks().loc["2019", ["XOM", "KO"]]
    prices.loc["2019-12":, "KO"] = np.nan
    prices.to_csv("two.csv")
    whole, stopped = json.loads(course("regimes two.csv --json"))
    assert "stop on 2019-11-29" in stopped["note"] and "stop on" not in whole["note"]


def test_the_report_suggests_no_option_that_was_given():
    given = "--level 0.95 --cash-percent 0 --horizon 5"
    course(f"regimes --start 2006 --end 2009 {given} --report report.html")
    page = report(pictures=9)
    assert "--cost" in page
    assert not any(flag in page for flag in given.split()[::2])


def test_a_month_of_prices_still_gets_a_forecast():
    printed = course(f"regimes --start 2020-03 --end 2020-03 {OUTPUTS}")
    assert "expect a yearly volatility" in printed and "too short to name a level" in printed
    assert "value at risk" in report(pictures=2)


def test_a_penalty_is_for_the_jump_model_only():
    printed = course("regimes --start 2007 --end 2008 --method jump --penalty 3")
    wanted = find_regimes(load_index()["2007":"2008"], method="jump", penalty=3)
    assert wanted.formatted_table().to_string() in printed
    assert "penalty does not apply to --method averaged" in refusal("regimes --penalty 3")
    assert "penalty does not apply to --method hmm" in refusal("regimes --method hmm --penalty 3")


def test_the_report_on_regimes_lists_a_split():
    data.load_raw_stocks()["MSFT"][:"2004"].to_csv("raw.csv")
    assert "listed in the report" in course("regimes raw.csv --report report.html")
    assert "2-for-1 split" in report(pictures=5)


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
    assert "S&P 500" in report(pictures=9)


@pytest.mark.slow
def test_a_real_file(outside):
    spy = shlex.quote(str(outside / "spy_daily_1993_2026.csv"))
    assert "calm      72.0%      12.4%" in course(f"regimes {spy} --start 2005 --method kmeans")
