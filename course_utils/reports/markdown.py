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
#: Macros can expand without end.
_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_MATHML_ATTRIBUTE = re.compile(
    "display|displaystyle|scriptlevel|math(variant|color|size)|accent(under)?|fence|form|stretchy"
    "|separator|largeop|movablelimits|(min|max)size|[lr]space|linethickness|notation|width"
    "|(column|row)(align|lines|spacing)"
)


def to_html(
    text: str, attachments: Any = None, folder: Path | None = None, *, trusted: bool = False
) -> Markup:
    """Render a notebook's Markdown. Unless it is ``trusted``, HTML and links in it stay text.

    Pictures come from a cell's ``attachments``, from the text itself, or from files in ``folder``.
    """
    pictures = pasted_pictures(attachments)

    def set_aside(found: re.Match[str]) -> str:
        pictures[name := f"picture-{len(pictures)}"] = found[0]
        return f"attachment:{name}"

    text = _PICTURE.sub(set_aside, text)
    if len(text) > MAX_TEXT:
        text = f"{text[:MAX_TEXT]}\n\n[text cut short]"
    env = {"pictures": pictures, "folder": folder, "room": MAX_PICTURES}
    return Markup(_parser(trusted).render(text, env))


def pasted_pictures(attachments: Any) -> dict[str, str]:
    """The sound pictures among a cell's attachments, as ``data:`` addresses by their name."""
    pictures = {}
    for name, bundle in attachments.items() if isinstance(attachments, Mapping) else ():
        for mimetype, content in bundle.items() if isinstance(bundle, Mapping) else ():
            encoded = "".join(map(str, content)) if isinstance(content, list) else str(content)
            if _PICTURE.fullmatch(address := f"data:{mimetype};base64,{''.join(encoded.split())}"):
                pictures[name] = address
    return pictures


@lru_cache(maxsize=1024)
def _formula(latex: str, display_mode: bool = True) -> str:
    """MathML, or the source if it cannot be read. The converter's own text is not escaped."""
    if len(latex) <= MAX_FORMULA and not _DEFINITION.search(latex):
        with suppress(Exception):  # its errors have no common base
            aligned = re.sub(r"\{(aligned|eqnarray\*?)\}", "{align*}", latex)
            bare = re.sub(r"\\(begin|end)\{equation\*?\}", "", aligned)
            math = convert_to_element(bare, display="block" if display_mode else "inline")
            for node in math.iter():
                node.text = node.text and html.unescape(node.text)
                node.attrib = {k: v for k, v in node.items() if _MATHML_ATTRIBUTE.fullmatch(k)}
            return tostring(math, encoding="unicode", short_empty_elements=False)
    return f"<code>{html.escape(latex)}</code>"


def _picture(address: str, label: str, env: dict[str, Any]) -> str:
    name = unquote(address)
    picture = env["pictures"].get(name.removeprefix("attachment:")) or _read(name, env["folder"])
    if not picture or len(picture) > env["room"]:
        why = "too large" if picture else "not in the notebook or its folder"
        return html.escape(f"[picture {why}: {name[:200]}]")
    env["room"] -= len(picture)
    return f'<img alt="{html.escape(label or "A picture")}" src="{picture}">'


def _read(name: str, folder: Path | None) -> str:
    """A picture file inside ``folder``, as a ``data:`` address."""
    with suppress(OSError, ValueError):
        if folder and (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            start = f"data:{mimetypes.guess_type(path.name)[0]};base64,"
            if _PICTURE.fullmatch(f"{start}="):
                with path.open("rb") as file:
                    return start + base64.b64encode(file.read(MAX_PICTURES)).decode()
    return ""


def _harmless_tag(state: Any, silent: bool) -> bool:
    """The HTML that people use for what Markdown lacks: breaks, indices and sized pictures."""
    span = state.src, state.pos, state.posMax
    found = _IMAGE_TAG.match(*span) or _PLAIN_TAG.match(*span)
    if found and not silent:
        if found.re is _IMAGE_TAG:
            state.push("image", "img", 0).attrSet("src", found[1])
        else:
            state.push("html_inline", "", 0).content = found[0]
    state.pos = found.end() if found else state.pos
    return bool(found)


@cache
def _parser(trusted: bool) -> MarkdownIt:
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
    return parser if trusted else parser.disable(["link", "autolink"])
