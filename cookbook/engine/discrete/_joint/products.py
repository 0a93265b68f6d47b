"""Large contractions. They all pass through `matmul`, which knows what is fast on each platform."""

import math
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.probability import Array

Labelled = tuple[Array, Sequence[Hashable]]

# OpenBLAS starts threads above so many multiplications: for matrices, and where one is a vector.
ONE_THREAD, ONE_THREAD_VECTOR = 2**19 - 1, 460_800 - 1
_HAS_BLAS = sys.platform != "emscripten"


def matmul(a: Array, b: Array) -> Array:
    """`a @ b` for matrices, or stacks of them.

    The page's NumPy has no BLAS, and there `einsum` is about ten times as fast as `@`. Elsewhere,
    BLAS shares a large product among threads, and on busy cores it then waits many times longer
    than the work takes. So a large product is cut into tiles that BLAS keeps on one thread.
    """
    if not _HAS_BLAS:
        return np.einsum("...ik,...kj->...ij", a, np.ascontiguousarray(b))
    if a.shape[-2] * a.shape[-1] * b.shape[-1] <= ONE_THREAD_VECTOR:
        return a.dot(b) if a.ndim == 2 == b.ndim else a @ b  # dot is quicker to call
    product = np.empty((*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1]))
    rows, (first, *others), columns = _tiles(*a.shape[-2:], b.shape[-1])
    for j in columns:
        for i in rows:
            tile = a[..., i, first] @ b[..., first, j]
            for k in others:
                tile += a[..., i, k] @ b[..., k, j]
            product[..., i, j] = tile
    return product


@lru_cache(maxsize=256)
def _tiles(rows: int, inner: int, columns: int) -> list[list[slice]]:
    """Slices of each axis, for near-square tiles of at most `ONE_THREAD` multiplications."""

    def even(size: int, most: int) -> int:
        return math.ceil(size / math.ceil(size / most))

    depth = even(inner, 100)
    area = (ONE_THREAD if min(rows, columns) > 1 else ONE_THREAD_VECTOR) // depth
    width = min(columns, max(math.isqrt(area), area // rows) // 8 * 8)
    width = min(width, math.ceil(even(columns, width) / 8) * 8)
    steps = (rows, even(rows, area // width)), (inner, depth), (columns, width)
    return [[slice(i, i + step) for i in range(0, size, step)] for size, step in steps]


def transform(x: Array, matrix: Array) -> Array:
    """`x[..., s]` times `matrix[s, k]`, or `x[..., agent, s]` times `matrix[agent, s, k]`."""
    if matrix.ndim == 2:
        if x.ndim == 2:
            return matmul(x, matrix)
        return matmul(x.reshape(-1, x.shape[-1]), matrix).reshape(*x.shape[:-1], -1)
    rows = x.reshape(-1, *x.shape[-2:]).swapaxes(0, 1)
    return matmul(rows, matrix).swapaxes(0, 1).reshape(*x.shape[:-2], len(matrix), -1)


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
