"""What the analysis commands read, print and write."""

import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import typer

from .. import data
from ..base.errors import InputError
from ..base.periods import first_and_last
from ..base.saving import write_csv
from ..base.words import name
from ..data.readers.sheet import find
from .analyse_options import READING
from .analyse_runs import Findings
from .wording import with_flags

#: How the label files of the three commands begin.
_OUR_LABELS = (b"date,regime_with_hindsight,", b"ticker,group,", b"feature,cluster,")


def chosen_prices(
    options: Mapping[str, Any], bundled: Callable[[], pd.DataFrame]
) -> tuple[pd.DataFrame, str]:
    """The prices that a command's options ask for, and where they are from."""
    first, last = first_and_last(options["start"], options["end"])
    tickers = [t.strip() for given in options["tickers"] or () for t in given.split(",")]
    if options["file"] is not None:
        file, columns = Path(options["file"]), list(options["column"] or ())
        if tickers and not file.exists():
            raise InputError(f"There is no file at {file}. Separate tickers with commas: A,B,C.")
        column = columns[0] if len(columns) == 1 else columns or None
        prices = data.read_prices(file, column=column, **{key: options[key] for key in READING})
        if tickers:
            labels = list(prices.columns)
            wanted = dict.fromkeys(find(ticker, labels, "ticker") for ticker in tickers if ticker)
            prices = prices.iloc[:, list(wanted)].dropna(how="all")
        origin = file.resolve().name
    elif unused := [key for key in ("column", *READING) if options[key]]:
        raise InputError(f"--{unused[0].replace('_', '-')} is for reading a file. Name one.")
    elif tickers:
        prices, origin = data.download_prices(" ".join(tickers), first, last), "Yahoo Finance"
    else:
        prices, origin = bundled(), "the bundled data"
    if prices.loc[first:last].empty:
        span = f"{name(prices.index[0])} to {name(prices.index[-1])}"
        raise InputError(f"No prices lie between --start and --end. They run from {span}.")
    return prices.loc[first:last], origin


def five_years_before(end: str | None) -> pd.Timestamp:
    """The start of the five years that end on ``end``, or today."""
    return (first_and_last(None, end)[1] or pd.Timestamp.now()) - pd.DateOffset(years=5)


def check_outputs(labels: Path | None, report: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, to write over anything but an earlier result."""
    for flag, output, endings in [
        ("--labels", labels, [".csv"]),
        ("--report", report, [".html", ".htm"]),
    ]:
        if output is None:
            continue
        for given in (path.expanduser() for path in inputs if path):
            if not given.exists():
                continue
            if output.exists() and output.samefile(given):
                raise InputError(f"{flag} would overwrite the input, {given}. Choose another name.")
            if flag == "--labels" and output.resolve().parent == given.resolve():
                raise InputError(
                    f"--labels would land among the prices in {given}. Write it elsewhere."
                )
        if output.suffix.lower() not in endings or output.is_dir():
            raise InputError(
                f"{flag} takes the name of a {endings[0]} file to write, not {output}."
            )
    if labels is not None and labels.exists() and labels.stat().st_size:
        with labels.open("rb") as existing:
            if not existing.read(100).removeprefix(b"\xef\xbb\xbf").startswith(_OUR_LABELS):
                raise InputError(
                    f"--labels would overwrite {labels}, which holds something else. "
                    "Choose another name."
                )


def deliver(findings: Findings, title: str, origin: str, options: Mapping[str, Any]) -> None:
    """Print the summary and write the files that the options ask for."""

    def worded(text: str) -> str:
        # The report has the tables that the library points to as attributes.
        text = re.sub(r"\bsee \.(left_out|jumps)\b", "listed in the report", text)
        return with_flags(text, options)

    _say("\n\n".join([f"{title} (from {origin})", *map(worded, findings.summary)]))
    if labels := options["labels"]:
        write_csv(findings.labels, labels)
        _say(f"Wrote {labels}")
    if report := options["report"]:
        import matplotlib

        matplotlib.use("Agg")
        from ..reports.page import write_page

        subtitle = f"From {origin}.\n{findings.verdict}"
        write_page(report, title, findings.sections(), subtitle=subtitle, reword=worded)
        _say(f"Wrote {report}")


def _say(text: str) -> None:
    """Print text from a file without its control codes, in whatever the terminal can show."""
    encoding = sys.stdout.encoding or "utf-8"
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)
    typer.echo(text.encode(encoding, "replace").decode(encoding))
