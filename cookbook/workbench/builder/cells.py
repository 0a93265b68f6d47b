"""Typing and pasting into an array, where a typed number stays as it was typed."""

import csv
from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine.probability import Array
from cookbook.workbench.builder.tables import Table, balanced, scaled
from cookbook.workbench.settings import number


def sheet(values: Array, rest: Sequence[int]) -> Array:
    """A view of the first two axes, at these indices of the others. A vector is one column."""
    place: Any = (..., *rest)
    return values[:, None] if values.ndim == 1 else values[place]


def block(text: str) -> Array:
    """Rows of numbers separated by tabs, as a spreadsheet copies them. An empty cell is 0."""
    rows = [row for row in csv.reader(text.splitlines(), delimiter="\t") if row] or [[""]]
    if len({len(row) for row in rows}) > 1:
        raise ValueError("the pasted rows differ in length")
    return np.array([[number(cell) if cell.strip() else 0.0 for cell in row] for row in rows])


def written(table: Table, rest: Sequence[int], row: int, column: int, text: str) -> Table:
    """A copy with a block of numbers, from this cell down and to the right.

    Emptying one cell hands it back, to take its share of what the typed cells leave.
    """
    result, numbers = Table(table.form, table.values.copy(), table.typed.copy()), block(text)
    cells, typed = sheet(result.values, rest), sheet(result.typed, rest)
    height, width = numbers.shape
    if row + height > cells.shape[0] or column + width > cells.shape[1]:
        room = f"{cells.shape[0] - row} by {cells.shape[1] - column}"
        raise ValueError(
            f"the paste is {height} rows by {width} columns, but from here there is room for {room}"
        )
    down, across = slice(row, row + height), slice(column, column + width)
    cells[down, across], typed[down, across] = numbers, bool(text.strip())
    if table.sums_to_one:
        cells[:, across] = balanced(cells[:, across], typed[:, across])
    return result


def filled(table: Table, rest: Sequence[int], pattern: str) -> Table:
    """A copy with one sheet made flat or the identity, or with its columns scaled to sum to 1."""
    result = Table(table.form, table.values.copy(), table.typed.copy())
    cells, typed = sheet(result.values, rest), sheet(result.typed, rest)
    if pattern == "scaled":
        cells[:] = np.where(cells.any(axis=0), scaled(cells), 1 / len(cells))
    else:
        flat = 0.0 if table.in_logs else 1 / len(cells) if table.sums_to_one else 1.0
        cells[:], typed[:] = np.eye(len(cells)) if pattern == "identity" else flat, False
    return result
