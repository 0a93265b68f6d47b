"""An equation's function, and the functions that it calls, with one deliberate mistake each."""

import ast
import builtins
import inspect
import signal
import sys
import textwrap
import time
from contextlib import contextmanager
from functools import cache
from operator import neg
from types import CodeType, FunctionType
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from cookbook.engine import trace
from cookbook.equations import records
from tests.equations.swapping import running, with_numbers

MATHS = "cookbook.engine", "cookbook.worlds"
OPPOSITES = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
BOOKKEEPING = {"range", "reshape", "moveaxis", "swapaxes", "emit", "locate"}


class Mutant(NamedTuple):
    name: str  # "function: right -> wrong"
    function: FunctionType
    code: CodeType


def arithmetic(node):
    """The nodes under this one, less indices, axes, types, refusals and what goes to the trace."""
    is_call = isinstance(node, ast.Call)
    if is_call and ast.unparse(node.func).split(".")[-1] in BOOKKEEPING:
        yield from arithmetic(node.func)
        return
    if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise) and not node.orelse:
        return
    yield node
    for child in ast.iter_child_nodes(node):
        is_index = isinstance(node, ast.Subscript) and child is node.slice
        is_axis = isinstance(child, ast.keyword) and child.arg in ("axis", "axes")
        if not (is_index or is_axis or isinstance(child, ast.arguments | ast.Raise)):
            yield from arithmetic(child)


def mistakes(node):
    """What might have been written in place of this node."""
    match node:
        case ast.BinOp(left, ast.Pow(), right):
            yield ast.BinOp(left, ast.Pow(), ast.BinOp(right, ast.Add(), ast.Constant(1)))
        case ast.BinOp(left, op, right) if type(op) in OPPOSITES:
            yield ast.BinOp(left, OPPOSITES[type(op)](), right)
            # `0.0 - x` is a way to write -x that never gives -0.0.
            if isinstance(op, ast.Add | ast.Sub) and ast.unparse(left) != "0.0":
                yield left
                yield right if isinstance(op, ast.Add) else ast.UnaryOp(ast.USub(), right)
        case ast.AugAssign(target, op, value) if type(op) in OPPOSITES:
            yield ast.AugAssign(target, OPPOSITES[type(op)](), value)
            yield ast.Pass()
        # A bare -1 or -2 is an axis or a length.
        case ast.UnaryOp(ast.USub(), operand) if ast.unparse(operand) not in ("1", "2"):
            yield operand
        case ast.Attribute(value, "T" | "mT"):
            yield value


def mutants(function, negate=False):
    """Each mistake in the function. With `negate`, also the wrong sign for all that it returns."""
    source = textwrap.dedent(inspect.getsource(function))

    def choices(node):
        yield from mistakes(node)
        if negate and isinstance(node, ast.Return) and node.value:
            yield ast.Return(ast.Call(ast.Name("negated", ast.Load()), [node.value], []))

    counts = [len(list(choices(node))) for node in arithmetic(ast.parse(source))]
    for place, choice in [(i, j) for i, count in enumerate(counts) for j in range(count)]:
        tree = ast.parse(source)
        right = list(arithmetic(tree))[place]
        wrong = list(choices(right))[choice]
        name = f"{function.__qualname__}: {ast.unparse(right)} -> {ast.unparse(wrong)}"
        right.__class__, right.__dict__ = type(wrong), dict(vars(wrong))
        # Compiled inside a class, a method keeps the cell that `super()` needs.
        holder = ast.parse("class Holder: pass")
        holder.body[0].body = tree.body
        code = compile(ast.fix_missing_locations(holder), "<mutant>", "exec")
        for inner in "Holder", function.__name__:
            code = next(c for c in code.co_consts if getattr(c, "co_name", "") == inner)
        yield Mutant(name, function, code)


def within(context, function):
    """The function, run inside `context()`. So is any function that it returns."""

    def call(*args, **kwargs):
        with context():
            value = function(*args, **kwargs)
        return within(context, value) if inspect.isfunction(value) else value

    return call


def helpers(equation):
    """The engine's functions that run while the check is calling the implementation."""
    called = {}

    def note(frame, event, _):
        module = frame.f_globals.get("__name__", "")
        if event == "call" and module.startswith(MATHS) and module != trace.__name__:
            called[frame.f_code] = sys.modules[module]

    @contextmanager
    def noting():
        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(None)

    _check(equation, noting)
    found = []
    for code, owner in called.items():
        if "<" not in code.co_qualname:  # an inner function is mutated with its outer one
            for name in code.co_qualname.split("."):
                owner = inspect.getattr_static(owner, name, None)
            owner = inspect.unwrap(getattr(owner, "fget", getattr(owner, "func", owner)))
            if getattr(owner, "__code__", None) is code:
                found.append(owner)
    return [f for f in found if f is not inspect.unwrap(equation.implementation)]


def verdict(equation, mutant):
    """What the check raises, if anything. Its own route to the numbers runs without the mistake."""
    negated = patch.object(builtins, "negated", lambda x: with_numbers(neg, x), create=True)
    limit = 0.2 + 20 * _seconds(equation.check, equation.implementation)
    try:
        with negated, np.errstate(all="ignore"), _cpu_limit(limit):
            _check(equation, lambda: running(mutant.function, mutant.code))
    except Exception as error:
        return error
    finally:
        _forget()
    return None


@cache
def _seconds(check, implementation):
    start = time.process_time()
    check(implementation)
    return time.process_time() - start


def _check(equation, context):
    _forget()
    with trace.untraced():
        equation.check(within(context, equation.implementation))


@cache
def _shared():
    """The caches of the engine and the records, and their arrays with a copy of each."""
    owners = [m for name, m in sys.modules.items() if name.startswith((*MATHS, records.__name__))]
    values = [x for m in owners for name, x in vars(m).items() if not name.startswith("__")]
    arrays = [(x, x.copy()) for x in values if isinstance(x, np.ndarray) and x.flags.writeable]
    return [x for x in values if hasattr(x, "cache_clear")], arrays


def _forget():
    """Neither a right answer nor a wrong one may outlive its run."""
    caches, arrays = _shared()
    for function in caches:
        function.cache_clear()
    for array, before in arrays:
        array[...] = before


@contextmanager
def _cpu_limit(seconds):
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
