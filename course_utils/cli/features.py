"""``course features``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count, name
from . import analyse_options as shared
from .analyse_options import option, with_options

if TYPE_CHECKING:
    import pandas as pd

    from ..features import Comparison
    from ..features.models import ModelName

#: The length of the short list that is offered when none is asked for.
SHORT_LIST = 16


@with_options(shared.OUTPUTS | shared.READ_TABLE)
def features(
    context: typer.Context,
    table: Annotated[
        Path | None,
        typer.Argument(metavar="TABLE", help="CSV, xlsx or Parquet, with a row an observation."),
    ] = None,
    target: Annotated[str | None, option("COLUMN", "The column to predict.")] = None,
    drop: Annotated[list[str] | None, option("COLUMN", "Leave this out. May be repeated.")] = None,
    max_features: Annotated[
        int | None, option("N", "Keep at most this many, one from each cluster first.")
    ] = None,
    k: Annotated[
        int | None, option("N", "How many clusters. By default, chosen.", "--k", "-k")
    ] = None,
    task: Annotated[
        str | None, option("NAME", "classification or regression. By default, from the target.")
    ] = None,
    model: Annotated[str, option("NAME", "forest, boosting, lightgbm or xgboost.")] = "forest",
    rule: Annotated[
        str, option("NAME", "relevant; tested, for needed clusters only; or rank, as published.")
    ] = "relevant",
    horizon: Annotated[
        int | None, option("N", "How many dates ahead the target looks. By default, estimated.")
    ] = None,
    runs: Annotated[int, typer.Option(min=2, metavar="N", help="Shuffles of each cluster.")] = 100,
    seed: shared.Seed = 0,
    **options: Any,
) -> None:
    """Select the clusters of features that predict a target (cMDA).

    With no TABLE, it uses the breast cancer data.
    """
    from ..features import compare_selections
    from ..features.studies import published
    from .analyse_files import check_outputs, deliver

    check_outputs(options, table)
    reading = {key: options[key] for key in shared.READ_TABLE}
    read = _read(table, target, drop or [], reading)
    settings: dict[str, Any] = {"task": task, "horizon": horizon, "n_runs": runs, "rule": rule}
    if rule == "rank":
        settings |= published.SETTINGS
    is_limited = max_features is not None
    settings["max_features"] = max_features if is_limited else SHORT_LIST
    estimator = cast("ModelName", model)
    compared = compare_selections(
        read.X, read.y, estimator, n_clusters=k, random_state=seed, **settings
    )

    opening = [_described(read, compared), *read.notes]
    summary = [
        "\n".join(reports.feature_answer(compared, is_limited)),
        "\n".join([*opening, compared.cmda.headline()]),
        f"Check: {compared.verdict()}\n{compared.formatted_table().to_string()}",
    ]

    def page() -> "list[reports.Section]":
        return reports.feature_sections(compared, opening, is_limited)

    title = f"Features that predict {read.y.name}"
    origin = "the breast cancer data" if table is None else table.name
    labels = _labels(compared, is_limited)
    deliver(title, origin, summary, "", labels, page, context.params | options)


def _read(
    table: Path | None, target: str | None, drop: list[str], reading: dict[str, Any]
) -> "data.FeatureTable":
    if table is None:
        if any([target, drop, *reading.values()]):
            raise InputError("Name the table too: course features TABLE --target COLUMN.")
        X, y = data.load_breast_cancer()
        return data.FeatureTable(X, y.rename("benign"))
    if target is None:
        raise InputError("Name the column to predict: --target COLUMN.")
    return data.read_features(table, target, drop=drop, **reading)


def _described(read: "data.FeatureTable", compared: "Comparison") -> str:
    """The table, its target, and how its rows were split."""
    kind = "a quantity"
    if compared.main_metric == "AUC":
        kind = f"{read.y.nunique()} classes"
    if compared.split.shuffled:
        split = "at random: they have no dates"
    elif compared.split.dates is None:
        split = "in time order: they have no dates, but resemble their neighbours"
    else:
        split = "in time order"
    return (
        f"{count(len(read.X), 'row')} and {count(read.X.shape[1], 'feature')}. "
        f"The target is {name(read.y.name)} ({kind}). Rows are split {split}."
    )


def _labels(compared: "Comparison", is_limited: bool) -> "pd.DataFrame":
    """A row for each feature, from the best cluster to the worst."""
    import pandas as pd

    cmda = compared.cmda
    short_list = set(compared.selections["short list"])
    selected = short_list if is_limited else set(cmda.selected)
    members = dict(zip(cmda.names, cmda.clusters, strict=True))
    reasons = cmda.reasons.where(cmda.chosen, "")
    rows = []
    for cluster, score in cmda.scores.sort_values(ascending=False, kind="stable").items():
        for feature in members[cluster]:
            row = {
                "feature": feature,
                "cluster": cluster,
                "cluster_score": round(score, 4),
                "selected": feature in selected,
                "reason": reasons[cluster],
                "short_list": feature in short_list,
            }
            rows.append(row)
    return pd.DataFrame(rows).set_index("feature")
