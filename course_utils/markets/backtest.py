"""What every backtest returns, and the statistics that compare its strategies."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..base.results import Result

RESAMPLES = 1000
FEWEST_BLOCKS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Result):
    """What strategies earned on the same dates: first the rule on trial, last its benchmark.

    Attributes
    ----------
    returns, positions : DataFrame with a column a strategy
        Each date's simple return after costs, and the share invested *into* that date's close.
    turnover : DataFrame with a column a strategy
        The share of wealth bought plus the share sold, by date.
    weights : DataFrame with a column an asset
        What the first strategy chose to hold, by the date at whose close it traded.
    jumps : DataFrame
        The moves that look like unadjusted splits: ``ticker, date, move, looks_like``.
    hindsight : bool
        Whether the choices may have used later prices.
    random_state : int
        Seeds the resampling behind ``sharpe_interval``.

    Examples
    --------
    >>> from course_utils import backtest_regimes, load_index, track_regimes
    >>> prices = load_index()
    >>> backtest = backtest_regimes(prices, track_regimes(prices))
    >>> backtest.summary.index.tolist()
    ['regime rule', 'buy and hold']
    """

    returns: pd.DataFrame
    positions: pd.DataFrame
    turnover: pd.DataFrame
    weights: pd.DataFrame
    jumps: pd.DataFrame
    periods_per_year: int
    description: str
    notes: tuple[str, ...]
    cash_rate: float | pd.Series = 0.0
    hindsight: bool = False
    random_state: int = 0

    formats: ClassVar[dict[str, str]] = {
        "yearly_return": "+.1%",
        "volatility": ".1%",
        "sharpe": ".2f",
        "max_drawdown": ".1%",
        "mean_exposure": ".0%",
        "yearly_turnover": ".1f",
    }

    @property
    def wealth(self) -> pd.DataFrame:
        """What 1 grew to by each date."""
        return (1 + self.returns).cumprod()

    @property
    def summary(self) -> pd.DataFrame:
        """A row a strategy. The yearly return is compounded; a turnover of 1 trades everything."""
        wealth = self.wealth
        periods = self.periods_per_year
        years = len(wealth) / periods
        spread = self.returns.std()
        return pd.DataFrame(
            {
                "yearly_return": wealth.iloc[-1] ** (1 / years) - 1,
                "volatility": spread * periods**0.5,
                "sharpe": self._excess().mean() / spread.where(spread > 1e-12) * periods**0.5,
                "max_drawdown": (wealth / wealth.cummax().clip(lower=1) - 1).min(),
                "mean_exposure": self.positions.mean(),
                "yearly_turnover": self.turnover.sum() / years,
            }
        )

    @property
    def sharpe_interval(self) -> tuple[float, float]:
        """A 95% interval for the rule's Sharpe ratio less the benchmark's.

        It resamples whole quarters, the same for both. NaN with under two years of returns.
        """
        excess = self._excess().to_numpy()
        size = max(1, self.periods_per_year // 4)
        blocks = len(excess) // size
        if blocks < FEWEST_BLOCKS:
            return np.nan, np.nan
        quarters = excess[-blocks * size :].reshape(blocks, size, -1)
        drawn = np.random.default_rng(self.random_state).integers(blocks, size=(RESAMPLES, blocks))
        mean = quarters.mean(axis=1)[drawn].mean(axis=1)
        variance = (quarters**2).mean(axis=1)[drawn].mean(axis=1) - mean**2
        sharpe = mean * np.sqrt(self.periods_per_year / np.maximum(variance, 1e-24))
        low, high = np.quantile(sharpe[:, 0] - sharpe[:, -1], [0.025, 0.975])
        return float(low), float(high)

    @property
    def verdict(self) -> str:
        """Whether the rule's Sharpe ratio differs from the benchmark's by more than luck."""
        if self.hindsight:
            return "These labels may use later prices. If so, nobody could have earned this."
        low, high = self.sharpe_interval
        sharpe = self.summary["sharpe"]
        benchmark = self.returns.columns[-1].replace(" ", "-")
        difference = sharpe.iloc[0] - sharpe.iloc[-1]
        if np.isnan([low, difference]).any():
            return "Too few periods are invested to compare Sharpe ratios."
        if low > 0:
            reading = "the rule did better"
        elif high < 0:
            reading = "the rule did worse"
        else:
            reading = "luck could explain that"
        return (
            f"The rule's Sharpe ratio less {benchmark}'s is {difference:+.2f} (95% interval "
            f"{low:+.2f} to {high:+.2f}): {reading}."
        )

    def headline(self) -> str:
        return "\n".join([self.description, self.verdict, *self.notes])

    def table(self) -> pd.DataFrame:
        return self.summary

    def _excess(self) -> pd.DataFrame:
        return self.returns.sub(self.cash_rate / self.periods_per_year, axis=0)
