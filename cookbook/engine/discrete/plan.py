"""The result of planning. Its terms are computed when they are first asked for."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import Beliefs, outer
from cookbook.engine.discrete._transitions import Transition
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.policies import (
    Policies,
    are_best,
    draw,
    least_forbidden,
    policy_posterior,
    policy_scores,
)
from cookbook.engine.discrete.precision import infer_precision
from cookbook.engine.discrete.sophisticated import Tree
from cookbook.engine.probability import Array, log_softmax, softmax
from cookbook.engine.showing import SHOWN_ROWS, Table, as_html, number


class Scores(NamedTuple):
    """What a search finds, as `[policy, agent]`."""

    cost: Array  # G, leaving out what is forbidden
    forbidden: Array | None  # the chance of meeting something forbidden
    parts: Callable[[], Array]  # each term, then the chances of a forbidden outcome and state
    tree: Tree | None = None


class Plan:
    """Every policy's score. In a batch, each array starts with the agent, but for the policies.

    By default `G = risk + ambiguity - novelty - state_value`, and
    `risk + ambiguity = -information_gain - pragmatic_value`.

    Attributes:
        gamma: The precision of policies, as given or as inferred.
        step: Which step of the policies comes next: 0, unless they span the whole trial.
        tree: The search tree, under sophisticated inference.
    """

    step = 0
    _F: Array | None = None

    def __init__(
        self,
        model: Model,
        policies: Policies,
        transitions: Sequence[Transition],
        beliefs: Beliefs,
        scores: Scores,
        gamma: Any,
        log_E: Array | None,
    ) -> None:
        # Within this class, policies lie along the first axis and agents along the second.
        self._model, self._policies = model, policies
        self._transitions, self._beliefs = transitions, beliefs
        self._cost, self._forbidden, self._parts, self.tree = scores
        self.gamma, self._log_E = gamma, log_E

    def weigh_evidence(self, F: Array, step: int, *, infer_gamma: bool) -> None:
        """Bring in each policy's free energy over the steps already observed (4.14, B.20)."""
        self._F, self.step = F, step
        if infer_gamma:
            log_E = 0.0 if (log_prior := self._log_prior()) is None else log_prior.T
            self.gamma = infer_precision(self._cost.T, F.T, 1 / self.gamma, log_E)[()]

    def _log_prior(self) -> Array | None:
        """Habits, with the policies that meet something forbidden ruled out."""
        if self._forbidden is None:
            return self._log_E
        log_E = 0.0 if self._log_E is None else self._log_E
        allowed = log_E - (0.0 if self._F is None else self._F) > -np.inf
        return log_E + least_forbidden(self._forbidden, allowed)

    def _weighed(self, F: Array) -> Array:
        log_E = 0.0 if (log_prior := self._log_prior()) is None else log_prior.T
        return policy_posterior(self._cost.T, self.gamma, log_E, F)

    def _scores(self) -> Array:
        return policy_scores(self._cost, self.gamma, self._log_prior(), self._F)

    @property
    def policies(self) -> Array:
        """`[policy, step, factor]`: the action that each policy takes."""
        return self._policies.table

    @property
    def moves(self) -> Array:
        """`[move, factor]`: the joint actions that the policies use."""
        return self._policies.moves

    @property
    def G(self) -> Array:
        """Expected free energy. Lower is better; it is inf if something forbidden may happen."""
        if self._forbidden is None:
            return self._cost.T.copy()
        return np.where(self._forbidden > 0, np.inf, self._cost).T

    @property
    def F(self) -> Array:
        """Each policy's free energy so far. It is 0 unless policies span the whole trial."""
        return np.zeros_like(self._cost.T) if self._F is None else self._F.T

    @property
    def prior(self) -> Array:
        """σ(ln E - γG) (4.7)."""
        return self._weighed(np.zeros(()))

    @cached_property
    def posterior(self) -> Array:
        """σ(ln E - F - γG) (4.14)."""
        return self._weighed(self.F)

    @property
    def best(self) -> Any:
        """The index of the most probable policy: the first, if several tie."""
        return are_best(self._scores()).argmax(0)

    @cached_property
    def log_move_probabilities(self) -> Array:
        """The log of `move_probabilities`, which stays finite where that underflows."""
        return log_softmax(self._policies.log_marginal(self._scores(), self.step), 0).T

    @property
    def move_probabilities(self) -> Array:
        """The posterior probability that the next move is each of `moves`."""
        return np.exp(self.log_move_probabilities)

    @property
    def action_probabilities(self) -> list[Array]:
        """For each factor (or control), the posterior over its next action."""
        sizes, p = self._model.actions.sizes, self.move_probabilities
        return [p @ (self.moves[:, f, None] == np.arange(size)) for f, size in enumerate(sizes)]

    @cached_property
    def terms(self) -> efe.Terms:
        """Every term of G, unweighted, for each policy."""
        *each, bad_outcome, bad_state = self._parts().T
        terms = efe.Terms(*each)
        return terms._replace(
            risk=np.where(bad_outcome > 0, np.inf, terms.risk),
            pragmatic_value=np.where(bad_outcome > 0, -np.inf, terms.pragmatic_value),
            state_risk=np.where(bad_state > 0, np.inf, terms.state_risk),
            state_value=np.where(bad_state > 0, -np.inf, terms.state_value),
        )

    @property
    def risk(self) -> Array:
        """The divergence of predicted from preferred outcomes."""
        return self.terms.risk

    @property
    def ambiguity(self) -> Array:
        """The expected entropy of outcomes, given the state."""
        return self.terms.ambiguity

    @property
    def information_gain(self) -> Array:
        """What the outcomes are expected to reveal about the state."""
        return self.terms.information_gain

    @property
    def pragmatic_value(self) -> Array:
        """The expected log-preference of the outcomes."""
        return self.terms.pragmatic_value

    @property
    def novelty(self) -> Array:
        """What the outcomes are expected to teach about A and B."""
        return self.terms.novelty

    @property
    def state_value(self) -> Array:
        """The expected log-preference of the states."""
        return self.terms.state_value

    def predicted_states(self, policy: Any = None) -> list[Array]:
        """For each factor, `[step, state]`: the beliefs ahead under a policy, or the best."""
        policy = self.best if policy is None else np.asarray(policy)
        if np.any((policy < 0) | (policy >= self._policies.count)):
            raise ValueError(f"policy must be from 0 to {self._policies.count - 1}, not {policy}")
        beliefs, route = self._beliefs, []
        for step in range(self.step, self._policies.depth):
            action = self._model.factor_actions(self.moves[self._policies.move(policy, step)].T)
            beliefs = [
                x.forward(outer([beliefs[b] for b in x.sources]), action) for x in self._transitions
            ]
            route.append(self._transitions[0].blocks.marginals(beliefs))
        return [np.stack(steps, axis=-2) for steps in zip(*route, strict=True)]

    def choose(self, select: str, alpha: Any, uniform: Any) -> Any:
        """The index of the next move, given a number in [0, 1) for each agent."""
        if select == "greedy":
            return self._policies.move(draw(are_best(self._scores()), uniform), self.step)
        log_p = self.log_move_probabilities.T
        if select == "marginal":
            return draw(are_best(log_p), uniform)
        possible = log_p > -np.inf
        scaled = np.where(possible, alpha * np.where(possible, log_p, 0.0), -np.inf)
        return draw(softmax(scaled, 0), uniform)

    def given(self, action: Array) -> Array:
        """The posterior over policies, given the next action. It is 0 if none takes that action."""
        made = self.moves[self._policies.move(np.arange(self._policies.count), self.step)]
        agree = (made == np.asarray(action)[..., None, :]).all(axis=-1)
        scores = np.where(agree, self._scores().T, -np.inf)
        some = (scores > -np.inf).any(axis=-1, keepdims=True)
        return softmax(np.where(some, scores, 0.0)) * some

    def __repr__(self) -> str:
        count = self._policies.count
        if self._cost.ndim > 1:
            return f"Plan(policies={count}, batch={self._cost.shape[1]})"
        best = int(self.best)
        G, p = number(self.G[best]), number(self.posterior[best])
        return f"Plan(policies={count}, best={self._name(best)!r}, G={G}, posterior={p})"

    def _name(self, policy: int) -> str:
        moves = (self.moves[self._policies.move(policy, t)] for t in range(self._policies.depth))
        return " → ".join(map(self._model.actions.in_words, moves))

    def _repr_html_(self) -> str:
        columns = {"posterior": self.posterior, "G": self.G, "F": self.F, **self.terms._asdict()}
        rare = "F", "novelty", "state_value", "state_risk"
        columns = {
            name: np.atleast_2d(x) for name, x in columns.items() if name not in rare or x.any()
        }
        if self._cost.ndim > 1:
            title, places = "The best policy of each agent", list(enumerate(self.best[:SHOWN_ROWS]))
            names = [f"{agent}: {self._name(policy)}" for agent, policy in places]
        else:
            order = np.argsort(-self.posterior, kind="stable")[:SHOWN_ROWS]
            title, places = "The most probable policies", [(0, policy) for policy in order]
            names = list(map(self._name, order))
        rows = [
            [name, *(x[at] for x in columns.values())]
            for name, at in zip(names, places, strict=True)
        ]
        header = ["policy", *(name.replace("_", " ") for name in columns)]
        return as_html(repr(self), [Table(title, header, rows)])


class OnlyPlan(Plan):
    """The plan of an agent that has one policy. It is scored only if someone looks at it."""

    def __init__(
        self,
        model: Model,
        policies: Policies,
        transitions: Sequence[Transition],
        beliefs: Beliefs,
        search: Callable[[], Scores],
        gamma: Any,
        log_E: Array | None,
    ) -> None:
        self._model, self._policies = model, policies
        self._transitions, self._beliefs = transitions, beliefs
        self._search, self.tree, self.gamma, self._log_E = search, None, gamma, log_E

    def __getattr__(self, name: str) -> Any:
        if name not in ("_cost", "_forbidden", "_parts"):
            raise AttributeError(f"a plan has no {name!r}")
        self._cost, self._forbidden, self._parts, _ = self._search()
        return getattr(self, name)

    def choose(self, select: str, alpha: Any, uniform: Any) -> Any:
        return self._policies.move(np.zeros(np.shape(uniform), dtype=int), 0)
