"""An agent's settings, checked against its model once, and what follows from them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.checks import ModelError
from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import Blocks
from cookbook.engine.discrete._search import Objective
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import Learning, MeanField, Sophisticated, WholeTrial
from cookbook.engine.discrete.policies import MAX_DEPTH, Policies
from cookbook.engine.plain import fields
from cookbook.engine.probability import Array

MAX_PREDICTIONS = 2**26


class Setup:
    """The part of an agent that never changes. `Agent` describes the arguments."""

    def __init__(
        self,
        model: Model,
        *,
        depth: int | None,
        gamma: Any,
        policies: Any,
        horizon: int | None,
        select: str,
        alpha: Any,
        terms: Mapping[str, Any] | None,
        inference: str | MeanField,
        planner: Sophisticated | WholeTrial | None,
        learning: Learning | None,
        batch: int | None,
    ) -> None:
        if not isinstance(model, Model):
            raise ValueError(f"an agent needs a Model, not {model!r:.40}")
        if not isinstance(planner, Sophisticated | WholeTrial | None):
            raise ValueError(f"planner must be Sophisticated() or WholeTrial(), not {planner!r}")
        self.model, self.planner = model, planner
        self._sizes: list[tuple[str, int | None]] = [("the model", model.batch)]
        if batch is not None:
            self._sizes.append(("batch", checks.whole_number("batch", batch, 1)))
        self.gamma = self._parameter("gamma", gamma)
        self.select = checks.one_of("select", select, ("greedy", "marginal", "sample"))
        if alpha is not None and select != "sample":
            raise ValueError('alpha is the precision of sampled actions: it needs select="sample"')
        self.alpha = self._parameter("alpha", 1.0 if alpha is None else alpha)
        weights = self._weights(efe.DEFAULT_TERMS if terms is None else terms)
        self._set_learning(learning)
        self.batch = checks.common_batch(self._sizes)
        self.lead = () if self.batch is None else (self.batch,)
        self._set_policies(depth, policies, horizon)
        self._set_blocks(inference)
        self.objective = Objective(model, self.blocks, weights)
        # Where agents differ only in their beliefs, they can share one tree.
        differ = model.per_agent - {"D", "d", "E", "e"}
        self.shares_tree = not (
            differ or self.objective.learns or self.objective.coefficients.ndim > 1
        )
        self._require_room()

    def _require_room(self) -> None:
        """Refuse where even one belief's predictions, which cannot be split up, are too many."""
        blocks = self.blocks
        joints = [blocks.count(blocks.members(home)) for home in self.objective.groups]
        states = max(sum(map(blocks.count, blocks.factors)), *joints)
        agents = 1 if self.shares_tree and self.policies.given is None else self.batch or 1
        moves, width = len(self.policies.moves), max(states, self.objective.outcomes)
        if (size := agents * moves * width) > MAX_PREDICTIONS:
            raise ValueError(
                f"looking one step ahead under {moves:,} joint actions takes {size:,} numbers, and "
                f"the limit is {MAX_PREDICTIONS:,}; give `policies`, or run smaller batches"
            )

    def _parameter(self, name: str, value: Any, low: float = 0.0) -> Any:
        values = checks.parameter(name, value, low)
        self._sizes.append((name, len(values) if values.ndim else None))
        return values if values.ndim else float(values)

    def _weights(self, terms: Mapping[str, Any]) -> dict[str, Array]:
        signed = ("information_gain", "ambiguity", "novelty")
        return {
            name: self._parameter(f"the weight of {name}", x, -np.inf if name in signed else 0)
            for name, x in fields(terms, "terms", (), efe.Terms._fields).items()
        }

    def _set_learning(self, learning: Learning | None) -> None:
        model = self.model
        self.learns = any(x is not None for x in (*model.a, *model.b, *model.d, model.e))
        if not isinstance(learning, Learning | None):
            raise ValueError(f"learning must be Learning(...), not {learning!r}")
        if learning and not self.learns:
            raise ValueError("learning needs something to learn: give the model a, b, d or e")
        learning = learning or Learning()
        if learning.expected_log and all(x is None for x in model.a):
            raise ValueError("expected_log applies to counts a, and the model has none")
        self.rate = self._parameter("the learning rate", learning.rate)
        self.forgetting = self._parameter("forgetting", learning.forgetting)
        self.expected_log = learning.expected_log

    def _set_policies(self, depth: int | None, policies: Any, horizon: int | None) -> None:
        model, planner, agents = self.model, self.planner, self.batch or 1
        if isinstance(planner, Sophisticated):
            if policies is not None:
                raise ValueError("sophisticated inference builds its own tree; leave out policies")
            self.policies = Policies(model.actions, 1, None, agents)
            self.depth = checks.whole_number("depth", 1 if depth is None else depth, 1, MAX_DEPTH)
        else:
            self.policies = Policies(model.actions, depth, policies, agents)
            self.depth = self.policies.depth
        self.horizon = None if horizon is None else checks.whole_number("horizon", horizon, 1)
        if isinstance(planner, WholeTrial):
            if horizon not in (None, self.depth):
                raise ValueError(f"horizon is {horizon}, but the policies span {self.depth} steps")
            if planner.infer_precision and np.min(self.gamma) == 0:
                raise ValueError("to infer precision, gamma (its prior mean) must be above 0")
            self.horizon = self.depth
        self.require_preferences(self.horizon or self.depth)
        if model.E is not None and (habits := model.E.shape[-1]) != self.policies.count:
            name = "E" if model.e is None else "e"
            message = f"{name} has {habits} entries, but there are {self.policies.count} policies"
            raise ModelError(message, name, value=habits)

    def _set_blocks(self, inference: str | MeanField) -> None:
        if isinstance(inference, MeanField):
            self.floor, method = inference.floor, "mean-field"
        else:
            self.floor = MeanField.floor
            method = checks.one_of("inference", inference, ("auto", "exact", "mean-field"))
        single = isinstance(self.planner, Sophisticated)
        if single and method == "mean-field":
            raise ValueError("sophisticated inference needs exact beliefs, not mean field")
        self.blocks = Blocks(self.model, method, single=single)

    def require_preferences(self, time: int) -> None:
        """Refuse a plan that would reach `time`, if the preferences end before it."""
        steps = self.model.preference_steps
        if steps is not None and time >= steps:
            raise ModelError(
                f"the preferences have {steps} time steps, 0 to {steps - 1}, but the plan reaches "
                f"time {time}; extend them, or give the agent horizon={steps - 1}",
                "log_C",
                value=steps,
            )

    def steps_ahead(self, time: int) -> int:
        """How many steps a plan made at `time` scores."""
        steps = self.depth if self.horizon is None else min(self.depth, self.horizon - time)
        if steps < 1:
            raise ValueError(f"the trial's {self.horizon} steps are over; call new_trial()")
        self.require_preferences(time + steps)
        return steps
