"""One array of a draft. Builder may adjust a cell only if its author has not typed in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cookbook.engine.probability import Array

Key = tuple[str, int]  # a letter of `FORMS`, and the modality or factor

# The model's arguments that can hold each array. S is the preference over states.
FORMS = {"A": "A a", "B": "B b", "C": "log_C C c", "S": "state_log_C", "D": "D d", "E": "E e"}
LETTERS = {form: letter for letter, forms in FORMS.items() for form in forms.split()}
MAX_NUMBERS = 2_000_000


class Table(NamedTuple):
    """An array, the argument that it is given as, and which cells were typed. It never changes."""

    form: str
    values: Array
    typed: Array

    @classmethod
    def untyped(cls, form: str, values: Array) -> "Table":
        return cls(form, values, np.zeros(values.shape, dtype=bool))

    @property
    def sums_to_one(self) -> bool:
        return self.form in ("A", "B", "C", "D", "E")

    @property
    def in_logs(self) -> bool:
        return "log" in self.form

    @property
    def learned(self) -> bool:
        return not (self.sums_to_one or self.in_logs)


def plain_table(letter: str, shape: Sequence[int], own_axis: int = 1) -> Table:
    """An array that says nothing: no change for B, and flat for the rest."""
    if math.prod(shape) > MAX_NUMBERS:
        raise ValueError(
            f"{letter} would hold {math.prod(shape):,} numbers; the limit is {MAX_NUMBERS:,}"
        )
    form = FORMS[letter].split()[0]
    if letter != "B":
        return Table.untyped(form, np.full(shape, 0.0 if "log" in form else 1 / shape[0]))
    stay = np.eye(shape[0]).reshape([n if i in (0, own_axis) else 1 for i, n in enumerate(shape)])
    return Table.untyped(form, np.broadcast_to(stay, shape).copy())


def balanced(values: Array, typed: Array) -> Array:
    """A column's untyped cells share what the typed ones leave of 1, in their old ratios."""
    with np.errstate(all="ignore"):
        left = (1 - np.where(typed, values, 0).sum(axis=0)).clip(0)
        free = np.where(typed, 0, values)
        weights = np.where(free.any(axis=0), free, ~typed)
        shares = np.round(left * weights / weights.sum(axis=0), 15)
        usable = (np.isfinite(values) & (values >= 0)).all(axis=0)
        return np.where(usable & (abs(values.sum(axis=0) - 1) > 1e-12) & ~typed, shares, values)


def scaled(values: Array) -> Array:
    """Each column divided by its sum, where it has one."""
    with np.errstate(all="ignore"):
        totals = values.sum(axis=0)
        off = (totals > 0) & (totals < np.inf) & (abs(totals - 1) > 1e-12)
        return values / np.where(off, totals, 1)


def as_form(table: Table, form: str) -> Table:
    """The same beliefs, held as probabilities, counts or logs."""
    if table.form == form:
        return table
    result, values = table._replace(form=form), table.values
    if table.in_logs != result.in_logs:
        with np.errstate(all="ignore"):
            values = np.log(values.clip(0)) if result.in_logs else np.exp(values - values.max(0))
        values = np.nan_to_num(values, nan=0.0, posinf=np.inf, neginf=-np.inf)
    return result._replace(values=scaled(values) if result.sums_to_one else values)


def carried(table: Table, blank: Table, origins: dict[int, Array]) -> Table:
    """The old numbers in the new shape. New columns are blank, and new rows start from 0."""
    _, values, typed = table
    known = np.ones(blank.values.shape, dtype=bool)
    for axis, places in origins.items():
        values, typed = values.take(places, axis), typed.take(places, axis)
        known &= np.expand_dims(places >= 0, [n for n in range(values.ndim) if n != axis])
    values, typed = np.where(known, values, 0.0), typed & known
    if not table.in_logs:
        said = values.any(axis=0) | typed.any(axis=0)
        values = np.where(said, values, 1.0 if blank.in_logs else blank.values)
    return Table(table.form, balanced(values, typed) if table.sums_to_one else values, typed)
