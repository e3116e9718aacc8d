"""Every ``random_state`` argument is read here."""

from typing import TypeAlias

import numpy as np

from .arguments import check_int

#: A whole number repeats a result, None gives a new one, and a generator is drawn from.
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


def check_seed(random_state: Seed) -> None:
    """Refuse what is not a seed, without drawing from it. This is for work that draws nothing."""
    is_generator = isinstance(random_state, np.random.RandomState | np.random.Generator)
    if random_state is not None and not is_generator:
        check_int(random_state, "random_state", least=0)


def as_generator(random_state: Seed) -> np.random.Generator:
    """A generator to draw from, or to spawn others from."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(as_seed(random_state))


def as_seed(random_state: Seed) -> int:
    """A whole number, for work that must draw the same numbers more than once."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return check_int(random_state, "random_state", least=0)
