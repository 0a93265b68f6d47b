"""Name the axes of a model's arrays, and lay those arrays out as tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from cookbook.engine.discrete._reading import Entry, Structure, Variables
from cookbook.engine.probability import Array
from cookbook.engine.showing import SHOWN_COLUMNS, SHOWN_ROWS, Table, number

_TITLES = {
    "A": "the probability of each",
    "a": "counts of each",
    "B": "the probability of each",
    "b": "counts of each",
    "C": "the preferred probability of each",
    "log_C": "the log-preference for each",
    "c": "counts of each preferred",
    "state_log_C": "the log-preference for each",
    "D": "the probability of each first",
    "d": "counts of each first",
    "E": "the prior probability of each",
    "e": "counts of each",
}


class Axis(NamedTuple):
    """What one index of an array runs over."""

    title: str
    labels: tuple[str, ...]


def axes_of(model: Structure, name: str, i: int) -> list[Axis]:
    """The axes of array i of an argument such as `A` or `b`, less any of agents or time."""

    def axis(variables: Variables, j: int, title: str = "{}") -> Axis:
        return Axis(title.format(variables.names[j]), variables.labels[j])

    if name in ("A", "a"):
        return [axis(model.outcomes, i), *(axis(model.states, f) for f in model.A_dependencies[i])]
    if name not in ("B", "b"):
        return [axis(model.outcomes if name in ("C", "c", "log_C") else model.states, i)]
    if model.B_action_dependencies is None:
        actions = [axis(model.actions, i, "action")]
    else:
        actions = [axis(model.actions, control) for control in model.B_action_dependencies[i]]
    before = [axis(model.states, f) for f in model.B_dependencies[i]]
    return [axis(model.states, i, "next {}"), *before, *(actions or [Axis("action", ("0",))])]


def array_table(title: str, array: Array, axes: Sequence[Axis], *, per_agent: bool) -> Table:
    """A distribution in each row: the first of `axes` runs across, and the others run down."""
    across, *down = axes
    if per_agent:
        array, down = array.swapaxes(0, 1), [_numbered("agent", len(array)), *down]
    down += [_numbered("time", size) for size in array.shape[1 + len(down) :]]
    columns = np.moveaxis(array, 0, -1)
    named = [i for i, axis in enumerate(down) if len(axis.labels) > 1]
    rows = [
        [", ".join(down[i].labels[place[i]] for i in named), *columns[place][: SHOWN_COLUMNS + 1]]
        for place in islice(product(*map(range, array.shape[1:])), SHOWN_ROWS)
    ]
    if (count := math.prod(array.shape[1:])) > SHOWN_ROWS:
        title += f" (the first {SHOWN_ROWS} of {count:,} rows)"
    return Table(title, [", ".join(down[i].title for i in named), *across.labels], rows)


def _numbered(title: str, size: int) -> Axis:
    return Axis(title, tuple(map(str, range(size))))


def model_tables(model: Structure, given: Mapping[str, Sequence[Entry | None]]) -> Iterator[Table]:
    """A table for each array that a model was given."""
    for x in (x for name in _TITLES for x in given.get(name, ()) if x):
        if x.number is None:
            label, axes = x.name, [_numbered("policy", x.shape[0])]
        else:
            label, axes = f"{x.name}[{x.number}]", axes_of(model, x.name, x.number)
        title = f"{label}: {_TITLES[x.name]} {axes[0].title}"
        yield array_table(title, x.values, axes, per_agent=bool(x.lead))


def marginal_tables(states: Variables, marginals: Sequence[Array]) -> list[Table]:
    """A table of the belief about each factor."""
    return [
        array_table(f"Belief about {name}", p, [Axis(name, labels)], per_agent=p.ndim > 1)
        for name, labels, p in zip(states.names, states.labels, marginals, strict=True)
    ]


def likeliest(states: Variables, marginals: Sequence[Array], most: int = 4) -> str:
    """One agent's belief on one line, with the most probable states of each factor."""

    def one(labels: Sequence[str], p: Array) -> str:
        top = np.sort(np.argsort(-p, kind="stable")[:most])
        listed = [f"{labels[s]!r}: {number(p[s])}" for s in top] + ["…"] * (len(p) > most)
        return "{" + ", ".join(listed) + "}"

    each = zip(states.names, states.labels, marginals, strict=True)
    return ", ".join(f"{name}={one(labels, p)}" for name, labels, p in each)
