"""Deep temporal models (section 7.6): one step of a slow level is a whole run of a fast one.

An outcome of the slow level is never seen. It sets the fast level's priors and goals, and what
comes back is how well each outcome would have explained the run.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks, plain
from cookbook.engine.checks import PerAgent
from cookbook.engine.discrete._reading import entries
from cookbook.engine.discrete._showing import array_table, marginal_tables
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.discrete.plan import Plan
from cookbook.engine.levels import Conclusion, LowerLevel, MiddleLevel, UpperLevel, all_or_nothing
from cookbook.engine.probability import Array, expectation
from cookbook.engine.showing import Table, as_html

VERSION = 1

Tables = Mapping[Any, ArrayLike]
Settings = Mapping[str, Any]


class DeepModel:
    """A slow model above a fast one, joined by one modality of the slow one.

    Any level may give counts in place of its arrays, and then learns them.

    Args:
        slow: The upper level.
        fast: The lower level. It keeps its own `D` and preferences where none are set from above.
            For more levels, give another `DeepModel`: the tables below then apply to its top level.
        priors: For factors of the fast level, by name or index: `[state, slow outcome]`, where each
            column is the `D` that the outcome sets.
        goals: For modalities of the fast level: `[outcome, slow outcome]`, where each column is
            the `log_C` that the outcome sets.
        link: The slow modality whose outcomes those columns stand for.

    Attributes:
        levels: Every level's `Model`, from the slowest to the fastest.
    """

    def __init__(
        self,
        slow: Model,
        fast: "Model | DeepModel",
        *,
        priors: Tables | None = None,
        goals: Tables | None = None,
        link: int | str = 0,
    ) -> None:
        if not isinstance(slow, Model):
            raise ValueError(f"the slow level must be a Model, not {slow!r:.40}")
        if not isinstance(fast, Model | DeepModel):
            raise ValueError(f"the fast level must be a Model or a DeepModel, not {fast!r:.40}")
        self.slow, self.fast, self.link = slow, fast, slow.outcomes.find(link)
        self.levels: list[Model] = [slow, *(fast.levels if isinstance(fast, DeepModel) else [fast])]
        below = self.levels[1]
        self.priors = self._tables("priors", priors, below.states, below.d, entries.distribution)
        self.goals = self._tables("goals", goals, below.outcomes, below.c, entries.log_preferences)
        if not self.priors and not self.goals:
            raise ValueError("nothing joins the levels: give priors, goals or both")

    def _tables(
        self, name: str, given: Any, variables: Any, counts: Sequence[Any], check: Any
    ) -> dict[int, Array]:
        if not isinstance(given, Mapping | None):
            raise ValueError(f"{name} must map each {variables.kind} that is set to its table")
        tables = {}
        for key, value in (given or {}).items():
            i = variables.find(key)
            if i in tables:
                raise ValueError(f"{name} sets {variables.names[i]!r} twice")
            if counts[i] is not None:
                raise ValueError(
                    f"{name} sets {variables.names[i]!r} from above, so that level cannot learn "
                    "it too; to learn what is sent down, give the slow level counts a for its link"
                )
            entry = entries.read(name, i, value)
            if entry.lead:
                raise ValueError(f"{name} are shared by every agent, so they cannot be PerAgent")
            shape = variables.sizes[i], self.slow.outcomes.sizes[self.link]
            entry.require_shape(shape, axes=f"fast {variables.noun}, slow outcome")
            tables[i] = check(entry).values
        return tables

    def fast_model(self, outcomes: Array) -> Model:
        """The next level, with its priors and goals averaged over a belief `outcomes[..., k]`."""
        changes = {
            name: {i: PerAgent(x) if outcomes.ndim > 1 else x for i, x in means.items()}
            for name, means in self.averaged(outcomes).items()
            if means
        }
        return self.levels[1].replace(**changes)

    def averaged(self, outcomes: Array) -> dict[str, dict[int, Array]]:
        """Those averages alone: the `D` of some factors, and the `log_C` of some modalities."""
        return {
            name: {i: expectation(outcomes[..., None, :], x) for i, x in tables.items()}
            for name, tables in (("D", self.priors), ("log_C", self.goals))
        }

    def __repr__(self) -> str:
        return f"DeepModel({self.slow!r}, {self.fast!r})"

    def tables(self, first: int = 0) -> list[Table]:
        """Each level's arrays, and what it sets below, as tables. `first` numbers the top level."""
        own, link = self.slow.tables(), self.slow.axes("C", self.link)
        for name, given in (("D", self.priors), ("log_C", self.goals)):
            for i, x in given.items():
                axes = self.levels[1].axes(name, i) + link
                title = f"the {name} that it sets for {axes[0].title}"
                own.append(array_table(title, x, axes, per_agent=False))
        if isinstance(self.fast, DeepModel):
            return _at_level(first, own) + self.fast.tables(first + 1)
        return _at_level(first, own) + _at_level(first + 1, self.fast.tables())

    def _repr_html_(self) -> str:
        return as_html(f"A deep model with {len(self.levels)} levels", self.tables())


def _at_level(number: int, tables: list[Table]) -> list[Table]:
    return [table._replace(title=f"Level {number}, {table.title}") for table in tables]


class DeepAgent:
    """Perceive, plan and act at the fastest level; then `conclude` to let a slower one take a step.

    Levels are numbered from 0, the slowest. Each keeps what it learns from one run to the next.
    A level's belief is exact wherever inference at the levels below it is.

    Args:
        model: The levels.
        slow: Settings for the slowest level's `Agent`, such as `depth` or `learning`.
        middle: A list of settings for any levels in between, from slower to faster.
        fast: Settings for the fastest level.
        seed: A seed or a generator, which the levels share.
        batch: The number of agents. `fast.pause` holds any whose run ends before the others'.

    Attributes:
        slow: The slowest level, an `UpperLevel`.
    """

    def __init__(
        self,
        model: DeepModel,
        *,
        slow: Settings | None = None,
        middle: Sequence[Settings | None] | None = None,
        fast: Settings | None = None,
        seed: Any = None,
        batch: int | None = None,
        **unknown: Any,
    ) -> None:
        for name, value in unknown.items():
            raise ValueError(
                f"DeepAgent has no option {name!r}. Each level has its own settings, as in "
                f"slow={{{name!r}: {value!r:.40}}} or fast={{{name!r}: {value!r:.40}}}"
            )
        if not isinstance(model, DeepModel):
            raise ValueError(f"a deep agent needs a DeepModel, not {model!r:.40}")
        between, rng = len(model.levels) - 2, checks.generator(seed)
        if middle is not None and (not isinstance(middle, Sequence) or len(middle) != between):
            raise ValueError(
                f"middle needs a list of {between} settings, one for each middle level"
            )
        given = [slow, *(middle or [None] * between), fast]
        if shared := {"seed", "batch"} & {name for each in given for name in each or ()}:
            raise ValueError(f"give {min(shared)} to the DeepAgent: the levels share it")
        names = ["slow", *(f"level {i + 1}" for i in range(between)), "fast"]
        pairs = zip(names, given, strict=True)
        self._settings = [{"name": name, **(each or {}), "seed": rng} for name, each in pairs]
        self.model, self._joins = model, [model]  # each level with the one below it
        while isinstance(below := self._joins[-1].fast, DeepModel):
            self._joins.append(below)
        # Trying each level now finds a bad setting early, and the batch that any of them implies.
        for level, settings in zip(model.levels[1:], self._settings[1:], strict=True):
            batch = Agent(level, **settings, batch=batch).batch
        self.slow = UpperLevel(model.slow, model.link, **self._settings[0], batch=batch)
        self._running: list[Any] = [self.slow]  # the levels that are part-way through a run
        self._ended: dict[int, LowerLevel] = {}  # each level's last run, which holds its counts

    def level(self, number: int) -> Any:
        """A level in its present run. It takes its priors and goals when it is first used."""
        number = checks.whole_number("level", number, 0, len(self._joins))
        while (i := len(self._running)) <= number:
            self._running.append(self._new_run(i, self._running[-1].expect(), self._ended.get(i)))
        return self._running[number]

    def _new_run(self, i: int, outcomes: Array, earlier: LowerLevel | None) -> LowerLevel:
        above = self._joins[i - 1]
        if earlier:
            return earlier.next_run(outcomes, **above.averaged(outcomes))
        settings: dict[str, Any] = self._settings[i] | {"batch": self.slow.batch}
        lower = above.fast_model(outcomes), above.priors, outcomes
        if i < len(self._joins):
            return MiddleLevel(*lower, link=self._joins[i].link, **settings)
        return LowerLevel(*lower, **settings)

    @property
    def fast(self) -> LowerLevel:
        """The fastest level, in its present run."""
        return self.level(len(self._joins))

    def perceive(self, observation: Any, missing: Any = None) -> Belief:
        """Update the fastest level, as `Agent.perceive` does."""
        return self.fast.perceive(observation, missing)

    def plan(self) -> Plan:
        """Score the fastest level's policies."""
        return self.fast.plan()

    def act(self, action: Any = None) -> Array:
        """Take one step of the fastest level, as `Agent.act` does."""
        return self.fast.act(action)

    def conclude(self, action: Any = None, *, level: int | None = None) -> Conclusion:
        """End the runs below a level, which hears their evidence and then takes one step.

        If this raises, the runs are still open.

        Args:
            action: That level's action, in place of its own choice.
            level: Its number. By default it is the level just above the fastest.
        """
        last = len(self._joins) - 1
        level = last if level is None else checks.whole_number("level", level, 0, last)
        self.level(level + 1)
        upper, *lower = self._running[level:]
        with all_or_nothing(*lower):
            for i in reversed(range(1, len(lower))):
                lower[i - 1].hear(lower[i].log_evidence)
            conclusion = upper.conclude(lower[0].log_evidence, action)
        for i, run in enumerate(lower, level + 1):
            run.finish()
            self._ended[i] = run
        del self._running[level + 1 :]
        return conclusion

    def new_trial(self) -> None:
        """Start the slowest level afresh, after its last `conclude`. All counts are kept."""
        if any(run.begun for run in self._running[1:]):
            raise ValueError("a run is still open: end it with conclude(level=0) first")
        self.slow.new_trial()
        del self._running[1:]

    def learned_model(self) -> DeepModel:
        """The model with each level's counts so far in place of its prior counts."""
        latest = self._ended | dict(enumerate(self._running))
        levels = [
            latest[i].learned_model() if i in latest and latest[i].setup.learns else prior
            for i, prior in enumerate(self.model.levels)
        ]
        model: Any = levels.pop()
        for join, slow in zip(self._joins[::-1], levels[::-1], strict=True):
            model = DeepModel(slow, model, priors=join.priors, goals=join.goals, link=join.link)
        return model

    def save(self) -> dict[str, Any]:
        """Every level's beliefs and counts, even part-way through a run, as strict JSON data."""
        return {
            "version": VERSION,
            "slow": self.slow.save(),
            "running": [run.save_run() for run in self._running[1:]],
            "ended": {str(i): run.save_run() for i, run in self._ended.items()},
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Carry on from `save`, with the same model. If this raises, nothing has changed."""
        plain.check_version(saved, "deep agent", VERSION)
        given = plain.fields(saved, "the deep agent", ("version", "slow", "running", "ended"))
        copy(self.slow).restore(given["slow"])
        try:
            ended = {int(i): self._resumed(int(i), x, None) for i, x in given["ended"].items()}
            running = [self._resumed(i, x, ended.get(i)) for i, x in enumerate(given["running"], 1)]
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"the saved deep agent is damaged, or does not fit: {error}") from None
        shared = self.slow._rng
        self.slow.restore(given["slow"])
        shared.bit_generator.state, self.slow._rng = self.slow._rng.bit_generator.state, shared
        self._running, self._ended = [self.slow, *running], ended

    def _resumed(self, i: int, saved: Mapping[str, Any], earlier: LowerLevel | None) -> LowerLevel:
        checks.whole_number("level", i, 1, len(self._joins))
        run = self._new_run(i, np.array(saved["outcomes"], dtype=float), earlier)
        if saved["run"] is not None:
            run.resume(saved["run"])
        return run

    def __repr__(self) -> str:
        return f"DeepAgent({', '.join(map(repr, self._running))}, levels={len(self.model.levels)})"

    def _repr_html_(self) -> str:
        # Only the runs under way are shown, since starting one would fix its priors too early.
        tables = []
        for i, run in enumerate(self._running):
            tables += _at_level(i, marginal_tables(run.model.states, run.marginals))
        for i, level in enumerate(self.learned_model().levels):
            tables += _at_level(i, level.tables("abcde"))
        return as_html(f"A deep agent with {len(self.model.levels)} levels", tables)
