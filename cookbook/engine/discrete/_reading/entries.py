"""One array of a model, checked. Each refusal names the array, the place and the value."""

from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.checks import SUM_TOLERANCE, ModelError, PerAgent, Place
from cookbook.engine.probability import Array


class Entry(NamedTuple):
    """One array of a model, and where it came from."""

    name: str
    number: int | None  # its modality or factor
    values: Array
    lead: int  # 1 if the first axis runs over agents

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape for one agent."""
        return self.values.shape[self.lead :]

    def error(self, problem: str, place: Place = (), value: Any = None) -> ModelError:
        label = self.name if self.number is None else f"{self.name}[{self.number}]"
        if place:
            label += "[" + ", ".join(":" if i is None else str(i) for i in place) + "]"
        return ModelError(f"{label} {problem}", self.name, self.number, place, value)

    def refuse_entries(self, bad: Array, why: str) -> None:
        if bad.any():
            place = _first(bad)
            value = float(self.values[place])
            raise self.error(f"is {value:g}, {why}", place, value)

    def refuse_columns(self, bad: Array, totals: Array, why: str) -> None:
        if bad.any():
            at = _first(bad)
            place = (*at[: self.lead], None, *at[self.lead :])
            raise self.error(why.format(total=totals[at]), place, float(totals[at]))

    def require_shape(self, *allowed: tuple[int, ...], axes: str) -> None:
        if self.shape not in allowed:
            problem = f"has shape {self.shape}, but needs {allowed[0]}: {axes}"
            raise self.error(problem, value=self.shape)


def _first(mask: Array) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(mask), mask.shape))


def read(name: str, number: int | None, value: Any) -> Entry:
    """Copy an argument into an array of floats."""
    lead = int(isinstance(value, PerAgent))
    entry = Entry(name, number, np.empty(0), lead)
    try:
        entry = entry._replace(values=np.array(value.values if lead else value, dtype=float))
    except (TypeError, ValueError, OverflowError):
        raise entry.error("is not a rectangular array of numbers") from None
    if not entry.shape or not entry.values.size:
        hint = "" if number is None else f"; {name} is a list of arrays, even if there is only one"
        raise entry.error(f"has shape {entry.shape}, which is empty{hint}", value=entry.shape)
    entry.refuse_entries(np.isnan(entry.values), "which is not a number")
    return entry


def distribution(entry: Entry) -> Entry:
    """Check that each column is a probability distribution."""
    hint = "; give log-preferences as log_C" if entry.name == "C" else ""
    values = entry.values
    entry.refuse_entries(values < 0, f"but a probability cannot be negative{hint}")
    totals = values.sum(axis=entry.lead)
    gap = np.abs(totals - 1)
    if (gap > SUM_TOLERANCE).any():
        rows = values.sum(axis=entry.lead + 1) if len(entry.shape) > 1 else np.zeros(1)
        if entry.name in "AB" and np.allclose(rows, 1):
            hint = "; its rows sum to 1, so it looks transposed"
        entry.refuse_columns(gap > SUM_TOLERANCE, totals, "sums to {total:.7g}, not 1" + hint)
    if (gap > 1e-12).any():
        return entry._replace(values=values / np.expand_dims(totals, entry.lead))
    return entry


def counts(entry: Entry) -> Entry:
    """Check that each column holds the counts of a Dirichlet distribution."""
    values = entry.values
    entry.refuse_entries((values < 0) | np.isinf(values), "but counts are finite and not negative")
    totals = values.sum(axis=entry.lead)
    entry.refuse_columns(totals == 0, totals, "has no count above 0")
    return entry


def log_preferences(entry: Entry) -> Entry:
    """Check that each column can be normalised."""
    entry.refuse_entries(entry.values == np.inf, "but a log-preference is finite or -inf")
    best = entry.values.max(axis=entry.lead)
    entry.refuse_columns(best == -np.inf, best, "is -inf throughout, which forbids everything")
    return entry
