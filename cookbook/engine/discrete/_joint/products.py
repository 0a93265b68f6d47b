"""Matrix products. All pass through `matmul`, which knows what is fast on each platform."""

import math
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.probability import Array

Labelled = tuple[Array, Sequence[Hashable]]

ONE_THREAD = 460_000  # multiplications, above which OpenBLAS starts threads
_HAS_BLAS = sys.platform != "emscripten"


def matvec(matrices: Array, vectors: Array) -> Array:
    """`matrices[..., row, s]` times `vectors[..., s]`, in one product where leading axes allow."""
    shape, given = matrices.shape, vectors.shape
    if len(given) == 1:
        return matmul(vectors, matrices.reshape(-1, given[0]).T).reshape(shape[:-1])
    if len(shape) == 2 or (len(shape) == 3 and given[-2] == 1):
        flat = matmul(vectors.reshape(-1, given[-1]), matrices.reshape(-1, shape[-1]).T)
        return flat.reshape(given[: 1 - len(shape)] + shape[:-1])
    return contract([(vectors, "s"), (matrices, "rs")], "r")


def dot(a: Array, b: Array) -> Array:
    """`np.vecdot`, as one matrix product where that is quicker."""
    if b.ndim == 1 and a.size <= ONE_THREAD:
        return a.dot(b) if a.ndim < 3 else a.reshape(-1, len(b)).dot(b).reshape(a.shape[:-1])
    return np.vecdot(a, b)


def stacked(matrices: Array) -> Array:
    """A copy of `[..., matrix, row, s]`, laid out in memory as `matvec` reads it fastest."""
    return matrices.mT.swapaxes(-2, -3).copy().swapaxes(-2, -3).mT


def matmul(a: Array, b: Array) -> Array:
    """`a @ b` for matrices, or stacks of them.

    The page's NumPy has no BLAS, and there `einsum` is about ten times as fast as `@`. Elsewhere,
    BLAS shares a large product among threads, and on busy cores it then waits many times longer
    than the work takes. So it is held to one thread.
    """
    if not _HAS_BLAS:
        return np.einsum(
            "k,kj" if a.ndim == 1 else "...ik,...kj->...ij", a, np.ascontiguousarray(b)
        )
    if a.size * b.shape[-1] <= ONE_THREAD:
        return a.dot(b) if a.ndim <= 2 == b.ndim else a @ b  # dot is quicker to call
    with _blas().limit(limits=1):
        return a @ b


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _View(NamedTuple):
    """How to lay an array out for a product: its axes, their new order, and how they merge."""

    axes: tuple[int, ...]
    order: tuple[int, ...]
    shape: tuple[int, ...]

    def of(self, array: Array) -> Array:
        return array.reshape(self.axes).transpose(self.order).reshape(self.shape)


def contract(operands: Sequence[Labelled], output: Sequence[Hashable]) -> Array:
    """Multiply arrays with labelled last axes, and sum over every label that is not in `output`.

    Unlabelled leading axes broadcast. Operands are taken in the order given, and a label is summed
    out as soon as no later one needs it.
    """
    signature = tuple([(array.shape, tuple(labels)) for array, labels in operands])
    steps, last = _program(signature, tuple(output))
    result = operands[0][0]
    for (multiply, left, right), (array, _) in zip(steps, operands[1:], strict=True):
        result = multiply(left.of(result), right.of(array))
    result = last.of(result)
    return result[..., 0] if last.shape[-1] == 1 else result.sum(axis=-1)


@lru_cache(maxsize=512)
def _program(
    operands: tuple[tuple[tuple[int, ...], tuple[Hashable, ...]], ...], output: tuple[Hashable, ...]
) -> tuple[list[tuple[Callable[[Array, Array], Array], _View, _View]], _View]:
    """A stacked matrix product for each operand after the first, and the layout of the result."""
    shapes = [shape[: len(shape) - len(labels)] for shape, labels in operands]
    leading: list[Hashable] = [("leading", -i) for i in range(max(map(len, shapes)), 0, -1)]
    size: dict[Hashable, int] = dict(zip(leading, np.broadcast_shapes(*shapes), strict=True))
    rest: list[list[Hashable]] = []
    for lead, (shape, labels) in zip(shapes, operands, strict=True):
        size.update(zip(labels, shape[len(lead) :], strict=True))
        # A leading axis of length one gets no label, so that it broadcasts.
        rest.append([("leading", i - len(lead)) for i, n in enumerate(lead) if n != 1] + [*labels])

    def view(labels: list[Hashable], *groups: list[Hashable]) -> _View:
        order = tuple(labels.index(label) for group in groups for label in group)
        shape = tuple(math.prod(size[label] for label in group) for group in groups)
        return _View(tuple(size[label] for label in labels), order, shape)

    steps: list[Any] = []
    a, wanted = rest.pop(0), [*leading, *output]
    while rest:
        b = rest.pop(0)
        needed = {*wanted, *(label for later in rest for label in later)}
        stacked = [label for label in a if label in b and label in needed]
        summed = [label for label in a if label in b and label not in needed]
        rows, columns = [x for x in a if x not in b], [x for x in b if x not in a]
        axis = a.index(summed[0]) if len(summed) == 1 and not stacked else len(rows)
        before, after = rows[:axis], rows[axis:]
        if math.prod(size[label] for label in after) >= 8:
            # An axis in the middle can be replaced where it lies, which saves copying the array.
            steps.append((_reversed, view(a, before, summed, after), view(b, columns, summed)))
            a = before + columns + after
        else:
            views = view(a, stacked, rows, summed), view(b, stacked, summed, columns)
            steps.append((matmul if summed else np.multiply, *views))
            a = stacked + rows + columns
    kept = [[label] if label in a else [] for label in wanted]
    return steps, view(a, *kept, [label for label in a if label not in wanted])


def _reversed(a: Array, b: Array) -> Array:
    return matmul(b, a)
