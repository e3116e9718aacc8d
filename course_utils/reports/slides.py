"""A deck of slides from a lesson that has been run: one HTML file that loads nothing."""

import ast
import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from .markdown import to_html
from .rendering import render

#: The characters in a line, the lines that a slide holds, and the lines that a picture takes.
LINE = 90
ROOM = 17
PICTURE = 11
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
#: A slider with more positions than this is shown as one picture.
MAX_POSITIONS = 100
BLANK = re.compile(r"^[^#\n]*(= |: |return )\.\.\.(?![.\w])", re.MULTILINE)


@dataclass
class Slide:
    heading: Markup
    parts: list[Markup] = field(default_factory=list)
    lines: float = 0


def draw_sliders(values: Iterable[object]) -> dict[str, str]:
    """In the lesson's kernel: HTML with every picture of each ``slider_figure``, by widget id."""
    from ipywidgets import Image, SelectionSlider, VBox

    drawn = {}
    for value in values:
        match value:
            case VBox(children=[SelectionSlider() as slider, Image() as image]):
                if len(slider.options) > MAX_POSITIONS:
                    continue
                start = slider.index
                frames = []
                for position in range(len(slider.options)):
                    slider.index = position
                    frames.append((slider.label, base64.b64encode(image.value).decode()))
                about = {"description": slider.description, "start": start, "frames": frames}
                drawn[value.model_id] = render("slider.html", **about)
    return drawn


def deck(notebook: NotebookNode, folder: Path, name: str, sliders: dict[str, str]) -> str:
    """Each heading starts a slide, and what does not fit goes on under the same heading."""
    widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    widgets = dict(widgets)
    for model, html in sliders.items():
        widgets[model] = {"state": {"outputs": [{"data": {"text/html": html}}]}}
    slides = [Slide(Markup())]
    for is_heading, part, lines in _parts(notebook, folder, widgets):
        if is_heading:
            slides.append(Slide(part))
            continue
        if slides[-1].parts and slides[-1].lines + lines > ROOM:
            slides.append(Slide(slides[-1].heading))
        slides[-1].parts.append(part)
        slides[-1].lines += lines
    slides = [slide for slide in slides if slide.heading or slide.parts]
    title = next((slide.heading.striptags() for slide in slides if slide.heading), name)
    script = Markup(render("slides.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render("slides.html", title=title, slides=slides, script=script, script_hash=digest)


def _parts(
    notebook: NotebookNode, folder: Path, widgets: dict[str, Any]
) -> Iterator[tuple[bool, Markup, float]]:
    """Whether each part is a heading, its HTML, and its height in lines."""
    for cell in notebook.cells:
        if cell.metadata.get("slideshow", {}).get("slide_type") in ("skip", "notes"):
            continue
        if cell.cell_type == "markdown":
            for is_heading, text in _blocks(cell.source):
                part = to_html(text, cell.get("attachments"), folder, trusted=True)
                if is_heading:
                    part = Markup(re.sub(r"^<h\d>|</h\d>$", "", part.strip()))
                yield is_heading, part, _height(part)
        elif cell.cell_type == "code" and not _only_imports(cell.source):
            shown = Markup().join(_output(output, widgets) for output in cell.outputs)
            code = Markup('<pre class="code">{}</pre>').format(cell.source)
            if BLANK.search(cell.source):
                if "def " in cell.source:  # a function to finish is part of its question
                    yield False, code, _height(code)
            elif "<img" in shown:
                alt = Markup('alt="{}"').format(cell.metadata.get("alt", "A figure"))
                shown = shown.replace(Markup('alt="A figure"'), alt)
                folded = Markup("<details><summary>Code</summary>{}</details>").format(code)
                yield False, shown + folded, _height(shown)
            else:
                yield False, code + shown, _height(code + shown)


def _blocks(source: str) -> Iterator[tuple[bool, str]]:
    """Cut Markdown at headings and between paragraphs. A lead-in stays with what it leads to."""
    lines = source.split("\n")
    blocks = []
    for token in MarkdownIt("js-default").parse(source):
        if token.level == 0 and token.map:
            blocks.append((token.map[0], token.type == "heading_open"))
    blocks.append((len(lines), True))  # the end of the cell cuts as a heading does

    text = ""
    for (start, is_heading), (end, heading_follows) in pairwise(blocks):
        text += "\n".join(lines[start:end]) + "\n"
        in_formula = text.count("$$") % 2 == 1
        in_details = text.count("<details") > text.count("</details")
        goes_on = in_formula or in_details or text.rstrip().endswith(":")
        if is_heading or heading_follows or not goes_on:
            yield is_heading, text
            text = ""


def _only_imports(source: str) -> bool:
    with suppress(SyntaxError):  # it has an IPython magic
        return all(isinstance(line, ast.Import | ast.ImportFrom) for line in ast.parse(source).body)
    return False


def _output(output: Any, widgets: dict[str, Any]) -> Markup:
    data = output.get("data", {})
    if WIDGET_VIEW in data:
        return _widget(data[WIDGET_VIEW]["model_id"], widgets)
    if 'class="slider-still"' in data.get("text/html", ""):  # the slider itself comes just before
        return Markup()
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return to_html("![A figure](attachment:figure)", {"figure": {kind: data[kind]}})
    if "image/svg+xml" in data:
        encoded = base64.b64encode(data["image/svg+xml"].encode()).decode()
        return to_html(f"![A figure](data:image/svg+xml;base64,{encoded})")
    if "text/html" in data:
        return Markup(data["text/html"])
    for kind in ("text/markdown", "text/latex"):
        if data.get(kind):
            return to_html(data[kind], trusted=True)
    text = output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
    if output.get("name") == "stderr" or not text.strip():
        return Markup()
    return Markup('<pre class="output">{}</pre>').format(strip_ansi(text))


def _widget(model: str, widgets: dict[str, Any]) -> Markup:
    """What a widget shows before its controls are moved."""
    widget = widgets.get(model.removeprefix("IPY_MODEL_"), {})
    state = widget.get("state", {})
    outputs = list(state.get("outputs", []))
    if widget.get("model_name") == "ImageModel":
        outputs += [{"data": {"image/png": part["data"]}} for part in widget.get("buffers", [])]
    parts = [_output(output, widgets) for output in outputs]
    parts += [_widget(child, widgets) for child in state.get("children", [])]
    return Markup().join(parts)


def _height(part: Markup) -> float:
    """An estimate. The page shrinks any slide that turns out too tall."""
    code = sum(block.count("\n") + 2 for block in re.findall(r"(?s)<pre.*?</pre>", part))
    rest = Markup(re.sub(r"(?s)<(pre|table|style).*?</\1>", "", part))
    blocks = len(re.findall(r"<(p|li|tr)\b", part)) + 2 * part.count('display="block"')
    pictures = part.count("<img") - part.count("<img hidden")
    return PICTURE * pictures + 0.8 * code + blocks + len(rest.striptags()) / LINE
