"""Regimes: risk forecasts, known regimes, other libraries, and the trial of Shu, Yu and Mulvey."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from jumpmodels.jump import JumpModel as TheirJumpModel
from scipy import stats

from course_utils.regimes import (
    JumpModel,
    Regimes,
    SimulatedMarket,
    backtest_regimes,
    forecast_volatility,
    simulate_market,
    track_regimes,
)
from course_utils.regimes.model_selection import walk_forward
from course_utils.regimes.models.forward_backward import forward_filter

from ..regime_peers import Hmmlearn, Statsmodels
from . import regime_truth, risk_forecasts
from .tables import Row, table

METHODS: dict[str, Any] = {
    "Default": "averaged",
    "student": "student",
    "statsmodels": Statsmodels(),
    "hmmlearn": Hmmlearn(),
    "jumpmodels": TheirJumpModel(3, jump_penalty=10, n_init=3),
    "kmeans": "kmeans",
    "hmm": "hmm",
    "jump": "jump",
}
#: None of these seeds had a part in choosing the default's constants.
SEEDS, MORE_SEEDS = range(1000, 1004), range(1000, 1040)
TAILS = {"normal": None, "fat-tailed": 4}


def rank_explained(tracked: Regimes) -> float:
    later = tracked.features["volatility"].shift(-20).dropna().rank()
    return later.groupby(tracked.states).transform("mean").var() / later.var()


def accuracy(market: SimulatedMarket, **options: Any) -> float:
    labels = track_regimes(market.prices, **options).labels
    return (labels == market.labels[labels.index]).mean()


def ceiling(market: SimulatedMarket, degrees: float | None) -> float:
    """The accuracy of the forward filter that is given the simulation's true parameters."""
    returns = np.diff(np.log(market.prices.to_numpy()))
    spreads, drifts = np.c_[[0.10, 0.22, 0.50]] / 252**0.5, np.c_[[0.15, 0, -0.5]] / 252
    shape = stats.t(degrees, scale=(1 - 2 / degrees) ** 0.5) if degrees else stats.norm()
    moves = np.array([[199 / 200, 1 / 200, 0], [1 / 160, 79 / 80, 1 / 160], [0, 0.02, 0.98]])
    states = forward_filter(shape.pdf((returns - drifts) / spreads) / spreads, moves).argmax(0)
    return (np.take(market.names, states) == market.labels).mean()


def rows(spy: pd.Series, vix: pd.Series) -> list[Row]:
    tracked = {m: track_regimes(spy, method=METHODS[m], refit_every=504) for m in METHODS}

    def share(title: str, dates: pd.Index, regime: str, best: Any) -> Row:
        figures = {
            m: (t.labels.reindex(dates).dropna() == regime).mean() for m, t in tracked.items()
        }
        return Row(title, figures, best, ".1%")

    forecasts = {m: forecast_volatility(t).losses["regimes"].mean() for m, t in tracked.items()}
    found = [
        share("Days with VIX over 30 called calm", vix.index[vix > 30], "calm", min),
        share("Days with VIX under 20 called crisis", vix.index[vix < 20], "crisis", min),
        share("1995 to 1999 called crisis", spy["1995":"1999"].index, "crisis", min),
        share("Late 2008 called crisis", spy["2008-10":"2008-12"].index, "crisis", max),
        Row(
            "Next month's volatility rank explained",
            {m: rank_explained(tracked[m]) for m in METHODS},
        ),
        Row("Next day's variance by the regimes alone, QLIKE", forecasts, min, ".3f"),
        Row(
            "Switches a year",
            {m: 252 * t.switches / len(t.states) for m, t in tracked.items()},
            min,
            ".0f",
        ),
    ]
    for tails, degrees in TAILS.items():
        markets = [simulate_market(degrees=degrees, random_state=seed) for seed in SEEDS]
        figures = {
            m: float(np.mean([accuracy(x, method=METHODS[m], refit_every=1680) for x in markets]))
            for m in METHODS
        }
        found.append(Row(f"Accuracy on simulated regimes, {tails}", figures, max, ".0%"))
    return found


class OwnFeaturesOnly(JumpModel):
    """A jump model that ignores the two built-in features."""

    def fit(self, X: Any) -> Self:
        self.model = JumpModel(self.k, penalty=self.penalty).fit(X[:, 2:])
        return self

    def predict_online(self, X: Any) -> np.ndarray:
        return self.model.predict_online(X[:, 2:])


def shu_yu_mulvey(spy: pd.Series) -> str:
    returns = spy.pct_change().dropna()
    downside = {h: (returns.clip(upper=0) ** 2).ewm(halflife=h).mean() ** 0.5 for h in (10, 20, 60)}
    sortino = {f"Sortino {h}": returns.ewm(halflife=h).mean() / downside[h] for h in (20, 60)}
    features = pd.DataFrame({"downside": downside[10], **sortino}).iloc[60:]
    options: dict[str, Any] = {"refit_every": 126, "look_back": 3000, "warm_up": 1260}
    settings = [{"penalty": penalty} for penalty in (100, 10, 30, 70, 140, 300)]
    candidates = [
        track_regimes(spy, method=OwnFeaturesOnly(2, **setting), features=features, **options)
        for setting in settings
    ]
    jump = walk_forward(candidates, settings, "sharpe").tracked
    rules = {
        "Their jump model": jump,
        "Our two-state default": track_regimes(spy, k=2, **options),
        "Our two-state `hmm`": track_regimes(spy, k=2, method="hmm", **options),
    }
    tests = {m: backtest_regimes(spy[jump.states.index[0] :], rules[m], delay=2) for m in rules}
    first = tests["Their jump model"]
    summaries = {m: test.summary.iloc[0] for m, test in tests.items()}
    figures = pd.DataFrame(summaries | {"Buy and hold": first.summary.iloc[1]}).T
    shown = [
        Row("Yearly return", figures["yearly_return"].to_dict(), max, ".1%"),
        Row("Volatility", figures["volatility"].to_dict(), min, ".1%"),
        Row("Sharpe ratio", figures["sharpe"].to_dict()),
        Row("Worst drawdown", figures["max_drawdown"].to_dict(), max, ".0%"),
    ]
    return f"""\
## The claim of Shu, Yu and Mulvey

Their paper (2024, arXiv 2402.05272) reports that leaving the market on a two-state jump model's
signal gives lower volatility and drawdown, and a higher Sharpe ratio, than an HMM or holding. This
trial uses their features on SPY from {first.returns.index[0]:%Y}:
a downside deviation with a half-life of 10 days, and
Sortino ratios with 20 and 60. It refits twice a year on up to 3,000 days, picks the penalty each
year by the Sharpe ratio so far, trades a day late at 0.1%, and pays nothing on cash.

{table(shown)}

For their model: {first.verdict}"""


def section(outside: Path) -> str:
    spy = pd.read_csv(outside / "spy_daily_1993_2026.csv", index_col=0, parse_dates=True)["Close"]
    vix = pd.read_csv(outside / "vix_daily.csv", index_col=0, parse_dates=True)["CLOSE"]
    losses = forecast_volatility(track_regimes(spy, refit_every=504)).losses.mean()
    with_vix = track_regimes(spy, features=vix, refit_every=504)
    more = []
    for tails, degrees in TAILS.items():
        markets = [simulate_market(degrees=degrees, random_state=seed) for seed in MORE_SEEDS]
        ours, best = np.mean([(accuracy(m), ceiling(m, degrees)) for m in markets], axis=0)
        more.append(f"{ours:.1%} with {tails} returns (the true model gets {best:.1%})")
    return f"""\
{risk_forecasts.section(outside)}

{regime_truth.section()}

## Regimes beside other libraries

Three regimes, each date labelled from the prices up to it. SPY runs from 1993 to 2026, with refits
every two years; late 2008 is October to December.
The simulated rows average {len(SEEDS)} markets of 20 years, refitted
every seven; fat tails are Student's t with 4 degrees of freedom. statsmodels' Markov switching and
hmmlearn fit zero-mean normal returns.
jumpmodels, with three starts, and our last three methods see
20-day volatility and return.
The default's constants were chosen on SPY and on other simulated markets.

{table(rows(spy, vix))}

- As [forecasts of the next day's variance](../regimes.md#the-volatility-forecast), a constant has
  a QLIKE of {losses["constant"]:.3f}, an EWMA {losses["EWMA"]:.3f} and the combined
  forecast {losses["combined"]:.3f}.
- With the VIX as a feature, the default explains {rank_explained(with_vix):.2f} of the rank,
  with a QLIKE of {forecast_volatility(with_vix).losses["regimes"].mean():.3f}.
- With its usual quarterly refits, on {len(MORE_SEEDS)} simulated markets, the default's accuracy is
  {" and ".join(more)}.

{shu_yu_mulvey(spy)}
"""
