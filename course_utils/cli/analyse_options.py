"""The options that the analysis commands share."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def option(metavar: str, text: str, *flags: str) -> Any:
    """An option with a placeholder and a line of help."""
    return typer.Option(*flags, metavar=metavar, help=text)


def with_options(options: dict[str, Any]) -> Callable[[Command], Command]:
    """Put these annotated options, each None by default, in the place of a command's ``**``."""

    def extend(command: Command) -> Command:
        own = signature(command)
        parameters = list(own.parameters.values())[:-1]
        for key, kind in options.items():
            parameters.append(Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=kind))
        command.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return command

    return extend


PriceFile = Annotated[
    Path | None,
    typer.Argument(metavar="FILE", help="CSV, xlsx or Parquet, or a folder with a file a ticker."),
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seeds every random choice.")]
Sheet = Annotated[str | None, option("NAME", "The sheet, in a workbook with several.")]
Encoding = Annotated[str | None, option("NAME", "Of a file that is not UTF-8, such as cp1252.")]
Text, Texts = str | None, list[str] | None

SELECTION = {
    "tickers": Annotated[
        Texts, option("A,B,C", "Download these from Yahoo or, with FILE, use only these columns.")
    ],
    "start": Annotated[Text, option("DATE", "The first day, as 2020, 2020-03 or 2020-03-31.")],
    "end": Annotated[Text, option("DATE", "The last day, included.")],
}
OUTPUTS = {
    "labels": Annotated[Path | None, option("FILE.csv", "Write the labels here.")],
    "report": Annotated[Path | None, option("FILE.html", "Write a page with the pictures here.")],
}
#: The arguments of ``read_features``, and then those of ``read_prices``, under their own names.
READ_TABLE = {
    "date_column": Annotated[Text, option("LABEL", "The column of dates.")],
    "date_order": Annotated[Text, option("dmy|mdy|ymd", "For dates that are all like 01/02/2024.")],
    "decimal": Annotated[Text, option(".|,", "For numbers that are all like 1,234.")],
    "sheet": Sheet,
    "encoding": Encoding,
}
READ_PRICES = READ_TABLE | {
    "column": Annotated[
        Texts, option("LABEL", "The price column. Repeat it to read several as tickers.")
    ],
    "ticker_column": Annotated[Text, option("LABEL", "The column of tickers, in a long table.")],
    "duplicates": Annotated[Text, option("first|last", "The price to keep if a date has several.")],
    "timezone": Annotated[
        Text, option("ZONE", "The exchange's, if the file's times are in another.")
    ],
}
