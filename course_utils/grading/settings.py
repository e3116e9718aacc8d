"""The settings and fixed limits of grading."""

from traitlets import Bool, Float, Integer, default
from traitlets.config import Configurable

from ..base.compute.threads import core_count

#: What may be handed in. A larger file is left out; a larger notebook is unreadable.
LARGEST_FILE = 200_000_000
LARGEST_SUBMISSION = 400_000_000
MAX_FILES = 1000
MAX_CELLS = 1000
MAX_SOURCE = 5_000_000

#: What a running submission may write, start and show.
SCRATCH_BYTES = 200_000_000
MAX_PROCESSES = 16
MAX_OUTPUT = 10_000_000

#: What is done to a master before nbgrader's own steps generate a lab from it.
MASTER_STEPS = (
    "course_utils.grading.notebook.preprocessors.CheckMarkers",
    "course_utils.grading.notebook.preprocessors.FillPoints",
    "course_utils.grading.notebook.preprocessors.ClearTraces",
)


class Grading(Configurable):
    """Set these in nbgrader_config.py, as in ``c.Grading.workers = 4``."""

    confine = Bool(True, help="Shut each submission in its own folder.").tag(config=True)
    workers = Integer(min=1, help="Submissions graded at once.").tag(config=True)
    cell_seconds = Float(min=0.1, help="Processor time for one cell.").tag(config=True)
    submission_seconds = Float(120, min=0.1, help="Processor time for all.").tag(config=True)
    memory_mb = Integer(2048, min=64, help="Memory beyond the loaded libraries.").tag(config=True)
    patch_nbgrader = Bool(True, help="Let safeguards.install correct nbgrader.").tag(config=True)

    @default("workers")
    def _cores(self) -> int:
        return min(core_count(), 16)

    @default("cell_seconds")
    def _nbgrader_timeout(self) -> float:
        timeout = self.config.Execute.get("timeout")
        if not timeout:
            timeout = self.config.ExecutePreprocessor.get("timeout")
        if timeout and float(timeout) > 0:
            return float(timeout)
        return 30.0
