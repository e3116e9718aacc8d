"""What a cell's source says, found without running it."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable

#: An item's heading in Markdown. The title is without the points.
HEADING = re.compile(r"^#{1,2} +(.+?)(?: *\([\d.]+ points?\))? *$", re.MULTILINE)
MAGIC = re.compile(r"^([ \t]*)(?:%time(?:it)? +|[%!]+[A-Za-z].*)", re.MULTILINE)
SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def statements(source: str) -> list[ast.stmt]:
    """The cell's top-level statements without its magics, or none if it is not Python."""
    for code in (source, MAGIC.sub(r"\1pass; ", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(code).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return []


def names_set(nodes: Iterable[ast.AST]) -> frozenset[str]:
    """The global names that the statements assign, define or import."""
    found, waiting = set(), list(nodes)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found.add(node.name)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
        elif not isinstance(node, SCOPES):
            waiting.extend(ast.iter_child_nodes(node))
    return frozenset(found)


def blanks(source: str) -> frozenset[str]:
    """The names whose statement still has a ``...`` to fill in."""
    return names_set(
        statement
        for statement in statements(source)
        if any(getattr(node, "value", None) is ... for node in ast.walk(statement))
    )


def without(source: str, names: Collection[str]) -> str:
    """The cell less the statements that set any of the names."""
    return "\n".join(ast.unparse(s) for s in statements(source) if names_set([s]).isdisjoint(names))


def canonical(source: str) -> str:
    """The cell without its comments and layout. One that is not Python stays as it is."""
    return "\n".join(map(ast.unparse, statements(source))) or source.strip()


def imports(source: str) -> list[str]:
    """Every import statement in the cell, however deep."""
    nodes = (node for statement in statements(source) for node in ast.walk(statement))
    return [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def text_assigned(source: str, name: str) -> str:
    """The text that the cell gives to a name. If that cannot be told, the cell as it is."""
    for statement in reversed(statements(source)):
        value = getattr(statement, "value", None)
        if name in names_set([statement]) and isinstance(value, ast.Constant):
            return "" if value.value is ... else str(value.value).strip()
    return source.strip()
