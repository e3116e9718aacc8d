"""The page on the hedge of a portfolio."""

from ..peers import PortfolioHedge
from ..plots.portfolios import plot_hedge
from .page import Picture, Section
from .peer_summary import trades_table
from .stock_splits import jump_sections


def hedge_sections(hedge: PortfolioHedge) -> list[Section]:
    """The page: what to sell, how that did out of sample, and what else was tried.

    Examples
    --------
    >>> from course_utils import hedge_portfolio, load_stocks
    >>> hedge_sections(hedge_portfolio(load_stocks(), {"TXN": 0.5, "MU": 0.5}))[0].heading
    'The answer'
    """
    caption = (
        "The portfolio's volatility on the dates of the test, with and without the hedge that "
        "was chosen and fitted before them."
    )
    limits = (
        "The ratios and the weights are kept constant, and nothing is charged for trading or for "
        "borrowing shares. A hedge removes gains as well as losses."
    )
    tried = (
        "Each hedge was fitted on the first half of the dates and scored on the second. The advice "
        "is the simplest that came within one point of the best, fitted again on all dates."
    )
    trust = [hedge.finding, Picture(plot_hedge(hedge), caption), limits, *hedge.notes]
    holdings = hedge.holdings.map("{:,.2f}".format).rename_axis("ticker").to_frame("value held")
    return [
        Section("The answer", [hedge.recommendation, trades_table(hedge)]),
        Section("How far to trust it", trust),
        Section("What was tried", [tried, hedge.formatted_table().rename_axis("hedge")]),
        Section("Holdings", [holdings]),
        *jump_sections(hedge.jumps),
    ]
