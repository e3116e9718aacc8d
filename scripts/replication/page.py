"""The replication page and its figure."""

import re
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from course_utils.plots.style import BLUE, ORANGE, axes

from . import attributions
from .sections import Section, main_metric, sections
from .trials import Trials
from .verdicts import DEPENDS, FAILS, MOST, REPLICATES, WITHIN, spread

PICTURE = "figures/instability.png"

INTRODUCTION = """\
# Replication of the cMDA article

The results in Xin Man and Ernest Chan's "Cluster-based Feature Selection" (2021), beside this
library's over {seeds} seeds. `python -m scripts.replicate{option}` writes this page
and derives every verdict on it from the numbers (here with scikit-learn {sklearn}).
[Studies](studies.md) describes the data sets."""

METHOD = f"""\
## Method

Every trial is `compare_selections(X, y, distance="pearson", criterion="ratio", rule="rank")`:
the article's clustering and selection rule, a 60:20:20
split unless dates are given, scikit-learn's default random forest, and 100 runs that shuffle the
validation rows of that one forest. Seeds count from 0 and none is left out. "Ours" is the median
over the seeds, with the lowest and highest.

- A **claim** replicates if it holds for at least {MOST:.0%} of the seeds, and does not if it
  fails for at least {MOST:.0%}. A tie is a failure unless the claim allows it.
- A published **figure** is within our range if it lies between our lowest and highest, rounded as
  it is. That shows it to be compatible with ours, not that it is typical."""

INSTABILITY = f"""\
## Instability

I(k) is the root mean variance, over runs, of the ranks of the k best clusters or features. The
article's curves are not redrawn here, because we do not have their values. We test two points that
it states, that its best breast cancer cluster never moves and that its S&P 500 curve is zero, and
in every study two readings of its general claim that cMDA is steadier than MDA.

The two curves are not like for like. Fewer clusters have fewer ranks to move between, which favours
cMDA. But at a k where cMDA has run out of useful clusters and is ranking noise, MDA may still be
ranking useful features. And within a run all clusters meet the same permutation, which steadies the
ranks of similar features. Both of those favour MDA.

![Instability of cMDA and MDA by k in each study]({PICTURE})"""


def write_page(trials: Trials, docs: Path) -> Path:
    """Write ``replication.md`` and its figure under ``docs``."""
    studies = sections(trials)
    has_workbook = "excess returns" in trials
    option = f" --seeds {len(studies[0].facts)}"
    if has_workbook:
        option += " --workbook PATH"
    introduction = INTRODUCTION.format(
        seeds=len(studies[0].facts),
        option=option,
        sklearn=version("scikit-learn"),
    )
    blocks: list[str | pd.DataFrame] = [introduction, *_summary(studies)]
    if not has_workbook:
        blocks.append("The S&P 500 study was not run: it needs `--workbook PATH`.")
    blocks += [METHOD, INSTABILITY, _instability(studies)]
    blocks += [block for study in studies for block in _section(study)]
    blocks += attributions.section(len(studies[0].facts))

    (docs / PICTURE).parent.mkdir(parents=True, exist_ok=True)
    _picture(studies).savefig(docs / PICTURE, dpi=80, metadata={"Software": None})
    (docs / "replication.md").write_text(_text(blocks) + "\n", encoding="utf-8")
    return docs / "replication.md"


def rewrite_section(trials: Trials, n_seeds: int, docs: Path) -> Path:
    """Replace the section of the one study in ``trials``, or with none that on SHAP and LIME."""
    page = docs / "replication.md"
    old = re.split(r"(?m)^(?=## )", page.read_text(encoding="utf-8"))
    new = _text(_section(sections(trials)[0]) if trials else attributions.section(n_seeds))
    by_title = {text.splitlines()[0]: text.strip() for text in [*old, new]}
    page.write_text("\n\n".join(by_title.values()) + "\n", encoding="utf-8")
    return page


def _text(blocks: list[str | pd.DataFrame]) -> str:
    return "\n\n".join(block if isinstance(block, str) else _markdown(block) for block in blocks)


def _summary(studies: list[Section]) -> list[str]:
    blocks = ["## What replicates"]
    for study in filter(lambda study: study.same_data, studies):
        within = sum(figure.verdict() == WITHIN for figure in study.figures)
        bullets = []
        for verdict in (REPLICATES, DEPENDS, FAILS):
            texts = [claim.text for claim in study.claims if claim.verdict() == verdict]
            if texts:
                bullets.append(f"- *{verdict.capitalize()}:* {'. '.join(texts)}.")
        figures = f"{within} of {len(study.figures)} published figures are within our range"
        blocks += [f"**{study.title}:** {figures}.", "\n".join(bullets)]
    return [
        *blocks,
        "**Meta-labelling** uses proprietary data and cannot be replicated. "
        "Our stand-in has its own section.",
    ]


def _section(study: Section) -> list[str | pd.DataFrame]:
    claims = pd.DataFrame(
        [(claim.text, claim.seeds(), claim.verdict()) for claim in study.claims],
        columns=["Claim", "Seeds in which it holds", "Verdict"],
    )
    figures = pd.DataFrame(
        [
            (f.label, format(f.published, f.spec), spread(f.ours, f.spec), f.verdict())
            for f in study.figures
        ],
        columns=["Figure", "Published", "Ours", "The published figure is"],
    )
    if not study.same_data:
        claims, figures = claims.iloc[:, :-1], figures.iloc[:, :-1]
    return [f"## {study.title}", study.method, claims, figures, _uncertainty(study), *study.notes]


def _uncertainty(study: Section) -> str:
    facts, metric = study.facts, main_metric(study.facts)
    low, high = (facts[end].map(lambda t: t.loc["cMDA", metric]) for end in ("lower", "upper"))
    chance = 0.5 if metric == "AUC" else 0
    return (
        f"With {facts['test rows'][0]} test rows, the 95% bootstrap interval of cMDA's {metric} "
        f"runs from {low.median():.3f} to {high.median():.3f} (medians over the seeds). It lies "
        f"above the {chance:g} of no skill for {(low > chance).sum()} of {len(facts)} seeds. The "
        f"article's rule keeps {spread(facts['cMDA features'], 'g')} features."
    )


def _curves(study: Section, method: str) -> pd.DataFrame:
    """Seeds by k, as far as at least half of the seeds have that many clusters."""
    curves = pd.DataFrame(list(study.facts[f"{method} instability"]))
    return curves.loc[:, curves.notna().mean() >= 0.5]


def _instability(studies: list[Section]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Study": study.title}
        | {
            f"{method} I({k})": spread(_curves(study, method)[k], ".2f")
            for k in (1, 2)
            for method in ("cMDA", "MDA")
        }
        for study in studies
    )


def _picture(studies: list[Section]) -> Figure:
    figure = Figure((11, 6.4), layout="constrained")
    figure.suptitle("How far the ranks of the k best move between runs: lower is steadier")
    for place, study in enumerate(studies, start=1):
        ax = axes(figure.add_subplot(2, 3, place))
        for method, colour, line in (("MDA", ORANGE, "--"), ("cMDA", BLUE, "-")):
            curves = _curves(study, method)
            ax.fill_between(
                curves.columns, curves.min(), curves.max(), color=colour, alpha=0.2, lw=0
            )
            marker = "o" if curves.shape[1] < 5 else ""
            ax.plot(curves.median(), line, color=colour, marker=marker, label=method, clip_on=False)
        ax.set(title=study.title, xlabel="k", ylabel="I(k), in places", ylim=(0, None))
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    key = figure.add_subplot(2, 3, 6)
    key.set_axis_off()
    key.legend(
        *figure.axes[0].get_legend_handles_labels(),
        title="Line: median of our seeds\nBand: lowest to highest\n"
        "Lines end at the last k that\nhalf of the seeds reach",
        loc="center",
        frameon=False,
    )
    return figure


def _markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)
