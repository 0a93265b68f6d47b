"""Checks on what a user gives, for every part of the package. Each refusal names its cause."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array

SUM_TOLERANCE = 1e-6  # wide enough for single precision

# NumPy turns these into floats, but not into the numbers that were meant.
_NOT_NUMBERS = {
    "M": "it holds dates. For seconds since the first, give (t - t[0]) / np.timedelta64(1, 's')",
    "m": "it holds durations. To count them in seconds, divide by np.timedelta64(1, 's')",
    "c": "it holds complex numbers. Give their real and imaginary parts separately",
}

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


def is_masked(value: Any) -> bool:
    """Whether this is a masked array. It does not load `numpy.ma`, which the page must fetch."""
    return isinstance(value, np.ndarray) and hasattr(value, "mask")


def finite(name: str, value: Any, *, or_nan: bool = False) -> Array:
    """A copy of `value` as finite floats, among which NaN may be allowed. Masked is NaN."""
    try:
        if misread := _NOT_NUMBERS.get(np.asarray(value).dtype.kind):
            raise TypeError(misread)
        array = np.array(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from error
    if is_masked(value):
        array[np.ma.getmaskarray(value)] = np.nan
    if (bad := np.isinf(array) if or_nan else ~np.isfinite(array)).any():
        place = np.argwhere(bad)[0].tolist()
        raise ValueError(f"{name}{place or ''} is {array[tuple(place)]}, but must be finite")
    return array


def positive(name: str, value: float) -> float:
    """Check one finite number above zero."""
    given = finite(name, value)
    if given.shape or given <= 0:
        raise ValueError(f"{name} must be one number above 0, not {value!r:.40}")
    return float(given)


def as_weights(name: str, values: ArrayLike) -> Array:
    """The values as an array. A ValueError unless they are finite and not negative."""
    weights = np.asarray(values, dtype=float)
    if weights.ndim == 0 or weights.shape[-1] == 0:
        raise ValueError(f"{name} needs one number for each state")
    wrong = ~(np.isfinite(weights) & (weights >= 0))
    if wrong.any():
        raise ValueError(f"{name} must be finite and not negative, but holds {weights[wrong][0]:g}")
    return weights


def as_distribution(name: str, values: ArrayLike, axis: int = -1) -> Array:
    """The values as an array. A ValueError unless they are a distribution along `axis`."""
    p = as_weights(name, values)
    error = np.abs(p.sum(axis=axis) - 1)
    if (error > SUM_TOLERANCE).any():
        raise ValueError(f"{name} must sum to 1, not {p.sum(axis=axis).flat[error.argmax()]:g}")
    return p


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


def library(module: str, purpose: str) -> Any:
    """An optional library's module. If it is missing, the error says what to install."""
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise ValueError(f"{purpose} needs the package {package}: pip install {package}") from None
