"""Ungraded practice questions, a module a topic. A lesson has those of the topics it touches."""

from types import ModuleType, SimpleNamespace

from . import feature_importance, time_series
from .questions import Question


def _questions(*topics: ModuleType) -> SimpleNamespace:
    named = (pair for topic in topics for pair in vars(topic).items())
    return SimpleNamespace(**{name: q for name, q in named if isinstance(q, Question)})


lesson5 = _questions(feature_importance)
lesson6 = _questions(time_series)
