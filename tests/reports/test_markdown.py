import base64
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.reports import markdown
from course_utils.reports.markdown import to_html
from tests.reports.samples import PICTURE, PNG


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$a_1 * b_2 * c$", "<msub><mi>b</mi><mn>2</mn></msub>"),
        ("$ a < b $", "<mo>&lt;</mo>"),
        ("so $$x^2$$ here", 'display="block"'),
        (r"$\displaystyle \sqrt{9}$", "<msqrt>"),
        ("$$\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}$$", "</mtr><mtr>"),
        ("\\begin{align}\na &= 1 \\\\\nb &= 2\n\\end{align}", "</mtr><mtr>"),
        ("\\begin{equation}\n\\frac{1}{2}\n\\end{equation}", "<mfrac>"),
        ("from $5 to $10", "from $5 to $10"),
        ("`$x$`", "<code>$x$</code>"),
        ("$x^{$", "<code>x^{</code>"),
        (r"$\def\a{\a\a}\a$", "<code>"),
        ("|a|b|\n|-|-|\n|1|2|", "<td>2</td>"),
        ("x<sub>1</sub><br>y", "x<sub>1</sub><br>y"),
        ("![](https://example.invalid/a.png)", "https://example.invalid/a.png]"),
    ],
)
def test_what_people_write_is_shown(text, shown):
    assert shown in to_html(text)


@pytest.mark.parametrize(
    "text",
    [
        "![](attachment:a%20b.png)",
        '<img width=300 src="attachment:a b.png">',
        f"![](data:image/png;base64,{PNG})",
        "![](photo.png)",
    ],
)
@pytest.mark.parametrize("trusted", [False, True])
def test_a_picture_is_put_inside_the_page(text, trusted, tmp_path):
    (tmp_path / "photo.png").write_bytes(base64.b64decode(PNG))
    shown = to_html(text, {"a b.png": PICTURE}, tmp_path, trusted=trusted)
    assert f'src="data:image/png;base64,{PNG}"' in shown


def test_only_pictures_inside_the_folder_are_read(tmp_path):
    (folder := tmp_path / "work").mkdir()
    for file in (tmp_path / "other.png", folder / "grading.json"):
        file.write_text("private")
    text = f"![](../other.png) ![]({tmp_path}/other.png) ![](grading.json) ![](%00)"
    assert "<img" not in to_html(text, None, folder)


def test_size_is_bounded_and_a_long_picture_is_not_cut(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_PICTURES", 500_000)
    shown = to_html(f"![](data:image/png;base64,{'A' * 200_000})" * 3 + "x " * 60_000)
    assert shown.count("<img") == 2 and "too large" in shown and "cut short" in shown


PIECES = [
    *("$", "$$", "\n\n", "`", "{", "}", '"', ">", "<", "&lt;", "&#x3C;", " onload=x ", "</div>"),
    *("<script>", r"$\text{<script>}$", r"$\href{javascript:x}{a}$", r"$\style{top:0}{a}$"),
    *(r"\text{", r"\color{", r"$\class{a}{b}$", "[a](javascript:x)", "<https://example.invalid>"),
    *("![", "](attachment:a)", "](attachment:b)", "<img src='attachment:a' onload=x>", "```"),
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_no_text_becomes_a_script_a_link_or_a_request(pieces):
    def check(tag, attributes):
        assert re.fullmatch("p|pre|code|span|div|img|br|blockquote|m[a-z]+", tag) and tag != "meta"
        for name, value in attributes:
            assert not name.startswith(("on", "href", "style"))
            assert name != "src" or value == f"data:image/png;base64,{PNG}"

    parser = HTMLParser()
    parser.handle_starttag = check
    parser.feed(to_html("".join(pieces), {"a": PICTURE, "b": {"image/png": '" onload="x'}}))
