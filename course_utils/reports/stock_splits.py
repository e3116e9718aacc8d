"""The section on unadjusted splits, which the pages on regimes and on peers share."""

import pandas as pd

from .page import Section


def jump_sections(jumps: pd.DataFrame) -> list[Section]:
    """A section that lists the split-like jumps, if there are any."""
    if jumps.empty:
        return []
    shown = jumps.assign(move=jumps["move"].map("{:+.0%}".format))
    shown = shown.rename(columns={"looks_like": "looks like"})
    return [Section("Jumps that look like unadjusted splits", [shown])]
