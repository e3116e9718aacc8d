"""A slider that works without a kernel, because every picture is drawn in advance."""

from base64 import b64encode

from IPython.display import display
from ipywidgets import VBox

from .rendering import render

#: A slider with more positions than this is shown as one picture.
MAX_POSITIONS = 100


def slider_html(box: VBox) -> str:
    """A ``slider_figure`` as HTML, which the script in ``slider.js`` brings to life."""
    slider, image = box.children
    start = slider.index
    positions = range(len(slider.options))
    if len(positions) > MAX_POSITIONS:
        positions = range(start, start + 1)
    frames = []
    for position in positions:
        slider.index = position
        frames.append((slider.label, b64encode(image.value).decode()))
    slider.index = start
    shown = positions.index(start)
    return render("slider.html", description=slider.description, start=shown, frames=frames)


def display_slider(box: VBox) -> None:
    """Show a ``slider_figure`` as HTML in place of its widget."""
    display({"text/html": slider_html(box)}, raw=True)
