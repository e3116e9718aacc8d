"""The page on the regimes of one price history."""

from ..markets import Backtest
from ..plots import regimes as plots
from ..regimes import RegimeCheck, Regimes
from .page import Block, Picture, Section
from .peers import jump_sections


def regime_sections(
    found: Regimes, check: RegimeCheck, tracked: Regimes | str, backtest: Backtest | str | None
) -> list[Section]:
    """The page. Text for ``tracked`` or ``backtest`` says why there is none."""
    pictures = [
        Picture(plots.plot_regimes(found), "Prices, shaded by regime."),
        Picture(plots.plot_regime_scatter(found), "The two features that set the regimes apart."),
        Picture(plots.plot_transitions(found), "How often each regime leads to each other."),
    ]
    caption = "The real history beside the same returns in random order."
    shuffles = Picture(plots.plot_regime_check(check), caption)
    known: list[Block] = [tracked]
    if isinstance(tracked, Regimes):
        strips = plots.plot_regime_strips({"with hindsight": found, "as known then": tracked})
        known.append(Picture(strips, "Only the lower strip could have been traded on."))
    page = [
        Section("The regimes, with hindsight", [found, *pictures]),
        Section("Are they more than chance?", [check.verdict, shuffles]),
        Section("What could be known at the time", known),
    ]
    if backtest is not None:
        caption = "Each label is acted on the next day, and costs are paid."
        blocks: list[Block] = [backtest]
        if isinstance(backtest, Backtest):
            blocks.append(Picture(plots.plot_backtest(backtest), caption))
        page.append(Section("Does it matter for trading?", blocks))
    return page + jump_sections(found.jumps)
