"""Rates of learning and forgetting for each array and outcome, on a model file's data.

A file gives them as a number or as a mapping of any depth. Here they are spread out to one for
each row of each array of counts, so that one can be changed and the rest stay as they were.
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from cookbook.workbench.files import Data

DEFAULTS = {"rate": 1.0, "forgetting": 0.0}


class Learned(NamedTuple):
    """An array of counts. `number` and `name` are its modality's or its factor's."""

    letter: str
    number: int
    name: str
    rows: list[str]


def learned(model: Data) -> list[Learned]:
    found = []
    for letter in "abcd":
        group, kind = ("modalities", "outcomes") if letter in "ac" else ("factors", "states")
        pairs = enumerate(zip(model[group], model.get(letter) or (), strict=False))
        found += [
            Learned(letter, i, x["name"], x[kind]) for i, (x, own) in pairs if own is not None
        ]
    return found + [Learned("e", 0, "policies", [""])] * (model.get("e") is not None)


def spread(given: Any, array: Learned, default: float) -> list[Any]:
    """The rate of each of an array's rows."""

    def within(value: Any, name: str, place: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        return value.get(name, value.get(str(place), default))

    own = within(within(given, array.letter, array.letter), array.name, array.number)
    return [within(own, row, place) for place, row in enumerate(array.rows)]


def gathered(arrays: Sequence[Learned], rates: Sequence[list[Any]]) -> Any:
    """The shortest setting that gives these rates to these arrays' rows."""
    if alike([rate for rows in rates for rate in rows]):
        return rates[0][0]
    found: Data = {}
    for array, rows in zip(arrays, rates, strict=True):
        own = rows[0] if alike(rows) else dict(zip(array.rows, rows, strict=True))
        if array.letter == "e":
            found["e"] = own
        else:
            found.setdefault(array.letter, {})[array.name] = own
    return found


def alike(values: Sequence[Any]) -> bool:
    return all(value == values[0] for value in values)


def origins(old: list[str], new: list[str]) -> list[int]:
    """For each new name, its old place, or -1. A name typed over another takes that one's."""
    places = {name: i for i, name in enumerate(old)}
    found = [places.get(name, -1) for name in new]
    for change, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        gone = [i for i in range(start, end) if old[i] not in new]
        fresh = [j for j in range(first, last) if found[j] < 0]
        for i, j in zip(gone if change == "replace" else [], fresh, strict=False):
            found[j] = i
    return found


def carried(given: Any, old: Data, new: Data, default: float) -> Any:
    """The setting for a model whose names have changed. Each rate stays with its outcome."""
    if not isinstance(given, Mapping):
        return given
    before, arrays, rates = {x[:2]: x for x in learned(old)}, learned(new), []
    for array in arrays:
        group = "modalities" if array.letter in "ac" else "factors"
        places = origins(*([x["name"] for x in model[group]] for model in (old, new)))
        was = before.get((array.letter, 0 if array.letter == "e" else places[array.number]))
        rows = [*spread(given, was, default), default] if was else [default]
        rates.append([rows[i] for i in origins(was.rows if was else [], array.rows)])
    return gathered(arrays, rates)
