"""Each user's Jupyter server. It runs as that user, and first brings their lessons up to date."""

import os
import sys
import tempfile
from pathlib import Path

from ...base.errors import InputError
from ..student.materials import lessons
from ..student.working_folder import update_folder


def main() -> None:
    try:
        update_folder(lessons(), Path.cwd())
    except (InputError, OSError) as error:  # a full disk must not lock its owner out
        print(f"Could not copy the lessons: {error}", file=sys.stderr)
    # Kernels talk through sockets in this private folder. Their paths must be short.
    with tempfile.TemporaryDirectory(prefix="jupyter-") as runtime:
        os.environ["JUPYTER_RUNTIME_DIR"] = runtime

        from jupyterhub.singleuser import main as serve

        serve()


if __name__ == "__main__":
    main()
