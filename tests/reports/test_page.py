import base64
import subprocess
import sys

import matplotlib.pyplot as plt
import pandas as pd
from bs4 import BeautifulSoup

from course_utils.reports import Picture, Section, write_page

TEXT = '"><b onclick="x()">{{ 1 + 1 }}</b> & co'


def test_text_stays_text_wherever_it_stands_and_pictures_are_inside(tmp_path):
    table = pd.DataFrame({TEXT: [TEXT], "n": [float("nan")]}, pd.Index([TEXT], name="who"))
    blocks = [TEXT, table, (TEXT,), Picture(plt.subplots(figsize=(1, 1))[1], TEXT)]
    write_page(tmp_path / "page.html", TEXT, [Section(TEXT, blocks)], subtitle=TEXT)
    page = BeautifulSoup((tmp_path / "page.html").read_bytes(), "html.parser")
    assert not page.select("b, script, link, [href], [onclick]")
    assert {tag.text for tag in page.select("title, h1, h2, p, li, figcaption")} == {TEXT}
    assert [tag.text for tag in page.select("th, td")] == ["who", TEXT, "n", TEXT, TEXT, ""]
    assert page.img["alt"] == TEXT
    png = base64.b64decode(page.img["src"].removeprefix("data:image/png;base64,"))
    assert png.startswith(b"\x89PNG")
    assert plt.get_fignums() == []


def test_a_template_renders_without_loading_pandas_or_matplotlib():
    code = (
        "import sys; from course_utils.reports.rendering import render; "
        "print(render('base.html')); print(*sys.modules)"
    )
    page, modules = subprocess.check_output([sys.executable, "-c", code], text=True).split(
        "</html>"
    )
    assert "border-collapse" in BeautifulSoup(page, "html.parser").style.text
    assert not {"matplotlib", "pandas"} & set(modules.split())
