"""Deep temporal models (section 7.6): one step of a slow level is a whole run of a fast one.

An outcome of the slow level is never seen. It sets the fast level's priors and goals, and what
comes back is how well each outcome would have explained the run.
"""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.checks import PerAgent
from cookbook.engine.discrete._reading import entries
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.discrete.plan import Plan
from cookbook.engine.levels import Conclusion, LowerLevel, UpperLevel
from cookbook.engine.probability import Array, expectation

Tables = Mapping[Any, ArrayLike]


class DeepModel:
    """Two discrete models, joined by one modality of the slow one.

    Args:
        slow: The upper level.
        fast: The lower level. It keeps its own `D` and preferences where none are set from above.
        priors: For factors of the fast level, by name or index: `[state, slow outcome]`, where each
            column is the `D` that the outcome sets.
        goals: For modalities of the fast level: `[outcome, slow outcome]`, where each column is
            the `log_C` that the outcome sets.
        link: The slow modality whose outcomes those columns stand for.
    """

    def __init__(
        self,
        slow: Model,
        fast: Model,
        *,
        priors: Tables | None = None,
        goals: Tables | None = None,
        link: int | str = 0,
    ) -> None:
        for name, level in (("slow", slow), ("fast", fast)):
            if not isinstance(level, Model):
                raise ValueError(f"the {name} level must be a Model, not {level!r:.40}")
            if any(x is not None for x in (*level.a, *level.b, *level.d, level.e)):
                raise ValueError(f"the {name} level has counts, but a deep model does not learn")
        self.slow, self.fast, self.link = slow, fast, slow.outcomes.find(link)
        self.priors = self._tables("priors", priors, fast.states, entries.distribution)
        self.goals = self._tables("goals", goals, fast.outcomes, entries.log_preferences)
        if not self.priors and not self.goals:
            raise ValueError("nothing joins the levels: give priors, goals or both")

    def _tables(self, name: str, given: Any, variables: Any, check: Any) -> dict[int, Array]:
        if not isinstance(given, Mapping | None):
            raise ValueError(f"{name} must map each {variables.kind} that is set to its table")
        tables = {}
        for key, value in (given or {}).items():
            i = variables.find(key)
            if i in tables:
                raise ValueError(f"{name} sets {variables.names[i]!r} twice")
            entry = entries.read(name, i, value)
            if entry.lead:
                raise ValueError(f"{name} are shared by every agent, so they cannot be PerAgent")
            shape = variables.sizes[i], self.slow.outcomes.sizes[self.link]
            entry.require_shape(shape, axes=f"fast {variables.noun}, slow outcome")
            tables[i] = check(entry).values
        return tables

    def fast_model(self, outcomes: Array) -> Model:
        """The fast level, with its priors and goals averaged over a belief `outcomes[..., k]`."""

        def averaged(tables: dict[int, Array]) -> dict[int, Any]:
            means = {i: expectation(outcomes[..., None, :], x) for i, x in tables.items()}
            return {i: PerAgent(x) if outcomes.ndim > 1 else x for i, x in means.items()}

        changes = {"D": averaged(self.priors), "log_C": averaged(self.goals)}
        return self.fast.replace(**{name: arrays for name, arrays in changes.items() if arrays})


class DeepAgent:
    """Perceive, plan and act at the fast level; then `conclude` to let the slow level take a step.

    The slow belief is exact wherever the fast level's inference is.

    Args:
        model: The two levels.
        slow: Settings for the slow level's `Agent`, such as `depth`.
        fast: Settings for the fast level's.
        seed: A seed or a generator, which the levels share.
        batch: The number of agents. `fast.pause` holds any whose run ends before the others'.

    Attributes:
        slow: The slow level, an `UpperLevel`.
    """

    def __init__(
        self,
        model: DeepModel,
        *,
        slow: Mapping[str, Any] | None = None,
        fast: Mapping[str, Any] | None = None,
        seed: Any = None,
        batch: int | None = None,
    ) -> None:
        if not isinstance(model, DeepModel):
            raise ValueError(f"a deep agent needs a DeepModel, not {model!r:.40}")
        if shared := {"seed", "batch"} & {*(slow or ()), *(fast or ())}:
            raise ValueError(f"give {min(shared)} to the DeepAgent: the levels share it")
        self.model, rng = model, checks.generator(seed)
        self._settings = {"name": "fast", **(fast or {}), "seed": rng}
        setup = Agent(model.fast, **self._settings, batch=batch).setup
        upper = {"name": "slow", **(slow or {}), "seed": rng}
        self.slow = UpperLevel(model.slow, model.link, **upper, batch=setup.batch)
        self._fast: LowerLevel | None = None

    @property
    def fast(self) -> LowerLevel:
        """This run's fast level. It takes its priors and goals when it is first used."""
        if self._fast is None:
            outcomes = self.slow.expect()
            model, priors = self.model.fast_model(outcomes), self.model.priors
            self._fast = LowerLevel(
                model, priors, outcomes, **self._settings, batch=self.slow.batch
            )
        return self._fast

    def perceive(self, observation: Any, missing: Any = None) -> Belief:
        """Update the fast level, as `Agent.perceive` does."""
        return self.fast.perceive(observation, missing)

    def plan(self) -> Plan:
        """Score the fast level's policies."""
        return self.fast.plan()

    def act(self, action: Any = None) -> Array:
        """Take one step of the fast level, as `Agent.act` does."""
        return self.fast.act(action)

    def conclude(self, action: Any = None) -> Conclusion:
        """End the run: the slow level hears its evidence, then chooses, or takes `action`."""
        conclusion = self.slow.conclude(self.fast.log_evidence, action)
        self._fast = None
        return conclusion
