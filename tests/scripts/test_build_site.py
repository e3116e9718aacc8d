"""The API reference, built by Sphinx and compared with the source's own lists."""

import ast
import shutil

import pytest

pytest.importorskip("myst_nb")

from sphinx.util.inventory import InventoryFile

from scripts import build_site


def declared(root):
    """Public names by module, read from the files without importing them."""
    public = {}
    for file in root.glob("course_utils/**/*.py*"):
        module = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if file.suffix == ".pyi":
            imports = [n for n in ast.parse(file.read_bytes()).body if hasattr(n, "names")]
            public[module] = {alias.name for node in imports for alias in node.names}
        elif file.suffix == ".py" and file.parent.name in ("plots", "widgets"):
            defined = {getattr(node, "name", "_") for node in ast.parse(file.read_bytes()).body}
            public[module] = {name for name in defined if not name.startswith("_")}
    return public


def test_the_reference_is_given_exactly_the_public_names(root):
    from course_utils import exercises

    expected = declared(root) | {"course_utils.exercises": set(exercises.__all__)}
    found = {module: set(names) for module, names in build_site.public_names().items()}
    top = expected.pop("course_utils")
    assert found.pop("course_utils") == top - set().union(*expected.values())
    assert found == {module: names for module, names in expected.items() if names}


@pytest.mark.slow
def test_sphinx_documents_each_of_them_without_a_warning(root, tmp_path):
    docs = tmp_path / "source" / "docs"
    shutil.copytree(root / "docs", docs, ignore=shutil.ignore_patterns("*.md"))
    (docs / "index.rst").write_text("API\n===\n\n" + "".join(build_site.api_pages().values()))
    assert build_site.render(docs.parent, tmp_path / "site") == 0
    with (tmp_path / "site" / "objects.inv").open("rb") as stream:
        inventory = InventoryFile.load(stream, "", lambda _, page: page)
    documented = {name for names in inventory.values() for name in names}
    for module, names in build_site.public_names().items():
        assert {f"{module}.{name}" for name in names} <= documented
