"""Made-up notebook text: a student's working, and a short lesson."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

#: One pixel.
PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlE"
    "QVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PICTURE = {"image/png": PNG}
WORKING = r"""My **working**: $\bar x = \frac{12}{4}$

![my sum](attachment:sum.png)

<script>window.ran = true</script>"""
QUESTION = "from course_utils.practice import silhouette"


def write_lesson(folder):
    slider = "slider_figure(lambda ax, n: ax.plot(range(n)), [2, 3, 4], description='Points')"
    cells = [
        new_markdown_cell("# A lesson\n\n$$\\frac{1}{2}$$\n\n```\n# no heading\n```\n## Pictures"),
        new_code_cell("import matplotlib.pyplot as plt"),
        new_code_cell("from course_utils.widgets.redraw import slider_figure"),
        new_code_cell(slider),
        new_code_cell("plt.plot([3, 1]);", metadata={"alt": 'A "falling" line'}),
        new_code_cell("def half(x):\n    return ..."),
        new_code_cell("answer = ..."),
        new_markdown_cell("### Practice\n\nWhat is a? Fill it in, and run the cell."),
        new_code_cell(f"{QUESTION}\nanswer = ...\nsilhouette.a_of_six.check(answer)"),
        new_code_cell("skipped = 6", metadata={"slideshow": {"slide_type": "skip"}}),
        new_code_cell("print(f'<{6 * 7}>')"),
        new_markdown_cell("## Prose\n" + "".join(f"\nParagraph {n}.\n" for n in range(20))),
    ]
    nbformat.write(new_notebook(cells=cells), folder / "lesson.ipynb")
    return folder / "lesson.ipynb"
