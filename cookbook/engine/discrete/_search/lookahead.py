"""One step into the future, for many beliefs and every move at once.

A move is one action for each factor. Beliefs come in as nodes, `[node, agent, state]` for each
block, and scores go out as `[node, move, agent]`. Where there is no batch, or the agents share a
tree, there is no axis of agents.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from itertools import accumulate, pairwise
from operator import add
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import Beliefs, contract, matvec, outer, stacked
from cookbook.engine.discrete._search.objective import Factors, Objective, Wanted, for_moves, join
from cookbook.engine.discrete._transitions import Transition
from cookbook.engine.discrete.perception import predict
from cookbook.engine.probability import Array, entropy

MAX_UNROLLED = 2**17  # entries


class Likelihood(NamedTuple):
    """Some modalities, one above another, as a function of the joint state of some factors."""

    factors: Factors
    A: Array  # `[agent, move, outcome, state]`
    H: Array  # `[agent, move, state]`: the entropy of each column
    wanted: Wanted


class Lookahead:
    """Predictions and scores under an agent's current A and B.

    For a small fixed model, B is folded into A ahead of time. A is then the likelihood of the next
    outcome given the present state, for each move, and the next belief need not be built. For a
    tiny one this is repeated, to give `unrolled`: a twin whose moves are all the sequences of one
    move, then of two, and so on up to the depth.
    """

    def __init__(
        self,
        objective: Objective,
        A: Sequence[Array],
        steps: Sequence[Transition],
        novelty_of_A: Mapping[int, Array],
        novelty_of_B: Mapping[int, Array],
    ) -> None:
        self.objective, self.blocks, self.steps, self.A = objective, objective.blocks, steps, A
        self.moves = objective.model.factor_actions(
            objective.policies.moves.T
        ).T  # `[move, factor]`
        self.count = len(self.moves)
        self.novelty_of_A, self.novelty_of_B = novelty_of_A, novelty_of_B
        pairs = zip(objective.groups, objective.outcomes, strict=True)
        self.likelihoods = self.unfolded = [self._likelihood(*pair) for pair in pairs]
        self.state_wanted = objective.states
        self._B = list(map(self._joint_B, steps))
        self.outcomes = sum(objective.model.outcomes.sizes)
        sizes = [x.H.shape[-1] for x in self.likelihoods] + [x.width for x in steps]
        self.width = max(self.outcomes, *sizes, sum(x.size for x in steps))
        self.work = self.count * sum(x.A.shape[-2] * x.A.shape[-1] for x in self.likelihoods)
        self.unrolled: Lookahead | None = None
        self.levels: list[slice] = []  # which of its moves have each length
        self.leaps: dict[int, Any] = {}  # what `shortcuts` has worked out, by the number of steps
        if objective.folds:
            self._fold()

    def terms(self, nodes: Beliefs, time: int, *, every: bool = False) -> efe.Terms:
        """The terms of G for the step that arrives at `time`, each as `[node, agent, move]`.

        They leave out what is forbidden, and unless `every` is set, a state risk that G ignores.
        """
        states = self.states(nodes)
        terms = None
        for factors, A, H, (log_C, _) in self.likelihoods:
            own = efe.expected_free_energy(A, log_C[time % len(log_C)], states[factors], H)
            terms = own if terms is None else efe.Terms(*map(add, terms, own))
        assert terms is not None
        if self.objective.learns:
            terms = terms._replace(novelty=self._novelty(nodes, states))
        if self.state_wanted:
            value = sum(_mean(x.log_C, states[f], time) for f, x in self.state_wanted.items())
            terms = terms._replace(state_value=value)
            if every or "state_risk" in (self.objective.weights or ()):
                later = self.after(nodes)
                spread = sum(entropy(self.blocks.marginal(later, f)) for f in self.state_wanted)
                terms = terms._replace(state_risk=0.0 - spread - value)
        return terms

    def cost(self, nodes: Beliefs, time: int) -> Array:
        """G for that step: `[node, move, agent]`."""
        G = efe.total(self.terms(nodes, time), self.objective.weights)
        return G if G.ndim < 3 else G.swapaxes(1, 2)

    def parts(self, nodes: Beliefs, time: int) -> Array:
        """`[node, move, agent, part]`: each term of G, and then the two chances of `_barred`."""
        each = [*self.terms(nodes, time, every=True), *self._barred(nodes, time)]
        parts = np.empty((*each[0].shape, len(each)))
        for i, part in enumerate(each):
            parts[..., i] = part
        return parts if parts.ndim < 4 else parts.swapaxes(1, 2)

    def forbidden(self, nodes: Beliefs, time: int) -> Array:
        """The chance that the step meets something forbidden, summed over its kinds."""
        outcome, state = self._barred(nodes, time)
        barring = self.objective.barring
        chance = outcome * barring[..., -2:-1] + state * barring[..., -1:]
        return chance if chance.ndim < 3 else chance.swapaxes(1, 2)

    def states(self, nodes: Beliefs) -> dict[Factors, Array]:
        """The beliefs that the likelihoods and state preferences apply to, by their factors."""
        if self.objective.folds:
            now = nodes[0]
            return dict.fromkeys(self.objective.needed, now[..., None, :] if now.ndim > 1 else now)
        later = self.after(nodes)
        return {
            factors: self.blocks.flat_marginal(later, factors) for factors in self.objective.needed
        }

    def after(self, nodes: Beliefs) -> Beliefs:
        """The belief after each move (4.6): `[node, agent, move, state]` for each block."""
        if len(nodes) == 1 and (B := self._B[0][0]) is not None:
            return [predict(B, nodes[0][..., None, :])]
        later: Beliefs = []
        for step, (B, which) in zip(self.steps, self._B, strict=True):
            source = outer([nodes[b] for b in step.sources])
            if B is None:
                factors, move = step.under(self.moves)
                start = self.blocks.unflatten(source, step.before), step.before
                moved = contract([start, *factors], [*move, *step.after])
                later.append(moved.reshape(*source.shape[:-1], -1, step.size))
            else:
                later.append(predict(B, source[..., None, :])[..., which, :])
        return later

    def children(self, nodes: Beliefs) -> Beliefs:
        """The same as new nodes: `[node and move, agent, state]`."""
        later = self.after(nodes)
        if later[0].ndim == 3:
            return [x.reshape(-1, x.shape[-1]) for x in later]
        return [x.swapaxes(1, 2).reshape(-1, x.shape[1], x.shape[3]) for x in later]

    def _barred(self, nodes: Beliefs, time: int) -> tuple[Any, Any]:
        """The chance of a forbidden outcome, and of a forbidden state."""
        if not self.objective.forbids:
            return 0.0, 0.0
        states = self.states(nodes)
        outcomes = [(x.wanted, matvec(x.A, states[x.factors])) for x in self.likelihoods]
        return (
            sum(_mean(wanted.forbidden, p, time) for wanted, p in outcomes),
            sum(_mean(x.forbidden, states[f], time) for f, x in self.state_wanted.items()),
        )

    def _novelty(self, nodes: Beliefs, states: Mapping[Factors, Array]) -> Any:
        """Each column's novelty, averaged over the states that select that column (B.31)."""
        model, total = self.objective.model, np.zeros(())
        for factors, modalities in self.objective.groups.items():
            for m in self.novelty_of_A.keys() & modalities:
                gain = self.blocks.spread(self.novelty_of_A[m], model.A_dependencies[m], factors)
                total = total + np.vecdot(for_moves(gain, 1), states[factors])
        for f, gain in self.novelty_of_B.items():
            parents = model.B_dependencies[f]
            before = self.blocks.marginal(nodes, parents), parents
            total = total + contract([before, (gain[..., self.moves[:, f]], [*parents, "u"])], "u")
        return total

    def _likelihood(self, factors: Factors, wanted: Wanted) -> Likelihood:
        parents = self.objective.model.A_dependencies
        rows = [
            self.blocks.spread(self.A[m], parents[m], factors)
            for m in self.objective.groups[factors]
        ]
        A = for_moves(join(rows, -2), 2)
        return Likelihood(factors, A, entropy(A, axis=-2), wanted)

    def _joint_B(self, step: Transition) -> tuple[Array | None, Any]:
        """A block's joint B, if it has one, under the actions in use; and each move's action."""
        codes = step.code(self.moves.T)
        which: Any = slice(None)
        if len(self.steps) > 1:
            codes, which = np.unique(codes, return_inverse=True)
        return None if step.kernel is None else stacked(step.kernel[..., codes, :, :]), which

    def _fold(self) -> None:
        """Multiply B into A and the preferred states; and for a tiny model, into itself."""
        (step,) = self.steps
        factors, move = step.under(self.moves)

        def fold(table: Array, of: Factors) -> Array:
            """`[agent, 1, row, next state]` to `[agent, move, row, present state]`."""
            table = table[:, 0] if table.ndim > 2 else table
            end = self.blocks.spread(self.blocks.unflatten(table, of), of, step.own)
            end = self.blocks.unflatten(end, step.own)
            labels = [*move, "row", *step.before]
            folded = contract([(end, ["row", *step.after]), *factors[::-1]], labels)
            return stacked(folded.reshape(*folded.shape[: -len(labels)], self.count, -1, step.size))

        ((own, A, H, wanted),) = self.unfolded
        H_row = H[..., None, :]
        self.likelihoods = [
            Likelihood(own, fold(A, own), fold(H_row, own)[..., 0, :].copy(), wanted)
        ]
        self.state_wanted = {
            f: Wanted(*(np.moveaxis(fold(np.moveaxis(x, 0, -2), f), -2, 0).copy() for x in pair))
            for f, pair in self.state_wanted.items()
        }
        policies, model = self.objective.policies, self.objective.model
        steady = model.batch is None and not (self.state_wanted or model.preference_steps)
        if steady and policies.given is None and policies.count * A.size <= MAX_UNROLLED:
            levels = [join([A, H_row], -2)]
            for _ in range(policies.depth):
                longer = fold(levels[-1].reshape(-1, step.size), own)
                levels.append(longer.reshape(-1, len(A) + 1, step.size))
            table, self.unrolled = np.concatenate(levels[1:]), copy(self)
            ends = accumulate(map(len, levels[1:]), initial=0)
            self.levels = [slice(*pair) for pair in pairwise(ends)]
            A, H = stacked(table[:, :-1]), table[:, -1].copy()
            self.unrolled.likelihoods = [Likelihood(own, A, H, wanted)]


def _mean(by_time: Array, beliefs: Array, time: int) -> Array:
    return np.vecdot(by_time[time % len(by_time)], beliefs)
