"""Large contractions. They all pass through `matmul`, which knows what is fast on each platform."""

import math
import sys
from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np

from cookbook.engine.probability import Array

Labelled = tuple[Array, Sequence[Hashable]]

ONE_THREAD = 460_800 - 1  # multiplications: OpenBLAS starts threads above this
_HAS_BLAS = sys.platform != "emscripten"


def matmul(a: Array, b: Array) -> Array:
    """`a @ b` for matrices, or stacks of them.

    The page's NumPy has no BLAS, and there `einsum` is about ten times as fast as `@`. Elsewhere,
    BLAS shares a large product among threads, and on busy cores it then waits many times longer
    than the work takes. So a large product is cut into tiles that BLAS keeps on one thread.
    """
    if not _HAS_BLAS:
        return np.einsum("...ik,...kj->...ij", a, np.ascontiguousarray(b))
    if a.shape[-2] * a.shape[-1] * b.shape[-1] <= ONE_THREAD:
        return a @ b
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

    depth = even(inner, 128)
    area = ONE_THREAD // depth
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


def contract(operands: Sequence[Labelled], output: Sequence[Hashable]) -> Array:
    """Multiply arrays with labelled last axes, and sum over every label that is not in `output`.

    Unlabelled leading axes broadcast. Operands are taken in the order given, and a label is summed
    out as soon as no later one needs it.
    """
    shapes = [array.shape[: array.ndim - len(labels)] for array, labels in operands]
    leading = np.broadcast_shapes(*shapes)
    wanted = [*_leading_labels(leading), *output]
    rest = [_label_all(*operand) for operand in operands]
    array, labels = rest.pop(0)
    while rest:
        other = rest.pop(0)
        needed = {*wanted, *(label for _, later in rest for label in later)}
        array, labels = _multiply((array, labels), other, needed)
    unwanted = [label for label in labels if label not in wanted]
    array = array.transpose([labels.index(label) for label in wanted + unwanted])
    if unwanted:
        array = array.sum(axis=tuple(range(len(wanted), array.ndim)))
    return array.reshape(leading + array.shape[array.ndim - len(output) :])


def _leading_labels(shape: tuple[int, ...]) -> list[Hashable]:
    """Labels counted from the right, as broadcasting does. An axis of length one gets none."""
    return [("leading", i - len(shape)) for i, size in enumerate(shape) if size != 1]


def _label_all(array: Array, labels: Sequence[Hashable]) -> Labelled:
    split = array.ndim - len(labels)
    kept = [size for size in array.shape[:split] if size != 1]
    all_labels = [*_leading_labels(array.shape[:split]), *labels]
    return array.reshape((*kept, *array.shape[split:])), all_labels


def _multiply(left: Labelled, right: Labelled, needed: set[Hashable]) -> Labelled:
    """One pair of operands, as one stacked matrix product."""
    (a, a_labels), (b, b_labels) = left, right
    size = dict(zip((*a_labels, *b_labels), a.shape + b.shape, strict=True))
    stacked = [label for label in a_labels if label in b_labels and label in needed]
    summed = [label for label in a_labels if label in b_labels and label not in needed]
    rows = [label for label in a_labels if label not in b_labels]
    columns = [label for label in b_labels if label not in a_labels]

    def arrange(array: Array, labels: Sequence[Hashable], *groups: list[Hashable]) -> Array:
        order = [labels.index(label) for group in groups for label in group]
        shape = [math.prod(size[label] for label in group) for group in groups]
        return array.transpose(order).reshape(shape)

    a = arrange(a, a_labels, stacked, rows, summed)
    b = arrange(b, b_labels, stacked, summed, columns)
    labels = stacked + rows + columns
    product = matmul(a, b) if summed else a * b
    return product.reshape([size[label] for label in labels]), labels
