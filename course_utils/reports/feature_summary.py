"""A selection in words, for the terminal and a page. It loads no plotting library."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ..base.words import count, names

if TYPE_CHECKING:
    from ..features import Comparison


def feature_answer(compared: "Comparison", is_limited: bool = False) -> list[str]:
    """Paragraphs on what to keep, how far to trust that, and what to try next.

    If ``is_limited``, the answer is the comparison's short list. Otherwise that is only offered.

    Examples
    --------
    >>> from course_utils import compare_selections, load_breast_cancer
    >>> feature_answer(compare_selections(*load_breast_cancer(), n_runs=5))[-1].split(".")[0]
    'Next: Check that each kept feature is known before the target is'
    """
    cmda = compared.cmda
    among = count(len(cmda.columns), "feature")
    offers_list = not is_limited and len(short_list(compared)) < len(cmda.selected)
    if not cmda.selected:
        paragraphs = [f"Keep none of the {among}. {cmda.headline()}"]
    else:
        kept = short_list(compared) if is_limited else cmda.short_list(len(cmda.selected))
        shown = 3 if offers_list else 16
        paragraphs = [f"Keep {len(kept):,} of the {among}: {names(kept, shown)}."]
    trust, advice = _trust_and_advice(compared, "short list" if is_limited else "cMDA")
    paragraphs.append(f"How far to trust it: {trust}")
    if offers_list:
        paragraphs.append(_offer(compared))
    paragraphs.append(f"Next: {advice}")
    return paragraphs


def short_list(compared: "Comparison") -> list[Hashable]:
    """The comparison's short list, best first, or else all that it selected."""
    listed = compared.selections.get("short list", compared.cmda.selected)
    if not listed:
        return []
    return compared.cmda.short_list(len(listed))


def _offer(compared: "Comparison") -> str:
    metric = compared.main_metric
    listed = short_list(compared)
    text = f"For a short list, these {len(listed)} score "
    text += f"{compared.metrics.loc['short list', metric]:.3f}"
    if compared.gain_upper.loc["short list", metric] < 0:
        text += ", which is worse than all the features by more than luck explains"
    return f"{text}: {names(listed, len(listed))}."


def _trust_and_advice(compared: "Comparison", selection: str) -> tuple[str, str]:
    metric = compared.main_metric
    chance = {"AUC": 0.5, "R2": 0.0}[metric]
    kept = compared.selections[selection]
    scores = compared.metrics[metric]
    trust = f"on {count(len(compared.split.test), 'row')} that played no part in the choice, "
    if kept:
        trust += f"they score an {metric} of {scores[selection]:.3f}, and "
    trust += f"all the features score {scores['all features']:.3f}; guessing scores {chance:g}. "

    if compared.gain_upper.loc[selection, metric] < 0:
        trust += "The selection does worse than all the features, by more than luck explains."
        advice = "Keep all the features for prediction, or add rows to find the weak ones."
        if len(kept) < len(compared.cmda.selected):
            advice = "Allow a longer list."
    elif not kept:
        trust += "A weak effect could still hide in a table of this size."
        advice = "Add rows or other features, or try another model."
    elif not compared.lower.loc[selection, metric] > chance:
        trust += "Luck could explain the selection's score, so do not rely on it yet."
        advice = "Add rows, and see whether the same features are kept."
    else:
        trust += "The selection beats guessing, and shows no loss beyond luck."
        advice = (
            "Check that each kept feature is known before the target is. Then see whether "
            "another model keeps the same ones."
        )
    if compared.cmda.rule == "rank":
        trust += " The rank rule keeps some features even from noise."
    return trust, advice
