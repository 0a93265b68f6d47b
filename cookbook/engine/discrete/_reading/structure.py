"""Work out a model's factors, modalities and actions, and check every shape against them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cookbook.engine.checks import ModelError
from cookbook.engine.discrete._reading import arguments
from cookbook.engine.discrete._reading.arguments import Dependencies, Entries, either
from cookbook.engine.discrete._reading.names import Variables, position, variable_names


class Structure(NamedTuple):
    """What `Model` keeps under the same names."""

    states: Variables
    outcomes: Variables
    actions: Variables
    A_dependencies: Dependencies
    B_dependencies: Dependencies
    B_action_dependencies: Dependencies | None


def read_structure(given: dict[str, Entries], **said: Any) -> Structure:
    """From a model's arrays and its other arguments. A B without an axis of actions gains one."""
    modalities = len(given.get("A") or given.get("a") or [None])
    A = [entry for entry in either(given, "Aa", modalities, "modality") if entry]
    if len(A) < modalities:
        raise ModelError("every modality needs a likelihood A, or counts a", "A")
    count = arguments.factor_count(given, said["states"], A[0], said["A_dependencies"])
    factors = variable_names("states", "factor", said["states"], count)
    every, own = [range(count)] * modalities, [[f] for f in range(count)]
    of_A = arguments.dependencies("A_dependencies", said["A_dependencies"], every, factors)
    of_B = arguments.dependencies("B_dependencies", said["B_dependencies"], own, factors)
    movers = _movers(said["B_action_dependencies"], said["actions"], count)
    B, D = (either(given, names, count, "factor") for names in ("Bb", "Dd"))
    sizes = arguments.state_counts(A, of_A, B, D)
    choices: list[tuple[int, ...]] = [(1,)] * count
    for f, parents in enumerate(of_B):
        if entry := B[f]:
            shape, axes = (sizes[f], *(sizes[g] for g in parents)), len(movers[f]) if movers else 1
            given[entry.name][f] = entry = arguments.with_action_axes(entry, shape, axes)
            choices[f] = entry.shape[len(shape) :]
        elif len(parents) > 1:
            raise ModelError(f"B_dependencies[{f}] describes a B that is not given", "B", f)
        elif movers and movers[f]:
            raise ModelError(f"B_action_dependencies[{f}] describes a B that is not given", "B", f)
        if entry := D[f]:
            entry.require_shape((sizes[f],), axes="one entry per state")
    for entry, parents in zip(A, of_A, strict=True):
        shape = (entry.shape[0], *(sizes[f] for f in parents))
        entry.require_shape(shape, axes="outcome, then the state of each factor")
    if movers is None:
        actions = _own_actions(said["actions"], factors, [math.prod(x) for x in choices])
    else:
        actions = Variables("actions", "control", said["actions"], _control_sizes(movers, choices))
    states = Variables("states", "factor", said["states"], sizes)
    outcomes = Variables("outcomes", "modality", said["outcomes"], [x.shape[0] for x in A])
    wanted = either(given, ("C", "log_C", "c"), modalities, "modality")
    arguments.check_preferences(wanted, outcomes.sizes, "outcome")
    arguments.check_preferences(either(given, ("state_log_C",), count, "factor"), sizes, "state")
    if entry := either(given, "Ee", 1, "model")[0]:
        entry.require_shape(entry.shape[:1], axes="one entry per policy")
    return Structure(states, outcomes, actions, of_A, of_B, movers)


def _own_actions(named: Any, factors: Sequence[str], sizes: Sequence[int]) -> Variables:
    if not isinstance(named or {}, Mapping) or set(named or {}) - set(factors):
        raise ModelError(f"actions must map factors, among {factors}, to names", "actions")
    return Variables("actions", "factor", {x: (named or {}).get(x) for x in factors}, sizes)


def _movers(given: Any, named: Any, factors: int) -> Dependencies | None:
    """For each factor, the controls that its B has axes for."""
    name = "B_action_dependencies"
    if given is None:
        return None
    lists = isinstance(given, list | tuple) and all(
        isinstance(x, list | tuple | range) for x in given
    )
    if not lists or len(given) != factors:
        raise ModelError(f"{name} must hold a list of controls for each factor ({factors})", name)
    most = sum(map(len, given))
    controls = list(named) if isinstance(named, Mapping) else [f"control {i}" for i in range(most)]
    found = []
    for f, listed in enumerate(given):
        try:
            found.append(tuple(position(control, controls, "control") for control in listed))
            if len(set(found[f])) < len(listed):
                raise ValueError("a control is listed twice")
        except ValueError as error:
            raise ModelError(f"{name}[{f}]: {error}", name, f) from None
    return tuple(found)


def _control_sizes(movers: Dependencies, choices: Sequence[tuple[int, ...]]) -> list[int]:
    """The number of actions of each control, on which every B that it moves must agree."""
    sizes: dict[int, int] = {}
    for f, controls in enumerate(movers):
        for control, size in zip(controls, choices[f], strict=False):
            if sizes.setdefault(control, size) != size:
                message = (
                    f"B[{f}] has {size} actions for control {control}, but an earlier B has "
                    f"{sizes[control]}"
                )
                raise ModelError(message, "B", f, value=size)
    if unused := set(range(max(sizes, default=0) + 1)) - set(sizes):
        message = f"B_action_dependencies lists control {min(unused)} for no factor"
        raise ModelError(message, "B_action_dependencies")
    return [sizes[control] for control in range(len(sizes))]
