"""A control that redraws one picture."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from io import BytesIO
from typing import Any

import ipywidgets
from IPython.display import display
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

DPI = 96
# A widget lives only as long as its kernel. Once that has gone or restarted, JupyterLab shows the
# still in its place. Viewers that drop styles do not run widgets either, so they too show it.
_STILL = """<style>
.slider-still, .jp-OutputArea-child:has(+ * .slider-still):not(:has({live})) {{display: none}}
.jp-OutputArea-child:not(:has({live})) + * .slider-still {{display: block}}
</style><div class="slider-still"><img src="data:image/png;base64,{png}" alt="{alt}">
<p><i>Run the cells down to this one to move the slider.</i></p></div>"""
_LIVE = ".widget-vbox:not(.jupyter-widgets-disconnected)"


class SliderBox(ipywidgets.VBox):
    """A slider and its picture, shown with a still of the picture that the notebook saves."""

    def _ipython_display_(self) -> None:
        slider, image = self.children
        label = f"{slider.description}: {slider.label}"
        png = b64encode(image.value).decode()
        display(self._repr_mimebundle_() | {"text/plain": label}, raw=True)
        alt = escape(f"The slider's picture at {label}")
        still = _STILL.format(png=png, alt=alt, live=_LIVE)
        display({"text/html": still, "image/png": png}, raw=True)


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

    Examples
    --------
    >>> box = slider_figure(lambda ax, n: ax.plot(range(n)), [2, 5], description="Points")
    >>> slider, image = box.children
    >>> slider.value
    2
    """
    if isinstance(options, Mapping):
        options = options.items()
    slider = ipywidgets.SelectionSlider(
        options=list(options),
        description=description,
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "100%"},
    )
    if value is not None:
        slider.value = value
    image = ipywidgets.Image(format="png", layout={"max_width": "100%", "width": f"{size[0]}in"})
    # The layout is worked out once: that is half the cost of a picture, and the axes hold still.
    places: list[Bbox] = []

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
        image.value = picture(slider.index)

    slider.observe(redraw, "value")
    redraw()
    return SliderBox([slider, image])
