"""The volatility forecast and the value at risk on real series, beside an EWMA and a GARCH."""

from pathlib import Path

import numpy as np
import pandas as pd

from course_utils.regimes import forecast_volatility
from course_utils.regimes.forecast import qlike
from course_utils.regimes.history import PriceHistory, read_history
from course_utils.regimes.track import refit_rows

from ..garch import garch_variances
from .regime_series import RealSeries, real_series

#: The longer horizon in periods, by the trading days in a period: 20 days, 4 weeks or 3 months.
LONGER = {1: 20, 5: 4, 21: 3}
#: A series is long if it has this many outcomes, and so should have ten breaches.
LONG = 1000


def garch_refits(history: PriceHistory, is_short: bool) -> np.ndarray:
    """Yearly after two years (three if monthly) or, if it is short, quarterly after 126 days."""
    dates = history.returns.index
    if is_short:
        return 125 + refit_rows(dates[125:], "quarter")
    two_years = dates.searchsorted(history.prices.index[0] + pd.DateOffset(years=2))
    first = max(35, int(two_years))
    return first + refit_rows(dates[first:], "year")


def score(series: RealSeries) -> dict[str, object]:
    """Our loss less each rival's, on the dates that the GARCH forecasts, and the limits' record."""
    history = read_history(series.prices)
    garch = garch_variances(history.returns, garch_refits(history, series.kind == "short"), 20)
    figures: dict[str, object] = {"kind": series.kind, "half": series.half}
    for reach, horizon in {"next": 1, "longer": LONGER[history.days]}.items():
        forecast = forecast_volatility(series.prices, horizon)
        theirs = garch.iloc[:, :horizon].mean(axis=1).to_frame("GARCH")
        losses = qlike(theirs, history.returns, horizon).join(forecast.losses).mean()
        figures[f"{reach} EWMA"] = losses["combined"] - losses["EWMA"]
        figures[f"{reach} GARCH"] = losses["combined"] - losses["GARCH"]
        if horizon == 1:
            record = forecast.risk_record(0.99)
            tail = forecast.risk_record(0.975)
            breached = tail.outcomes[tail.breaches].mean()
            figures["outcomes"] = len(record.outcomes)
            figures["breaches"] = record.breach_rate
            figures["clustered"] = record.clustering_p_value <= 0.05
            figures["shortfall"] = breached["loss"] / breached["expected_shortfall"]
            figures["gain"] = forecast.gain_from_regimes
    return figures


def rival_table(scores: pd.DataFrame) -> str:
    lines = ["| Horizon | Rival | Series won | Median | Worst |", "|---|---|--:|--:|---|"]
    for reach, horizon in {"next": "Next period", "longer": "Next 20 days"}.items():
        for rival in ("EWMA", "GARCH"):
            gaps = scores[f"{reach} {rival}"]
            lines.append(
                f"| {horizon} | {rival} | {(gaps < 0).sum()} of {len(gaps)} | "
                f"{gaps.median():+.3f} | {gaps.max():+.3f} ({gaps.idxmax()}) |"
            )
    return "\n".join(lines)


def kind_table(scores: pd.DataFrame) -> str:
    lines = [
        "| Kind | Series | EWMA, next | GARCH, next | EWMA, 20 days | GARCH, 20 days |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for kind, members in scores.groupby("kind", sort=False):
        medians = members[["next EWMA", "next GARCH", "longer EWMA", "longer GARCH"]].median()
        cells = " | ".join(f"{median:+.3f}" for median in medians)
        lines.append(f"| {kind} | {len(members)} | {cells} |")
    return "\n".join(lines)


def longer_limits(outside: Path) -> str:
    """The record of the 99% limit over 10 and 20 days, on every eighth stock of the panel."""
    panel = pd.read_csv(outside / "panel_471_2015_2020.csv.gz", index_col=0, parse_dates=True)
    stocks = panel.iloc[:, ::8]
    rates = {}
    for horizon in (10, 20):
        records = [forecast_volatility(stocks[ticker], horizon).risk_record() for ticker in stocks]
        rates[horizon] = pd.concat([record.breaches for record in records]).mean()
    return f"""\
- Over longer horizons the limit can be too low. On {stocks.shape[1]} US stocks of 2015 to 2020,
  every eighth of a panel, the 99% limit was exceeded in {rates[10]:.1%} of 10-day outcomes and
  {rates[20]:.1%} of 20-day ones. No stock's outcomes overlap, but stocks fall together."""


def section(outside: Path) -> str:
    scores = pd.DataFrame({series.name: score(series) for series in real_series(outside)})
    scores = scores.T.infer_objects()
    held_out = scores[scores["half"] == "held out"]
    long = held_out[held_out["outcomes"] >= LONG]
    short = held_out.drop(long.index)
    pooled = np.average(short["breaches"], weights=short["outcomes"])
    return f"""\
## Risk forecasts on real series

There are {len(scores)} series: US stocks, stock indices, oil, the euro's exchange rates and bonds,
by day, week or month, and from one year to over ninety. They were dealt into two halves before any
was scored. The forecast's constants were chosen on one half, and these figures are the other's.

Each figure is our QLIKE less the rival's, so a negative one is a win. The EWMA has a decay of 0.94.
The GARCH is `arch`'s GJR-GARCH(1, 1) with Student's t errors, refitted yearly after two years, or
quarterly after six months in a short series. Both sides are scored on the same dates. For weekly
and monthly prices, "20 days" stands for 4 weeks and 3 months.

{rival_table(held_out)}

The medians by kind, where a short series is one to three years of a stock:

{kind_table(held_out)}

- The regimes change the next period's QLIKE by {-held_out["gain"].median():+.4f} in the median
  series, and by {-held_out["gain"].max():+.4f} where they help most.
- In the {len(long)} series with {LONG:,} outcomes or more, the 99% value at risk was exceeded in
  {long["breaches"].min():.2%} to {long["breaches"].max():.2%} of them (the most:
  {long["breaches"].idxmax()}). The breaches cluster, by a test at 5%, in
  {long["clustered"].sum()} of these series.
- In those series, the mean loss beyond the 97.5% value at risk was
  {long["shortfall"].min():.2f} to {long["shortfall"].max():.2f} times the expected shortfall.
- In the other {len(short)}, the limit was exceeded in {pooled:.2%} of all outcomes, and in
  {short["breaches"].min():.2%} to {short["breaches"].max():.2%} by series.
{longer_limits(outside)}"""
