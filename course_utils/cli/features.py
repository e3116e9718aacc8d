"""``course features``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.words import count, name, names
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
    horizon: Annotated[int, option("N", "How many dates ahead the target looks.")] = 0,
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

    compared = compare_selections(
        read.X, read.y, n_clusters=k, task=task, horizon=horizon, n_runs=runs, random_state=seed
    )
    cmda = compared.cmda
    members = dict(zip(cmda.names, cmda.clusters, strict=True))
    ranked = cmda.scores.sort_values(ascending=False, kind="stable").index
    rows = [(f, c, round(cmda.scores[c], 4), cmda.chosen[c]) for c in ranked for f in members[c]]
    labels = pd.DataFrame(rows, columns=["feature", "cluster", "cluster_score", "selected"])
    kind = f"{read.y.nunique()} classes" if "AUC" in compared.metrics else "a quantity"
    dated = isinstance(read.X.index, pd.DatetimeIndex)
    split = "are split in time order" if dated else "have no dates, so are split at random"
    opening = [
        f"{count(len(read.X), 'row')} and {count(read.X.shape[1], 'feature')}. "
        f"The target is {name(read.y.name)} ({kind}). Rows {split}.",
        *read.notes,
    ]
    chosen = [f"  {names(members[cluster], 4)}" for cluster in ranked if cmda.chosen[cluster]]
    summary = [
        "\n".join(opening),
        "\n".join([cmda.headline(), *chosen[:10]]),
        "Check: " + repr(compared).removeprefix(f"cMDA: {cmda.headline()}").lstrip(),
    ]

    def page() -> "list[reports.Section]":
        return reports.feature_sections(compared, opening)

    title, labels = f"Features that predict {read.y.name}", labels.set_index("feature")
    deliver(title, origin, summary, compared.headline(), labels, page, context.params)
