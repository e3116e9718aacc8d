"""The regime methods, a file each."""

from typing import Literal, TypeAlias

from .adapter import OnlineModel
from .averaged import AveragedHMM
from .hmm import HiddenMarkovModel
from .jump import JumpModel
from .kmeans import KMeansModel
from .method import RegimeMethod
from .student import StudentHMM

MethodName: TypeAlias = Literal["averaged", "student", "kmeans", "hmm", "jump"]
Method: TypeAlias = MethodName | OnlineModel

#: The values of ``method=`` and ``--method``.
METHODS: dict[str, type[RegimeMethod]] = {
    "averaged": AveragedHMM,
    "student": StudentHMM,
    "kmeans": KMeansModel,
    "hmm": HiddenMarkovModel,
    "jump": JumpModel,
}
DEFAULT: MethodName = "averaged"
