"""A control that redraws one picture."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from typing import Any

import ipywidgets
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

DPI = 96


def slider_figure(
    draw: Callable[[Any, Any], object],
    options: Iterable[Any] | Mapping[str, Any],
    *,
    description: str,
    value: Any = None,
    size: tuple[float, float] = (7, 4),
    widths: Sequence[float] = (1,),
) -> ipywidgets.VBox:
    """A slider above a picture that ``draw(ax, value)`` makes for the slider's value.

    The ``children`` of the box that is returned are the slider and the image.

    Parameters
    ----------
    draw : function
        Gets empty axes (an array of them if there are several panels) and the value. The same
        value must give the same picture, because pictures are remembered.
    options : iterable, or mapping from the text shown to the value
    description : str
        The slider's label.
    value : optional
        Where the slider starts; the first option if not given.
    size : (width, height) in inches
    widths : the relative width of each panel
    """
    choices = list(options.items()) if isinstance(options, Mapping) else list(options)
    slider = ipywidgets.SelectionSlider(
        options=choices,
        description=description,
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "100%"},
    )
    if value is not None:
        slider.value = value
    image = ipywidgets.Image(format="png", layout={"max_width": "100%", "width": f"{size[0]}in"})
    # The layout is worked out once: that is half the cost of a picture, and the axes hold still.
    places: list[Any] = []

    @lru_cache(maxsize=128)
    def picture(position: int) -> bytes:
        figure = Figure(size, DPI)
        figure.set_layout_engine("none" if places else "constrained")
        with rc_context({"axes.titley": 1}):  # a title that places itself is slower
            draw(figure.subplots(1, len(widths), width_ratios=widths), slider.value)
        for ax, place in zip(figure.axes, places, strict=False):
            ax.set_position(place)
        png = BytesIO()
        FigureCanvasAgg(figure).print_png(png, pil_kwargs={"compress_level": 1})
        if not places:
            places.extend(ax.get_position(original=True) for ax in figure.axes)
        return png.getvalue()

    def redraw(_change: object = None) -> None:
        with _short_lived():
            image.value = picture(slider.index)

    slider.observe(redraw, "value")
    redraw()
    return ipywidgets.VBox([slider, image])


@contextmanager
def _short_lived() -> Iterator[None]:
    """Collect a figure's many objects once, while they are young.

    Collections during the drawing would age them, and about every twentieth picture would bring
    on a sweep of the whole kernel, which stalls the slider for a fifth of a second.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.collect(0)
            gc.enable()
