import json
import os
import subprocess
import sys

from course_utils.cli.wording import COMPILING


def test_only_a_first_run_says_that_it_compiles_and_its_output_is_the_same(tmp_path):
    program = "from course_utils.cli import app; app()"
    command = [sys.executable, "-c", program, "regimes", "--json"]
    empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=empty_cache, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stderr == f"{COMPILING}\n{second.stderr}"
    assert json.loads(first.stdout) == json.loads(second.stdout)
