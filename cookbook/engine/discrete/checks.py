"""Validation of arrays and settings. Each refusal names the array, the place and the value."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array

SUM_TOLERANCE = 1e-6  # wide enough for single precision

Place = tuple[int | None, ...]


class PerAgent:
    """Marks an array of a `Model` as having one version for each agent, along its first axis."""

    def __init__(self, values: ArrayLike) -> None:
        self.values = values


class ModelError(ValueError):
    """A model that is not valid.

    Attributes:
        array: The argument at fault, such as "A" or "states".
        index: Which modality or factor of it. None where the fault is in the whole.
        place: The entry at fault, with None on an axis that is wholly at fault, so that
            `(None, 2)` is column 2. Empty where the fault is the shape.
        value: The bad entry, sum or shape.
    """

    def __init__(
        self,
        message: str,
        array: str = "",
        index: int | None = None,
        place: Place = (),
        value: Any = None,
    ) -> None:
        super().__init__(message)
        self.array, self.index, self.place, self.value = array, index, place, value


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


def whole_number(name: str, value: Any, least: int, most: float = np.inf) -> int:
    """Check a count, such as a depth."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if value > most:
        raise ValueError(f"{name} is {value:,}, and the limit is {most:,}")
    return int(value)


def parameter(name: str, value: Any, low: float = 0.0, high: float = np.inf) -> Array:
    """Check a finite number in a range, or a vector that holds one for each agent."""
    try:
        values = np.array(value.values if isinstance(value, PerAgent) else value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a number, not {value!r:.40}") from None
    if values.ndim > 1 or not values.size:
        raise ValueError(f"{name} must be a number, or one per agent, not shape {values.shape}")
    bad = ~(np.isfinite(values) & (values >= low) & (values <= high))
    if bad.any():
        above = f" of at least {low:g}" if low > -np.inf else ""
        limits = f" from {low:g} to {high:g}" if high < np.inf else above
        raise ValueError(f"{name} must be a finite number{limits}, not {values[bad].flat[0]:g}")
    return values


def number(name: str, value: Any, low: float = 0.0, high: float = np.inf) -> float:
    """Check one finite number in a range."""
    if (values := parameter(name, value, low, high)).ndim:
        raise ValueError(f"{name} must be one number, which all agents share")
    return float(values)


def one_of(name: str, value: Any, options: Sequence[str]) -> str:
    """Check a named option."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def common_batch(sizes: Sequence[tuple[str, int | None]]) -> int | None:
    """The number of agents, on which everything that is given per agent must agree."""
    given = [(name, size) for name, size in sizes if size is not None]
    for name, size in given[1:]:
        if size != given[0][1]:
            message = f"{name} is for {size} agents, but {given[0][0]} is for {given[0][1]}"
            raise ModelError(message, name, value=size)
    return given[0][1] if given else None


def no_unknown_options(owner: type[Any], unknown: Mapping[str, Any]) -> None:
    """Refuse a misspelt keyword, and list the ones that there are."""
    if unknown:
        code = owner.__init__.__code__
        known = ", ".join(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount])
        name = next(iter(unknown))
        raise ValueError(f"{owner.__name__} has no option {name!r}; it takes {known}")


def generator(seed: Any) -> np.random.Generator:
    """A random generator from a seed, or the generator that was given."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(f"seed must be a whole number of at least 0, not {seed!r}") from None
