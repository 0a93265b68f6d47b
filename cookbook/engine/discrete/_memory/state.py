"""What an agent carries from step to step. Each step takes one state and returns the next."""

import math
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.discrete._memory import learning
from cookbook.engine.discrete._memory.knowledge import Counts, Knowledge, prior_counts
from cookbook.engine.discrete._memory.learning import Learner, Origins
from cookbook.engine.discrete._memory.setup import Setup
from cookbook.engine.discrete._memory.tracks import Tracks, first_tracks, move_tracks
from cookbook.engine.discrete._reading import (
    MISSING,
    Uncertain,
    anything_seen,
    certain_part,
    entries,
)
from cookbook.engine.discrete.options import STORED_DEFAULT, WholeTrial, left_open
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.plain import plain
from cookbook.engine.probability import Array, logsumexp


class Arrival(NamedTuple):
    """The step into the present moment, kept so that a further look can count it afresh."""

    b: tuple[Any, ...]  # the counts before it
    logs: Beliefs  # the log belief before it
    action: Any
    active: Any
    observed: Any = False  # for each agent, whether it has seen anything since


class State(NamedTuple):
    """An agent at one moment."""

    knowledge: Knowledge
    time: int  # the number of actions taken in this trial
    logs: Beliefs  # the log belief, for each block
    action: Any  # `[factor]` or `[factor, agent]`, if taken and not yet applied to `logs`
    seen: bool  # whether there has been an observation at this time
    origins: Origins
    tracks: Tracks | None
    active: Any  # True, or which agents have not been paused
    arrival: Arrival | None = None  # only where B is learned


def fresh(setup: Setup) -> State:
    """An agent that has learned nothing, at the start of a trial."""
    knowledge = Knowledge(setup, prior_counts(setup))
    if not setup.objective.changes:  # so these are worked out once, for every step
        knowledge.senses.join()
        if len(setup.policies.moves) > 1:
            _ = knowledge.ahead
    return begin(knowledge)


def begin(knowledge: Knowledge) -> State:
    """The start of a trial."""
    spans = isinstance(knowledge.setup.planner, WholeTrial)
    tracks = first_tracks(knowledge) if spans else None
    origins = learning.first_origins(knowledge)
    return State(knowledge, 0, knowledge.log_D, None, False, origins, tracks, True)


def advance(state: State) -> State:
    """Apply the action that is waiting, if there is one."""
    if state.action is None:
        return state
    knowledge, time, logs, action, _, origins, tracks, active, _ = state
    predicted = knowledge.predict(logs, action)
    if active is not True:
        pairs = zip(predicted, logs, strict=True)
        predicted = [np.where(active[:, None], new, old) for new, old in pairs]
    origins = origins and learning.move_origins(knowledge, origins, logs, action)
    tracks = tracks and move_tracks(knowledge, tracks, time - 1)
    return State(knowledge, time, predicted, None, False, origins, tracks, active)


def observe(state: State, observation: Any, learner: Learner | None) -> tuple[State, Belief]:
    """Predict, update on one outcome for each modality, and learn from it."""
    knowledge, time, priors, _, _, origins, tracks, active, arrival = advance(state)
    setup = knowledge.setup
    logs, F, evidence = knowledge.senses.infer(priors, observation)
    if math.isinf(F.max() if F.ndim else F):
        raise _impossible(
            knowledge, observation, np.inf == F, "the model, given the agent's belief"
        )
    belief = Belief(setup.model, setup.blocks, priors, logs, evidence, F)
    if tracks:
        each, surprise, _ = knowledge.senses.infer(tracks.logs, observation)
        tracks = Tracks(each, tracks.F + surprise)
        log_E = 0.0 if knowledge.log_E is None else knowledge.log_E
        if (lost := (log_E - tracks.F == -np.inf).all(axis=0)).any():
            raise _impossible(knowledge, observation, lost, "every policy")
    if learner:
        counts = knowledge.counts
        if origins:
            ratios = learning.log_ratios(logs, priors)
            origins = {f: x + ratios[setup.blocks.home[f]] for f, x in origins.items()}
        then, predicted = knowledge, priors
        if arrival:  # a further look: the count is made again, with all of this moment's evidence
            then = Knowledge(setup, counts._replace(b=arrival.b), knowledge)
            predicted = then.predict(arrival.logs, arrival.action)
        elif learner.factors and state.action is not None:
            arrival = Arrival(counts.b, state.logs, state.action, active)
        if arrival:
            arrival = arrival._replace(observed=arrival.observed | anything_seen(observation))
            step = arrival.logs, arrival.action, learning.log_ratios(logs, predicted)
            counts = learner.transitions(then, *step, arrival.observed, arrival.active)
        counts = learner.outcomes(knowledge, counts, observation, logs, time, active)
        if counts is not knowledge.counts:
            knowledge = Knowledge(setup, counts, knowledge)
    return State(knowledge, time, logs, None, True, origins, tracks, active, arrival), belief


def _impossible(knowledge: Knowledge, observation: Any, which: Any, under: str) -> ValueError:
    seen, whose = certain_part(observation), ""
    if which.ndim:
        agent = int(which.argmax())
        seen, whose = seen[agent] if seen.ndim == 2 else seen, f" of agent {agent}"
    if isinstance(observation, Uncertain):
        return ValueError(
            f"the observation{whose} is impossible under {under}, with the weights of its Soft"
        )
    named = knowledge.setup.model.outcomes.describe(seen)
    indices = [None if i == MISSING else i for i in seen.tolist()]
    return ValueError(f"the observation{whose} {indices}, {named}, is impossible under {under}")


def to_dict(state: State) -> dict[str, Any]:
    """A state as strict JSON data."""
    data = state._asdict()
    data["counts"] = data.pop("knowledge").counts._asdict()
    if arrival := data.pop("arrival"):
        data["arrival"] = arrival._asdict()
    return plain(data)


def as_stored(data: Mapping[str, Any], start: State) -> State:
    """`start`, or its mean-field twin if the saved agent took mean field by default."""
    setup, model = start.knowledge.setup, start.knowledge.setup.model
    sizes, links = model.states.sizes, model.A_dependencies + model.B_dependencies
    if len(data["logs"]) == len(setup.blocks) or not left_open(sizes, links, {}):
        return start
    twin = copy(setup)
    twin.set_inference(replace(STORED_DEFAULT, floor=setup.floor))
    return fresh(twin)


def from_dict(data: Mapping[str, Any], start: State) -> State:
    """The state that `to_dict` described, which must fit that of an agent at its `start`."""
    setup, prior = start.knowledge.setup, start.knowledge.counts

    def as_counts(array: Array) -> None:
        entries.counts(entries.Entry("the counts", None, array, len(setup.lead)))

    saved = {"c": [None] * len(prior.c), **data["counts"]}
    for name in "abcde":
        theirs, ours = (x if name != "e" else [x] for x in (saved[name], getattr(prior, name)))
        for i, (x, y) in enumerate(zip(theirs, ours, strict=False)):
            if (x is None) != (y is None):
                who = "this agent" if x is None else "the saved one"
                raise ValueError(f"only {who} learns {name}{f'[{i}]' * (name != 'e')}")
    a, b, c, d, e = (_like(saved[name], getattr(prior, name), as_counts) for name in "abcde")
    knowledge = Knowledge(setup, Counts(tuple(a), tuple(b), tuple(d), e, tuple(c)))
    logs, action, tracks = _like(data["logs"], start.logs, _as_logs), data["action"], start.tracks
    time = checks.whole_number("time", data["time"], action is not None, setup.horizon or np.inf)
    if action is not None:
        action = setup.model.actions.read(np.array(action).T, setup.batch)
    if tracks:
        each, F = data["tracks"]
        log_evidence = _like(-np.array(F, dtype=float), tracks.F)
        tracks = Tracks(_like(each, tracks.logs, _as_logs), -log_evidence)
    origins = {f: _like(data["origins"][str(f)], x) for f, x in start.origins.items()}

    def mask(saved: Any) -> Any:
        return saved is True or _like(saved, np.empty(setup.batch or 0)) > 0

    if arrival := data.get("arrival"):
        arrival = Arrival(
            tuple(_like(arrival["b"], prior.b, as_counts)),
            _like(arrival["logs"], start.logs, _as_logs),
            setup.model.actions.read(np.array(arrival["action"]).T, setup.batch),
            mask(arrival["active"]),
            np.array(arrival["observed"], dtype=bool),
        )
    seen, active = bool(data["seen"]), mask(data["active"])
    return State(knowledge, time, logs, action, seen, origins, tracks, active, arrival or None)


def _like(saved: Any, own: Any, check: Callable[[Array], None] | None = None) -> Any:
    """A saved array, or list of them, which must have the shape of the agent's own."""
    if own is None and saved is None:
        return None
    if isinstance(own, list | tuple):
        return [_like(one, other, check) for one, other in zip(saved, own, strict=True)]
    array = np.array(saved, dtype=float)
    if own is None or not own.size or array.shape != own.shape or not (array < np.inf).all():
        raise ValueError(f"an array of shape {array.shape} is not what this agent holds")
    if check:
        check(array)
    return array


def _as_logs(array: Array) -> None:
    if not np.allclose(logsumexp(array), 0, atol=checks.SUM_TOLERANCE):
        raise ValueError("a belief does not sum to 1")
