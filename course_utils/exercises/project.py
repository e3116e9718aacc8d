"""The stocks and the period of a student's project. What an id draws must never change."""

from dataclasses import dataclass

import pandas as pd

from ..data.datasets.bundled import load_long_stocks
from .question_generator import Draw

#: The long history's stocks that have a close competitor in it, and then the rest but RRC.
HELD = "BAC CVX HD JNJ JPM KO LLY MRK MSFT PEP PFE PG WMT XOM"
REST = "AAPL AMD BBY GE UNH"
FIRST_YEARS = (2000, 2011)
TRAINING_YEARS, TEST_YEARS, OTHERS = 8, 4, 12


@dataclass(frozen=True)
class Project:
    """A stock to report on, the others that may hedge it, and the period's first year."""

    stock: str
    others: tuple[str, ...]
    first_year: int

    @property
    def test_year(self) -> int:
        return self.first_year + TRAINING_YEARS

    @property
    def last_year(self) -> int:
        return self.test_year + TEST_YEARS - 1

    @property
    def question(self) -> str:
        return (
            f"Your fund holds {self.stock}, and can also trade {', '.join(self.others)}. "
            f"Train on {self.first_year} to {self.test_year - 1}, "
            f"and test on {self.test_year} to {self.last_year}."
        )

    def load(self) -> tuple[pd.DataFrame, str, pd.Timestamp]:
        """The period's daily prices, the stock's ticker, and the first day of the test years."""
        prices = load_long_stocks(str(self.first_year))
        prices = prices.loc[: str(self.last_year), [self.stock, *self.others]]
        return prices, self.stock, prices.loc[str(self.test_year) :].index[0]


def draw_project(draw: Draw) -> Project:
    held = HELD.split()
    stock = held.pop(draw(0, len(held) - 1))
    left = held + REST.split()
    others = [left.pop(draw(0, len(left) - 1)) for _ in range(OTHERS)]
    return Project(stock, tuple(sorted(others)), draw(*FIRST_YEARS))
