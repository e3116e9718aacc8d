"""One HTML file with its style and pictures inside, in which all text stays text."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..base.results import Result
from ..base.saving import write_text
from .rendering import render

_DOTS_PER_INCH = 144
_PIXELS_PER_INCH = 96
_FIGURES = re.compile(r"([-+\d.,%\s]|(?<=\d)e)*")


@dataclass(frozen=True)
class Picture:
    """A figure, or any axes of it, and a caption. Rendering closes the figure.

    Examples
    --------
    >>> figure = Figure()
    >>> lines = figure.subplots().plot([1, 3, 2])
    >>> Picture(figure, "Prices rose, and then fell.").caption
    'Prices rose, and then fell.'
    """

    figure: Figure | Axes
    caption: str


#: A string is a paragraph. A table shows its index if that has a name. A result shows its
#: headline and its table. A tuple of strings is a bulleted list.
Block: TypeAlias = str | pd.DataFrame | Result | Picture | tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it.

    A block is a paragraph, a tuple of strings for a list, a table, a result or a ``Picture``.

    Examples
    --------
    >>> section = Section("The answer", ["Keep two features:", ("size", "beta")])
    >>> len(section.blocks)
    2
    """

    heading: str
    blocks: Sequence[Block]


def write_page(
    path: str | Path,
    title: str,
    sections: Sequence[Section],
    *,
    subtitle: str = "",
    reword: Callable[[str], str] = str,
) -> None:
    """Write HTML that loads nothing from anywhere else. ``reword`` edits each paragraph.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder) / "report.html"
    ...     write_page(path, "My study", [Section("The answer", ["Keep a < b."])])
    ...     "Keep a &lt; b." in path.read_text(encoding="utf-8")
    True
    """
    shown = []
    for section in sections:
        parts = []
        for block in section.blocks:
            parts.extend(_parts(block))
        shown.append((section.heading, parts))
    html = render("page.html", title=title, subtitle=subtitle, sections=shown, reword=reword)
    write_text(html, Path(path).expanduser())


def _parts(block: Block) -> list[dict[str, Any]]:
    match block:
        case Result():
            return [*_parts(block.headline()), _table(block.formatted_table(), index=True)]
        case pd.DataFrame():
            return [_table(block, index=any(block.index.names))]
        case Picture():
            return [_picture(block)]
        case tuple():
            return [{"kind": "items", "lines": block}]
    return [{"kind": "text", "text": block}]


def _table(table: pd.DataFrame, index: bool) -> dict[str, Any]:
    if index:
        labels = [label or "" for label in table.index.names]
        table = table.reset_index(names=labels, allow_duplicates=True)
    rows = []
    for row in table.itertuples(index=False, name=None):
        rows.append([_cell(value) for value in row])
    numeric = [all(map(_FIGURES.fullmatch, column)) for column in zip(*rows, strict=True)]
    return {"kind": "table", "header": list(table.columns), "rows": rows, "numeric": numeric}


def _cell(value: object) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(value)


def _picture(picture: Picture) -> dict[str, Any]:
    figure = picture.figure.figure
    assert isinstance(figure, Figure)
    plt.close(figure)
    png = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes here, and whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.set_dpi(_DOTS_PER_INCH)  # savefig would draw the figure twice
        FigureCanvasAgg(figure).print_png(png, metadata={"Software": None})
    return {
        "kind": "picture",
        "png": base64.b64encode(png.getvalue()).decode(),
        "width": round(figure.get_figwidth() * _PIXELS_PER_INCH),
        "caption": picture.caption,
    }
