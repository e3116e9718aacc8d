"""How result objects show themselves, in Jupyter and in a terminal."""

from abc import ABC, abstractmethod
from html import escape
from typing import ClassVar

import pandas as pd


class Result(ABC):
    """A result that displays as a sentence or two above a table.

    Subclasses are declared ``@dataclass(frozen=True, eq=False, repr=False)``.
    """

    #: Format specifications by table column, such as ``{"share": ".1%"}``.
    formats: ClassVar[dict[str, str]] = {}

    @abstractmethod
    def headline(self) -> str:
        """What was found, in plain words."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The main figures."""

    def formatted_table(self) -> pd.DataFrame:
        """The table with its numbers rounded into text."""
        table = self.table()
        shown = table.astype(object)
        for position, column in enumerate(table.columns):
            values = table.iloc[:, position]
            default = ".3f" if values.dtype.kind == "f" else ""
            spec = self.formats.get(column, default)
            shown.isetitem(position, [_as_text(value, spec) for value in values])
        return shown

    def __repr__(self) -> str:
        table = self.formatted_table()
        if table.empty:
            return self.headline()
        return self.headline() + "\n" + table.to_string(max_rows=60)

    def _repr_html_(self) -> str:
        table = self.formatted_table()
        rows = ""
        if not table.empty:
            with pd.option_context("display.max_colwidth", None):
                rows = table.to_html(max_rows=60, border=0)
        headline = escape(self.headline()).replace("\n", "<br>")
        # The two classes keep MathJax from reading a user's "$" as the start of a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{headline}</p>{rows}</div>'


def _as_text(value: object, spec: str) -> str:
    if pd.isna(value):
        return "-"
    return format(value, spec)
