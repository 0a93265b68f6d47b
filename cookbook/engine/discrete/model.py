"""The generative model: a partially observable Markov decision process (4.5, 4.6)."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cookbook.engine import checks
from cookbook.engine.checks import ModelError, PerAgent
from cookbook.engine.discrete._reading import Entry, Variables, arguments, saved, variable_names
from cookbook.engine.discrete.precision import temper
from cookbook.engine.probability import Array, log, log_softmax, normalise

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
        d: The same for `D`.
        e: The same for `E`.
        A_dependencies: For each modality, the factors that its `A` has axes for. All by default.
        B_dependencies: For each factor, the factors whose previous states its `B` has axes for,
            its own among them.
        states: Each factor's name, and the names of its states.
        outcomes: Each modality's name, and the names of its outcomes.
        actions: For any factor, by name, the names of its actions.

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
        d: Arrays | None = None,
        e: Any = None,
        A_dependencies: Sequence[Sequence[int | str]] | None = None,
        B_dependencies: Sequence[Sequence[int | str]] | None = None,
        states: Names | None = None,
        outcomes: Names | None = None,
        actions: Names | None = None,
        **unknown: Any,
    ) -> None:
        checks.no_unknown_options(Model, unknown)
        arrays = {"A": A, "B": B, "C": C, "D": D, "E": E, "a": a, "b": b, "d": d, "e": e}
        arrays |= {"log_C": log_C, "state_log_C": state_log_C}
        self._given = {k: arguments.read_list(k, v) for k, v in arrays.items() if v is not None}
        self._set_structure(A_dependencies, B_dependencies, states, outcomes, actions)
        self._set_arrays()

    def _set_structure(
        self, A_sparse: Any, B_sparse: Any, states: Any, outcomes: Any, actions: Any
    ) -> None:
        """Check every shape, before any value."""
        given = self._given
        modalities = len(given.get("A") or given.get("a") or [None])
        A = [entry for entry in arguments.either(given, "Aa", modalities, "modality") if entry]
        if len(A) < modalities:
            raise ModelError("every modality needs a likelihood A, or counts a", "A")
        count = arguments.factor_count(given, states, A[0], A_sparse)
        factors = variable_names("states", "factor", states, count)
        every, own = [range(count)] * modalities, [[f] for f in range(count)]
        self.A_dependencies = arguments.dependencies("A_dependencies", A_sparse, every, factors)
        self.B_dependencies = arguments.dependencies("B_dependencies", B_sparse, own, factors)
        B, D = (arguments.either(given, names, count, "factor") for names in ("Bb", "Dd"))
        sizes = arguments.state_counts(A, self.A_dependencies, B, D)
        choices = [1] * count
        for f, parents in enumerate(self.B_dependencies):
            if entry := B[f]:
                shape = (sizes[f], *(sizes[g] for g in parents))
                given[entry.name][f] = entry = arguments.with_action_axis(entry, shape)
                choices[f] = entry.shape[-1]
            elif len(parents) > 1:
                raise ModelError(f"B_dependencies[{f}] describes a B that is not given", "B", f)
            if entry := D[f]:
                entry.require_shape((sizes[f],), axes="one entry per state")
        for entry, parents in zip(A, self.A_dependencies, strict=True):
            shape = (entry.shape[0], *(sizes[f] for f in parents))
            entry.require_shape(shape, axes="outcome, then the state of each factor")
        if not isinstance(actions or {}, Mapping) or set(actions or {}) - set(factors):
            raise ModelError(f"actions must map factors, among {factors}, to names", "actions")
        named = {factor: (actions or {}).get(factor) for factor in factors}
        self.states = Variables("states", "factor", states, sizes)
        self.actions = Variables("actions", "factor", named, choices)
        self.outcomes = Variables("outcomes", "modality", outcomes, [x.shape[0] for x in A])
        wanted = arguments.either(given, ("C", "log_C"), modalities, "modality")
        arguments.check_preferences(wanted, self.outcomes.sizes, "outcome")
        wanted = arguments.either(given, ("state_log_C",), count, "factor")
        arguments.check_preferences(wanted, sizes, "state")
        if entry := arguments.either(given, "Ee", 1, "model")[0]:
            entry.require_shape(entry.shape[:1], axes="one entry per policy")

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
        self.B = tuple(_probabilities(x) if x else _identity(n) for x, n in B)
        self.still = frozenset(
            f
            for f, x in enumerate(pick("Bb", factors))
            if x is None or (x.name == "B" and len(x.shape) == 3 and never_moves(x.values))
        )
        self.D = tuple(_probabilities(x) if x else np.full(n, 1 / n) for x, n in D)
        self.E = _probabilities(x) if (x := pick("Ee", 1)[0]) else None
        self.a = tuple(x.values if x else None for x in pick("a", modalities))
        self.b = tuple(x.values if x else None for x in pick("b", factors))
        self.d = tuple(x.values if x else None for x in pick("d", factors))
        self.e = x.values if (x := pick("e", 1)[0]) else None
        C = zip(pick(("C", "log_C"), modalities), self.outcomes.sizes, strict=True)
        self._log_C = [_in_logs(x or Entry("log_C", None, np.zeros(n), 0)) for x, n in C]
        self._state_log_C = [x and _in_logs(x) for x in pick(("state_log_C",), factors)]
        self.log_C = tuple(x.values for x in self._log_C)
        self.state_log_C = tuple(x.values if x else None for x in self._state_log_C)
        timed = [x for x in self._log_C + self._state_log_C if x and len(x.shape) == 2]
        self.preference_steps = min((x.shape[1] for x in timed), default=None)
        derived = *self.A, *self.B, *self.D, self.E, *self.log_C, *self.state_log_C
        for array in (*derived, *(entry.values for entry in every)):
            if array is not None:
                array.flags.writeable = False

    @property
    def C(self) -> tuple[Array, ...]:
        """Preferred outcomes, as a distribution for each modality."""
        return tuple(np.exp(values) for values in self.log_C)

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
        return found | {name: getattr(self, name) for name in ("A_dependencies", "B_dependencies")}

    def replace(self, **changes: Any) -> "Model":
        """A copy with some arguments changed.

        A list may have None for what stays, or be a mapping from the name or index of a modality or
        factor to its new array. An array takes the place of its alternative, as `a` does of `A`, or
        `log_C` of `C`.
        """
        current = self._arguments()
        for name, value in changes.items():
            other = _ALTERNATIVE.get(name, "")
            if name in ("E", "e") and value is not None:
                current[other] = changes.get(other)
            elif name in arguments.CHECKS and value is not None:
                variables = self.outcomes if name in ("A", "a", "C", "log_C") else self.states
                new = variables.each(name, value)
                if current.get(other):
                    pairs = zip(current[other], new, strict=True)
                    current[other] = [old if x is None else None for old, x in pairs]
                pairs = zip(current.get(name) or new, new, strict=True)
                value = [old if x is None else x for old, x in pairs]
            current[name] = value
        unused = [k for k, v in current.items() if type(v) is list and all(x is None for x in v)]
        return Model(**{name: value for name, value in current.items() if name not in unused})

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
                precision = checks.parameter(f"the precision of {name}", value)
                if name == "B" and i in self.still and not precision.ndim:
                    continue
                array = getattr(self, name)[i]
                axes = len(getattr(self, f"{name}_dependencies")[i]) + (1 if name == "A" else 2)
                if precision.ndim and array.ndim > axes:
                    checks.common_batch([(name, len(array)), ("its precision", len(precision))])
                array = temper(array, precision.reshape(precision.shape + (1,) * axes), -axes)
                changes.setdefault(name, {})[i] = PerAgent(array) if array.ndim > axes else array
        return self.replace(**changes)

    def to_dict(self) -> dict[str, Any]:
        """The model as strict JSON data. -inf is written "-inf"."""
        return saved.to_dict(self._arguments())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Model":
        """The model that `to_dict` described. Only `A` or `a` is required."""
        return cls(**saved.from_dict(data))

    @cached_property
    def id(self) -> str:
        """A hash of the model's structure and of its numbers to single precision."""
        digest = hashlib.sha256(repr((self.A_dependencies, self.B_dependencies)).encode())
        for entries in self._given.values():
            for x in filter(None, entries):
                digest.update(repr((x.name, x.number, x.values.shape)).encode())
                digest.update(np.round(np.arcsinh(x.values), 7).tobytes())
        return digest.hexdigest()[:12]

    def __repr__(self) -> str:
        sizes = self.states.sizes, self.outcomes.sizes, self.actions.sizes
        return "Model(states={}, outcomes={}, actions={})".format(*sizes)


_ALTERNATIVE = {"C": "log_C", "log_C": "C", **{name: name.swapcase() for name in "ABDEabde"}}


def never_moves(B: Array) -> bool:
    """Whether `B[..., next, previous, action]` leaves every state as it is, under every action."""
    return bool(np.diagonal(B, 0, -3, -2).all()) and np.count_nonzero(B) == B.size // B.shape[-2]


def _identity(size: int) -> Array:
    """The B of a factor that never moves. Its rows are views of one vector, so it takes no room."""
    one_hot = np.eye(1, 2 * size - 1, size - 1)[0]
    return sliding_window_view(one_hot, size)[::-1, :, None]


def _probabilities(entry: Entry) -> Array:
    return entry.values if entry.name.isupper() else normalise(entry.values, entry.lead)


def _in_logs(entry: Entry) -> Entry:
    values = log(entry.values) if entry.name == "C" else log_softmax(entry.values, entry.lead)
    return entry._replace(values=values)
