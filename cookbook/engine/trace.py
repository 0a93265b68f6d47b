"""An append-only record of which equation produced which numbers.

Engine steps call `emit`, which does nothing unless the caller is inside `recording()`. A step whose
values cost something to compute asks `tracing()` first.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

MAX_EVENTS = 200_000
MAX_ENTRIES = 1024


class Event(NamedTuple):
    """One use of one equation."""

    equation_id: str
    trace_id: str
    span_id: int  # the event's place in its trace
    world_run_id: int  # which of the trace's episodes; 0 outside any
    bundle_id: str  # a hash of the model; empty where there is none
    agent: str
    step: int
    values: dict[str, Any]  # plain data, named as the keys of the equation's symbols


class Trace:
    """The events so far, and where in the run the next one falls.

    Events past `MAX_EVENTS` are counted in `dropped`.
    """

    def __init__(self, trace_id: str) -> None:
        self.trace_id = trace_id
        self.events: list[Event] = []
        self.dropped = 0
        self.world_run_id = 0
        self.bundle_id = ""
        self.agent = "agent"
        self.step = 0
        self.source: Any = None
        self.sources: list[Any] = []  # for each event, whatever can name its numbers, or None


_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


@contextmanager
def _using(trace: Trace | None) -> Iterator[None]:
    token = _current.set(trace)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def recording(trace_id: str = "") -> Iterator[Trace]:
    """Collect the events of everything that runs inside the block."""
    trace = Trace(trace_id)
    with _using(trace):
        yield trace


@contextmanager
def untraced() -> Iterator[None]:
    """Keep a sweep or a large batch out of the trace."""
    with _using(None):
        yield


def tracing() -> bool:
    """Whether `emit` would record anything."""
    return _current.get() is not None


def begin_run() -> None:
    """Start a new episode: later events get the next `world_run_id`, from step 0."""
    if trace := _current.get():
        trace.world_run_id += 1
        trace.step = 0


def locate(
    step: int | None = None,
    *,
    agent: str | None = None,
    bundle_id: str | None = None,
    source: Any = None,
) -> None:
    """Say which step, agent and model the following events belong to."""
    if trace := _current.get():
        trace.step = trace.step if step is None else int(step)
        trace.agent = trace.agent if agent is None else agent
        trace.bundle_id = trace.bundle_id if bundle_id is None else bundle_id
        trace.source = source


def emit(equation_id: str, **values: Any) -> None:
    """Record that an equation has just produced these values."""
    if not (trace := _current.get()):
        return
    if len(trace.events) >= MAX_EVENTS:
        trace.dropped += 1
        return
    place = trace.trace_id, len(trace.events), trace.world_run_id, trace.bundle_id, trace.agent
    kept = {name: _snapshot(value) for name, value in values.items()}
    trace.events.append(Event(equation_id, *place, trace.step, kept))
    trace.sources.append(trace.source)


def _snapshot(value: Any) -> Any:
    """A plain copy. An array of over `MAX_ENTRIES` numbers is kept as its shape and range."""
    if isinstance(value, np.ndarray) and value.size > MAX_ENTRIES:
        return {"shape": list(value.shape), "min": float(value.min()), "max": float(value.max())}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_snapshot(item) for item in value]
    return value
