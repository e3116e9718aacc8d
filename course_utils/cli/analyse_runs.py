"""What each analysis command runs, and what it prints and saves of the results."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from .. import data, features, peers, regimes, reports
from ..base.errors import InputError
from ..base.words import count, name, names

Answer = TypeVar("Answer")


class Findings(NamedTuple):
    """A summary to print, the check's outcome, labels to save, and a report made on demand."""

    summary: list[str]
    verdict: str
    labels: pd.DataFrame
    sections: Callable[[], "list[reports.Section]"]


def run_regimes(prices: pd.Series, warm_up: int | None, seed: int, **recipe: Any) -> Findings:
    """Find, check and track regimes. ``recipe`` goes to ``find_regimes``."""
    found = regimes.find_regimes(prices, random_state=seed, **recipe)
    check = regimes.check_regimes(found, random_state=seed)
    labels = pd.DataFrame({"regime_with_hindsight": found.labels, "regime_known_that_day": None})
    try:
        tracked = regimes.track_regimes(prices, warm_up=warm_up, random_state=seed, **recipe)
        labels["regime_known_that_day"] = tracked.labels
        known = f"Using only the prices known at the time, the last day is {tracked.current}."
    except InputError as error:
        tracked, known = None, f"No labels as known on each day: {error}"

    def sections() -> "list[reports.Section]":
        backtest = _optional(regimes.backtest_regimes, prices, tracked) if tracked else None
        return reports.regime_sections(found, check, tracked or known, backtest)

    summary = [repr(found), f"Check: {check.verdict}", known]
    return Findings(summary, check.verdict, labels.rename_axis("date"), sections)


def run_peers(
    prices: pd.DataFrame, sectors: pd.Series | None, of: str | None, seed: int, **recipe: Any
) -> Findings:
    """Find and check groups, and rank the peers ``of`` a ticker. ``recipe`` is ``find_peers``'s."""
    found = peers.find_peers(prices, random_state=seed, **recipe)
    nearest = None if of is None else ", ".join(map(str, found.peers_of(of).index))
    check = peers.check_peers(found, random_state=seed)
    agreement = None if sectors is None else peers.compare_sectors(found, sectors)
    labels = found.features.reindex(prices.columns).round(4).rename_axis("ticker")
    labels.insert(0, "group", found.labels.astype("Int64"))
    labels["left_out"] = found.left_out
    summary = [repr(found), f"Check: {check.verdict}"]
    summary += [] if agreement is None else [agreement.headline()]
    summary += [] if of is None else [f"Nearest to {of}: {nearest}."]

    def sections() -> "list[reports.Section]":
        drift = _optional(peers.peer_drift, found)
        return reports.peer_sections(found, check, drift, agreement, of)

    return Findings(summary, check.verdict, labels, sections)


def run_features(table: data.FeatureTable, **recipe: Any) -> Findings:
    """Select features and test the selection. ``recipe`` goes to ``compare_selections``."""
    compared = features.compare_selections(table.X, table.y, **recipe)
    cmda = compared.cmda
    members = dict(zip(cmda.names, cmda.clusters, strict=True))
    ranked = cmda.scores.sort_values(ascending=False, kind="stable").index
    rows = [(f, c, round(cmda.scores[c], 4), cmda.chosen[c]) for c in ranked for f in members[c]]
    labels = pd.DataFrame(rows, columns=["feature", "cluster", "cluster_score", "selected"])
    kind = f"{table.y.nunique()} classes" if "AUC" in compared.metrics else "a quantity"
    dated = isinstance(table.X.index, pd.DatetimeIndex)
    split = "are split in time order" if dated else "have no dates, so are split at random"
    opening = [
        f"{count(len(table.X), 'row')} and {count(table.X.shape[1], 'feature')}. "
        f"The target is {name(table.y.name)} ({kind}). Rows {split}.",
        *table.notes,
    ]
    chosen = [f"  {names(members[cluster], 4)}" for cluster in ranked if cmda.chosen[cluster]]
    summary = [
        "\n".join(opening),
        "\n".join([cmda.headline(), *chosen[:10]]),
        "Check: " + repr(compared).removeprefix(f"cMDA: {cmda.headline()}").lstrip(),
    ]
    verdict, labels = compared.headline(), labels.set_index("feature")
    return Findings(summary, verdict, labels, lambda: reports.feature_sections(compared, opening))


def _optional(test: Callable[..., Answer], *arguments: Any) -> Answer | str:
    """The result of a test that a report can do without, or why there is none."""
    try:
        return test(*arguments)
    except InputError as error:
        return f"Not tested: {error}"
