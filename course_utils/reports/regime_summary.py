"""Regimes in words, for the terminal and a page. It loads no plotting library."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..markets import Backtest


def trading_in_words(backtest: "Backtest") -> str:
    """Whether the regime rule paid: in money, in its worst fall, and for its risk."""
    grown, held = backtest.wealth.iloc[-1]
    fall, held_fall = backtest.summary["max_drawdown"].abs()
    return (
        f"Trading on the regimes earned {'more' if grown > held else 'less'} than holding: "
        f"1 became {grown:,.2f}, against {held:,.2f}. Its worst fall was {fall:.0%}, against "
        f"{held_fall:.0%}. {backtest.verdict}"
    )
