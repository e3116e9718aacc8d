"""``course features``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count, name
from . import analyse_options as shared
from .analyse_options import option, with_options


@with_options(shared.OUTPUTS | shared.READ_TABLE)
def features(
    context: typer.Context,
    table: Annotated[
        Path | None,
        typer.Argument(metavar="TABLE", help="CSV, xlsx or Parquet, with a row an observation."),
    ] = None,
    target: Annotated[str | None, option("COLUMN", "The column to predict.")] = None,
    drop: Annotated[list[str] | None, option("COLUMN", "Leave this out. May be repeated.")] = None,
    k: Annotated[
        int | None, option("N", "How many clusters. By default, chosen.", "--k", "-k")
    ] = None,
    task: Annotated[
        str | None, option("NAME", "classification or regression. By default, from the target.")
    ] = None,
    model: Annotated[str, option("NAME", "forest, boosting, lightgbm or xgboost.")] = "forest",
    rule: Annotated[
        str, option("NAME", "tested, or rank for Man and Chan's clustering and rule.")
    ] = "tested",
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
    import pandas as pd

    from ..features import compare_selections
    from .analyse_files import check_outputs, deliver

    check_outputs(options, table)
    reading = {key: options[key] for key in shared.READ_TABLE}
    if table is None:
        if any([target, drop, *reading.values()]):
            raise InputError("Name the table too: course features TABLE --target COLUMN.")
        X, y = data.load_breast_cancer()
        read, origin = data.FeatureTable(X, y.rename("benign")), "the breast cancer data"
    elif target is None:
        raise InputError("Name the column to predict: --target COLUMN.")
    else:
        read, origin = data.read_features(table, target, drop=drop or (), **reading), table.name

    chosen: dict[str, Any] = {"task": task, "horizon": horizon, "n_runs": runs, "rule": rule}
    if rule == "rank":
        chosen |= {"distance": "pearson", "criterion": "ratio"}
    compared = compare_selections(read.X, read.y, model, n_clusters=k, random_state=seed, **chosen)
    cmda = compared.cmda
    members = dict(zip(cmda.names, cmda.clusters, strict=True))
    ranked = cmda.scores.sort_values(ascending=False, kind="stable").index
    rows = [(f, c, round(cmda.scores[c], 4), cmda.chosen[c]) for c in ranked for f in members[c]]
    labels = pd.DataFrame(rows, columns=["feature", "cluster", "cluster_score", "selected"])
    kind = f"{read.y.nunique()} classes" if "AUC" in compared.metrics else "a quantity"
    split = "in time order" if not compared.split.shuffled else "at random"
    if not isinstance(read.X.index, pd.DatetimeIndex):
        split += ": they have no dates" + ", but resemble their neighbours" * (split != "at random")
    opening = [
        f"{count(len(read.X), 'row')} and {count(read.X.shape[1], 'feature')}. "
        f"The target is {name(read.y.name)} ({kind}). Rows are split {split}.",
        *read.notes,
    ]
    answer = reports.feature_answer(compared)
    summary = [
        "\n".join(answer),
        "\n".join([*opening, cmda.headline()]),
        "Check: " + repr(compared).removeprefix(f"cMDA: {cmda.headline()}").lstrip(),
    ]

    def page() -> "list[reports.Section]":
        return reports.feature_sections(compared, opening)

    title, labels = f"Features that predict {read.y.name}", labels.set_index("feature")
    deliver(title, origin, summary, "", labels, page, context.params | options)
