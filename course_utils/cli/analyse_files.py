"""What the analysis commands read, print and write."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import typer

from .. import data, reports
from ..base.errors import InputError
from ..base.saving import write_csv
from ..base.validation.periods import first_and_last
from ..base.words import name
from ..data.readers.labels import find
from .analyse_options import READ_PRICES
from .wording import flag_of, with_flags

#: How the label files of the three commands begin.
_OUR_LABELS = (b"date,regime_with_hindsight,", b"ticker,group,", b"feature,cluster,")
#: The options that settle a doubt in any file. The other reading options are for the prices alone.
EVERY_FILE = ("date_order", "decimal", "encoding")

Contents = TypeVar("Contents")


def chosen_prices(
    file: Path | None,
    options: Mapping[str, Any],
    bundled: Callable[[], pd.DataFrame],
    has_side_files: bool,
) -> tuple[pd.DataFrame, str]:
    """The prices that a command's options ask for, and where they are from."""
    first, last = first_and_last(options["start"], options["end"])
    tickers = []
    for given in options["tickers"] or ():
        tickers += [ticker.strip() for ticker in given.split(",")]
    reading = {key: options[key] for key in READ_PRICES if options[key] not in (None, [])}
    unused = set(reading)
    if has_side_files:
        unused -= set(EVERY_FILE)
    if file is not None:
        if tickers and not file.exists():
            raise InputError(f"There is no file at {file}. Separate tickers with commas: A,B,C.")
        if len(reading.get("column", ())) == 1:
            reading["column"] = reading["column"][0]
        prices = data.read_prices(file, **reading)
        if tickers:
            labels = list(prices.columns)
            wanted = dict.fromkeys(find(ticker, labels, "ticker") for ticker in tickers if ticker)
            prices = prices.iloc[:, list(wanted)].dropna(how="all")
        origin = file.resolve().name
    elif unused:
        raise InputError(f"{flag_of(min(unused))} is for reading a file. Name one.")
    elif tickers:
        prices = data.download_prices(" ".join(tickers), first, last)
        origin = "Yahoo Finance"
    else:
        prices = bundled()
        origin = "the bundled data"
    if prices.loc[first:last].empty:
        span = f"{name(prices.index[0])} to {name(prices.index[-1])}"
        raise InputError(f"No prices lie between --start and --end. They run from {span}.")
    return prices.loc[first:last], origin


def read_side_file(read: Callable[..., Contents], options: Mapping[str, Any]) -> Contents:
    """A file beside the prices may be saved another way, so it gets only the options it needs."""
    given: dict[str, Any] = {}
    while True:
        try:
            return read(**given)
        except data.AmbiguousInput as error:
            if error.argument not in EVERY_FILE:
                raise InputError(f"{error.cause} Save a copy that leaves no choice.") from None
            if error.argument in given or options[error.argument] is None:
                raise
            given[error.argument] = options[error.argument]


def five_years_before(end: str | None) -> pd.Timestamp:
    """The start of the five years that end on ``end``, or today."""
    _, last = first_and_last(None, end)
    if last is None:
        last = pd.Timestamp.now()
    return last - pd.DateOffset(years=5)


def check_outputs(options: Mapping[str, Any], *inputs: Path | None) -> None:
    """Refuse, before any work is done, to write over anything but an earlier result."""
    for kind, endings in {"labels": [".csv"], "report": [".html", ".htm"]}.items():
        flag = f"--{kind}"
        output = options[kind]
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
    labels = options["labels"]
    if labels and labels.exists() and labels.stat().st_size:
        with labels.open("rb") as existing:
            if not existing.read(100).removeprefix(b"\xef\xbb\xbf").startswith(_OUR_LABELS):
                raise InputError(
                    f"--labels would overwrite {labels}, which holds something else. "
                    "Choose another name."
                )


def deliver(
    title: str,
    origin: str,
    summary: Sequence[object],
    verdict: str,
    labels: pd.DataFrame,
    page: Callable[[], "list[reports.Section]"],
    options: Mapping[str, Any],
) -> None:
    """Print the summary, and write the labels and the page if the options ask for them."""

    def worded(text: str) -> str:
        # The report has the tables that the library points to as attributes.
        text = re.sub(r"\bsee \.(left_out|jumps)\b", "listed in the report", text)
        return with_flags(text, options)

    paragraphs = [worded(str(part)) for part in summary]
    _say("\n\n".join([f"{title} (from {origin})", *paragraphs]))
    path = options["labels"]
    if path:
        write_csv(labels, path)
        _say(f"Wrote {path}")
    report = options["report"]
    if report:
        import matplotlib

        matplotlib.use("Agg")
        subtitle = f"From {origin}.\n{verdict}".strip()
        reports.write_page(report, title, page(), subtitle=subtitle, reword=worded)
        _say(f"Wrote {report}")


def _say(text: str) -> None:
    """Print text from a file without its control codes, in whatever the terminal can show."""
    encoding = sys.stdout.encoding or "utf-8"
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)
    typer.echo(text.encode(encoding, "replace").decode(encoding))


def optional(test: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a test that a report can do without, or why there is none."""
    try:
        return test(*arguments)
    except InputError as error:
        return f"Not tested: {error}"
