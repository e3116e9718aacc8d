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
    """A figure, or any axes of it, and a caption. Rendering closes the figure."""

    figure: Figure | Axes
    caption: str


#: A string is a paragraph. A table shows its index if that has a name. A result shows its
#: headline and its table. A tuple of strings is a bulleted list.
Block: TypeAlias = str | pd.DataFrame | Result | Picture | tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it."""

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
    """Write HTML that loads nothing from anywhere else. ``reword`` edits each paragraph."""
    shown = [
        (section.heading, [part for block in section.blocks for part in _parts(block)])
        for section in sections
    ]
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
    rows = [[_cell(value) for value in row] for row in table.itertuples(index=False, name=None)]
    numeric = [all(map(_FIGURES.fullmatch, column)) for column in zip(*rows, strict=True)]
    return {"kind": "table", "header": list(table.columns), "rows": rows, "numeric": numeric}


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.6g}" if isinstance(value, float) else str(value)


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
