"""How often a stock is wrongly given a real peer, denied one, or said to stand alone."""

from itertools import product

import numpy as np
import pandas as pd

from course_utils import find_peers
from course_utils.peers.real_peers import have_real_peers

from .peer_panels import with_known_peers
from .tables import Row

SIZES = (3, 4, 5, 7, 8, 15, 50, 200)
INVENTED = "No peer, but said to have one"
MISSED = "A peer, but said to have none"
ALONE = "A peer, but said to stand alone"


def error_rates(stocks: int, panels: int) -> dict[str, float]:
    """The share of stocks with each error, in so many panels of each kind and length."""
    found = []
    kinds = ("noise", "market", "pair", "groups")
    for kind, days, seed in product(kinds, (250, 1000), range(100, 100 + panels)):
        prices, truth = with_known_peers(stocks, days, kind, seed)
        peers = find_peers(prices, splits="keep")
        said = have_real_peers(peers.panel, peers.panel.positions(prices.columns))
        alone = np.isin(prices.columns, peers.alone)
        found.append(pd.DataFrame({"kind": kind, "truth": truth, "said": said, "alone": alone}))
    every = pd.concat(found)
    with_peer = every[every["truth"]]
    invented = every[~every["truth"]].groupby("kind")["said"].mean()
    return {
        f"{INVENTED}: independent noise": invented["noise"],
        f"{INVENTED}: a market alone": invented["market"],
        f"{INVENTED}: beside one true pair": invented["pair"],
        MISSED: 1 - with_peer["said"].mean(),
        ALONE: with_peer["alone"].mean(),
    }


def error_rows() -> list[Row]:
    rates = pd.DataFrame({str(size): error_rates(size, max(5, 300 // size)) for size in SIZES})
    return [Row(str(error), row.to_dict(), None, ".0%") for error, row in rates.iterrows()]
