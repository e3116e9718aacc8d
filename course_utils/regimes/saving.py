"""The JSON file of a ``RegimeModel``.

Format 2 holds the settings, the fitted parameters, the fitted history with its probabilities, and
the history as updated since. Format 1 held only the settings and the fitted history.
"""

import json
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.saving import write_text
from ..base.versions import check_format_version
from ..base.words import name
from .find import fit_history
from .history import PriceHistory, read_history
from .recipe import FittedRecipe, Recipe
from .result import Regimes

KIND = "course_utils.RegimeModel"
VERSION = 2
SETTINGS = ("k", "method", "window", "penalty", "random_state")


@dataclass(frozen=True)
class ModelState:
    """All that a fitted model knows: its fit, the fitted dates' regimes, and its latest prices."""

    fitted: FittedRecipe
    regimes: Regimes
    history: PriceHistory


def write_state(state: ModelState, path: Path) -> None:
    """Write the file, all of it or none."""
    recipe = state.regimes.recipe
    if not isinstance(recipe.method, str):
        raise InputError("A method of your own cannot be saved as JSON. Use pickle.")
    saved = {
        "format": f"{KIND} {VERSION}",
        "settings": {setting: getattr(recipe, setting) for setting in SETTINGS},
        "parameters": state.fitted.model.get_parameters(),
        "mean": state.fitted.mean.tolist(),
        "spread": state.fitted.spread.tolist(),
        "order": state.fitted.order.tolist(),
        "fitted": _history_as_json(state.regimes.history),
        "probabilities": state.regimes.probabilities.to_numpy().tolist(),
        "latest": _history_as_json(state.history),
    }
    write_text(json.dumps(saved), path)


def read_state(path: Path) -> ModelState:
    """The model in a file of any format so far."""
    not_a_model = f"{name(str(path))} is not a saved RegimeModel"
    try:
        saved = json.loads(path.read_bytes())
        version = int(saved["format"].removeprefix(f"{KIND} "))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{not_a_model}: {error}") from None
    check_format_version(version, VERSION, path)
    try:
        if version == 1:
            return _refitted(saved)
        return _restored(saved)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{not_a_model}, or is damaged: {error}") from None


def _refitted(saved: dict[str, Any]) -> ModelState:
    """Format 1 has no parameters, but its method and seed give the same fit again."""
    history = _history_from_json(saved)
    regimes, fitted = fit_history(history, Recipe.of(**saved["settings"], days=history.days))
    return ModelState(fitted, regimes, history)


def _restored(saved: dict[str, Any]) -> ModelState:
    history = _history_from_json(saved["fitted"])
    recipe = Recipe.of(**saved["settings"], days=history.days)
    fitted = FittedRecipe(
        model=copy(recipe.model).set_parameters(saved["parameters"]),
        mean=np.array(saved["mean"], dtype=float),
        spread=np.array(saved["spread"], dtype=float),
        order=np.array(saved["order"], dtype=int),
    )
    probabilities = np.array(saved["probabilities"], dtype=float)
    regimes = Regimes.of(probabilities, recipe, history, hindsight=True)
    weights = fitted.online_weights(recipe.rows(history))
    if weights.shape != probabilities.shape or not np.allclose(weights.sum(axis=1), 1):
        raise ValueError("its parameters do not give probabilities")
    return ModelState(fitted, regimes, _history_from_json(saved["latest"]))


def _history_as_json(history: PriceHistory) -> dict[str, Any]:
    return {
        "name": str(history.prices.name),
        "dates": history.prices.index.astype(str).tolist(),
        "prices": history.prices.tolist(),
        "features": history.features_given.to_dict("list"),
    }


def _history_from_json(saved: dict[str, Any]) -> PriceHistory:
    dates = pd.DatetimeIndex(saved["dates"])
    prices = pd.Series(saved["prices"], dates, name=saved["name"])
    if not saved["features"]:
        return read_history(prices)
    return read_history(prices, pd.DataFrame(saved["features"], dates))
