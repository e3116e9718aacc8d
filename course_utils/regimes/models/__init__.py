"""The regime methods, a file each."""

from .hmm import HiddenMarkovModel
from .jump import JumpModel
from .kmeans import KMeansModel
from .method import RegimeMethod
from .student import StudentHMM

#: The values of ``method=`` and ``--method``.
METHODS: dict[str, type[RegimeMethod]] = {
    "student": StudentHMM,
    "kmeans": KMeansModel,
    "hmm": HiddenMarkovModel,
    "jump": JumpModel,
}
DEFAULT = "student"
