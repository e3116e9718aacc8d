from course_utils.reports.sliders import slider_html
from course_utils.widgets.redraw import slider_figure


def test_each_position_is_drawn_once_and_remembered():
    drawn = []
    slider, _ = slider_figure(lambda ax, n: drawn.append(n), range(3), description="n").children
    for position in (1, 0, 1, 2):
        slider.index = position
    assert drawn == [0, 1, 2]


def test_slides_get_a_picture_and_a_label_for_each_position():
    box = slider_figure(lambda ax, n: ax.plot([0, n]), {"few": 1, "many": 9}, description="n")
    html = slider_html(box)
    assert "few" in html and "many" in html and html.count("<img") == 2
