"""Spread a learning rate, or a rate of forgetting, over the arrays that a model learns."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from cookbook.engine.discrete._reading import position
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array

Which = tuple[str, int]  # an array's letter, and its modality or factor


def rates(
    what: str, given: Any, default: float, model: Model, number: Callable[[str, Any], Any]
) -> dict[Which, Array]:
    """For each array of counts, its rate as `[agent, row]`, with length 1 where all are alike.

    Args:
        what: The setting's name, for a refusal.
        given: As `Learning` takes it.
        default: The rate of whatever `given` leaves out.
        model: The model that has the counts.
        number: Checks one number, or one for each agent.
    """
    counts = {"a": model.a, "b": model.b, "c": model.c, "d": model.d, "e": (model.e,)}
    learned = [(x, i) for x in counts for i, array in enumerate(counts[x]) if array is not None]
    found: dict[Which, Any] = dict.fromkeys(learned, default) if isinstance(given, Mapping) else {}
    for (letter, i), value in _by_array(what, given, model, learned):
        if (letter, i) not in learned:
            raise ValueError(f"{what} names {letter}[{i}], but the model has no counts there")
        if isinstance(value, Mapping):
            rows = (model.outcomes if letter in "ac" else model.states).labels[i]
            named = {_find(key, rows, f"row of {letter}[{i}]"): x for key, x in value.items()}
            each = [number(what, named.get(row, default)) for row in range(len(rows))]
            sizes = {np.size(x) for x in each if np.ndim(x)}
            if len(sizes) > 1:
                raise ValueError(
                    f"{what} is given for different numbers of agents: {sorted(sizes)}"
                )
            found[letter, i] = np.stack(np.broadcast_arrays(*each), axis=-1)
        else:
            found[letter, i] = np.asarray(number(what, value))[..., None]
    return {which: np.atleast_2d(rate) for which, rate in found.items()}


def require_one_meaning(what: str, given: Any, model: Model) -> None:
    """Refuse a list that could hold a rate for each modality or row, as well as for each agent."""
    for letter, value in given.items() if isinstance(given, Mapping) else ():
        variables = model.outcomes if letter in "ac" else model.states
        parts = [(letter, variables.names, value)] if letter != "e" else []
        for key, rate in value.items() if isinstance(value, Mapping) else ():
            i = _find(key, variables.names, variables.kind)
            parts.append((f"{letter}[{i}]", variables.labels[i], rate))
        for where, names, rate in parts:
            if np.shape(rate) == (len(names),):
                meant = dict(zip(names[:4], np.asarray(rate).tolist(), strict=False))
                raise ValueError(
                    f"{what} of {where} is a list, which means one number for each agent. If you "
                    f"meant that, give batch={len(names)}. Otherwise use names, as in {meant}"
                )


def _by_array(
    what: str, given: Any, model: Model, learned: list[Which]
) -> Iterator[tuple[Which, Any]]:
    if not isinstance(given, Mapping):
        yield from ((which, given) for which in learned)
        return
    for letter, value in given.items():
        own = [which for which in learned if which[0] == letter]
        if not own:
            letters = ", ".join(dict.fromkeys(x for x, _ in learned))
            raise ValueError(f"{what} names {letter!r}, but the model's counts are {letters}")
        if not isinstance(value, Mapping):
            yield from ((which, value) for which in own)
        elif letter == "e":
            raise ValueError(f"{what} of e must be a number, or one for each agent")
        else:
            variables = model.outcomes if letter in "ac" else model.states
            for key, rate in value.items():
                yield (letter, _find(key, variables.names, variables.kind)), rate


def _find(key: Any, names: tuple[str, ...], what: str) -> int:
    """A saved file has only text for keys, so an index may arrive as its digits."""
    digits = isinstance(key, str) and key not in names and key.isdecimal()
    return position(int(key) if digits else key, names, what)
