"""A model's names and arrays, held so that changing a name or a size reshapes the arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cookbook.engine.discrete._reading import check_labels
from cookbook.workbench.builder.tables import LETTERS, Key, Table, as_form, carried, plain_table
from cookbook.workbench.files import Data
from cookbook.workbench.rates import origins

Axis = tuple[str, int]  # "outcomes", "states" or "actions", and the modality, factor or control
NO_CHOICE: Axis = "actions", -1  # the one action of a factor that no control moves


@dataclass(frozen=True, eq=False)
class Design:
    """The names are as in a model file. Every method returns a new design."""

    factors: list[Data]
    modalities: list[Data]
    tables: dict[Key, Table]
    controls: list[Data] = field(default_factory=list)

    @classmethod
    def read(cls, data: Data) -> "Design":
        """From what `Model.to_dict` or `write` gave. Its values need not be valid."""
        tables = {}
        for form, letter in LETTERS.items():
            arrays = [data.get(form)] if letter == "E" else data.get(form) or []
            for i, array in enumerate(arrays):
                if array is not None:
                    tables[letter, i] = Table.untyped(form, np.array(array, dtype=float))
        design = cls(data["factors"], data["modalities"], tables, data.get("controls") or [])
        design = design._completed()
        for key, table in tables.items():
            if table.values.shape != design.blank_like(key).values.shape:
                raise ValueError(f"{design.title(key)} does not fit the model's names")
        return design

    def write(self) -> Data:
        data: Data = {"factors": self.factors, "modalities": self.modalities}
        if self.controls:
            data["controls"] = self.controls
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

    def only(self, keys: Iterable[Key]) -> "Design":
        return replace(self, tables={key: self.tables[key] for key in keys})

    def alike(self, other: "Design") -> bool:
        return all(self.group(x) == other.group(x) for x in ("outcomes", "states", "actions"))

    def group(self, kind: str) -> list[Data]:
        if kind == "actions" and self.controls:
            return self.controls
        return self.modalities if kind == "outcomes" else self.factors

    def labels(self, axis: Axis) -> list[str]:
        return ["0"] if axis == NO_CHOICE else self.group(axis[0])[axis[1]][axis[0]]

    def axes(self, key: Key) -> list[Axis]:
        """The named axes. After them, a preference may have one for time."""
        letter, i = key
        if letter == "A":
            return [("outcomes", i), *(("states", f) for f in self.modalities[i]["depends_on"])]
        if letter == "B":
            parents = (("states", f) for f in self.factors[i]["depends_on"])
            movers = [("actions", c) for c in self.factors[i].get("moved_by", [i])]
            return [("states", i), *parents, *(movers or [NO_CHOICE])]
        return [] if letter == "E" else [("outcomes" if letter == "C" else "states", i)]

    def title(self, key: Key) -> str:
        letter, i = key
        if letter == "E":
            return "E for policies"
        name = (self.modalities if letter in "AC" else self.factors)[i]["name"]
        return f"C for the state {name}" if letter == "S" else f"{letter} for {name}"

    def headings(self, key: Key, policies: list[str]) -> list[Data]:
        """Each axis of an array: its title, and its labels."""
        shape, found = self.tables[key].values.shape, []
        for n, (kind, i) in enumerate(self.axes(key)):
            own = kind == "actions" and (not self.controls or i < 0)
            title = "action" if own else self.group(kind)[i]["name"]
            if key[0] == "B" and kind == "states":
                title += " now" if n else " next"
            found.append({"title": title, "labels": self.labels((kind, i))})
        if len(shape) > len(found):
            named = key[0] == "E" and len(policies) == shape[-1]
            labels = policies if named else list(map(str, range(shape[-1])))
            found.append({"title": "policy" if key[0] == "E" else "time", "labels": labels})
        return found

    def plain(self, key: Key, rest: Sequence[int] = ()) -> Table:
        shape = [*(len(self.labels(axis)) for axis in self.axes(key)), *rest]
        own = 1 + self.factors[key[1]]["depends_on"].index(key[1]) if key[0] == "B" else 1
        return plain_table(key[0], shape, own)

    def blank_like(self, key: Key) -> Table:
        """`plain`, with the array's own axis of times or policies, if it has one."""
        rest = self.tables[key].values.shape[len(self.axes(key)) :][:1]
        return self.plain(key, rest if key[0] in "CSE" else ())

    def is_blank(self, key: Key) -> bool:
        table, blank = self.tables[key], self.blank_like(key)
        same = table.form == blank.form and np.array_equal(table.values, blank.values)
        return same and not table.typed.any()

    def with_table(self, key: Key, table: Table | None) -> "Design":
        others = {other: x for other, x in self.tables.items() if other != key}
        return replace(self, tables=others | ({key: table} if table else {}))

    def _completed(self) -> "Design":
        keys = [(letter, m) for letter in "AC" for m in range(len(self.modalities))]
        keys += [(letter, f) for letter in "BD" for f in range(len(self.factors))]
        return replace(
            self, tables={k: self.plain(k) for k in keys if k not in self.tables} | self.tables
        )

    def described(self, kind: str, i: int, **changes: object) -> "Design":
        group = [item | changes if j == i else item for j, item in enumerate(self.group(kind))]
        return self._with_group(kind, group)

    def _with_group(self, kind: str, group: list[Data]) -> "Design":
        check_labels(kind, None, [item["name"] for item in group], len(group))
        if kind == "actions" and self.controls:
            return replace(self, controls=group)
        return (
            replace(self, modalities=group) if kind == "outcomes" else replace(self, factors=group)
        )

    def rename(self, kind: str, i: int, name: str) -> "Design":
        return self.described(kind, i, name=name.strip())

    def relabel(self, kind: str, i: int, text: str) -> "Design":
        """Give a variable these values, one a line. Those that it had keep their numbers."""
        new = [line.strip() for line in text.splitlines() if line.strip()]
        if not new and kind != "actions":
            raise ValueError(f"there must be at least one of these {kind}")
        new = list(check_labels(kind, i, new or ["0"], len(new) or 1))
        places = np.array(origins(self.labels((kind, i)), new))
        result = self.described(kind, i, **{kind: new})
        for key, table in self.tables.items():
            axes = self.axes(key)
            if (kind, i) not in axes:
                continue
            blank = result.plain(key, table.values.shape[len(axes) :])
            if not self.is_blank(key):
                moved = {n: places for n, axis in enumerate(axes) if axis == (kind, i)}
                blank = carried(table, blank, moved)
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
        result = self.described(kind, i, depends_on=new)
        if key not in self.tables:
            return result
        form, values, typed = self.tables[key]
        if on:
            shape = result.plain(key).values.shape
            values, typed = (
                np.broadcast_to(np.expand_dims(x, len(new)), shape).copy() for x in (values, typed)
            )
        else:
            axis = 1 + old.index(factor)
            values, typed = values.mean(axis=axis), np.asarray(typed.all(axis=axis))
        return result.with_table(key, Table(form, values, typed))

    def fresh_name(self, kind: str, noun: str) -> str:
        taken = {item["name"] for item in self.group(kind)}
        names = (f"{noun} {n}" for n in range(len(taken) + 1, 2 * len(taken) + 2))
        return next(name for name in names if name not in taken)

    def with_factor(self, name: str, states: list[str], senses: Iterable[int]) -> "Design":
        """A new factor that never changes, and on which these senses depend."""
        count = len(self.factors)
        item: Data = {"name": name, "states": states}
        item |= {"moved_by": []} if self.controls else {"actions": ["0"]}
        result = self._with_group("states", [*self.factors, item | {"depends_on": [count]}])
        result = result._completed()
        for m in senses:
            result = result.depend("outcomes", m, count, True)
        return result

    def add(self, kind: str) -> "Design":
        """A new sense or factor. At first, every sense depends on every factor."""
        if kind == "states":
            name = self.fresh_name(kind, "factor")
            return self.with_factor(name, ["one", "two"], range(len(self.modalities)))
        item = {"name": self.fresh_name(kind, "sense"), "outcomes": ["yes", "no"]}
        sense = item | {"depends_on": list(range(len(self.factors)))}
        return self._with_group(kind, [*self.modalities, sense])._completed()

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

        return Design(
            renumbered(result.factors), renumbered(result.modalities), tables, self.controls
        )

    def _without_dependants(self, factor: int) -> "Design":
        result = self
        for m, modality in enumerate(self.modalities):
            if modality["depends_on"] == [factor]:
                result = result.depend("outcomes", m, int(factor == 0), True)
            result = result.depend("outcomes", m, factor, False)
        for f in set(range(len(self.factors))) - {factor}:
            result = result.depend("states", f, factor, False)
        return result
