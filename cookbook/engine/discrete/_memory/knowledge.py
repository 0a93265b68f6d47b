"""What an agent currently takes A, B, D and E to be: the model's own, or the means of counts."""

from collections.abc import Sequence
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete import dirichlet
from cookbook.engine.discrete._joint import Beliefs, outer
from cookbook.engine.discrete._memory.senses import Senses
from cookbook.engine.discrete._memory.setup import Setup
from cookbook.engine.discrete._search import Lookahead
from cookbook.engine.discrete._transitions import Transition
from cookbook.engine.probability import Array, log, normalise


class Counts(NamedTuple):
    """Dirichlet counts for each modality or factor, with None where nothing is learned."""

    a: tuple[Any, ...]
    b: tuple[Any, ...]
    d: tuple[Any, ...]
    e: Any
    c: tuple[Any, ...]


def prior_counts(setup: Setup) -> Counts:
    """The model's counts, with an axis of agents in a batch."""
    model = setup.model

    def each(letter: str, counts: Array | None, i: int) -> Array | None:
        if counts is None:
            return None
        return np.broadcast_to(counts, setup.lead + model.shape_of(letter, i))

    a, b, c, d = (
        tuple(each(x, array, i) for i, array in enumerate(getattr(model, x))) for x in "abcd"
    )
    return Counts(a, b, d, each("e", model.e, 0), c)


class Knowledge:
    """The arrays that follow from some counts. What `earlier` counts share is not built again."""

    A: list[Array]
    log_A: list[Array]
    senses: Senses
    steps: list[Transition]

    def __init__(self, setup: Setup, counts: Counts, earlier: "Knowledge | None" = None) -> None:
        self.setup, self.counts, model = setup, counts, setup.model
        self.axis = len(setup.lead)  # along which each distribution lies
        same_a = earlier is not None and earlier.counts.a is counts.a
        same_b = earlier is not None and earlier.counts.b is counts.b
        if earlier and same_a:
            self.A, self.log_A, self.senses = earlier.A, earlier.log_A, earlier.senses
        else:
            self.A = self._means(model.A, counts.a)
            self.log_A = [
                dirichlet.expected_log(a, self.axis)
                if setup.expected_log and a is not None
                else log(A)
                for A, a in zip(self.A, counts.a, strict=True)
            ]
            self.senses = Senses(setup.blocks, self.log_A, model.A_dependencies, setup.floor)
        if earlier and same_b:
            self.steps = earlier.steps
        else:
            B = list(starmap(model.by_joint_action, enumerate(self._means(model.B, counts.b))))
            arrays = B, model.B_dependencies, model.still
            self.steps = [Transition(setup.blocks, b, *arrays) for b in range(len(setup.blocks))]
        self.log_E = None  # habits as `[policy, agent]`, without the second axis if not in a batch
        if model.E is not None:
            log_E = log(self._means([model.E], [counts.e])[0]).T
            self.log_E = log_E[:, None] if log_E.ndim == self.axis else log_E
        if (
            earlier
            and same_a
            and same_b
            and earlier.counts.c is counts.c
            and earlier.setup.objective is setup.objective
            and "ahead" in vars(earlier)
        ):
            vars(self)["ahead"] = vars(earlier)["ahead"]

    def _means(self, fixed: Sequence[Array], counts: Sequence[Any]) -> list[Array]:
        pairs = zip(fixed, counts, strict=True)
        return [array if x is None else normalise(x, self.axis) for array, x in pairs]

    @cached_property
    def ahead(self) -> Lookahead:
        """What planning works out once for this A and B."""
        of_A, of_B = (
            {i: dirichlet.novelty(x, self.axis) for i, x in enumerate(counts) if x is not None}
            for counts in (self.counts.a, self.counts.b)
        )
        of_B = {f: self.setup.model.by_joint_action(f, x) for f, x in of_B.items()}
        objective = self.setup.objective
        if C := {m: normalise(c, self.axis) for m, c in enumerate(self.counts.c) if c is not None}:
            objective = objective.preferring(C, self.axis)
        return Lookahead(objective, self.A, self.steps, of_A, of_B)

    @cached_property
    def log_D(self) -> Beliefs:
        """The first prior, for each block."""
        logs = [log(x) for x in self._means(self.setup.model.D, self.counts.d)]
        joints = [
            outer([logs[f] for f in factors], np.add) for factors in self.setup.blocks.factors
        ]
        return [np.broadcast_to(x, (*self.setup.lead, x.shape[-1])) for x in joints]

    def predict(self, log_beliefs: Beliefs, action: Any) -> Beliefs:
        """Every block's belief one step on, under `action[control]`."""
        action = self.setup.model.factor_actions(action)
        return [step.carry(log_beliefs, action) for step in self.steps]
