"""Markdown as HTML that needs no script and no network: formulas in MathML, pictures inside."""

import base64
import html
import mimetypes
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_TEXT = 100_000
MAX_FORMULA = 5_000
#: Characters of pictures in one text. A picture counts each time that it is shown.
MAX_PICTURES = 20_000_000

_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_PLAIN_TAG = re.compile(r"<br */?>|</?su[bp]>", re.IGNORECASE)
_IMAGE_TAG = re.compile(r"""<img\s[^<>]*?\bsrc=["']([^"'<>]+)["'][^<>]*>""", re.IGNORECASE)
#: A web address, without the punctuation of the sentence around it.
_ADDRESS = re.compile(r"""(https?://[^\s<>"]*[^\s<>"'.,;:!?)])""")
#: Macros can expand without end.
_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_MATHML_ATTRIBUTE = re.compile(
    "display|displaystyle|scriptlevel|math(variant|color|size)|accent(under)?|fence|form|stretchy"
    "|separator|largeop|movablelimits|(min|max)size|[lr]space|linethickness|notation|width"
    "|(column|row)(align|lines|spacing)"
)


def to_html(
    text: str,
    attachments: object = None,
    folder: Path | None = None,
    *,
    trusted: bool = False,
    links: bool = False,
) -> Markup:
    """Render a notebook's Markdown. Unless it is ``trusted``, HTML and links in it stay text.

    With ``links``, as in an instructor's comment, links work and HTML still stays text.
    Pictures come from a cell's ``attachments``, from the text itself, or from files in ``folder``.
    """
    pictures = pasted_pictures(attachments)

    def set_aside(found: re.Match[str]) -> str:
        name = f"picture-{len(pictures)}"
        pictures[name] = found[0]
        return f"attachment:{name}"

    text = _PICTURE.sub(set_aside, text)
    if len(text) > MAX_TEXT:
        text = f"{text[:MAX_TEXT]}\n\n[text cut short]"
    env = {"pictures": pictures, "folder": folder, "room": MAX_PICTURES}
    return Markup(_parser(trusted, links or trusted).render(text, env))


def pasted_pictures(attachments: object) -> dict[str, str]:
    """The sound pictures among a cell's attachments, as ``data:`` addresses by their name."""
    if not isinstance(attachments, Mapping):
        return {}
    pictures = {}
    for name, bundle in attachments.items():
        if not isinstance(bundle, Mapping):
            continue
        for mimetype, content in bundle.items():
            if isinstance(content, list):
                content = "".join(map(str, content))
            encoded = "".join(str(content).split())
            address = f"data:{mimetype};base64,{encoded}"
            if _PICTURE.fullmatch(address):
                pictures[name] = address
    return pictures


@lru_cache(maxsize=1024)
def _formula(latex: str, display_mode: bool = True) -> str:
    """MathML, or the source if it cannot be read. The converter's own text is not escaped."""
    if len(latex) <= MAX_FORMULA and not _DEFINITION.search(latex):
        with suppress(Exception):  # its errors have no common base
            aligned = re.sub(r"\{(aligned|eqnarray\*?)\}", "{align*}", latex)
            bare = re.sub(r"\\(begin|end)\{equation\*?\}", "", aligned)
            display = "block" if display_mode else "inline"
            math = convert_to_element(bare, display=display)
            for node in math.iter():
                if node.text:
                    node.text = html.unescape(node.text)
                node.attrib = {k: v for k, v in node.items() if _MATHML_ATTRIBUTE.fullmatch(k)}
            math.set("alttext", latex)
            return tostring(math, encoding="unicode", short_empty_elements=False)
    return f"<code>{html.escape(latex)}</code>"


def _picture(address: str, label: str, env: dict[str, Any]) -> str:
    name = unquote(address)
    picture = env["pictures"].get(name.removeprefix("attachment:")) or _read(name, env["folder"])
    if not picture:
        return html.escape(f"[picture not in the notebook or its folder: {name[:200]}]")
    if len(picture) > env["room"]:
        return html.escape(f"[picture too large: {name[:200]}]")
    env["room"] -= len(picture)
    return f'<img alt="{html.escape(label or "A picture")}" src="{picture}">'


def _read(name: str, folder: Path | None) -> str:
    """A picture file inside ``folder``, as a ``data:`` address."""
    if folder is None:
        return ""
    with suppress(OSError, ValueError):
        path = (folder / name).resolve()
        start = f"data:{mimetypes.guess_type(path.name)[0]};base64,"
        if path.is_relative_to(folder.resolve()) and _PICTURE.fullmatch(f"{start}="):
            with path.open("rb") as file:
                return start + base64.b64encode(file.read(MAX_PICTURES)).decode()
    return ""


def _harmless_tag(state: StateInline, silent: bool) -> bool:
    """The HTML that people use for what Markdown lacks: breaks, indices and sized pictures."""
    span = (state.src, state.pos, state.posMax)
    found = _IMAGE_TAG.match(*span) or _PLAIN_TAG.match(*span)
    if not found:
        return False
    if not silent:
        if found.re is _IMAGE_TAG:
            state.push("image", "img", 0).attrSet("src", found[1])
        else:
            state.push("html_inline", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _text_with_links(_: object, tokens: list[Token], index: int, *rest: object) -> str:
    """Text in which a web address is a link, as it is in Jupyter."""
    text = tokens[index].content
    depth = sum(token.nesting for token in tokens[:index] if token.tag == "a")
    if depth:
        return escapeHtml(text)
    pieces = _ADDRESS.split(text)  # text and addresses in turn
    rendered = escapeHtml(pieces[0])
    for address, after in zip(pieces[1::2], pieces[2::2], strict=True):
        rendered += f'<a href="{escapeHtml(address)}">{escapeHtml(address)}</a>{escapeHtml(after)}'
    return rendered


@cache
def _parser(trusted: bool, links: bool) -> MarkdownIt:
    def image(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        return _picture(tokens[index].attrGet("src"), tokens[index].content, env)

    def html_block(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        return _IMAGE_TAG.sub(lambda found: _picture(found[1], "", env), tokens[index].content)

    parser = MarkdownIt("js-default", {"html": trusted, "maxNesting": 20})
    parser.use(amsmath_plugin, renderer=_formula).use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # so "$5 or $10" is money
        double_inline=True,
        renderer=lambda latex, options: _formula(latex, options["display_mode"]),
    )
    parser.inline.ruler.before("autolink", "harmless_tag", _harmless_tag)
    parser.add_render_rule("image", image)
    parser.add_render_rule("html_block", html_block)
    if links:
        parser.add_render_rule("text", _text_with_links)
    else:
        parser.disable(["link", "autolink"])
    return parser
