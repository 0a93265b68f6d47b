"""A model's names and arrays, held so that changing a name or a size reshapes the arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from cookbook.engine.discrete._reading import check_labels
from cookbook.engine.probability import Array
from cookbook.workbench.files import Data

Key = tuple[str, int]  # a letter of `FORMS`, and the modality or factor
Axis = tuple[str, int]  # "outcomes", "states" or "actions", and the modality or factor

# The model's arguments that can hold each array. S is the preference over states.
FORMS = {"A": "A a", "B": "B b", "C": "log_C C", "S": "state_log_C", "D": "D d", "E": "E e"}
LETTERS = {form: letter for letter, forms in FORMS.items() for form in forms.split()}
MAX_NUMBERS = 2_000_000


class Table(NamedTuple):
    """An array, and the argument that it is given as. Its values are never changed in place."""

    form: str
    values: Array

    @property
    def sums_to_one(self) -> bool:
        return self.form in ("A", "B", "C", "D", "E")

    @property
    def in_logs(self) -> bool:
        return "log" in self.form


def plain_table(letter: str, shape: Sequence[int], own_axis: int = 1) -> Table:
    """An array that says nothing: no change for B, and flat for the rest."""
    if math.prod(shape) > MAX_NUMBERS:
        raise ValueError(
            f"{letter} would hold {math.prod(shape):,} numbers; the limit is {MAX_NUMBERS:,}"
        )
    form = FORMS[letter].split()[0]
    if letter != "B":
        return Table(form, np.full(shape, 0.0 if "log" in form else 1 / shape[0]))
    stay = np.eye(shape[0]).reshape([n if i in (0, own_axis) else 1 for i, n in enumerate(shape)])
    return Table(form, np.broadcast_to(stay, shape).copy())


@dataclass(frozen=True, eq=False)
class Design:
    """`factors` and `modalities` are as in a model file. Every method returns a new design."""

    factors: list[Data]
    modalities: list[Data]
    tables: dict[Key, Table]

    @classmethod
    def read(cls, data: Data) -> "Design":
        """From what `Model.to_dict` or `write` gave. Its values need not be valid."""
        tables = {}
        for form, letter in LETTERS.items():
            arrays = [data.get(form)] if letter == "E" else data.get(form) or []
            for i, array in enumerate(arrays):
                if array is not None:
                    tables[letter, i] = Table(form, np.array(array, dtype=float))
        return cls(data["factors"], data["modalities"], tables)._completed()

    def write(self) -> Data:
        data: Data = {"factors": self.factors, "modalities": self.modalities}
        for form, letter in LETTERS.items():
            count = 1 if letter == "E" else len(self.modalities if letter in "AC" else self.factors)
            tables = [self.tables.get((letter, i)) for i in range(count)]
            arrays = [x.values if x and x.form == form else None for x in tables]
            if any(array is not None for array in arrays):
                data[form] = arrays[0] if letter == "E" else arrays
        return data

    def process(self) -> "Design":
        """A, B and D alone, as probabilities."""
        tables = {key: as_form(x, key[0]) for key, x in self.tables.items() if key[0] in "ABD"}
        return replace(self, tables=tables)

    def group(self, kind: str) -> list[Data]:
        return self.modalities if kind == "outcomes" else self.factors

    def labels(self, axis: Axis) -> list[str]:
        return self.group(axis[0])[axis[1]][axis[0]]

    def axes(self, key: Key) -> list[Axis]:
        """The named axes. After them, a preference may have one for time."""
        letter, i = key
        if letter == "A":
            return [("outcomes", i), *(("states", f) for f in self.modalities[i]["depends_on"])]
        if letter == "B":
            parents = (("states", f) for f in self.factors[i]["depends_on"])
            return [("states", i), *parents, ("actions", i)]
        return [] if letter == "E" else [("outcomes" if letter == "C" else "states", i)]

    def plain(self, key: Key, rest: Sequence[int] = ()) -> Table:
        shape = [*(len(self.labels(axis)) for axis in self.axes(key)), *rest]
        own = 1 + self.factors[key[1]]["depends_on"].index(key[1]) if key[0] == "B" else 1
        return plain_table(key[0], shape, own)

    def with_table(self, key: Key, table: Table | None) -> "Design":
        others = {other: x for other, x in self.tables.items() if other != key}
        return replace(self, tables=others | ({key: table} if table else {}))

    def _completed(self) -> "Design":
        keys = [(letter, m) for letter in "AC" for m in range(len(self.modalities))]
        keys += [(letter, f) for letter in "BD" for f in range(len(self.factors))]
        return replace(
            self, tables={k: self.plain(k) for k in keys if k not in self.tables} | self.tables
        )

    def _described(self, kind: str, i: int, **changes: object) -> "Design":
        group = [item | changes if j == i else item for j, item in enumerate(self.group(kind))]
        return self._with_group(kind, group)

    def _with_group(self, kind: str, group: list[Data]) -> "Design":
        check_labels(kind, None, [item["name"] for item in group], len(group))
        return (
            replace(self, modalities=group) if kind == "outcomes" else replace(self, factors=group)
        )

    def rename(self, kind: str, i: int, name: str) -> "Design":
        return self._described(kind, i, name=name.strip())

    def relabel(self, kind: str, i: int, text: str) -> "Design":
        """Give a variable these values, one a line. Those that it had keep their numbers."""
        new = [line.strip() for line in text.splitlines() if line.strip()]
        if not new and kind != "actions":
            raise ValueError(f"there must be at least one of these {kind}")
        new = list(check_labels(kind, i, new or ["0"], len(new) or 1))
        origins, result = (
            _origins(self.labels((kind, i)), new),
            self._described(kind, i, **{kind: new}),
        )
        for key, table in self.tables.items():
            axes = self.axes(key)
            if (kind, i) not in axes:
                continue
            rest = table.values.shape[len(axes) :]
            blank = result.plain(key, rest)
            if table.form != blank.form or not np.array_equal(
                table.values, self.plain(key, rest).values
            ):
                blank = _carried(
                    table, blank, {n: origins for n, x in enumerate(axes) if x == (kind, i)}
                )
            result = result.with_table(key, blank)
        return result

    def depend(self, kind: str, i: int, factor: int, on: bool) -> "Design":
        """Add an axis for a factor to a modality's A or a factor's B, or average it away."""
        key, old = ("A" if kind == "outcomes" else "B", i), self.group(kind)[i]["depends_on"]
        if on == (factor in old):
            return self
        new = [*old, factor] if on else [f for f in old if f != factor]
        if not new or (kind == "states" and i not in new):
            raise ValueError("a sense needs one factor to depend on, and a factor needs itself")
        result, (form, values) = self._described(kind, i, depends_on=new), self.tables[key]
        if on:
            shape = result.plain(key).values.shape
            values = np.broadcast_to(np.expand_dims(values, len(new)), shape).copy()
        else:
            values = values.mean(axis=1 + old.index(factor))
        return result.with_table(key, Table(form, values))

    def add(self, kind: str) -> "Design":
        """A new sense or factor. At first, every sense depends on every factor."""
        group, noun = self.group(kind), "sense" if kind == "outcomes" else "factor"
        taken, count = {item["name"] for item in group}, len(group)
        name = next(x for n in range(count + 1, 2 * count + 2) if (x := f"{noun} {n}") not in taken)
        if kind == "outcomes":
            item = {"outcomes": ["yes", "no"], "depends_on": list(range(len(self.factors)))}
        else:
            item = {"states": ["one", "two"], "actions": ["0"], "depends_on": [count]}
        result = self._with_group(kind, [*group, {"name": name, **item}])._completed()
        for m in range(len(self.modalities) if kind == "states" else 0):
            result = result.depend("outcomes", m, count, True)
        return result

    def remove(self, kind: str, i: int) -> "Design":
        if len(self.group(kind)) == 1:
            raise ValueError("a model needs at least one sense and one hidden factor")
        result = self._without_dependants(i) if kind == "states" else self
        own = "AC" if kind == "outcomes" else "BDS"
        tables = {
            (letter, j - (letter in own and j > i)): table
            for (letter, j), table in result.tables.items()
            if not (letter in own and j == i)
        }
        result = result._with_group(kind, [x for j, x in enumerate(result.group(kind)) if j != i])

        def renumbered(group: list[Data]) -> list[Data]:
            shift = kind == "states"
            return [
                x | {"depends_on": [f - (shift and f > i) for f in x["depends_on"]]} for x in group
            ]

        return Design(renumbered(result.factors), renumbered(result.modalities), tables)

    def _without_dependants(self, factor: int) -> "Design":
        result = self
        for m, modality in enumerate(self.modalities):
            if modality["depends_on"] == [factor]:
                result = result.depend("outcomes", m, int(factor == 0), True)
            result = result.depend("outcomes", m, factor, False)
        for f in set(range(len(self.factors))) - {factor}:
            result = result.depend("states", f, factor, False)
        return result


def _origins(old: list[str], new: list[str]) -> Array:
    """For each new name, its old place, or -1. A name typed over another takes that one's."""
    places = {name: i for i, name in enumerate(old)}
    origins = [places.get(name, -1) for name in new]
    for change, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        gone = [i for i in range(start, end) if old[i] not in new]
        fresh = [j for j in range(first, last) if origins[j] < 0]
        for i, j in zip(gone if change == "replace" else [], fresh, strict=False):
            origins[j] = i
    return np.array(origins)


def _carried(table: Table, blank: Table, origins: dict[int, Array]) -> Table:
    """The old numbers in the new shape. New columns are blank, and new rows are 0."""
    values = table.values
    known = np.ones(blank.values.shape, dtype=bool)
    for axis, places in origins.items():
        values = values.take(places, axis)
        known &= np.expand_dims(places >= 0, [n for n in range(values.ndim) if n != axis])
    values = np.where(known, values, 0.0)
    if not table.in_logs:
        values = np.where(values.any(axis=0), values, blank.values if not blank.in_logs else 1.0)
    return as_form(Table(table.form, values), table.form, rescale=True)


def as_form(table: Table, form: str, rescale: bool = False) -> Table:
    """The same beliefs, held as probabilities, counts or logs."""
    if table.form == form and not rescale:
        return table
    result = Table(form, table.values)
    with np.errstate(all="ignore"):
        if table.in_logs != result.in_logs:
            values = table.values
            values = (
                np.log(values.clip(0)) if result.in_logs else np.exp(values - values.max(axis=0))
            )
            result = Table(form, np.nan_to_num(values, nan=0.0, posinf=np.inf, neginf=-np.inf))
        totals = result.values.sum(axis=0)
        off = result.sums_to_one & (totals > 0) & (totals < np.inf) & (abs(totals - 1) > 1e-12)
        return Table(form, result.values / np.where(off, totals, 1))
