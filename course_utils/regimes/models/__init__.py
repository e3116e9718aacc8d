"""The regime methods, a file each."""

from .hmm import HiddenMarkovModel
from .jump import JumpModel
from .kmeans import KMeansModel
from .method import RegimeMethod

#: The values of ``method=`` and ``--method``.
METHODS: dict[str, type[RegimeMethod]] = {
    "kmeans": KMeansModel,
    "hmm": HiddenMarkovModel,
    "jump": JumpModel,
}
