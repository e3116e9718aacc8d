"""What to tell a student about their own cells, from their text and their errors."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from . import syntax

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True)
class Error:
    """An error that stopped a cell. ``line`` is the last line of the notebook that led to it."""

    name: str
    message: str
    line: str
    traceback: str

    @property
    def undefined(self) -> str:
        """The name that was not defined, if that is the error."""
        found = re.match(r"name '(\w+)' is not defined", self.message)
        if found:
            return found[1]
        return ""


@dataclass(frozen=True)
class SkippedLine:
    """A statement that cannot work in marking. ``names`` lists what it would have set."""

    line: str
    reason: str
    names: str

    def explain(self) -> str:
        """What the student is told."""
        return f"`{self.line}` was skipped: it {self.reason}."


def advise(error: Error, set_later: Collection[str]) -> str:
    """The error in a sentence, and how to mend it. ``set_later`` are the names of later cells."""
    if error.name == "FormError":
        return error.message
    where = "The cell"
    if error.line:
        where = f"`{error.line[:200]}`"
    name = error.undefined
    if name:
        if name in set_later:
            return f"{where} uses {name} before the cell that sets it. Move that cell up."
        advice = f"{where} uses {name}, which is not defined."
        as_a_value = rf"(^\w+ *=|['\"] *:) *[\[{{(]? *{name} *($|[,#\]}})])"
        if re.search(as_a_value, error.line):
            return f'{advice} If you meant it as text, put it in quotes: "{name}".'
        return f"{advice} Check its spelling, and that a cell above sets it."
    if error.name == "EOFError":
        return f"{where} asks for input, but nobody types during marking. Write the value instead."
    if error.name in SYNTAX_ERRORS:
        if re.search(r"\d *% *($|[#,)\]}])", error.line):
            return f"{where} is not Python. Write a percentage as a fraction: 0.45 for 45%."
        return f"{where} is not Python: {error.message}."
    return f"{where} stopped with {error.name}: {error.message[:300]}".removesuffix(": ")


def slips(source: str, asked: Collection[str]) -> Iterator[str]:
    """Slips that show in the text of an answer which lost points. ``asked`` are its names."""
    for statement in syntax.statements(source):
        if syntax.names_set([statement]).isdisjoint(asked):
            continue
        nodes = list(ast.walk(statement))
        if re.search(r" \^ 2\b", ast.unparse(statement)):
            yield "In Python ^ is not a power. Write **."
        for node in nodes:
            if isinstance(node, ast.For) and isinstance(node.body[-1], ast.Return):
                yield "The return is inside the loop, so the loop runs only once."
        if isinstance(statement, ast.FunctionDef):
            used = {node.id for node in nodes if isinstance(node, ast.Name)}
            arguments = statement.args.args
            required = arguments[: len(arguments) - len(statement.args.defaults)]
            unused = [argument.arg for argument in required if argument.arg not in used]
            if unused and not syntax.blanks(ast.unparse(statement)):
                yield f"{statement.name} never uses its argument {' or '.join(unused)}."
