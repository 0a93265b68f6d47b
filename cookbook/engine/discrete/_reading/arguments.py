"""Read the arguments of a `Model`, and check that they fit together."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from cookbook.engine.checks import ModelError
from cookbook.engine.discrete._reading import entries
from cookbook.engine.discrete._reading.entries import Entry
from cookbook.engine.discrete._reading.names import position

Entries = list[Entry | None]
Dependencies = tuple[tuple[int, ...], ...]

CHECKS: dict[str, Callable[[Entry], Entry]] = {
    **dict.fromkeys(("A", "B", "C", "D", "E"), entries.distribution),
    **dict.fromkeys(("a", "b", "d", "e", "c"), entries.counts),
    **dict.fromkeys(("log_C", "state_log_C"), entries.log_preferences),
}


def read_list(name: str, value: Any) -> Entries:
    """An argument that has an array, or None, for each modality or factor."""
    if name in ("E", "e"):
        return [entries.read(name, None, value)]
    listed = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not listed or not len(value):
        raise ModelError(f"{name} must be a list of arrays, one per modality or factor", name)
    return [None if item is None else entries.read(name, i, item) for i, item in enumerate(value)]


def either(given: Mapping[str, Entries], names: Sequence[str], count: int, kind: str) -> Entries:
    """For each modality or factor, whichever of two alternative arguments has its array."""
    found: Entries = [None] * count
    for name in names:
        if name in given and len(given[name]) != count:
            raise ModelError(
                f"{name} has {len(given[name])} arrays, but needs one for each {kind} ({count}), "
                "in a list even if there is only one",
                name,
            )
        for i, entry in enumerate(given.get(name, ())):
            if entry and (other := found[i]):
                raise entry.error(f"and {other.name} are both given; give one or the other")
            found[i] = entry or found[i]
    return found


def dependencies(
    name: str, given: Any, default: Sequence[Sequence[int]], factors: Sequence[str]
) -> Dependencies:
    """For each array, the factors that its state axes run over."""
    if given is None:
        return tuple(map(tuple, default))
    if not isinstance(given, list | tuple) or len(given) != len(default):
        raise ModelError(f"{name} must hold a list of factors for each of {name[0]}'s arrays", name)
    found = []
    for i, listed in enumerate(given):
        try:
            if not isinstance(listed, list | tuple | range) or not listed:
                raise ValueError(f"{listed!r} is not a list of factors")
            found.append(tuple(position(factor, factors, "factor") for factor in listed))
            if len(set(found[i])) < len(listed):
                raise ValueError("a factor is listed twice")
            if name[0] == "B" and i not in found[i]:
                raise ValueError("a factor's own previous state must be among them")
        except ValueError as error:
            raise ModelError(f"{name}[{i}]: {error}", name, i) from None
    return tuple(found)


def factor_count(given: Mapping[str, Entries], states: Any, first: Entry, sparse: Any) -> int:
    """The number of factors, from whichever argument tells it most directly."""
    for name in ("B", "b", "D", "d"):
        if name in given:
            return len(given[name])
    if isinstance(states, Mapping) and states:
        return len(states)
    if sparse is not None:
        raise ModelError("with A_dependencies, also give B, D or states", "A_dependencies")
    return max(len(first.shape) - 1, 1)


def state_counts(
    A: Sequence[Entry], A_dependencies: Dependencies, B: Entries, D: Entries
) -> list[int]:
    """The number of states of each factor."""
    sizes: dict[int, int] = {}
    for entry, factors in zip(A, A_dependencies, strict=True):
        if len(entry.shape) != 1 + len(factors):
            hint = "; A is a list of arrays, even if there is only one" * (len(entry.shape) == 1)
            problem = f"needs an axis of outcomes and then one for each factor ({len(factors)})"
            raise entry.error(f"has shape {entry.shape}, but {problem}{hint}", value=entry.shape)
        sizes.update(zip(factors, entry.shape[1:], strict=True))
    for f, (transition, prior) in enumerate(zip(B, D, strict=True)):
        if own := transition or prior:
            sizes[f] = own.shape[0]
        elif f not in sizes:
            raise ModelError(f"no array says how many states factor {f} has", "D", f)
    return [sizes[f] for f in range(len(B))]


def with_action_axes(entry: Entry, states: tuple[int, ...], axes: int) -> Entry:
    """Check the shape of a B that has so many axes of actions. With none, it gains one."""
    if entry.shape == states and axes <= 1:
        return entry._replace(values=entry.values[..., None])
    actions = (*entry.shape[len(states) :], *[1] * axes)[:axes] or (1,)
    each = "action" if axes <= 1 else f"the action of each of its {axes} controls"
    entry.require_shape((*states, *actions), axes=f"next state, previous state, {each}")
    return entry


def check_preferences(entries: Entries, sizes: Sequence[int], noun: str) -> None:
    """Check the shape of each array of preferences, which may have a second axis for time."""
    for entry, size in zip(entries, sizes, strict=True):
        if entry:
            shape = (size, *entry.shape[1:2])
            entry.require_shape(shape, axes=f"{noun}, and optionally time")
