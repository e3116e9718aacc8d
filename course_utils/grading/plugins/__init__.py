"""Everything that plugs into nbgrader or corrects it. Each has its test in tests/grading/plugins.

nbgrader_config.py names the three classes here, and :func:`..safeguards.install` applies
``patches``. Nothing else in grading imports this folder.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
