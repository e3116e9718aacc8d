"""Run Man and Chan's studies over many seeds, and write docs/replication.md with its figure.

python -m scripts.replicate [--workbook PredictorData2019.xlsx] [--only SECTION]
"""

import argparse
from pathlib import Path

from course_utils.base.errors import InputError
from course_utils.base.validation.arguments import check_int
from course_utils.data import load_goyal_welch
from course_utils.features.studies import published

from .replication.page import rewrite_section, write_page
from .replication.trials import run_trials


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m scripts.replicate", description=__doc__)
    parser.add_argument("--workbook", type=Path, help="without it, the S&P 500 study is left out")
    parser.add_argument("--seeds", type=int, default=20, help="seeds 0 to SEEDS - 1 are run")
    parser.add_argument("--jobs", type=int, default=1, help="processes; the page is the same")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent.parent / "docs")
    parser.add_argument(
        "--only",
        choices=[*published.METRICS, "attributions"],
        default="",
        help="rewrite just this section, and not the summaries",
    )
    given = parser.parse_args(arguments)
    if given.only == "excess returns" and not given.workbook:
        parser.error("that study needs --workbook")
    try:
        workbook = load_goyal_welch(given.workbook) if given.workbook else None
        trials = run_trials(check_int(given.seeds, "--seeds"), workbook, given.jobs, given.only)
        if given.only:
            print(f"Wrote {rewrite_section(trials, given.seeds, given.docs)}")
        else:
            print(f"Wrote {write_page(trials, given.docs)}")
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
