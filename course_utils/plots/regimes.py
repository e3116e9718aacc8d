"""Pictures of regimes. Each takes and returns Matplotlib axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates as mdates
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.patches import Patch

from ..regimes import RegimeCheck, Regimes, RiskRecord, VolatilityForecast
from ..regimes.result import regime_names
from . import style
from .portfolios import plot_backtest as plot_backtest
from .style import BLUE, GREY, axes, cluster_marker, lanes, plain, titled
from .timelines import WIDE, date_axis, legend_below, log_scale

REGIME_COLOURS = {
    "calm": style.SKY,
    "mild": style.GREEN,
    "middling": style.ORANGE,
    "turbulent": style.PINK,
    "crisis": style.VERMILION,
}
RECENT = 250
_FORECAST_LINES: dict[str, dict[str, Any]] = {
    "combined": {"color": BLUE, "linewidth": 2, "zorder": 3},
    "regimes": {"color": style.ORANGE, "linewidth": 1},
    "constant": {"color": GREY, "linewidth": 1, "linestyle": "--"},
    "EWMA": {"color": "black", "linewidth": 1},
}
_RAMP = LinearSegmentedColormap.from_list("regimes", list(REGIME_COLOURS.values()))


def regime_colours(k: int) -> dict[str, str]:
    """The colour of each of ``k`` regimes by name. A name has the same colour for any ``k``."""
    return {
        label: REGIME_COLOURS.get(label) or to_hex(_RAMP(state / (k - 1)))
        for state, label in enumerate(regime_names(k))
    }


def plot_regimes(
    regimes: Regimes,
    ax: Axes | None = None,
    *,
    later: pd.Series | None = None,
    title: str | None = None,
) -> Axes:
    """The prices on a log scale, shaded by regime. Dates without a label stay white.

    Any ``later`` prices, which the regimes did not see, are drawn in grey.
    """
    ax = axes(ax, WIDE)
    prices = regimes.prices
    ax.plot(prices.index, prices.to_numpy(), color="black", linewidth=0.9)
    if later is not None:
        ax.plot(later.index, later.to_numpy(), color=GREY, linewidth=0.6, alpha=0.6)
        prices = pd.concat([prices, later]).rename(prices.name)
    _shade(ax, regimes, (0, 1), transform=ax.get_xaxis_transform())
    end = regimes.prices.iloc[-1:]
    ax.plot(end.index, end.to_numpy(), "ko", markerfacecolor="white", clip_on=False, zorder=5)
    log_scale(ax, prices)
    date_axis(ax, prices.index)
    ax.set_ylabel(f"{plain(prices.name)} (log scale)")
    _legend(ax, regimes, shares=True)
    view = "As known at the time"
    if regimes.hindsight:
        view = "With hindsight"
    last = f"the last {regimes.history.period} is {regimes.current_in_words}"
    return titled(ax, title, f"{view}, {last}")


def plot_regime_strips(
    results: Mapping[str, Regimes], ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """A strip of colour for each result, over the dates that they all label."""
    ax = axes(ax, (9, 1.3 + 0.55 * len(results)))
    for row, regimes in enumerate(results.values()):
        _shade(ax, regimes, (row - 0.4, 0.8))
    first = max(regimes.states.index[0] for regimes in results.values())
    last = min(regimes.states.index[-1] for regimes in results.values())
    date_axis(ax, pd.DatetimeIndex([first, last]))
    lanes(ax, results)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    _legend(ax, max(results.values(), key=lambda regimes: regimes.recipe.k), shares=False)
    return titled(ax, title, "The same dates, labelled in different ways")


def plot_regime_scatter(
    regimes: Regimes, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """Each date as a point, by its volatility and return, with a cross at each regime's mean."""
    ax = axes(ax, (7, 4.4))
    features = regimes.features.to_numpy()
    states = regimes.states
    summary = regimes.summary
    for state, (label, colour) in enumerate(regime_colours(regimes.recipe.k).items()):
        x, y = features[states == state].T
        marker = cluster_marker(state)
        size = np.clip(12_000 / max(len(x), 1), 7, 24)
        ax.scatter(x, y, s=size, color=colour, marker=marker, alpha=0.8, linewidths=0, label=label)
    means = summary["volatility"], summary["mean_return"]
    ax.scatter(*means, s=90, marker="X", color="black", edgecolors="white", zorder=3)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    period = regimes.history.period
    last = f"last {period}: {features[-1, 0]:.0%}"
    x, y = features[-1:].T
    ax.scatter(x, y, s=70, color="white", edgecolors="black", linewidths=2, label=last)
    past = f"the past {regimes.recipe.window} {period}s"
    ax.set(xlabel=f"Yearly volatility over {past}", ylabel=f"Log return over {past}")
    ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    legend = ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for handle in filter(None, legend.legend_handles):
        handle.set(sizes=[40])
    return titled(ax, title, f"Each point is a {period}; a cross marks each regime's mean")


def plot_probabilities(
    regimes: Regimes, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """Each regime's probability on the last 250 dates, stacked with the roughest at the bottom."""
    ax = axes(ax, (9, 2.8))
    recent = regimes.probabilities.iloc[-RECENT:]
    below = recent.iloc[:, ::-1].cumsum(axis=1)
    for label, fill in _fills(regimes).items():
        ax.fill_between(recent.index, below[label] - recent[label], below[label], **fill)
    ax.set(ylim=(0, 1), ylabel="Probability")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    date_axis(ax, recent.index)
    _legend(ax, regimes, shares=False)
    return titled(ax, title, f"The last {regimes.history.period} is {regimes.current_in_words}")


def plot_forecast(
    forecast: VolatilityForecast, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """The forecasts of volatility on the last 250 dates, with a dot on the latest."""
    ax = axes(ax, WIDE)
    recent = forecast.forecasts.iloc[-RECENT:].dropna(axis=1, how="all")
    for label, values in recent.items():
        text = f"{label}: {values.iloc[-1]:.1%}"
        look = _FORECAST_LINES[label]
        ax.plot(values, label=text, marker="o", markevery=[-1], clip_on=False, **look)
    ax.set(ylim=(0, None), ylabel="Yearly volatility")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    date_axis(ax, recent.index)
    legend_below(ax)
    return titled(ax, title, f"Volatility forecast for the next {forecast.span}")


def plot_breaches(record: RiskRecord, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """The last 1,000 losses beside the value at risk set for each, with the breaches marked."""
    ax = axes(ax, WIDE)
    recent = record.outcomes.iloc[-4 * RECENT :]
    breached = recent[record.breaches[recent.index]]
    level = f"{100 * record.level:g}%"
    ax.plot(recent["loss"], ".", color=GREY, markersize=3, label="loss (a gain is negative)")
    ax.plot(recent["value_at_risk"], color=BLUE, linewidth=1.2, label=f"{level} value at risk")
    ax.plot(breached["loss"], "X", color=style.VERMILION, label="breach")
    ax.set_ylabel(f"Loss over the {record.span}")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    date_axis(ax, recent.index)
    legend_below(ax)
    return titled(ax, title, f"{len(breached):,} of {len(recent):,} losses exceeded the limit")


def plot_transitions(regimes: Regimes, ax: Axes | None = None, *, title: str | None = None) -> Axes:
    """The transition matrix: of the dates in each regime, the share followed by each regime."""
    k = regimes.recipe.k
    period = regimes.history.period
    ax = axes(ax, (3.2 + 0.6 * k, 2.4 + 0.45 * k))
    shares = regimes.transitions.to_numpy()
    ax.imshow(shares, cmap="Greys", vmin=0, vmax=1.25, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.7 else "black"
        ax.text(column, row, _share_text(share), ha="center", va="center", color=colour)
    ax.set_xticks(range(k), regimes.names, rotation=0 if k < 6 else 45)
    ax.set_yticks(range(k), regimes.names)
    ax.set(xlabel=f"Regime the next {period}", ylabel=f"Regime on one {period}")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return titled(ax, title, "What follows each regime")


def plot_feature_history(
    features: pd.DataFrame, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """The two columns of ``regime_features`` through time."""
    ax = axes(ax, WIDE)
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.plot(features["volatility"], color="black", linewidth=0.9, label="yearly volatility")
    ax.plot(features["return"], color=BLUE, linewidth=0.9, label="log return over the window")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    date_axis(ax, features.index)
    legend_below(ax)
    return titled(ax, title, "Volatility and return through time")


def plot_regime_check(
    check: RegimeCheck, ax: Axes | None = None, *, title: str | None = None
) -> Axes:
    """How much of the next window's volatility a regime explains: real beside shuffled returns."""
    ax = axes(ax, (7, 3.2))
    shuffled = check.shuffled["carry_over"]
    real = check.real["carry_over"]
    bins = np.linspace(0, 1.1 * max(shuffled.max(), real, 0.01), 80).tolist()
    ax.hist(shuffled, bins, color=GREY, label=f"{len(shuffled):,} shuffles of the returns")
    ax.axvline(real, color=BLUE, linewidth=2.5, label="the real order")
    ahead = f"the next {check.recipe.window} {check.period}s"
    ax.set_xlabel(f"Share of volatility rank over {ahead} that the regime explains")
    ax.set_ylabel("Shuffles")
    ax.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    ax.legend(frameon=False, loc="upper center")
    finding = "say" if check.supported else "do not clearly say"
    return titled(ax, title, f"The labels {finding} more than those of shuffled returns")


def _share_text(share: float) -> str:
    if np.isnan(share):
        return "-"
    if share == 0:
        return "0"
    return f"{share:.1%}"


def _fills(regimes: Regimes) -> dict[str, dict[str, Any]]:
    """Each regime's shading. Rougher ones are darker, so the order shows without colour too."""
    k = regimes.recipe.k
    return {
        label: {"color": colour, "alpha": 0.25 + 0.6 * state / (k - 1), "linewidth": 0}
        for state, (label, colour) in enumerate(regime_colours(k).items())
    }


def _shade(ax: Axes, regimes: Regimes, band: tuple[float, float], **look: Any) -> None:
    """Fill each spell, from the price before its first date to its last date, breaking at gaps."""
    dates = regimes.prices.index
    states = regimes.states.to_numpy()
    rows = dates.get_indexer(regimes.states.index)
    days = mdates.date2num(dates.to_numpy())
    switches = np.diff(states, prepend=-1) != 0
    follows_gap = np.diff(rows, prepend=0) > 1
    first = np.flatnonzero(switches | follows_gap)
    last = np.append(first[1:], len(rows)) - 1
    lefts = days[rows[first] - 1]
    rights = days[rows[last]]
    bars = np.column_stack([lefts, rights - lefts])
    for state, fill in enumerate(_fills(regimes).values()):
        ax.broken_barh(bars[states[first] == state].tolist(), band, **fill, **look)


def _legend(ax: Axes, regimes: Regimes, shares: bool) -> None:
    patches = []
    for label, fill in _fills(regimes).items():
        text = label
        if shares:
            text = f"{label}: {(regimes.labels == label).mean():.1%}"
        patches.append(Patch(label=text, **fill))
    ax.legend(handles=patches, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
