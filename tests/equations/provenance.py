"""Tie each event of a trace to the function that computed its result.

The recipe runs with every equation's function marked: what it returns is changed in its last few
bits, which no second copy of the formula would do. An event is tied if its result holds marked
numbers, or if the function emitted it. Where the engine reshapes a result first, say from logs,
the event is tied if the function has just been called, and nudging the function moves the result.
"""

import inspect
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np

from cookbook.engine import trace
from tests.equations.swapping import intercepted, nudged, with_numbers

MARK = 1 + 2.0**-46
NUDGE = 1e-8


class Sighting(NamedTuple):
    """One event, and how it came to be."""

    result: np.ndarray
    place: str  # of the call of `emit`
    inside: bool  # whether the equation's function made that call itself
    calls: int  # of the equation's functions, so far


def forms(equation):
    return [inspect.unwrap(f) for f in (equation.implementation, equation.fused) if f]


def numbers_in(value):
    found = [np.empty(0)]
    with_numbers(lambda numbers: found.append(np.ravel(numbers).copy()), value)
    return np.concatenate(found)


def watch(run, equations, results, nudge=()):
    """The sightings of each equation, and what each function returned."""
    codes = {id: [f.__code__ for f in forms(equation)] for id, equation in equations.items()}
    functions = {id: forms(equation) for id, equation in equations.items()}
    sightings, returned = defaultdict(list), defaultdict(list)

    def mark(function, original, /, *args, **kwargs):
        change = partial(nudged, size=NUDGE) if function in nudge else lambda x: x * MARK
        value = with_numbers(change, original(*args, **kwargs))
        returned[function].append(numbers_in(value))
        return value

    def note(emit, id, /, **values):
        if trace.tracing():
            caller = sys._getframe(2)
            assert results.get(id) in values, f"say in RESULTS which value of {id!r} is its result"
            place = f"{caller.f_globals['__name__']}, line {caller.f_lineno}"
            calls = sum(len(returned[f]) for f in functions[id])
            result = numbers_in(values[results[id]])
            sightings[id].append(Sighting(result, place, caller.f_code in codes[id], calls))

    with ExitStack() as stack:
        for function in {f for some in functions.values() for f in some}:
            stack.enter_context(intercepted(function, partial(mark, function)))
        stack.enter_context(intercepted(trace.emit, note))
        run()
    return sightings, returned


def untied(run, equations, results):
    """For each equation, the places that emit a result which its functions did not compute."""
    sightings, returned = watch(run, equations, results)
    found = defaultdict(Counter)
    for id, events in sightings.items():
        functions = forms(equations[id])
        marked = np.unique(np.concatenate([[np.nan], *(x for f in functions for x in returned[f])]))
        moved, called, before = None, False, Sighting(None, "", False, 0)
        for i, event in enumerate(events):
            # One call may serve a run of events from one place.
            called = event.calls > before.calls or (called and event.place == before.place)
            before = event
            nearest = marked[np.searchsorted(marked, event.result)]
            held = event.result.size and np.array_equal(nearest, event.result, equal_nan=True)
            if event.inside or (held and event.calls):
                continue
            if called:
                moved = moved or watch(run, equations, results, nudge=functions)[0][id]
                same = i < len(moved) and np.array_equal(moved[i].result, event.result)
                # No small nudge moves a certainty, or a result of nothing.
                if not same or np.isin(event.result.round(6), [0, 1, np.inf]).all():
                    continue
            found[id][event.place] += 1
    return {id: dict(places) for id, places in found.items()}
