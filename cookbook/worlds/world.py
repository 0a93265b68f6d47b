"""The generative process: what really happens, whatever the agent believes."""

from bisect import bisect, bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete._reading import Variables, from_plain, to_plain
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.sampling import Sampler
from cookbook.engine.plain import fields, plain
from cookbook.engine.probability import Array
from cookbook.engine.showing import as_html


@dataclass(frozen=True, eq=False)
class Change:
    """Something that happens to a world at a set time, just before that step's observation.

    Attributes:
        step: The step of the trial, from 0.
        trial: The trial, from 0.
        A: New likelihoods, which last. A list with None for what stays, or a mapping by modality.
        B: The same for transitions.
        D: The same for how trials start.
        state: Factors to put into a given state, once.
    """

    step: int = 0
    trial: int = 0
    A: Any = None
    B: Any = None
    D: Any = None
    state: Mapping[Any, Any] | None = None


class Stage:
    """A model's A, B and D, sampled as a world. A `World` has one between each two changes."""

    def __init__(self, process: Model) -> None:
        self.process = process
        A, B = (
            zip(process.A, process.A_dependencies, strict=True),
            enumerate(process.B_dependencies),
        )
        self._A = [_sampler(x, len(factors)) for x, factors in A]
        self._B = [
            _stay
            if f in process.still
            else _sampler(process.by_joint_action(f, process.B[f]), len(fs) + 1)
            for f, fs in B
        ]
        self._D = [_sampler(x, 0) for x in process.D]

    def start(self, rng: np.random.Generator, lead: tuple[int, ...]) -> Array:
        """A first state, `[factor, agent]`."""
        return _sample(self._D, [()] * len(self._D), rng, lead)

    def observe(self, state: Array, rng: np.random.Generator) -> Array:
        """An observation, `[modality, agent]`."""
        columns = [tuple(state[f] for f in factors) for factors in self.process.A_dependencies]
        return _sample(self._A, columns, rng, state.shape[1:])

    def move(self, state: Array, action: Array, rng: np.random.Generator) -> Array:
        """The next state, `[factor, agent]`."""
        action = self.process.factor_actions(action)
        parents = enumerate(self.process.B_dependencies)
        columns = [(*(state[g] for g in factors), action[f]) for f, factors in parents]
        return _sample(self._B, columns, rng, state.shape[1:])


Draw = Callable[[tuple[Any, ...], Array], Array]


def _sampler(array: Array, conditions: int) -> Draw:
    if array.ndim == 1 + conditions:
        return Sampler(array)
    return partial(_own_version, Sampler(array.swapaxes(0, 1)))


def _own_version(sampler: Sampler, column: tuple[Any, ...], uniform: Array) -> Array:
    return sampler((np.arange(len(uniform)), *column), uniform)


def _stay(column: tuple[Any, ...], _: Array) -> Array:
    return column[0]


def _sample(
    draws: Sequence[Draw], columns: Sequence[Any], rng: np.random.Generator, lead: tuple[int, ...]
) -> Array:
    each = zip(draws, columns, rng.random((len(draws), *lead)), strict=True)
    return np.array([draw(column, uniform) for draw, column, uniform in each])


class World:
    """Matrices, with an optional schedule of changes. It holds no state: an `Episode` does.

    Args:
        process: A model whose A, B and D are the truth. Its hidden states need not be the agent's.
        start: Factors that begin every trial in a given state, in place of a draw from D.
        changes: What happens when.
        stop: For any factor, the states that end a trial once they have been observed.
        layout: JSON data for drawing. A grid is `{"rows", "columns", "factor", "cells", "marks"}`:
            `cells[state]` is the `[row, column]` of each of that factor's states, and
            `marks[state]` is its caption, or "".
    """

    def __init__(
        self,
        process: Model,
        *,
        start: Mapping[Any, Any] | None = None,
        changes: Sequence[Change] = (),
        stop: Mapping[Any, Sequence[Any]] | None = None,
        layout: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(process, Model):
            raise ValueError(f"a world needs a Model, not {process!r:.40}")
        states = process.states
        certain = {f: np.eye(1, states.sizes[f], s)[0] for f, s in _states(process, start).items()}
        self.process = process.as_process()
        self.process = self.process.replace(D=certain) if certain else self.process
        self.stop = {
            states.find(f): sorted(states.value(f, s) for s in np.array(listed, dtype=object).flat)
            for f, listed in fields(stop or {}, "stop", (), stop or ()).items()
        }
        self.layout = None if layout is None else plain(fields(layout, "layout", (), layout))
        self.changes = sorted(map(self._checked, changes), key=lambda x: (x.trial, x.step))
        self._stages = [Stage(self.process)]
        for change in self.changes:
            self._stages.append(self._after(change, self._stages[-1]))
        self.batch = checks.common_batch([("the world", x.process.batch) for x in self._stages])

    def _checked(self, change: Change) -> Change:
        """The change, with modalities, factors and states as indices."""
        if not isinstance(change, Change):
            raise ValueError(f"each change must be a Change, not {change!r:.40}")
        kinds = {"A": self.process.outcomes, "B": self.process.states, "D": self.process.states}
        arrays: dict[str, Any] = {
            name: variables.each(name, given)
            for name, variables in kinds.items()
            if (given := getattr(change, name)) is not None
        }
        step = checks.whole_number("a change's step", change.step, 0)
        trial = checks.whole_number("a change's trial", change.trial, 0)
        return Change(step, trial, **arrays, state=_states(self.process, change.state))

    def _after(self, change: Change, stage: Stage) -> Stage:
        new = {name: arrays for name in "ABD" if (arrays := getattr(change, name))}
        return Stage(stage.process.replace(**new)) if new else stage

    def stage(self, trial: int, step: int) -> Stage:
        """The arrays in force at a time."""
        return self._stages[bisect(self.changes, (trial, step), key=_when)]

    def intervene(self, state: Array, trial: int, step: int) -> Array:
        """`state[factor, agent]` after any change that is due."""
        now = trial, step
        first, last = (
            bisect_left(self.changes, now, key=_when),
            bisect(self.changes, now, key=_when),
        )
        for change in self.changes[first:last]:
            state = state.copy()
            for f, value in (change.state or {}).items():
                state[f] = value
        return state

    def stopped(self, state: Array) -> Array:
        """For each agent, whether `state[factor, agent]` ends its trial."""
        ended = np.zeros(state.shape[1:], dtype=bool)
        for f, listed in self.stop.items():
            ended = ended | (state[f][..., None] == listed).any(axis=-1)
        return ended

    def require_fit(self, model: Model) -> None:
        """Refuse an agent's model whose outcomes or actions are not this world's."""
        ours, theirs = self.process, model
        if ours.outcomes.sizes != theirs.outcomes.sizes:
            raise ValueError(
                f"the world's modalities have {ours.outcomes.sizes} outcomes, "
                f"but the model's have {theirs.outcomes.sizes}"
            )
        mine, yours = ([n for n in x.actions.sizes if n > 1] for x in (ours, theirs))
        if mine != yours:
            raise ValueError(
                f"the world's controlled factors have {mine} actions, but the model's have {yours}"
            )
        _require_one_order(ours.outcomes, theirs.outcomes, least=1)
        _require_one_order(ours.actions, theirs.actions, least=2)

    def __repr__(self) -> str:
        return f"World({self.process!r}, changes={len(self.changes)})"

    def _repr_html_(self) -> str:
        return as_html(repr(self), self.process.tables())

    def to_dict(self) -> dict[str, Any]:
        """The world as strict JSON data."""
        factors = range(len(self.process.states))
        changes = [
            {
                "step": change.step,
                "trial": change.trial,
                **{k: to_plain(v) for k in "ABD" if (v := getattr(change, k))},
                "state": [(change.state or {}).get(f) for f in factors],
            }
            for change in self.changes
        ]
        stop = [self.stop.get(f, []) for f in factors]
        data = {"changes": changes, "stop": stop, "layout": self.layout}
        return {"process": self.process.to_dict(), **plain(data)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "World":
        """The world that `to_dict` described. Only `process` is required."""
        given = fields(data, "the world", ["process"], ["changes", "stop", "layout"])
        changes = []
        for item in _listed(given.get("changes"), "changes"):
            change = fields(item, "a change", (), Change.__dataclass_fields__)
            change |= {name: from_plain(name, change.get(name)) for name in "ABD"}
            state = enumerate(_listed(change.get("state"), "a change's state"))
            change["state"] = {f: s for f, s in state if s is not None}
            changes.append(Change(**change))
        stop = {f: x for f, x in enumerate(_listed(given.get("stop"), "stop")) if x != []}
        process = Model.from_dict(given["process"])
        return cls(process, changes=changes, stop=stop, layout=given.get("layout"))


def _require_one_order(world: Variables, model: Variables, least: int) -> None:
    """The two meet by index, so the same names in another order would be taken for each other."""
    ours, theirs = (
        {name: own for name, own in zip(x.names, x.labels, strict=True) if len(own) >= least}
        for x in (world, model)
    )
    lists = [(f"kinds of {world.noun}", tuple(ours), tuple(theirs))]
    for name, mine, yours in zip(theirs, ours.values(), theirs.values(), strict=True):
        lists.append((f"{world.noun}s of {name!r}", mine, yours))
    for what, mine, yours in lists:
        if mine != yours and set(mine) == set(yours):
            raise ValueError(
                f"the world lists the {what} as {list(mine)}, but the model lists them as "
                f"{list(yours)}. They are matched by position, so put them in the same order"
            )


def _when(change: Change) -> tuple[int, int]:
    return change.trial, change.step


def _states(process: Model, given: Mapping[Any, Any] | None) -> dict[int, int]:
    chosen = fields(given or {}, "a choice of states", (), given or ())
    return {process.states.find(f): process.states.value(f, s) for f, s in chosen.items()}


def _listed(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise ValueError(f"{what} must be a list, not {value!r:.40}")
    return value or []


def grid_layout(
    shape: tuple[int, int], cells: Sequence[Sequence[int]], marks: Sequence[str], factor: int = 0
) -> dict[str, Any]:
    """A layout that puts each state of one factor in a cell."""
    return {"rows": shape[0], "columns": shape[1], "factor": factor, "cells": cells, "marks": marks}
