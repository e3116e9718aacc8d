"""What the article reports for each study, set beside our trials."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from course_utils.features.studies import published

from .trials import CRITERIA, PREPARATIONS, Trials
from .verdicts import Claim, Figure, spread

_SPECS = {"MSE": ",.0f", "MAE": ",.0f", "R2": ".4f"}


@dataclass(frozen=True, eq=False)
class Section:
    """One study. ``notes`` are paragraphs and tables that follow its claims and figures."""

    title: str
    method: str
    facts: pd.DataFrame
    claims: list[Claim]
    figures: list[Figure]
    notes: list[str | pd.DataFrame] = field(default_factory=list)
    same_data: bool = True


def sections(trials: Trials) -> list[Section]:
    """The studies that were run, in the article's order."""
    builders: dict[str, Callable[[pd.DataFrame], Section]] = {
        "classification": partial(_synthetic, "classification"),
        "regression": partial(_synthetic, "regression"),
        "breast cancer": _breast_cancer,
        "excess returns": lambda _: _excess_returns(trials),
        "meta-labelling": _meta_labelling,
    }
    return [build(trials[name]) for name, build in builders.items() if name in trials]


def _synthetic(task: str, facts: pd.DataFrame) -> Section:
    kept = [
        Figure(f"{method}: {kind} features kept", number, facts[f"{method} {kind}"], "g")
        for (method, kind), number in published.KEPT[task].stack().items()
    ]
    claims = [
        Claim("cMDA keeps all 20 informative features", facts["cMDA informative"] == 20),
        Claim(
            "cMDA keeps more informative features than MDA",
            facts["cMDA informative"] > facts["MDA informative"],
        ),
    ]
    by_criterion = _spreads(
        {
            criterion: {
                "Clusters": facts[f"{criterion} k"],
                "Informative kept": facts[f"{criterion} informative"],
                "Noise kept": facts[f"{criterion} noise"],
            }
            for criterion in CRITERIA
        },
        "Choice of k",
    )
    caution = {
        "classification": "Each class mixes the informative columns by its own matrix, which "
        "blends the three clusters before the tree sees them.",
        "regression": "The scale of the target is drawn afresh with each seed, so MSE and MAE "
        "have wide ranges, and lying within them is weak evidence. R2 has no scale. The last "
        "published R2 disagrees with its own MSE, which implies 0.9507.",
    }
    return Section(
        f"Simulated {task}",
        f'`make_clustered("{task}")`: 1,000 rows, 20 informative features in 3 clusters and 20 '
        f"of noise. A seed draws the data, the split, the forest and the shuffles. {caution[task]}",
        facts,
        claims + _shared_claims(task, facts),
        kept + _metrics(task, facts),
        ["What cMDA keeps depends on how the number of clusters is chosen:", by_criterion],
    )


def _breast_cancer(facts: pd.DataFrame) -> Section:
    table = published.BREAST_CANCER
    k = len(table)
    claims = [
        Claim(
            f"The tree of all rows, cut at k = {k}, gives the published clusters",
            facts["same clusters, all rows"],
        ),
        Claim("The tree of the training rows gives them too", facts["same clusters"]),
        Claim(f"The article's rule chooses k = {k}", facts["k by q"] == k),
        Claim("Size and shape ranks first in every run, so I(1) = 0", facts["first"] == 100),
        Claim("Exactly size and shape, and texture, are selected", facts["same selection"]),
    ]
    scores = [
        Figure(f"Score of {name}", score, facts[f"{name} score"])
        for name, score in table["score"].items()
    ]
    second = Figure("Runs of 100 in which texture ranks second", 99, facts["second"], "g")
    ours = facts[[f"score {n}" for n in range(1, k + 1)]].median().to_numpy()
    return Section(
        "Breast cancer",
        "scikit-learn's 569 tumours and 30 features. A seed draws the split, the forest and the "
        f"shuffles. The article lists {k} clusters, though its text says eight. Test results use "
        f"the training rows' tree cut at {k}; scores and ranks use the published clusters, under "
        "names of ours.",
        facts,
        claims + _shared_claims("breast cancer", facts),
        [*scores, second, *_metrics("breast cancer", facts)],
        [
            f"On the training rows, q is highest at k = {spread(facts['k by q'], 'g')}. Sorted "
            "from best to worst, whichever cluster holds each place, our median scores are within "
            f"{abs(ours - table['score']).max():.3f} of the published ones."
        ],
    )


def _excess_returns(trials: Trials) -> Section:
    facts, table = trials["excess returns"], published.EXCESS_RETURNS
    first = facts.iloc[0]
    claims = [
        Claim("The rule chooses two clusters", facts["k"] == 2),
        Claim("The clusters have the published members", facts["same clusters"]),
        Claim("cMDA's instability is zero", facts["cMDA instability"].map(max) == 0),
    ]
    score = Figure("Score of the better cluster", table["score"].max(), facts["top score"], ".2f")
    preparations = [{"Preparation": "Published", "Clusters": _listed(table["features"])}]
    for name, (per_feature, lag) in PREPARATIONS.items():
        variant, orders = trials[name], trials[name]["orders"][0]
        how = (
            f"Orders {orders.min():g} to {orders.max():g}"
            if per_feature
            else f"One order, {orders.max():g}"
        )
        preparations.append(
            {
                "Preparation": how + (f"; dividends and earnings {lag} months late" if lag else ""),
                "Clusters": _listed(variant["clusters"][0]),
                **{
                    f"AUC, {row}": spread(variant[f"{row} AUC"])
                    for row in ("cMDA", "MDA", "all features")
                },
            }
        )
    return Section(
        "S&P 500 excess returns",
        "The sign of each month's index return less the risk-free rate, from 14 Goyal-Welch "
        "predictors: training 1945 to 2005, validation 2006 to 2015, test 2016 to 2019. Each "
        "predictor has its smallest stationary order of differencing. The article delays only "
        "inflation, so dividends and earnings are used in the month they are dated, before they "
        "were published. A seed draws only the forest and the shuffles.",
        facts,
        claims + _shared_claims("excess returns", facts),
        [score, *_metrics("excess returns", facts)],
        [
            "The published scores and instability disagree under our score formula: two clusters "
            "whose ranks never move would score 0.67 and 0.33.",
            f"The market beat the risk-free rate in {first['test mean']:.1%} of the "
            f'{first["test rows"]} test months, so always answering "up" has that accuracy. '
            "Other ways to prepare the predictors, the last being this library's default:",
            pd.DataFrame(preparations).fillna(""),
        ],
    )


def _meta_labelling(facts: pd.DataFrame) -> Section:
    size = published.META_LABELLING
    selected = [
        Figure("Clusters selected", size["clusters selected"], facts["clusters selected"], "g"),
        Figure("Features selected", size["features selected"], facts["cMDA features"], "g"),
    ]
    return Section(
        "Meta-labelling",
        "The published strategy and features are proprietary, so this study cannot be replicated. "
        "Ours asks the same questions of other data: `meta_labelling` on the bundled prices, with "
        f"160 features and purged splits. The tree is cut into the article's {size['clusters']} "
        f"clusters; q is highest at k = {spread(facts['k by q'], 'g')}. A seed draws only the "
        "forest and the shuffles.",
        facts,
        _shared_claims("meta-labelling", facts),
        selected + _metrics("meta-labelling", facts),
        same_data=False,
    )


def _metrics(study: str, facts: pd.DataFrame) -> list[Figure]:
    return [
        Figure(f"{row}: {metric}", value, facts[f"{row} {metric}"], _SPECS.get(metric, ".3f"))
        for (row, metric), value in published.METRICS[study].stack().items()
    ]


def _shared_claims(study: str, facts: pd.DataFrame) -> list[Claim]:
    """That cMDA is steadier, and whichever way round the article has it and each rival."""
    cmda, mda = (
        pd.DataFrame(list(facts[f"{m} instability"]), facts.index) for m in ("cMDA", "MDA")
    )
    claims = [
        Claim("cMDA's best cluster is at least as steady as MDA's best feature", cmda[1] <= mda[1]),
        Claim(
            "cMDA is steadier than MDA on average over the k they share",
            (cmda - mda).mean(axis=1) < 0,
        ),
    ]
    metric = main_metric(facts)
    theirs = published.METRICS[study][metric]
    for rival in ("MDA", "all features"):
        lead = facts[f"cMDA {metric}"] - facts[f"{rival} {metric}"]
        leads = theirs["cMDA"] > theirs[rival]
        text = f"cMDA has a {'higher' if leads else 'lower'} test {metric} than {rival}"
        claims.append(Claim(text, lead > 0 if leads else lead < 0))
    return claims


def main_metric(facts: pd.DataFrame) -> str:
    """The one score by which selections are ranked."""
    return "AUC" if "cMDA AUC" in facts else "R2"


def _spreads(rows: dict[str, dict[str, pd.Series]], title: str) -> pd.DataFrame:
    return pd.DataFrame(
        [
            {title: row, **{k: spread(v, "g") for k, v in cells.items()}}
            for row, cells in rows.items()
        ]
    )


def _listed(clusters: list[list[str]]) -> str:
    return " and ".join("{" + ", ".join(cluster) + "}" for cluster in clusters)
