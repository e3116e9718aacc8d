"""What every check of a clustering answers, and the Monte Carlo test behind it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .results import Result

#: The largest p-value that counts as evidence against a null hypothesis.
SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Result):
    """The conclusion of a check. Each check adds its own evidence, and shows it as the table.

    Attributes
    ----------
    supported : bool
        Whether every test was passed.
    verdict : str
        The conclusion, in plain words.
    reasons : tuple of str
        What it rests on, and anything to be careful of, a sentence each.
    p_value : float
        How often data with no groups would do as well.
    """

    supported: bool
    verdict: str
    reasons: tuple[str, ...]
    p_value: float

    def headline(self) -> str:
        return "\n".join([self.verdict, *self.reasons])


def monte_carlo_p_value(as_extreme: ArrayLike) -> float:
    """``(1 + draws that did as well) / (1 + draws)``, from whether each draw of the null did.

    The real data counts as one draw, so the p-value is never 0.
    """
    return float((1 + np.sum(as_extreme)) / (1 + np.size(as_extreme)))
