"""Which failures come from the computer and not from the answer, and what skipping one undoes.

A top-level statement is skipped if it needs a module, a plotting backend, a file or the network
that is not here. Whatever it would have set is then removed, so that an older value cannot stand
in for it. A statement that needs one of those names is skipped in its turn.
"""

import ast
import dis
import re
import subprocess
import traceback
from collections.abc import Iterator, Mapping
from types import ModuleType

from IPython.core.error import UsageError

from ..notebook import syntax

#: The functions in which matplotlib and pandas refuse a backend, with errors of several types.
BACKEND_FUNCTIONS = ("switch_backend", "validate_backend", "_load_backend")
#: Methods that change the list, dictionary, set or model on which they are called.
CHANGING_METHODS = (
    *("add", "append", "clear", "discard", "extend", "fill", "fit", "insert", "pop", "remove"),
    *("setdefault", "sort", "update"),
)
#: A magic that fails is skipped, except for those that run the student's own code.
OTHER_MAGIC = re.compile(r"%(?!(time|timeit|prun|run)\b)")
NO_MAGIC = "uses a magic command that does not work here"
NO_BACKEND = "needs a plotting backend that marking does not have"
INSTALLS = re.compile(r"\b(pip3?|conda|mamba|micromamba|apt|apt-get|brew)\b.* install\b")


class Unavailable(Exception):
    """A line asks for something that marking does not offer. The message says what."""


def reason_to_skip(statement: ast.stmt, error: BaseException) -> str:
    """Why a statement that raised this cannot work here, or "" if the fault is its own.

    Libraries wrap such errors in their own, so the errors that led to this one count too.
    """
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while isinstance(cause, Exception) and cause not in seen:
        reason = _direct_reason(cause)
        if reason:
            return reason
        seen.append(cause)
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, Exception) and OTHER_MAGIC.match(as_typed(statement)):
        return NO_MAGIC
    return ""


def _direct_reason(error: Exception) -> str:
    functions = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, Unavailable):
        return str(error)
    if any(name in BACKEND_FUNCTIONS for name in functions):
        return NO_BACKEND
    if isinstance(error, UsageError):
        return NO_MAGIC
    if isinstance(error, ModuleNotFoundError):
        return "imports a module that is not installed"
    if isinstance(error, ImportError):
        return "imports something that the installed module does not have"
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "needs a file or folder that is not here"
    if isinstance(error, FileExistsError):
        return "makes a file or folder that is already there"
    if isinstance(error, BlockingIOError):  # too many processes, which is the notebook's doing
        return ""
    if isinstance(error, OSError):
        return "needs a file or a network connection that cannot be reached"
    if isinstance(error, subprocess.CalledProcessError):
        return "runs a program that failed here"
    return ""


def one_import_each(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements with ``import a, b`` as two, so that one bad name does not cost the other."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                yield ast.copy_location(ast.Import([alias]), statement)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                single = ast.ImportFrom(statement.module, [alias], statement.level)
                yield ast.copy_location(single, statement)
        else:
            yield statement


def as_typed(statement: ast.stmt) -> str:
    """The statement's first line, with a magic or a shell command as the student wrote it."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic"), [*words])):
            return "%" + _join_constants(words)
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(), attr="system"), [*words])):
            return "!" + _join_constants(words)
    return ast.unparse(statement).partition("\n")[0]


def _join_constants(words: list[ast.expr]) -> str:
    texts = [str(word.value) for word in words if isinstance(word, ast.Constant)]
    return " ".join(texts).strip()


def names_left_unfinished(
    statement: ast.stmt, error: BaseException, scope: Mapping[str, object]
) -> set[str]:
    """The names that a skipped statement would have set, or whose values it would have changed."""
    names = set(syntax.names_set([statement]))
    for name in _changed_in_place(statement):
        if not isinstance(scope.get(name), ModuleType):  # plt.rcParams[...] = ... leaves plt sound
            names.add(name)
    # The statement may have stopped in a function of the student's that sets global names.
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is scope:
            instructions = dis.get_instructions(frame.f_code)
            names.update(each.argval for each in instructions if each.opname == "STORE_GLOBAL")
    # The code after %time is text to Python.
    for timed in syntax.statements(as_typed(statement)):
        names.update(syntax.names_set([timed]))
    return names


def _changed_in_place(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield from _root_name(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            has_inplace = any(keyword.arg == "inplace" for keyword in node.keywords)
            if has_inplace or node.func.attr in CHANGING_METHODS:
                yield from _root_name(node.func)


def _root_name(node: ast.expr) -> Iterator[str]:
    """The ``table`` of ``table.loc["a"]``, if the expression starts from a name."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
