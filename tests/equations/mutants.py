"""Copies of a function with one deliberate mistake each."""

import ast
import copy
import dataclasses
import inspect
import signal
import textwrap
from contextlib import contextmanager

import numpy as np

SIGNS = {ast.Add: ast.Sub, ast.Sub: ast.Add}
PRODUCTS = {ast.Mult: ast.Div, ast.Div: ast.Mult}
BOOKKEEPING = {"range", "reshape", "moveaxis", "swapaxes", "emit", "locate", "ValueError"}


def arithmetic(node):
    """The nodes under this one, less indices, axes, messages and what goes to the trace."""
    yield node
    if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in BOOKKEEPING:
        return
    for child in ast.iter_child_nodes(node):
        is_index = isinstance(node, ast.Subscript) and child is node.slice
        is_axis = isinstance(child, ast.keyword) and child.arg in ("axis", "axes")
        if not (is_index or is_axis or isinstance(child, ast.arguments)):
            yield from arithmetic(child)


def swap(node, table):
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in table:
        node.op = table[type(node.op)]()
        return True
    return False


def flip_sign(node):
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        # A bare -1 or -2 is an axis or a length.
        if isinstance(node.operand, ast.Constant) and node.operand.value in (1, 2):
            return False
        node.op = ast.UAdd()
        return True
    return swap(node, SIGNS)


def flip_product(node):
    return swap(node, PRODUCTS)


def negate_result(node):
    if isinstance(node, ast.Return) and node.value:
        node.value = ast.Call(ast.Name("negated", ast.Load()), [node.value], [])
        return True
    return False


def negated(value):
    if isinstance(value, float | np.floating | np.ndarray):
        return -value if np.asarray(value).dtype.kind == "f" else value
    if hasattr(value, "_fields"):
        return type(value)(*map(negated, value))
    if isinstance(value, list | tuple):
        return type(value)(map(negated, value))
    if dataclasses.is_dataclass(value):
        fields = [field.name for field in dataclasses.fields(value) if field.init]
        return dataclasses.replace(value, **{f: negated(getattr(value, f)) for f in fields})
    if inspect.isfunction(value):
        return lambda *args, **kwargs: negated(value(*args, **kwargs))
    return value


@contextmanager
def cpu_limit(seconds):
    """Raise TimeoutError in a mutant whose iteration no longer converges."""

    def stop(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def mutants(function, mistake):
    """For each place where the mistake can be made: its text, and the function that makes it."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    for place in [i for i, node in enumerate(arithmetic(tree)) if mistake(copy.copy(node))]:
        changed = copy.deepcopy(tree)
        node = list(arithmetic(changed))[place]
        mistake(node)
        scope = vars(inspect.getmodule(function)) | {"negated": negated}
        exec(compile(ast.fix_missing_locations(changed), "<mutant>", "exec"), scope)
        yield ast.unparse(node), scope[tree.body[0].name]
