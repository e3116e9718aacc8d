"""What the slider relies on in Python's garbage collector."""

import gc
import weakref

import pytest

from course_utils.widgets.redraw import slider_figure


def test_a_figure_is_freed_by_one_collection_of_young_objects():
    figures, collections = [], []

    def draw(ax, value):
        figures.append(weakref.ref(ax.figure))
        ax.plot([0, value])
        collections.clear()

    def note(phase, about):
        if phase == "start":
            collections.append(about["generation"])

    slider, _ = slider_figure(draw, range(3), description="n").children
    gc.callbacks.append(note)
    try:
        slider.index = 1
    finally:
        gc.callbacks.remove(note)
    assert collections == [0]
    assert figures[1]() is None


@pytest.mark.parametrize("enabled", [True, False])
def test_the_collector_is_left_as_it_was_even_if_drawing_fails(enabled):
    if not enabled:
        gc.disable()
    try:
        with pytest.raises(ZeroDivisionError):
            slider_figure(lambda ax, value: 1 / value, [0], description="n")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()
