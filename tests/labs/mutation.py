"""Rewrite an answer by machine: small slips that may change its result, and styles that cannot."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Gt],
}
OPPOSITES = {"min": "max", "argmin": "argmax", "idxmax": "idxmin", "sum": "mean", "std": "var"}
OPPOSITES |= {other: one for one, other in OPPOSITES.items()} | {"head": "tail"}
#: The labs' names for a date that splits a history, and for a count of rows.
DATES = {"start", "test_start"}
WINDOWS = {"window", "horizon", "warm_up", "step", "min_overlap", "n", "k"}


def changed(node, **fields):
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def off_by_one(node):
    return [ast.BinOp(node, sign(), ast.Constant(1)) for sign in (ast.Add, ast.Sub)]


def date_slips(node):
    """A date a day off, a window a row off or fixed, and a period cut short."""
    code = ast.unparse(node)
    names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
    versions = []
    if not isinstance(getattr(node, "ctx", None), ast.Load):
        return
    if code in DATES:
        versions = [f"{code} + pd.offsets.BDay()", f"{code} - pd.offsets.BDay()"]
    elif code in WINDOWS:
        versions = [f"{code} + 1", f"{code} - 1", "20", "21"]
    elif isinstance(node, ast.Subscript) and names & DATES:
        versions = [f"{code}[1:]", f"{code}[:-1]", f"{code}[-252:]"]
    for version in versions:
        yield ast.parse(version, mode="eval").body


def slips(node):
    """Off by one (an axis too), an operator, a sign, the order of arguments, a step left out."""
    yield from date_slips(node)
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int() | float()):
            yield from off_by_one(node)
        case ast.Slice():
            for end in ("lower", "upper"):
                bounds = off_by_one(getattr(node, end)) if getattr(node, end) else [ast.Constant(1)]
                yield from (changed(node, **{end: bound}) for bound in bounds)
        case ast.BinOp():
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(node.op), ()))
            yield changed(node, left=node.right, right=node.left)
        case ast.Compare(ops=[operator]):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(operator), ()))
        case ast.UnaryOp():
            yield node.operand
        case ast.Assign():
            yield changed(node, value=ast.UnaryOp(ast.USub(), node.value))
        case ast.Name(id=name) if name in OPPOSITES:
            yield changed(node, id=OPPOSITES[name])
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
        case ast.Call():
            for at in range(len(node.args) - 1):
                swapped = [*node.args[:at], node.args[at + 1], node.args[at], *node.args[at + 2 :]]
                yield changed(node, args=swapped)
            for keyword in node.keywords:
                yield changed(node, keywords=[k for k in node.keywords if k is not keyword])
            if isinstance(node.func, ast.Attribute):
                yield node.func.value
                if not node.args and not node.keywords:
                    yield changed(node, keywords=[ast.keyword("axis", ast.Constant(1))])


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    """Each version of an answer cell with one slip in its solution, and the slip."""
    inside, lines = False, set()
    for number, line in enumerate(source.splitlines(), 1):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        lines |= {number} if inside else set()
    for position, node in enumerate(ast.walk(ast.parse(source))):
        for slip in slips(node) if getattr(node, "lineno", 0) in lines else ():
            tree = ast.parse(source)
            Replace(list(ast.walk(tree))[position], deepcopy(slip)).visit(tree)
            slip = ast.unparse(ast.fix_missing_locations(slip))
            yield f"{ast.unparse(node)} -> {slip}", ast.unparse(ast.fix_missing_locations(tree))


def restyled(source):
    """Versions of a cell that defines one function, with the same results."""
    (function,) = (tree := ast.parse(source)).body
    name, plain = function.name, ast.unparse(tree)
    yield "a partial", f"import functools\n{plain}\n{name} = functools.partial({name})"
    yield "a decorator", f"{DECORATOR}@logged\n{plain}"
    yield "a helper", plain.replace(name, "helper") + f"\n{name} = lambda *given: helper(*given)"
    yield "noisy", plain.replace("\n", f"\n    {NOISE}\n", 1)
    function.args.args.append(ast.arg("verbose"))
    function.args.defaults.append(ast.Constant(False))
    own = {argument.arg for argument in function.args.args}
    own |= {
        n.id
        for n in ast.walk(tree)
        if isinstance(getattr(n, "ctx", None), ast.Store) and hasattr(n, "id")
    }
    for node in ast.walk(tree):
        for field in ("id", "arg"):
            if isinstance(node, ast.Name | ast.arg) and getattr(node, field, None) in own:
                setattr(node, field, f"my_{getattr(node, field)}")
    yield "other names and an option", ast.unparse(tree)


NOISE = "import logging, warnings; print('here'); warnings.warn('hm'); logging.warning('here')"
DECORATOR = """import functools
def logged(function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        return function(*args, **kwargs)
    return call
"""
