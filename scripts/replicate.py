"""Run Man and Chan's studies over many seeds, and write docs/replication.md with its figure.

python -m scripts.replicate [--workbook PredictorData2019.xlsx]
"""

import argparse
from pathlib import Path

from course_utils.base.arguments import check_int
from course_utils.base.errors import InputError
from course_utils.data import load_goyal_welch

from .replication.page import write_page
from .replication.trials import run_trials


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m scripts.replicate", description=__doc__)
    parser.add_argument("--workbook", type=Path, help="without it, the S&P 500 study is left out")
    parser.add_argument("--seeds", type=int, default=20, help="seeds 0 to SEEDS - 1 are run")
    parser.add_argument("--jobs", type=int, default=1, help="processes; the page is the same")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent.parent / "docs")
    given = parser.parse_args(arguments)
    try:
        workbook = load_goyal_welch(given.workbook) if given.workbook else None
        trials = run_trials(check_int(given.seeds, "--seeds"), workbook, given.jobs)
        print(f"Wrote {write_page(trials, given.docs)}")
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
