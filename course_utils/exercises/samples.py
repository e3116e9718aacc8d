"""The simulated samples that lab 1 asks students to judge."""

from pathlib import Path

import pandas as pd

from ..base.validation.arguments import check_option

FILE = Path(__file__).with_name("samples.csv")


def load_sample(name: str) -> pd.DataFrame:
    """Simulated sample ``"A"``, ``"B"``, ``"C"`` or ``"D"``: two features, on one scale."""
    samples = pd.read_csv(FILE, index_col="sample")
    check_option(name, "name", list(samples.index.unique()))
    return samples.loc[name].reset_index(drop=True)
