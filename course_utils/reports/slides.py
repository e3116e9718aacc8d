"""A deck of slides from a lesson that has been run: one HTML file that loads nothing."""

import base64
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from .lesson_text import (
    BLANK,
    is_answer_box,
    solution_markdown,
    without_imports,
    without_running_instructions,
)
from .markdown import to_html
from .rendering import render

#: The characters in a line, the lines that a slide holds, and the lines that a picture takes.
LINE = 90
ROOM = 17
PICTURE = 11
#: Text this short, in lines, gets no slide to itself: it stays with what it speaks of.
SHORT = 4
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
PREDICTION = "**Predict"
FIRST_CHOICE = "- **a.**"
PRACTICE = re.compile(r"(Practice|Exercise)\b")
HEADING = re.compile(r"(?s)<h(\d)>(.*)</h\1>")


@dataclass
class Slide:
    """A slide. Its ``title`` is its section's, and its ``subtitle`` is any heading below that."""

    title: Markup = Markup()
    subtitle: Markup = Markup()
    parts: list[Markup] = field(default_factory=list)
    lines: float = 0


class Layout:
    """Deals the parts of a lesson out to slides."""

    def __init__(self) -> None:
        self.slides = [Slide()]
        #: The subtitle to go back to once a practice question has been answered.
        self._topic = Markup()

    def heading(self, level: int, text: Markup) -> None:
        """Start a slide. A section with no text of its own shares its first subsection's."""
        last = self.slides[-1]
        if level <= 2:
            self._topic = Markup()
            self.slides.append(Slide(text))
            return
        if not PRACTICE.match(text):
            self._topic = text
        if not last.parts and not last.subtitle:
            last.subtitle = text
        else:
            self.slides.append(Slide(last.title, text))

    def add(self, part: Markup) -> None:
        """Put a part on the last slide or, if that is full, on a new one."""
        height = _height(part)
        used = self.slides[-1].lines
        is_short = min(used, height) <= SHORT
        room = ROOM + SHORT if is_short else ROOM
        if used + height > room:
            self.end_slide()
        self.slides[-1].parts.append(part)
        self.slides[-1].lines += height

    def answer(self, part: Markup) -> None:
        """Put an answer beside its question, however full the slide is, and end the slide."""
        self.slides[-1].parts.append(part)
        self.slides.append(Slide(self.slides[-1].title, self._topic))

    def end_slide(self) -> None:
        """Keep what comes next off the last slide."""
        last = self.slides[-1]
        if last.parts:
            self.slides.append(Slide(last.title, last.subtitle))

    def finished(self) -> list[Slide]:
        """The slides, without those that would only repeat a heading."""
        slides = [Slide()]
        for slide in self.slides:
            if slide.parts or slide.title != slides[-1].title:
                slides.append(slide)
        return slides[1:]


def lay_out(notebook: NotebookNode, folder: Path) -> list[Slide]:
    """The slides of a lesson that has been run. A prediction or a slider ends its slide."""
    widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    layout = Layout()
    for cell in notebook.cells:
        if cell.metadata.get("slideshow", {}).get("slide_type") in ("skip", "notes"):
            continue
        if cell.cell_type == "markdown":
            _add_text(layout, cell, folder)
        elif cell.cell_type == "code":
            _add_code(layout, cell, widgets)
    return layout.finished()


def deck(notebook: NotebookNode, folder: Path, name: str) -> str:
    """The HTML of a lesson's deck. Pictures that its text names are read from ``folder``."""
    slides = lay_out(notebook, folder)
    title = next((slide.title.striptags() for slide in slides if slide.title), name)
    script = Markup(render("slides.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render("slides.html", title=title, slides=slides, script=script, script_hash=digest)


def _add_text(layout: Layout, cell: NotebookNode, folder: Path) -> None:
    for is_heading, text in _blocks(without_running_instructions(cell.source)):
        part = to_html(text, cell.get("attachments"), folder, trusted=True)
        heading = HEADING.search(part)
        if is_heading and heading:
            layout.heading(int(heading[1]), Markup(heading[2]))
            continue
        layout.add(part)
        if PREDICTION in text:
            layout.end_slide()


def _add_code(layout: Layout, cell: NotebookNode, widgets: dict[str, Any]) -> None:
    source = without_imports(cell.source)
    code = Markup()
    if source and not is_answer_box(source):
        code = Markup('<pre class="code">{}</pre>').format(source)
    outputs = [_output(output, widgets) for output in cell.outputs]
    shown = Markup().join(outputs)

    if "solution" in cell.metadata:
        solution = to_html(solution_markdown(cell.metadata.solution))
        folded = Markup('<details class="answer"><summary>Answer</summary>{}</details>')
        layout.answer(code + folded.format(solution))
    elif not code:
        return
    elif BLANK.search(source):
        layout.add(code)
    elif "<img" in shown or (shown and _height(code) > ROOM):
        alt = Markup('alt="{}"').format(cell.metadata.get("alt", "A figure"))
        parts = [part.replace(Markup('alt="A figure"'), alt) for part in outputs if part]
        parts[-1] += Markup("<details><summary>Code</summary>{}</details>").format(code)
        for part in parts:
            layout.add(part)
        if 'class="slider"' in shown:
            layout.end_slide()
    else:
        layout.add(code + shown)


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
        has_choices = end < len(lines) and lines[end].startswith(FIRST_CHOICE)
        goes_on = in_formula or in_details or has_choices or text.rstrip().endswith(":")
        if is_heading or heading_follows or not goes_on:
            yield is_heading, text
            text = ""


def _output(output: Any, widgets: dict[str, Any]) -> Markup:
    data = output.get("data", {})
    if WIDGET_VIEW in data:
        return _widget(data[WIDGET_VIEW]["model_id"], widgets)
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
    part = Markup(re.sub(r"(?s)<details><summary>Code.*", "", part))  # it is folded
    code = sum(block.count("\n") + 2 for block in re.findall(r"(?s)<pre.*?</pre>", part))
    rest = Markup(re.sub(r"(?s)<(pre|table|style).*?</\1>", "", part))
    blocks = len(re.findall(r"<(p|li|tr)\b", part)) + 2 * part.count('display="block"')
    pictures = part.count("<img") - part.count("<img hidden")
    return PICTURE * pictures + 0.8 * code + blocks + len(rest.striptags()) / LINE
