"""A run's numbers as tables, under the names that its model or its recipe gives them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cookbook.engine.plain import plain
from cookbook.engine.showing import Table, number
from cookbook.engine.trace import MAX_ENTRIES
from cookbook.recipe.result import Labels

if TYPE_CHECKING:
    from cookbook.engine.continuous.model import ContinuousModel
    from cookbook.engine.discrete._memory import Setup
    from cookbook.engine.discrete._reading import Variables
    from cookbook.engine.discrete.model import Model
    from cookbook.engine.discrete.policies import Policies

BY_POLICY = "efe", "novelty", "sophisticated", "policy-posterior", "precision-update"
BY_STATE = "filtering", "factorised-perception", "deep-temporal"
ORDERS = "value", "velocity", "acceleration"
MAX_COLUMNS = 12


class Axis(NamedTuple):
    """What one index of an array runs over."""

    title: str
    labels: tuple[str, ...]


Entry = tuple[str, Any, Sequence[Axis]]  # a name, its value, and the axes that the value may have


def actions_of(policies: "Policies", policy: int) -> list[list[int]]:
    """`[step][factor]`."""
    return [policies.moves[policies.move(policy, t)].tolist() for t in range(policies.depth)]


def move_name(model: "Model", move: Sequence[int]) -> str:
    return model.actions.in_words(move)


def policy_name(model: "Model", actions: Sequence[Sequence[int]]) -> str:
    return " → ".join(move_name(model, move) for move in actions)


def policy_names(model: "Model", policies: "Policies") -> list[str]:
    return [policy_name(model, actions_of(policies, p)) for p in range(policies.count)]


def tabulate(entries: Sequence[Entry]) -> dict[str, Any]:
    """The single values as `facts`, and the arrays as `tables`. Vectors on one axis share one."""
    facts: list[tuple[str, Any]] = []
    vectors: dict[Axis, dict[str, Any]] = {}
    tables: list[Table] = []
    for name, value, known in (part for entry in entries for part in _parts(*entry)):
        array = np.array(value, dtype=object)
        axes = _fitted(array.shape, known)
        array = array.reshape([len(axis.labels) for axis in axes])
        if not array.size:
            facts.append((name, "none"))
        elif not axes:
            facts.append((name, array.item()))
        elif len(axes) == 1:
            vectors.setdefault(axes[0], {})[name] = array
        else:
            tables.append(_grid(name, array, axes))
    shared = [
        Table("", [axis.title, *columns], list(zip(axis.labels, *columns.values(), strict=True)))
        for axis, columns in vectors.items()
    ]
    return {"facts": facts, "tables": [table._asdict() for table in shared + tables]}


def _parts(name: str, value: Any, known: Sequence[Axis]) -> Iterator[Entry]:
    """A mapping, or a list of unlike arrays, taken apart until each part is one array."""
    if isinstance(value, dict) and set(value) == {"shape", "min", "max"}:  # too large to trace
        low, high = (number(float(value[end])) for end in ("min", "max"))
        yield name, f"{math.prod(value['shape']):,} numbers, from {low} to {high}", ()
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _parts(f"{name}: {key}", item, known)
    elif isinstance(value, list) and not _is_array(value):
        for i, item in enumerate(value):
            yield from _parts(f"{name} {i}", item, known)
    else:
        yield name, value, known


def _is_array(value: list[Any]) -> bool:
    try:
        return not any(isinstance(x, list | dict) for x in np.array(value, dtype=object).flat)
    except ValueError:  # its parts agree in their first sizes only
        return False


def _fitted(shape: Sequence[int], known: Sequence[Axis]) -> list[Axis]:
    """An axis for each index, matched from the last. A nameless one is numbered from 0."""
    left, found = list(known), []
    for size in reversed(shape):
        fits = [i for i, axis in enumerate(left) if len(axis.labels) == size]
        if fits:
            found.append(left[fits[-1]])
            del left[fits[-1] :]
        elif size != 1:
            found.append(Axis("index", tuple(map(str, range(size)))))
    return found[::-1]


def _grid(name: str, array: Any, axes: list[Axis]) -> Table:
    """A column for each value of one short axis, and a row for each combination of the others."""
    short = [i for i, axis in enumerate(axes) if len(axis.labels) <= MAX_COLUMNS]
    place = short[-1] if short else len(axes) - 1
    across, down = axes[place], axes[:place] + axes[place + 1 :]
    cells = np.moveaxis(array, place, -1).reshape(-1, len(across.labels))
    names = map(", ".join, product(*(axis.labels for axis in down)))
    return Table(
        f"{name}, by {across.title}",
        [", ".join(axis.title for axis in down), *across.labels],
        [[row, *numbers] for row, numbers in zip(names, cells, strict=True)],
    )


def _labelled(key: str, labels: Sequence[Labels]) -> list[Axis]:
    listed = (given for given in labels for name in given.of.split(",") if name.strip() == key)
    return [Axis(given.title, tuple(map(str, given.names))) for given in listed]


def value_tables(values: Mapping[str, Any], labels: Sequence[Labels]) -> dict[str, Any]:
    """A result's values, under its recipe's labels."""
    return tabulate([(key, plain(value), _labelled(key, labels)) for key, value in values.items()])


def _axis(variables: "Variables", i: int, title: str = "{}") -> Axis:
    return Axis(title.format(variables.names[i]), tuple(variables.labels[i]))


class Names:
    """Names for the events of one run. `labels` serve where an event's source has none."""

    def __init__(self, labels: Sequence[Labels] = ()) -> None:
        self._labels = labels
        self._policies: dict[Setup, list[Axis]] = {}

    def event(self, equation: str, values: Mapping[str, Any], source: Any) -> dict[str, Any]:
        """`source` is the agent's `setup` or the continuous model that made the event, or None."""
        entries: list[Entry] = []
        for key, value in plain(values).items():
            name = key.replace("_", " ")
            if hasattr(source, "policies"):
                entries += self._discrete(equation, name, value, values, source)
                continue
            known = _labelled(key, self._labels)
            if not known and source is not None and (equation, key) != ("reflex", "flow"):
                known = _continuous(key, source)
            entries.append((name, value, known))
        return tabulate(entries)

    def _by_policy(self, setup: "Setup") -> list[Axis]:
        if setup not in self._policies:
            few = setup.policies.count <= MAX_ENTRIES
            names = policy_names(setup.model, setup.policies) if few else []
            self._policies[setup] = [Axis("policy", tuple(names))]
        return self._policies[setup]

    def _discrete(
        self, equation: str, name: str, value: Any, values: Mapping[str, Any], setup: "Setup"
    ) -> list[Entry]:
        model = setup.model
        agents = [Axis("agent", tuple(map(str, range(size)))) for size in setup.lead]
        if name == "observation" and equation in BY_STATE:
            return [(name, _described(model, value), agents)]
        if name in ("prior", "posterior") and equation in BY_STATE:
            return [(name, x, [*agents, _axis(model.states, f)]) for f, x in enumerate(value)]
        if name == "array":
            return [(name, array_title(model, value), [])]
        if "array" in values:
            own = self._by_policy(setup) if values["array"] == "e" else []
            return [(name, value, agents + (own or counts_axes(model, values["array"])))]
        if equation == "deep-temporal":
            sizes = model.outcomes.sizes
            only = [m for m, size in enumerate(sizes) if sizes.count(size) == 1]
            return [(name, value, agents + [_axis(model.outcomes, m) for m in only])]
        if equation in BY_POLICY and name not in ("gamma", "prior rate"):
            return [(name, value, agents + self._by_policy(setup))]
        return [(name, value, agents)]


def _described(model: "Model", seen: Any) -> Any:
    """One agent's outcomes in words, or each agent's. Anything else stays as it is."""
    if not isinstance(seen, list):
        return seen
    outcomes = model.outcomes
    words = [_outcome(*pair) for pair in zip(seen, outcomes.labels, strict=False)]
    if len(seen) != len(outcomes) or not all(words):
        return [_described(model, row) for row in seen]
    return "; ".join(map(": ".join, zip(outcomes.names, words, strict=True)))


def _outcome(seen: Any, labels: Sequence[str]) -> str:
    """An outcome's name, or the weights of uncertain evidence. Empty if it is neither."""
    if isinstance(seen, int):
        return labels[seen] if seen >= 0 else "not seen"
    if np.shape(seen) != (len(labels),) or not all(isinstance(weight, float) for weight in seen):
        return ""
    return " or ".join(f"{x} {number(w)}" for x, w in zip(labels, seen, strict=True) if w)


def array_title(model: "Model", array: str) -> str:
    """Such as "A for taste", for `"a[1]"`."""
    if not (found := re.fullmatch(r"([abcd])\[(\d+)\]", array)):
        return "E for policies" if array == "e" else array
    variables = model.outcomes if found[1] in "ac" else model.states
    return f"{found[1].upper()} for {variables.names[int(found[2])]}"


def counts_axes(model: "Model", array: str) -> list[Axis]:
    """The axes of an array such as `"a[0]"` or `"B[1]"`."""
    if not (found := re.fullmatch(r"([abcd])\[(\d+)\]", array.lower())):
        return []
    return [Axis(*axis) for axis in model.axes(found[1], int(found[2]))]


def _continuous(key: str, model: "ContinuousModel") -> list[Axis]:
    """Variables have the names that `Run.mean` takes, such as `x1`."""
    names = [
        name if block.stop - block.start == 1 else f"{name}[{i}]"
        for name, block in model.blocks.items()
        for i in range(block.stop - block.start)
    ]
    orders = (*ORDERS, *(f"derivative {n}" for n in range(len(ORDERS), model.orders)))
    order = Axis("order of motion", orders[: model.orders])

    def flat(part: slice) -> list[Axis]:
        pairs = product(names[part], order.labels)
        return [Axis("variable", tuple(map(", ".join, pairs) if model.orders > 1 else names[part]))]

    stacked = [Axis("variable", tuple(names[model.hidden])), order]
    return {
        "mean": stacked,
        "change": stacked,
        "value": stacked[:1],
        "covariance": stacked[:1] * 2,
        "precision": [order, order],
        "predicted": flat(slice(model.hidden.stop)),
        "error_y": flat(model.blocks["y"]),
        "error_hidden": flat(model.hidden),
        "flow": flat(model.hidden),
    }.get(key, [])
