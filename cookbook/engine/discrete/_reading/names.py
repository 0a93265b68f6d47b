"""Names for factors, modalities and their values, and reading values given by name or index."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from cookbook.engine.checks import ModelError, is_masked
from cookbook.engine.discrete._reading.soft import MISSING, Soft, Uncertain, holds_soft, is_soft
from cookbook.engine.probability import Array


class _ByName:
    """Lets the name of a factor or modality stand for its index."""

    variables: "Variables"

    def __getitem__(self, key: Any) -> Any:
        index = self.variables.find(key) if isinstance(key, str) else key
        return super().__getitem__(index)  # type: ignore[misc]


class NamedArrays(_ByName, tuple[Any, ...]):
    """An array for each factor or modality, by index or by name."""


class NamedList(_ByName, list[Any]):
    """The same as a list."""


class Variables:
    """A model's hidden states, outcomes or actions.

    Attributes:
        names: The name of each factor or modality.
        labels: For each of them, the name of each value.
        sizes: For each of them, the number of values.
    """

    def __init__(
        self, argument: str, kind: str, given: Mapping[str, Any] | None, sizes: Sequence[int]
    ) -> None:
        self.kind, self.noun, self.sizes = kind, argument[:-1], tuple(sizes)
        self.names = variable_names(argument, kind, given, len(sizes))
        listed = [None] * len(sizes) if given is None else list(given.values())
        self.labels = tuple(
            check_labels(argument, i, labels, size)
            for i, (labels, size) in enumerate(zip(listed, sizes, strict=True))
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def __repr__(self) -> str:
        return repr(dict(zip(self.names, self.sizes, strict=True)))

    def find(self, variable: int | str) -> int:
        """The index of a factor or modality that is given by name or index."""
        return position(variable, self.names, self.kind)

    def value(self, variable: int | str, value: Any) -> int:
        """The index of one of its values."""
        i = self.find(variable)
        return position(value, self.labels[i], f"{self.noun} of {self.names[i]!r}")

    def each(self, argument: str, given: Any) -> list[Any]:
        """An array, or None, for each variable, from a list or from a mapping by name or index."""
        if isinstance(given, Mapping):
            by_index = {self.find(key): value for key, value in given.items()}
            return [by_index.get(i) for i in range(len(self))]
        if not isinstance(given, list | tuple | np.ndarray) or len(given) != len(self):
            message = (
                f"{argument} needs a list with an array, or None, per {self.kind} ({len(self)})"
            )
            raise ModelError(message, argument)
        return list(given)

    def named(self, arrays: Iterable[Any]) -> Any:
        """One array for each variable, which a name then picks too. A list stays a list."""
        found = NamedList(arrays) if isinstance(arrays, list) else NamedArrays(arrays)
        found.variables = self
        return found

    def describe(self, indices: Sequence[int] | Array) -> dict[str, str | None]:
        """One index for each variable, as names."""
        triples = zip(self.names, self.labels, indices, strict=True)
        return {name: None if i == MISSING else labels[i] for name, labels, i in triples}

    def in_words(self, move: Sequence[int] | Array) -> str:
        """One action for each factor as a phrase, leaving out the factors that have no choice."""
        chosen = zip(self.labels, move, strict=True)
        return " + ".join(labels[u] for labels, u in chosen if len(labels) > 1) or "wait"

    def read(self, given: Any, batch: int | None, *, optional: bool = False) -> Any:
        """Check a value for each variable, or `[agent, variable]`, and return a row per variable.

        Where values are `optional`, None stands for one that is missing, and any may be `Soft`.
        """
        if type(given) is np.ndarray and given.ndim == 1 and batch is None:
            given = given.tolist()
        if type(given) in (list, tuple) and len(given) == len(self.sizes):
            for value, size in zip(given, self.sizes):  # noqa: B905 - on every step's path
                if type(value) is not int or not 0 <= value < size:
                    break
            else:
                return list(given)
        if optional and holds_soft(given):
            return self.read_soft(given, batch, np.zeros((), dtype=bool))
        table = self.table(given, batch)
        if table.ndim == 1:
            return [self._one(i, value, optional) for i, value in enumerate(table.tolist())]
        if table.dtype.kind in "iub" and ((table >= 0) & (table < self.sizes)).all():
            return table.T.astype(np.intp)
        columns = enumerate(table.T.tolist())
        return np.array([[self._one(i, value, optional) for value in row] for i, row in columns])

    def read_soft(self, given: Any, batch: int | None, missing: Array) -> Uncertain:
        """The same for an observation with a `Soft` in it, less `missing[agent, variable]`."""
        lead, seen = () if batch is None else (batch,), Uncertain()
        missing = np.broadcast_to(missing, (*lead, len(self)))
        for i, value in enumerate(self._columns(given, batch)):
            found: Any
            if isinstance(value, Soft):
                found = self._weights(i, value, batch)
            elif not isinstance(value, list | tuple | np.ndarray):
                found = self._one(i, value, True)
            elif np.shape(np.array(value, dtype=object)) == lead != ():
                own = [None if gone else x for x, gone in zip(value, missing[:, i], strict=True)]
                read = (
                    partial(self._weights, batch=None)
                    if holds_soft(own)
                    else partial(self._one, optional=True)
                )
                found = np.array([read(i, x) for x in own])
            else:
                raise ValueError(f"{self.names[i]!r} needs one {self.noun}, or one for each agent")
            if is_soft(found):
                seen.append(np.where(missing[..., i, None], self._weights(i, None, None), found))
            else:
                seen.append(np.where(missing[..., i], MISSING, found))
        return seen

    def _columns(self, given: Any, batch: int | None) -> list[Any]:
        """For each variable, one value for all the agents, or a list with one for each."""
        if isinstance(given, Mapping):
            return self.each(self.noun, given)
        rows = [given] if isinstance(given, Soft) else list(given)
        if len(rows) == batch and all(isinstance(x, list | tuple | np.ndarray) for x in rows):
            return [list(column) for column in self.table(given, batch).T]
        if len(self) == 1 and len(rows) == batch != 1:
            return [rows]
        if len(rows) != len(self):
            message = (
                f"expected one {self.noun} for each {self.kind} ({len(self)}), not {len(rows)}"
            )
            raise ValueError(message)
        return rows

    def _weights(self, i: int, value: Any, batch: int | None) -> Array:
        """Any value as log weights, with a last one for a value that is missing."""
        size = self.sizes[i]
        if not isinstance(value, Soft):
            return np.where(
                np.arange(size + 1) == self._one(i, value, True) % (size + 1), 0, -np.inf
            )
        logs = value.log
        if value.names is not None:
            logs = np.full((*logs.shape[:-1], size), -np.inf)
            logs[..., [self.value(i, name) for name in value.names]] = value.log
        if logs.shape not in ((size,), (batch, size)):
            raise ValueError(
                f"Soft has shape {logs.shape}, but {self.names[i]!r} has {size} {self.noun}s"
                + ("" if batch is None else f", and there are {batch} agents")
            )
        return np.insert(logs, size, -np.inf, axis=-1)

    def _one(self, i: int, value: Any, optional: bool) -> int:
        if value is None and (optional or self.sizes[i] == 1):
            return MISSING if optional else 0
        if optional and isinstance(value, float) and np.isnan(value):
            raise ValueError(f"nan is no outcome of {self.names[i]!r}: write None if it is missing")
        return self.value(i, value)

    def table(self, given: Any, batch: int | None) -> Array:
        """The values as `[variable]` or `[agent, variable]`, with only their shape checked."""
        count = len(self)
        if given is None or isinstance(given, Mapping):
            given = self.each(self.noun, given or {})
        given = given.tolist() if is_masked(given) else given  # which has None for what is masked
        table = given if isinstance(given, np.ndarray) else np.array(given, dtype=object)
        if count == 1 and table.shape in ((), (batch,)):
            table = table[..., None]
        if table.shape not in ((count,), (batch, count)):
            each = "" if batch is None else f", or shape {(batch, count)} for the batch"
            weighed = self.noun == "outcome" and table.shape[-1:] in [(n,) for n in self.sizes]
            raise ValueError(
                f"expected one {self.noun} for each {self.kind} ({count}){each}, "
                f"but got shape {table.shape}"
                + ". To give a weight for each outcome, write Soft(weights)"
                * weighed
            )
        return table


def position(value: Any, names: Sequence[str], what: str) -> int:
    """The index of something that is given by name or index."""
    if isinstance(value, str):
        if value in names:
            return names.index(value)
    elif isinstance(value, int | float | np.number | np.bool_) and value in range(len(names)):
        return int(value)
    shown = ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
    value = value.item() if isinstance(value, np.generic) else value
    raise ValueError(f"{value!r} is no {what}: give an index from 0 to {len(names) - 1} or {shown}")


def variable_names(argument: str, kind: str, given: Any, count: int) -> tuple[str, ...]:
    """The names of the factors or modalities, which are numbered where none are given."""
    if given is None:
        return tuple(f"{kind} {i}" for i in range(count))
    if not isinstance(given, Mapping) or len(given) != count:
        message = f"{argument} must map the name of each {kind} ({count}) to its values' names"
        raise ModelError(message, argument)
    return check_labels(argument, None, list(given), count)


def check_labels(argument: str, index: int | None, labels: Any, size: int) -> tuple[str, ...]:
    """Check a list of names. Where there is none, values are named by their indices."""
    if labels is None:
        return tuple(map(str, range(size)))
    where = argument if index is None else f"{argument}[{index}]"
    if not isinstance(labels, list | tuple | np.ndarray) or len(labels) != size:
        message = f"{where} must be a list of {size} names, to fit the arrays, not {labels!r:.60}"
        raise ModelError(message, argument, index)
    seen: set[str] = set()
    for i, label in enumerate(labels):
        if not isinstance(label, str) or not label or label in seen:
            message = f"{where} has the name {label!r}, but names are text, distinct and not empty"
            raise ModelError(message, argument, index, (i,), label)
        seen.add(label)
    return tuple(map(str, labels))
