"""The stocks and dates on which a stock's hedges are fitted and scored."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.words import name, names
from .panel import FEWEST_STOCKS, Panel, usable_panel
from .sellable import GRACE
from .usable import ended


def still_trading(panel: Panel, prices: pd.DataFrame) -> Panel:
    """The panel as if it had never held the stocks that cannot be traded at its end."""
    periods = panel.periods_per_year
    last_dates = ended(panel.returns, prices, periods)
    if panel.has_index:
        index = panel.market
        with_index = pd.concat([index, panel.returns], axis=1, ignore_index=True)
        if 0 in ended(with_index, pd.DataFrame(), periods).index:
            raise InputError(
                f"The market cannot be sold: it has no return after "
                f"{name(index.last_valid_index())}. Bring it up to date, or end the prices there."
            )
    if last_dates.empty:
        return panel
    returns = panel.returns.drop(columns=last_dates.index)
    if returns.shape[1] < FEWEST_STOCKS:
        raise InputError(
            f"Fewer than {FEWEST_STOCKS} {panel.kind} still trade: the prices of "
            f"{names(last_dates.index)} end early. Use hedge_portfolio, or end the prices earlier."
        )
    reasons = last_dates.map(lambda date: f"it has stopped trading, on {name(date)}")
    return _narrowed(replace(panel, left_out=pd.concat([panel.left_out, reasons])), returns)


def since_market_listed(panel: Panel) -> Panel:
    """Until half of its stocks have listed, their average is not the market that is sold today."""
    if panel.has_index:
        return panel
    members = panel.returns.drop(columns=panel.outside_market)
    listed = np.sort(members.notna().to_numpy().argmax(axis=0))
    start = listed[(len(listed) - 1) // 2]
    if start <= GRACE * len(members):
        return panel
    if len(members) - start < 2 * panel.min_history:
        raise InputError(
            f"Most of the {panel.kind} listed on {name(members.index[start])} or later, too late "
            "to test their average as a hedge. Name an index as the market, or leave them out."
        )
    return _narrowed(panel, panel.returns.iloc[start:])


def _narrowed(panel: Panel, returns: pd.DataFrame) -> Panel:
    """The panel of some of its returns."""
    index = panel.market if panel.has_index else None
    is_inside = panel.jumps["ticker"].isin(returns.columns)
    is_inside &= panel.jumps["date"].isin(returns.index)
    narrower = usable_panel(
        returns,
        panel.periods_per_year,
        panel.min_history,
        panel.jumps[is_inside],
        panel.splits,
        index,
    )
    left_out = pd.concat([panel.left_out, narrower.left_out]).rename("reason")
    return replace(narrower, left_out=left_out)
