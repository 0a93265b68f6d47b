"""The generative model: a partially observable Markov decision process (4.5, 4.6)."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.checks import PerAgent
from cookbook.engine.discrete._reading import (
    Entry,
    Variables,
    arguments,
    identity,
    never_moves,
    precision_factor,
    read_structure,
    saved,
    tempered,
)
from cookbook.engine.discrete._showing import Axis, axes_of, model_tables
from cookbook.engine.probability import Array, log, log_softmax, normalise
from cookbook.engine.showing import Table, as_html

MAX_IDENTITY = 2**16  # entries

Arrays = Sequence[Any] | Array
Names = Mapping[str, Sequence[str] | None]


class Model:
    """What an agent believes about its world, and what it prefers.

    Every distribution sums to 1 down its first axis. Only `A` (or `a`) is required. In each list,
    None takes the default for one modality or factor. Wrap any array in `PerAgent` to give each
    agent of a batch its own.

    Args:
        A: Likelihoods, `[outcome, state of each factor...]` for each modality.
        B: Transitions, `[next, previous, action]` for each factor. The action axis may be left
            out. By default a factor never changes.
        C: Preferred outcomes as a distribution, `[outcome]` or `[outcome, time]`, for each
            modality. Time 0 is the first observation. Flat by default.
        D: The prior over the first state, for each factor. Flat by default.
        E: Habits: a prior over policies. Flat by default.
        log_C: In place of `C`: log-preferences, up to a constant. -inf forbids an outcome.
        state_log_C: Log-preferences over states, `[state]` or `[state, time]`, for each factor.
        a: Dirichlet counts in place of `A`, for each modality that the agent is to learn.
        b: The same for `B`.
        c: The same for `C`. The agent comes to prefer the outcomes that it meets.
        d: The same for `D`.
        e: The same for `E`.
        A_dependencies: For each modality, the factors that its `A` has axes for. All by default.
        B_dependencies: For each factor, the factors whose previous states its `B` has axes for,
            its own among them.
        B_action_dependencies: For each factor, the controls that its `B` has axes of actions for.
            `[[0], [0]]` lets one action move two factors, and `[]` is a factor that none moves. An
            action then has an entry for each control. By default each factor has its own control.
        states: Each factor's name, and the names of its states.
        outcomes: Each modality's name, and the names of its outcomes.
        actions: For any factor, by name, the names of its actions. With
            `B_action_dependencies`: each control's name, in order, and the names of its actions.

    Raises:
        ModelError: With the array, the place and the value at fault.
    """

    def __init__(
        self,
        A: Arrays | None = None,
        B: Arrays | None = None,
        C: Arrays | None = None,
        D: Arrays | None = None,
        E: Any = None,
        *,
        log_C: Arrays | None = None,
        state_log_C: Arrays | None = None,
        a: Arrays | None = None,
        b: Arrays | None = None,
        c: Arrays | None = None,
        d: Arrays | None = None,
        e: Any = None,
        A_dependencies: Sequence[Sequence[int | str]] | None = None,
        B_dependencies: Sequence[Sequence[int | str]] | None = None,
        B_action_dependencies: Sequence[Sequence[int | str]] | None = None,
        states: Names | None = None,
        outcomes: Names | None = None,
        actions: Names | None = None,
        **unknown: Any,
    ) -> None:
        checks.no_unknown_options(Model, unknown)
        arrays = {"A": A, "B": B, "C": C, "D": D, "E": E, "a": a, "b": b, "d": d, "e": e}
        arrays |= {"log_C": log_C, "state_log_C": state_log_C, "c": c}
        self._given = {k: arguments.read_list(k, v) for k, v in arrays.items() if v is not None}
        self._structure = structure = read_structure(
            self._given,
            A_dependencies=A_dependencies,
            B_dependencies=B_dependencies,
            B_action_dependencies=B_action_dependencies,
            states=states,
            outcomes=outcomes,
            actions=actions,
        )
        self.states, self.outcomes, self.actions = structure[:3]
        self.A_dependencies, self.B_dependencies, self.B_action_dependencies = structure[3:]
        self._set_arrays()

    def _set_arrays(self) -> None:
        """Check every value, and fill in what is derived or left to its default."""
        for name, entries in self._given.items():
            entries[:] = [entry and arguments.CHECKS[name](entry) for entry in entries]
        every = [entry for entries in self._given.values() for entry in entries if entry]
        self.batch = checks.common_batch([(x.name, len(x.values)) for x in every if x.lead])
        self.per_agent = frozenset(entry.name for entry in every if entry.lead)

        def pick(names: Sequence[str], count: int) -> arguments.Entries:
            return arguments.either(self._given, names, count, "")

        sizes, factors, modalities = self.states.sizes, len(self.states), len(self.outcomes)
        B, D = (zip(pick(names, factors), sizes, strict=True) for names in ("Bb", "Dd"))
        self.A = tuple(_probabilities(x) for x in pick("Aa", modalities) if x)
        self.B = tuple(_probabilities(x) if x else identity(n) for x, n in B)
        self.still = frozenset(
            f
            for f, x in enumerate(pick("Bb", factors))
            if x is None or (x.name == "B" and len(x.shape) == 3 and never_moves(x.values))
        )
        self.D = tuple(_probabilities(x) if x else np.full(n, 1 / n) for x, n in D)
        self.E = _probabilities(x) if (x := pick("Ee", 1)[0]) else None
        self.a = tuple(x.values if x else None for x in pick("a", modalities))
        self.b = tuple(x.values if x else None for x in pick("b", factors))
        self.c = tuple(x.values if x else None for x in pick("c", modalities))
        self.d = tuple(x.values if x else None for x in pick("d", factors))
        self.e = x.values if (x := pick("e", 1)[0]) else None
        C = zip(pick(("C", "log_C", "c"), modalities), self.outcomes.sizes, strict=True)
        self._log_C = [_in_logs(x or Entry("log_C", None, np.zeros(n), 0)) for x, n in C]
        self._state_log_C = [x and _in_logs(x) for x in pick(("state_log_C",), factors)]
        self.log_C = tuple(x.values for x in self._log_C)
        self.state_log_C = tuple(x.values if x else None for x in self._state_log_C)
        timed = [x for x in self._log_C + self._state_log_C if x and len(x.shape) == 2]
        self.preference_steps = min((x.shape[1] for x in timed), default=None)
        for name in ("A", "a", "c", "log_C", "B", "b", "D", "d", "state_log_C"):
            setattr(self, name, self._variables_of(name).named(getattr(self, name)))
        derived = *self.A, *self.B, *self.D, self.E, *self.log_C, *self.state_log_C
        for array in (*derived, *(entry.values for entry in every)):
            if array is not None:
                array.flags.writeable = False

    def _variables_of(self, name: str) -> Variables:
        return self.outcomes if name in ("A", "a", "C", "c", "log_C") else self.states

    @property
    def C(self) -> tuple[Array, ...]:
        """Preferred outcomes, as a distribution for each modality."""
        return self.outcomes.named(np.exp(values) for values in self.log_C)

    def preferences_at(self, time: int) -> tuple[list[Array], list[Array | None]]:
        """Normalised log-preferences at one time: for each modality, and for each factor."""

        def now(entry: Entry) -> Array:
            return entry.values[..., time] if len(entry.shape) == 2 else entry.values

        return [now(x) for x in self._log_C], [now(x) if x else None for x in self._state_log_C]

    def preferences_by_time(self) -> tuple[list[Array], list[Array | None]]:
        """The same for every time, as `[time, value]`, with one time for any that never changes."""

        def rows(entry: Entry) -> Array:
            if len(entry.shape) == 1:
                return entry.values[..., None, :]
            by_time = entry.values[..., : self.preference_steps].mT
            return by_time[..., :1, :] if (by_time == by_time[..., :1, :]).all() else by_time

        return [rows(x) for x in self._log_C], [rows(x) if x else None for x in self._state_log_C]

    def _arguments(self) -> dict[str, Any]:
        """Arguments that would build this model again."""
        found: dict[str, Any] = {}
        for name, entries in self._given.items():
            arrays = [x and (PerAgent(x.values) if x.lead else x.values) for x in entries]
            found[name] = arrays[0] if name in ("E", "e") else arrays
        for name in ("states", "outcomes", "actions"):
            variables = getattr(self, name)
            found[name] = dict(zip(variables.names, variables.labels, strict=True))
        links = "A_dependencies", "B_dependencies", "B_action_dependencies"
        return found | {name: getattr(self, name) for name in links}

    def replace(self, **changes: Any) -> "Model":
        """A copy with some arguments changed.

        A list may have None for what stays, or be a mapping from the name or index of a modality or
        factor to its new array. An array takes the place of its alternative, as `a` does of `A`, or
        `log_C` of `C`.
        """
        current = self._arguments()
        for name, value in changes.items():
            others = [x for group in _ALTERNATIVES if name in group for x in group if x != name]
            if name in ("E", "e") and value is not None:
                current[others[0]] = changes.get(others[0])
            elif name in arguments.CHECKS and value is not None:
                new = self._variables_of(name).each(name, value)
                for other in filter(current.get, others):
                    pairs = zip(current[other], new, strict=True)
                    current[other] = [old if x is None else None for old, x in pairs]
                pairs = zip(current.get(name) or new, new, strict=True)
                value = [old if x is None else x for old, x in pairs]
            current[name] = value
        unused = [k for k, v in current.items() if type(v) is list and all(x is None for x in v)]
        return Model(**{name: value for name, value in current.items() if name not in unused})

    def refilled(self, D: Mapping[int, Array], log_C: Mapping[int, Array]) -> "Model":
        """A quick `replace`, for some arrays that were given already and that keep their shapes."""
        new = copy(self)
        vars(new).pop("id", None)
        new._given = {name: list(entries) for name, entries in self._given.items()}
        priors, new._log_C = list(self.D), list(self._log_C)
        for name, arrays in (("D", D), ("log_C", log_C)):
            for i, values in arrays.items():
                entry = arguments.CHECKS[name](Entry(name, i, values, values.ndim - 1))
                new._given[name][i] = entry
                if name == "D":
                    priors[i] = entry.values
                else:
                    new._log_C[i] = _in_logs(entry)
        new.D = self.states.named(tuple(priors))
        new.log_C = self.outcomes.named(x.values for x in new._log_C)
        for array in (*new.D, *new.log_C):
            array.flags.writeable = False
        return new

    def as_process(self) -> "Model":
        """A copy with only A, B and D, which is all that a world has."""
        fixed: dict[str, Any] = dict.fromkeys(arguments.CHECKS)
        for name in "ABD":
            entries = arguments.either(
                self._given, name + name.lower(), len(getattr(self, name)), ""
            )
            pairs = zip(getattr(self, name), entries, strict=True)
            fixed[name] = [PerAgent(array) if x and x.lead else array for array, x in pairs]
            if name == "B":  # a large factor that never moves is not given a matrix to say so
                pairs = zip(fixed["B"], entries, strict=True)
                fixed["B"] = [B if x or B.size <= MAX_IDENTITY else None for B, x in pairs]
        return Model(**self._arguments() | fixed)

    def with_precision(self, A: Any = None, B: Any = None) -> "Model":
        """A copy that trusts its senses (`A`) or its transitions (`B`) more or less (B.13).

        Each precision is a number, or one per agent, or a mapping from modalities or factors to
        either. 1 changes nothing; 0 makes every possible value equally likely.
        """
        changes: dict[str, dict[int, Any]] = {}
        for name, given, variables in (("A", A, self.outcomes), ("B", B, self.states)):
            every = {} if given is None else dict.fromkeys(range(len(variables)), given)
            for key, value in (given if isinstance(given, Mapping) else every).items():
                i = variables.find(key)
                if getattr(self, name.lower())[i] is not None:
                    raise ValueError(f"{name}[{i}] is learned, so its counts set its precision")
                shared = checks.parameter(f"the precision of {name}", value).ndim == 0
                if not (name == "B" and i in self.still and shared):  # which it would not change
                    array = self._arguments().get(name, {i: None})[i]
                    array = self.B[i] if array is None else array
                    changes.setdefault(name, {})[i] = tempered(name, array, value)
        return self.replace(**changes)

    def with_unknown_precision(
        self, modality: int | str, values: ArrayLike | None = None, prior: ArrayLike | None = None
    ) -> "Model":
        """A copy that infers how far to trust one of its senses: the precision ζ of B.13.

        The precision becomes one more hidden factor, named `"precision of <modality>"`, which does
        not change within a trial. So it is inferred exactly, together with the states, and a plan
        can seek to find it out. The belief about it is a distribution over `values`.

        Args:
            modality: The sense, by name or index.
            values: The precisions that it may have. By default there are 16, which are equally
                likely under the book's prior: an exponential distribution with a mean of 1.
            prior: The probability of each of `values`. Flat by default.
        """
        m = self.outcomes.find(modality)
        return Model(
            **precision_factor(self._arguments(), m, self.outcomes.names[m], values, prior)
        )

    def shape_of(self, name: str, index: int) -> tuple[int, ...]:
        """The shape, for one agent, of an array that was given."""
        entry = self._given[name][index]
        assert entry
        return entry.shape

    def by_joint_action(self, factor: int, B: Array) -> Array:
        """A factor's B, or an array of its shape, with its axes of actions made into one."""
        axes = len(self.B_action_dependencies[factor]) if self.B_action_dependencies else 1
        return B.reshape(*B.shape[:-axes], -1) if axes > 1 else B

    def factor_actions(self, action: Any) -> Any:
        """From `action[control]`, each factor's place on that axis."""
        if self.B_action_dependencies is None:
            return action
        joint = [0 * action[0]] * len(self.states)
        for f, controls in enumerate(self.B_action_dependencies):
            for control in controls:
                joint[f] = joint[f] * self.actions.sizes[control] + action[control]
        return np.array(joint)

    def to_dict(self) -> dict[str, Any]:
        """The model as strict JSON data. -inf is written "-inf"."""
        return saved.to_dict(self._arguments())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Model":
        """The model that `to_dict` described. Only `A` or `a` is required."""
        return cls(**saved.from_dict(data))

    @classmethod
    def from_pymdp(cls, agent: Any) -> "Model":
        """The model of a pymdp agent, from its JAX back end or its legacy one."""
        from cookbook.engine.discrete import _importing

        return cls(**_importing.pymdp_model(agent))

    @classmethod
    def from_spm(cls, path: str | PathLike[str], variable: str | None = None) -> "Model":
        """The model of an SPM structure in a `.mat` file. `variable` chooses among several."""
        from cookbook.engine.discrete import _importing

        return cls(**_importing.spm_model(_importing.read_spm(path, variable)))

    @cached_property
    def id(self) -> str:
        """A hash of the model's structure and of its numbers to single precision."""
        digest = hashlib.sha256(repr((self.A_dependencies, self.B_dependencies)).encode())
        if self.B_action_dependencies:
            digest.update(repr(self.B_action_dependencies).encode())
        for entries in self._given.values():
            for x in filter(None, entries):
                digest.update(repr((x.name, x.number, x.values.shape)).encode())
                digest.update(np.round(np.arcsinh(x.values), 7).tobytes())
        return digest.hexdigest()[:12]

    def axes(self, name: str, index: int) -> list[Axis]:
        """The title and labels of each axis of an array, such as `axes("A", 0)` for `A[0]`."""
        return axes_of(self._structure, name, index)

    def tables(self, names: Iterable[str] | None = None) -> list[Table]:
        """The arrays that were given, or those of some arguments, as tables that can be printed."""
        given = {name: self._given.get(name, []) for name in names or self._given}
        return list(model_tables(self._structure, given))

    def __repr__(self) -> str:
        more = "" if self.batch is None else f", batch={self.batch}"
        return (
            f"Model(states={self.states}, outcomes={self.outcomes}, actions={self.actions}{more})"
        )

    def _repr_html_(self) -> str:
        return as_html(repr(self), self.tables())


_ALTERNATIVES = [("A", "a"), ("B", "b"), ("C", "log_C", "c"), ("D", "d"), ("E", "e")]


def _probabilities(entry: Entry) -> Array:
    return entry.values if entry.name.isupper() else normalise(entry.values, entry.lead)


def _in_logs(entry: Entry) -> Entry:
    if entry.name in ("C", "c"):
        return entry._replace(values=log(_probabilities(entry)))
    return entry._replace(values=log_softmax(entry.values, entry.lead))
