"""The one call by which nbgrader_config.py corrects nbgrader's commands and Formgrader."""

from traitlets.config import Config

from .plugins import marking_page
from .plugins.patches import patches
from .settings import MASTER_STEPS


def install(config: Config) -> None:
    """Check each master before it is released, and patch nbgrader in this process.

    The ``course`` commands need neither. They read the same file with
    ``Grading.patch_nbgrader`` turned off, and then nbgrader is left as it is.
    """
    generate = config.GenerateAssignment
    if isinstance(generate.preprocessors, list):
        generate.preprocessors = [*MASTER_STEPS, *generate.preprocessors]
    else:  # traitlets will add them to nbgrader's default list
        generate.preprocessors.prepend(list(MASTER_STEPS))
    marking_page.configure(config)
    if config.Grading.get("patch_nbgrader", True):
        for owner, name, replacement in patches(config):
            setattr(owner, name, replacement)
