"""A selection in words, for the terminal and a page. It loads no plotting library."""

from typing import TYPE_CHECKING

from ..base.words import count, names

if TYPE_CHECKING:
    from ..features import Comparison


def feature_answer(compared: "Comparison") -> list[str]:
    """Three paragraphs: what to keep, how far to trust that, and what to try next."""
    cmda, kept = compared.cmda, compared.cmda.selected
    among = count(len(cmda.columns), "feature")
    answer = f"Keep {len(kept):,} of the {among}: {names(kept, 12)}."
    if not kept:
        answer = f"Keep none of the {among}. {cmda.headline()}"

    metric, chance = ("AUC", 0.5) if "AUC" in compared.metrics else ("R2", 0.0)
    ours, every = compared.metrics.loc[["cMDA", "all features"], metric]
    trust = f"On {count(len(compared.split.test), 'row')} that played no part in the choice, "
    if kept:
        trust += f"they score an {metric} of {ours:.3f}, and "
    trust += f"all the features score {every:.3f}; guessing scores {chance:g}. "
    worse = compared.gain_upper.loc["cMDA", metric] < 0
    skilled = compared.lower.loc["cMDA", metric] > chance
    if worse:
        trust += "The selection does worse than all the features, by more than luck explains."
        advice = "Keep all the features for prediction, or add rows to find the weak ones."
    elif not kept:
        trust += "A weak effect could still hide in a table of this size."
        advice = "Add rows or other features, or try another model."
    elif not skilled:
        trust += "Luck could explain the selection's score, so do not rely on it yet."
        advice = "Add rows, and see whether the same features are kept."
    else:
        trust += "The selection beats guessing, and shows no loss beyond luck."
        advice = (
            "Check that each kept feature is known before the target is. Then see whether "
            "another model keeps the same ones."
        )
    if cmda.rule == "rank":
        trust += " The rank rule keeps some features even from noise."
    return [answer, f"How far to trust it: {trust[0].lower()}{trust[1:]}", f"Next: {advice}"]
