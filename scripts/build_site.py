"""Build the course site: ``python -m scripts.build_site [FOLDER]``.

Sphinx reads a scratch copy of the docs and the executed lessons, laid out as in the repository so
that the same links work in both. Nothing else is copied, so no link can publish a master.
"""

import inspect
import pkgutil
import shutil
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Annotated

import nbformat
import typer
from sphinx.cmd.build import build_main

import course_utils
from scripts.site_lessons import lesson_page

ROOT = Path(__file__).resolve().parents[1]
#: These list no names. What their modules define without an underscore is public.
OPEN_PACKAGES = ("course_utils.plots.", "course_utils.widgets.")
FRONT_DOOR = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url=docs/index.html">
<title>Clustering for regimes and peers</title>
<a href="docs/index.html">Clustering for regimes and peers</a>
"""


def public_names() -> dict[str, list[str]]:
    """The public names of each module that has any. A shortcut at the top is not repeated."""
    public = {}
    for _, name, is_package in pkgutil.walk_packages(course_utils.__path__, "course_utils."):
        if is_package:
            public[name] = getattr(import_module(name), "__all__", [])
        elif name.startswith(OPEN_PACKAGES):
            members = vars(import_module(name)).items()
            own = [key for key, value in members if getattr(value, "__module__", "") == name]
            public[name] = [key for key in own if not key.startswith("_")]
    below = set().union(*public.values())
    top = import_module("course_utils").__all__
    public["course_utils"] = [name for name in top if name not in below]
    return {module: names for module, names in sorted(public.items()) if names}


def api_pages() -> dict[str, str]:
    """A page of reStructuredText for each package, with a section for each of its modules."""
    pages: dict[str, str] = {}
    for module, names in public_names().items():
        package = ".".join(module.split(".")[:2])
        page = pages.get(package, f"{package}\n{'=' * len(package)}\n\n")
        if module != package:
            page += f"{module}\n{'-' * len(module)}\n\n"
        page += f".. automodule:: {module}\n\n"
        pages[package] = page + "".join(_directive(module, name) for name in names)
    return pages


def _directive(module: str, name: str) -> str:
    value = getattr(import_module(module), name)
    if inspect.ismodule(value):
        return f".. automodule:: {value.__name__}\n   :members:\n\n.. currentmodule:: {module}\n\n"
    if inspect.isclass(value):
        return f".. autoclass:: {name}\n   :members:\n\n"
    if callable(value):
        return f".. autofunction:: {name}\n\n"
    return f".. py:data:: {name}\n\n"


def gather(folder: Path) -> None:
    """Put everything that the site shows in ``folder``."""
    shutil.copytree(ROOT / "docs", folder / "docs")
    (folder / "docs" / "api").mkdir()
    for package, text in api_pages().items():
        file = folder / "docs" / "api" / f"{package.split('.')[-1]}.rst"
        file.write_text(text, encoding="utf-8")
    for page in ("README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / page, folder)
    shutil.copytree(ROOT / "notebooks" / "data", folder / "notebooks" / "data")
    (folder / "downloads").mkdir()
    for lesson in sorted((ROOT / "notebooks").glob("*.ipynb")):
        typer.echo(f"Running {lesson.name}")
        shutil.copy(lesson, folder / "downloads")
        nbformat.write(lesson_page(lesson), folder / "notebooks" / lesson.name)


def render(source: Path, site: Path) -> int:
    """Run Sphinx, for which a broken link or formula is an error. Return its exit status."""
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "html")
        options = ["--quiet", "--fail-on-warning", "--doctree-dir", f"{scratch}/doctrees"]
        status = build_main([*options, "--conf-dir", f"{source}/docs", str(source), str(built)])
        if built.exists():
            (built / "index.html").write_text(FRONT_DOOR, encoding="utf-8")
            shutil.copytree(built, site, dirs_exist_ok=True)
    return status


def main(folder: Annotated[Path, typer.Argument()] = ROOT / "build" / "site") -> None:
    """Build the site into FOLDER, over an earlier build."""
    if folder.exists() and any(folder.iterdir()) and not (folder / ".buildinfo").exists():
        raise typer.BadParameter(f"{folder} holds other files. Name a new or empty folder.")
    with tempfile.TemporaryDirectory() as source:
        gather(Path(source))
        status = render(Path(source), folder)
    typer.echo("Mend the faults above." if status else f"Open {folder / 'index.html'}")
    raise typer.Exit(status)


if __name__ == "__main__":
    typer.run(main)
