"""An agent's settings, checked against its model once, and what follows from them."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.checks import ModelError
from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import MAX_JOINT_STATES, Blocks
from cookbook.engine.discrete._memory.rates import rates, require_one_meaning
from cookbook.engine.discrete._search import Objective
from cookbook.engine.discrete._transitions import Transition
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
        self._terms = None if terms is None else self._weights(terms)
        self._set_learning(learning)
        self.batch = checks.common_batch(self._sizes)
        self.lead = () if self.batch is None else (self.batch,)
        self._set_policies(depth, policies, horizon)
        self.set_inference(inference)

    def set_inference(self, inference: str | MeanField, tied: Sequence[int] = ()) -> None:
        """Decide which factors share a belief, as `tied` ones must, and lay out the objective."""
        if not isinstance(inference, MeanField):
            checks.one_of("inference", inference, ("auto", "exact", "mean-field"))
        field = MeanField() if inference == "mean-field" else inference
        model, sizes = self.model, self.model.states.sizes
        links: list[Any] = [*model.A_dependencies, *model.B_dependencies]
        links += [tied] if tied else []
        if isinstance(self.planner, Sophisticated):
            if isinstance(field, MeanField):
                raise ValueError("sophisticated inference needs exact beliefs, not mean field")
            links.append(range(len(sizes)))
        if isinstance(field, MeanField):
            self.floor, self.blocks = field.floor, Blocks(sizes, links, field.above)
        else:
            self.floor, self.blocks = MeanField.floor, Blocks(sizes, links)
        self._require_exact_room()
        self.objective = Objective(model, self.blocks, self.policies, self._terms)
        self._require_room()

    def for_model(self, model: Model, *, new_preferences: bool) -> "Setup":
        """A copy for a model that differs only in the values of D, and perhaps of log_C."""
        own = copy(self)
        own.model = model
        if new_preferences:
            own.objective = Objective(model, self.blocks, self.policies, self._terms)
        return own

    def _require_exact_room(self) -> None:
        """Refuse a joint belief that is too large to keep, or to move through B."""
        model, blocks = self.model, self.blocks
        advice = 'give inference="mean-field" to keep an approximate belief about each factor'
        advice += ", and use the default planner" * isinstance(self.planner, Sophisticated)
        for b, factors in enumerate(blocks.factors):
            if len(factors) == 1:
                continue
            if (count := blocks.count(factors)) > MAX_JOINT_STATES:
                raise ValueError(
                    f"factors {factors} have {count:,} joint states, and an exact belief can have "
                    f"{MAX_JOINT_STATES:,}; {advice}"
                )
            B = [model.by_joint_action(f, x) for f, x in enumerate(model.B)]
            width = Transition(blocks, b, B, model.B_dependencies, model.still).width
            # Learning where a factor began takes a belief for each of its first states.
            firsts = [f for f in factors if model.d[f] is not None and f not in model.still]
            copies = (self.batch or 1) * max([1, *(blocks.states[f] for f in firsts)])
            if (size := copies * width) > MAX_PREDICTIONS:
                raise ValueError(
                    f"updating an exact belief about factors {factors} takes {size:,} numbers, and "
                    f"the limit is {MAX_PREDICTIONS:,}; run smaller batches, or {advice}"
                )

    def _require_room(self) -> None:
        """Refuse where even one belief's predictions, which cannot be split up, are too many."""
        blocks, objective = self.blocks, self.objective
        states = max(sum(map(blocks.count, blocks.factors)), *map(blocks.count, objective.groups))
        agents = 1 if objective.shares_tree and self.policies.given is None else self.batch or 1
        moves, width = len(self.policies.moves), max(states, sum(self.model.outcomes.sizes))
        if (size := agents * moves * width) > MAX_PREDICTIONS:
            joint = any(len(factors) > 1 for factors in blocks.factors)
            raise ValueError(
                f"looking one step ahead under {moves:,} joint actions takes {size:,} numbers, and "
                f"the limit is {MAX_PREDICTIONS:,}; give `policies`, or run smaller batches"
                + ', or give inference="mean-field"'
                * joint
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
        self.learns = any(x is not None for x in (*model.a, *model.b, *model.c, *model.d, model.e))
        if not isinstance(learning, Learning | None):
            raise ValueError(f"learning must be Learning(...), not {learning!r}")
        if learning and not self.learns:
            raise ValueError("learning needs something to learn: give the model a, b, c, d or e")
        learning = learning or Learning()
        if learning.expected_log and all(x is None for x in model.a):
            raise ValueError("expected_log applies to counts a, and the model has none")
        alone = all(size is None for _, size in self._sizes)
        self.rate = rates("the learning rate", learning.rate, 1.0, model, self._parameter)
        self.forgetting = rates("forgetting", learning.forgetting, 0.0, model, self._parameter)
        if alone:
            require_one_meaning("the learning rate", learning.rate, model)
            require_one_meaning("forgetting", learning.forgetting, model)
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
        if model.E is not None and (habits := model.E.shape[-1]) != self.policies.count:
            name = "E" if model.e is None else "e"
            message = f"{name} has {habits} entries, but there are {self.policies.count} policies"
            raise ModelError(message, name, value=habits)
