"""What a cell's source says, found without running it."""

import ast
import re
import warnings
from collections import defaultdict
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
    found = set()
    waiting = list(nodes)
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


def names_set_in(sources: Iterable[str]) -> frozenset[str]:
    """The global names that these cells assign, define or import."""
    found: set[str] = set()
    for source in sources:
        found |= names_set(statements(source))
    return frozenset(found)


def names_read(nodes: Iterable[ast.AST]) -> frozenset[str]:
    """The global names that the statements read, inside their functions too."""
    found: set[str] = set()
    for statement in nodes:
        read = set()
        own = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                read.add(node.id)
            elif isinstance(node, ast.arg):
                own.add(node.arg)
            elif isinstance(node, ast.FunctionDef):
                own |= names_set(node.body)
        found |= read - own
    return frozenset(found)


def names_behind(names: Collection[str], sources: Iterable[str]) -> set[str]:
    """The names, and all those from which these cells work them out, however indirectly."""
    inputs: dict[str, set[str]] = defaultdict(set)
    for source in sources:
        for statement in statements(source):
            read = names_read([statement])
            for name in names_set([statement]):
                inputs[name] |= read
    found = set(names)
    waiting = list(names)
    while waiting:
        new = inputs[waiting.pop()] - found
        found |= new
        waiting += new
    return found


def blanks(source: str) -> frozenset[str]:
    """The names whose statement still has a ``...`` to fill in. ``x[..., 0]`` has none."""
    return names_set(statement for statement in statements(source) if _has_blank(statement))


def _has_blank(statement: ast.stmt) -> bool:
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Constant) and node.value is ...:
            return True
        if isinstance(node, ast.Subscript):
            waiting.append(node.value)
        else:
            waiting.extend(ast.iter_child_nodes(node))
    return False


def is_unwritten(text: str) -> bool:
    """Whether a written answer holds nothing but nbgrader's placeholder, spaces and dots."""
    return not re.sub(r"(?i)your answer here|[\s.…]", "", text)


def without(source: str, names: Collection[str]) -> str:
    """The cell less the statements that set any of the names."""
    kept = [each for each in statements(source) if names_set([each]).isdisjoint(names)]
    return "\n".join(map(ast.unparse, kept))


def canonical(source: str) -> str:
    """The cell without its comments and layout. One that is not Python stays as it is."""
    return "\n".join(map(ast.unparse, statements(source))) or source.strip()


def imports(source: str) -> list[str]:
    """Every import statement in the cell, however deep."""
    found = []
    for statement in statements(source):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import | ast.ImportFrom):
                found.append(ast.unparse(node))
    return found


def text_assigned(source: str, name: str) -> str:
    """The text that the cell gives to a name. If that cannot be told, the cell as it is."""
    for statement in reversed(statements(source)):
        value = getattr(statement, "value", None)
        if name in names_set([statement]) and isinstance(value, ast.Constant):
            if value.value is ...:
                return ""
            return str(value.value).strip()
    return source.strip()
