"""Your own task, from a function that builds a `Model`. The engine's `Agent` plays it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.checks import PerAgent
from cookbook.engine.discrete._reading import Variables
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array, log_softmax
from cookbook.fitting.candidate import Candidate, Learner, Parameter, Values, weighted
from cookbook.fitting.replay import World, act, replay
from cookbook.fitting.tasks.active import named
from cookbook.fitting.tasks.rivals import Chance, rivals
from cookbook.fitting.tasks.task import REPETITION, Task
from cookbook.fitting.trials import NOTHING, Trials
from cookbook.worlds.world import Stage

GAMMA = Parameter("precision", "the precision of policies, γ", mean=0.7, scale="log")
LEARNT = ("A", "B", "log_C", "D")  # where these have counts, the counts decide them
NOT_CURIOUS = {"pragmatic_value": 1.0, "state_value": 1.0}


class Rules(NamedTuple):
    build: Callable[..., Model]
    parameters: tuple[Parameter, ...]
    typical: Model  # at the centre of the prior
    depth: int
    horizon: int | None
    idle: int | None


def model_task(
    name: str,
    build: Callable[..., Model],
    parameters: Sequence[Parameter] = (),
    *,
    depth: int = 1,
    horizon: int | None = None,
    idle: str | None = None,
    wins: bool = False,
    world: Model | None = None,
) -> Task:
    """A task in which each row of the table is one action, and the outcome that followed it.

    Choices and outcomes take the model's names for them, joined by `+` where there are several
    factors or modalities. Besides `parameters`, the fit estimates `precision` and `repetition`.

    Args:
        name: What results call the task.
        build: Takes a number for each parameter, by name, and returns the subject's model.
        parameters: The free parameters of that model, with their priors.
        depth: How many steps the subject looks ahead.
        horizon: The number of rows in one round, after which the states start again from `D` and
            what was learned is kept. By default a round lasts for the whole block.
        idle: The action that a missed trial amounts to. Without it, a miss fails the subject
            if their later choices depend on what it did.
        wins: The two outcomes are a loss and a win, so the usual rivals can compete.
        world: The true process, for simulations. By default, the model at its priors' centres.
            If the subject learns A, B or D, there is no default, and nothing can be simulated.
    """
    names = [p.name for p in (*parameters, GAMMA, REPETITION)]
    if len(set(names)) < len(names):
        raise ValueError(f"parameters need distinct names, and the last two are taken: {names}")
    typical = build(**{p.name: float(p.value(np.array(p.mean))) for p in parameters})
    if not isinstance(typical, Model) or typical.batch:
        raise ValueError("build must return one subject's Model")
    guessed = world is None and any(x is not None for n in "abd" for x in getattr(typical, n))
    world = world or typical
    choices, outcomes = _labels(typical.actions), _labels(typical.outcomes)
    if len(choices) < 2:
        raise ValueError("the model has no choice to make: give B an axis of actions")
    if (world.actions.sizes, world.outcomes.sizes) != (
        typical.actions.sizes,
        typical.outcomes.sizes,
    ):
        raise ValueError("the world needs the same actions and outcomes as the model")
    if wins and len(outcomes) != 2:
        raise ValueError(f"wins needs two outcomes, a loss and then a win, not {outcomes}")
    if idle is not None and idle not in choices:
        raise ValueError(f"idle must be one of {choices}, not {idle!r}")
    rest = None if idle is None else choices.index(idle)
    rules = Rules(build, tuple(parameters), typical, depth, horizon, rest)
    process = Process(world, horizon)
    active = [Planner(rules, curious=True), Planner(rules, curious=False)]
    others = rivals(len(choices)) if wins else [Chance(len(choices))]
    return Task(
        name=name,
        summary=f"The task ({name}) was written as a partially observable Markov decision process, "
        f"in which active inference looked {depth} step{'s' * (depth > 1)} ahead.",
        choices=choices,
        outcomes=outcomes,
        candidates=(*active[: 1 + _differ(active, process)], *others),
        world=None if guessed else process,  # a learner's first guess is not the truth
        wins=wins,
    )


class Planner(Candidate):
    """The state is the agent's log posterior over its next action."""

    choosing = (REPETITION,)

    def __init__(self, rules: Rules, curious: bool) -> None:
        self.rules, self.curious = rules, curious
        self.name, self.title = named(curious)
        self.summary = (
            f"Plans by {'expected free energy' if curious else 'pragmatic value alone'} in the "
            "task's own model, with a habit of repeating."
        )
        self.options = int(np.prod(rules.typical.actions.sizes))
        self.learning = (*rules.parameters, GAMMA)
        self.equations = ("filtering", "epistemic-pragmatic", "policy-posterior", "habits")
        if any(x is not None for name in "abcd" for x in getattr(rules.typical, name)):
            self.equations += ("dirichlet-updates",)

    def learner(self, values: Values, starts: Array) -> Learner:
        """Rows whose blocks begin together share one batch of agents."""
        alike: dict[bytes, list[int]] = {}
        for row, pattern in enumerate(starts):
            alike.setdefault(pattern.tobytes(), []).append(row)
        players = [
            _Players(self.rules, self._agent(values, rows), starts[rows[0]])
            for rows in alike.values()
        ]
        order = np.argsort(np.concatenate(list(alike.values())))

        def plans() -> Array:
            return np.concatenate([each.plan() for each in players])[order]

        def learn(_: Array, choice: Array, outcome: Array) -> Array:
            for each, rows in zip(players, alike.values(), strict=True):
                each.step(choice[rows], outcome[rows])
            return plans()

        return Learner(plans(), learn, lambda log_actions: {"log_planned": log_actions})

    def choose(self, weights: Values, terms: Values) -> Array:
        """A habit that favours every policy which starts with the last action."""
        return log_softmax(terms["log_planned"] + weighted(weights, terms))

    def _agent(self, values: Values, rows: list[int]) -> Agent:
        rules, names = self.rules, [p.name for p in self.rules.parameters]
        settings = [tuple(float(values[name][row]) for name in names) for row in rows]
        built = {own: rules.build(**dict(zip(names, own, strict=True))) for own in set(settings)}
        return Agent(
            _batch_of([built[own] for own in settings]),
            rules.depth,
            values[GAMMA.name][rows],
            horizon=rules.horizon,
            terms=None if self.curious else NOT_CURIOUS,
        )


class _Players:
    """A batch of agents, made to follow their subjects."""

    def __init__(self, rules: Rules, agent: Agent, starts: Array) -> None:
        self.rules, self.agent, self.restarts = rules, agent, iter([*starts[1:], True])
        self.astray = np.array(False)  # who has missed a trial, with no action to stand for it

    def plan(self) -> Array:
        return self.agent.plan().log_move_probabilities

    def step(self, choice: Array, outcome: Array) -> None:
        agent, model, missed = self.agent, self.rules.typical, choice == NOTHING
        if (self.astray & ~missed).any():
            raise ValueError("a trial was missed, and model_task was given no idle action")
        self.astray = self.astray | (missed & (self.rules.idle is None))
        agent.act(_parts(np.where(missed, self.rules.idle or 0, choice), model.actions))
        agent.perceive(_parts(np.maximum(outcome, 0), model.outcomes), missing=outcome == NOTHING)
        if next(self.restarts):
            agent.reset()
            self.astray = np.array(False)
        elif agent.time == self.rules.horizon:
            agent.new_trial()
            if model.e is None and all(counts is None for counts in model.b):
                self.astray = np.array(False)  # nothing that is kept depends on the last move


@dataclass(frozen=True)
class Process:
    """A model's world, which starts again with each block and each round."""

    model: Model
    horizon: int | None

    def __call__(self, design: Trials, rng: np.random.Generator) -> World:
        model, stage, rows = self.model, Stage(self.model), len(design.lengths)
        states, clock = np.zeros((len(model.D), rows), int), np.zeros(rows, int)

        def answer(t: int, choice: Array) -> Array:
            fresh = design.starts[:, t] | (clock == self.horizon)
            clock[:] = np.where(fresh, 1, clock + 1)
            states[:] = np.where(fresh, stage.start(rng, (rows,)), states)
            states[:] = stage.move(states, _parts(np.maximum(choice, 0), model.actions).T, rng)
            seen = tuple(stage.observe(states, rng))
            return np.asarray(np.ravel_multi_index(seen, model.outcomes.sizes))

        return answer


def _labels(variables: Variables) -> tuple[str, ...]:
    varying = [labels for labels in variables.labels if len(labels) > 1]
    return tuple("+".join(parts) for parts in product(*varying))


def _parts(joint: Array, variables: Variables) -> Array:
    """`[row, variable]`, from each row's index among the joint values."""
    return np.stack(np.unravel_index(joint, variables.sizes), axis=-1)


def _batch_of(models: list[Model]) -> Model:
    """One model in which whatever differs between these is per agent."""

    def stacked(arrays: Sequence[Any]) -> Any:
        same = all(each is arrays[0] or np.array_equal(each, arrays[0]) for each in arrays)
        return None if same else PerAgent(np.stack(arrays))

    changes: dict[str, Any] = {}
    for name in ("A", "B", "D", "log_C", "state_log_C", "a", "b", "c", "d"):
        counts = getattr(models[0], name[-1].lower()) if name in LEARNT else None
        for i, arrays in enumerate(zip(*(getattr(model, name) for model in models), strict=True)):
            if (counts is None or counts[i] is None) and (found := stacked(arrays)) is not None:
                changes.setdefault(name, {})[i] = found
    habits = "E" if models[0].e is None else "e"
    if (found := stacked([getattr(model, habits) for model in models])) is not None:
        changes[habits] = found
    return models[0].replace(**changes)


def _differ(pair: Sequence[Candidate], process: Process) -> bool:
    """Whether information gain changes any choice's probability, in a few simulated rounds."""
    rng, design = np.random.default_rng(0), Trials.blank(8, 24)
    design.choices[:] = 0
    theta = np.tile(pair[0].prior.mean, (8, 1))
    played = act(pair[0], theta, design, process(design, rng), rng)
    with_it, without = (np.exp(replay(candidate, theta, played)[0]) for candidate in pair)
    return not np.allclose(with_it, without, rtol=0, atol=1e-9)
