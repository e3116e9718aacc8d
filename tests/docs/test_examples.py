"""The Python blocks of today's pages and of each release's, and the docstrings' examples."""

import doctest
import inspect
import re
import textwrap
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = sorted(ROOT.glob("tests/docs/released/*/*.md"))

BLOCK = re.compile(r"^ *```(?:python|py)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
#: What is written for nbgrader, a lab's cell or a setting, is a fragment. It need only compile.
FRAGMENT = re.compile(r"^(### BEGIN |c\.[A-Z])", re.MULTILINE)


def blocks(text):
    """Each block's code, after empty lines that keep its line numbers those of the page."""
    return [
        "\n" * text.count("\n", 0, found.start(1)) + textwrap.dedent(found[1])
        for found in BLOCK.finditer(text)
    ]


def run(text, file):
    """Run a page's blocks in order, as one script."""
    scope = {"__name__": "__main__"}
    for block in blocks(text):
        code = compile(block, file, "exec")
        if not FRAGMENT.search(block):
            exec(code, scope)
    return scope


def code_lines(page):
    code = "".join(blocks(page.read_text(encoding="utf-8")))
    return [line for line in code.splitlines() if line.strip()]


def is_within(lines, other_lines):
    """Whether the lines are all among the others, in the same order."""
    remaining = iter(other_lines)
    return all(line in remaining for line in lines)


def pages_with_examples():
    """Today's pages, and each released page whose code no later page runs."""
    pages = {page: code_lines(page) for page in PAGES}
    for page in reversed(RELEASED):
        lines = code_lines(page)
        if not any(is_within(lines, other_lines) for other_lines in pages.values()):
            pages[page] = lines
    return [page.relative_to(ROOT).as_posix() for page, lines in pages.items() if lines]


def modules_with_examples():
    return [
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for file in sorted(ROOT.glob("course_utils/**/*.py"))
        if re.search(r"^ *>>> ", file.read_text(encoding="utf-8"), re.MULTILINE)
    ]


@pytest.mark.parametrize("page", pages_with_examples())
def test_a_pages_examples_run(page, prepare_folder):
    text = (ROOT / page).read_text(encoding="utf-8")
    prepare_folder("".join(blocks(text)))
    run(text, str(ROOT / page))


@pytest.mark.parametrize("name", modules_with_examples())
def test_docstring_examples_give_what_they_show(name, scratch):
    module = import_module(name)
    source = Path(module.__file__).read_text(encoding="utf-8")
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted) == (0, len(re.findall(r"^ *>>> ", source, re.MULTILINE)))


@pytest.mark.parametrize(
    "package", ["", ".clustering", ".data", ".regimes", ".peers", ".features", ".features.studies"]
)
def test_every_public_function_and_class_has_an_example(package):
    module = import_module(f"course_utils{package}")
    public = {name: getattr(module, name) for name in module.__all__}
    defined = {
        name: value
        for name, value in public.items()
        if inspect.isfunction(value) or inspect.isclass(value)
    }
    assert defined
    assert [name for name, value in defined.items() if ">>> " not in (value.__doc__ or "")] == []


def test_blocks_share_their_names_and_only_fragments_are_left_out():
    page = "```python\na = 1\n```\n- Then\n  ```python\n  b = a + 1\n  ```\n```sh\nls\n```\n"
    fragments = "```python\nc.Exchange.root = 1\n```\n```python\n### BEGIN SOLUTION\nb = 3\n```\n"
    assert run(page + fragments, "page.md")["b"] == 2
    with pytest.raises(NameError) as error:
        run(page + "```python\nunknown\n```\n", "page.md")
    assert error.traceback[-1].lineno + 1 == 12


def test_the_scans_find_the_examples():
    assert "README.md" in pages_with_examples()
    assert RELEASED and modules_with_examples()
