"""One step into the future, for many beliefs and every move at once.

A move is one action for each factor. Beliefs come in as `[node, agent, state]` for each block and
scores go out as `[node, move, agent]`, without the agent axis where there is no batch.

All of G but the entropy of the outcomes is linear in the belief. So a belief is multiplied by one
matrix, whose columns are each outcome's likelihood and then each state's ambiguity, novelty and
preference. Where the model is fixed, B is folded into that matrix too.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

import numpy as np

from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import (
    Beliefs,
    Blocks,
    Labelled,
    Transition,
    contract,
    matmul,
    outer,
    transform,
)
from cookbook.engine.discrete._search.leaps import Leaps
from cookbook.engine.discrete._search.merging import merge_agents
from cookbook.engine.discrete._search.objective import ENTROPY, STATE_ENTROPY, Objective, join
from cookbook.engine.probability import Array, entropy

MAX_FOLDED, MAX_REACH = 2**22, 2**15  # entries
MANY_AGENTS, MANY_PREDICTIONS = 256, 100  # for each: from here on, look for agents that agree


class Lookahead:
    """Predictions and scores under an agent's current A and B."""

    def __init__(
        self,
        objective: Objective,
        blocks: Blocks,
        A: Sequence[Array],
        steps: Sequence[Transition],
        moves: Array,
        novelty_of_A: Mapping[int, Array],
        novelty_of_B: Mapping[int, Array],
    ) -> None:
        self.objective, self.blocks, self.steps, self.moves = objective, blocks, steps, moves
        self.A, self.count, self.novelty_of_B = A, len(moves), novelty_of_B
        self.tables = {home: self._table(home, novelty_of_A) for home in objective.groups}
        self.columns = objective.first_state_column + 2 * objective.state_steps
        sizes = [x.shape[-2] for x in self.tables.values()] + [x.source_size for x in steps]
        self.width = max(self.columns, *sizes, sum(x.size for x in steps))
        self.work = self.count * sum(x.shape[-2] * x.shape[-1] for x in self.tables.values())
        shared = steps[0].shared and all(x.ndim == 2 for x in self.tables.values())
        entries = self.work * (1 if shared else objective.model.batch or 1)
        self.folds = len(steps) == 1 and not objective.learns and entries <= MAX_FOLDED
        self.common = self.folds and shared  # one fixed matrix serves every agent
        self._reaches: dict[int, Array | None] = {}

    def _table(self, home: tuple[int, ...], novelty: Mapping[int, Array]) -> Array:
        """`[state, column]` for the modalities that depend on one set of blocks."""
        objective, blocks, parents = (
            self.objective,
            self.blocks,
            self.objective.model.A_dependencies,
        )
        modalities, zero = objective.groups[home], np.zeros(blocks.count(blocks.members(home)))
        rows = [blocks.spread(self.A[m], parents[m], home) for m in modalities]
        rows.append(sum((entropy(x, axis=-2) for x in rows), zero)[..., None, :])
        if objective.learns:
            each = (blocks.spread(novelty[m], parents[m], home) for m in modalities if m in novelty)
            rows.append(sum(each, zero)[..., None, :])
        if objective.valued:
            here = [f for f in objective.valued if blocks.holding([f]) == home]
            each = (blocks.spread(objective.state_rows[f], [f], home) for f in here)
            rows.append(sum(each, np.zeros((2 * objective.state_steps, len(zero)))))
        return np.ascontiguousarray(join(rows, -2).swapaxes(-1, -2))

    @cached_property
    def _kernels(self) -> list[tuple[Array | None, Array | None]]:
        """Each block's B as `[previous, action and next]`, where it has a joint B.

        With it comes each move's action, where moves that differ in other blocks share one.
        """
        found = []
        for step in self.steps:
            kernel, codes, which = step.kernel, step.code(self.moves.T), None
            if kernel is not None:
                if len(self.steps) > 1:
                    codes, which = np.unique(codes, return_inverse=True)
                kernel = np.ascontiguousarray(kernel[..., codes, :, :].swapaxes(-2, -3))
                kernel = kernel.reshape(*kernel.shape[:-2], -1)
            found.append((kernel, which))
        return found

    @cached_property
    def _factored(self) -> list[tuple[list[Labelled], list[Hashable]]]:
        return [step.under(self.moves) for step in self.steps]

    @cached_property
    def _folded(self) -> Array:
        """`[previous, move and column]`: B and then the table, as one matrix."""
        step, table = self.steps[0], next(iter(self.tables.values()))
        end = self.blocks.unflatten(table.swapaxes(-1, -2), step.own), ["column", *step.after]
        factors, move = self._factored[0]
        labels = [*step.before, *move, "column"]
        folded = contract([end, *factors], labels)
        return np.ascontiguousarray(folded.reshape(*folded.shape[: -len(labels)], step.size, -1))

    @cached_property
    def leaps(self) -> Leaps | None:
        """A way to predict several steps at once, for a model that allows it."""
        step = self.steps[0]
        apart = len(step.own) > 1 and all(len(parents) == 1 for parents in step.parents)
        if not (self.common and apart) or self.objective.valued:
            return None
        return Leaps(step, next(iter(self.tables.values())))

    def _by_move(self, flat: Array) -> Array:
        """`[node, agent, move and x]` as `[node, move, agent, x]`."""
        if flat.ndim == 2:
            return flat.reshape(len(flat), self.count, -1)
        return flat.reshape(*flat.shape[:2], self.count, -1).swapaxes(1, 2)

    def children(self, nodes: Beliefs) -> Beliefs:
        """The belief after each move, as new nodes: `[node and move, agent, state]`."""
        if len(nodes) == 1:
            return [self._moved(0, nodes[0])]
        return [
            self._moved(b, outer([nodes[c] for c in x.sources])) for b, x in enumerate(self.steps)
        ]

    def _moved(self, block: int, source: Array) -> Array:
        step, (kernel, which) = self.steps[block], self._kernels[block]
        if kernel is None:
            factors, move = self._factored[block]
            start = self.blocks.unflatten(source, step.before), step.before
            flat = contract([start, *factors], [*move, *step.after])
        else:
            flat = transform(source, kernel)
        if which is not None:
            flat = flat.reshape(*source.shape[:-1], -1, step.size).take(which, axis=-2)
        if source.ndim == 2:
            return flat.reshape(-1, step.size)
        by_move = self._by_move(flat.reshape(*source.shape[:2], -1))
        return by_move.reshape(-1, source.shape[1], step.size)

    def _levels(self, nodes: Beliefs, depth: int) -> list[Beliefs]:
        levels = [nodes]
        for _ in range(depth - 1):
            levels.append(self.children(levels[-1]))
        return levels

    def _reach(self, depth: int) -> Array | None:
        """`[state, node and state]`: from a belief to its descendants, if that is small."""
        size = self.steps[0].size
        if not self.common or size**2 * sum(self.count**k for k in range(depth)) > MAX_REACH:
            return None
        return np.hstack([x.reshape(size, -1) for (x,) in self._levels([np.eye(size)], depth)])

    def descendants(self, root: Beliefs, depth: int) -> Beliefs:
        """One node, then its children, then theirs: `depth` levels in all."""
        if root[0].ndim == 2:
            if depth not in self._reaches:
                self._reaches[depth] = self._reach(depth)
            if (reach := self._reaches[depth]) is not None:
                return [matmul(root[0], reach).reshape(-1, len(reach))]
        return [np.concatenate(block) for block in zip(*self._levels(root, depth), strict=True)]

    def predict(self, nodes: Beliefs, steps: int = 1) -> Array:
        """The expected value of each column after each move: `[node, move, agent, column]`.

        Where there are `leaps`, a move may be a sequence of several `steps`.
        """
        if steps > 1:
            assert self.leaps
            return self.leaps.predict(nodes[0], steps)
        if self.folds:
            return self._by_move(transform(nodes[0], self._folded))
        children, first = self.children(nodes), self.objective.outcomes
        each = [transform(outer([children[b] for b in home]), x) for home, x in self.tables.items()]
        joined, extras = each[0], self.columns - first
        if len(each) > 1:
            summed = np.sum([x[..., -extras:] for x in each], axis=0)
            joined = np.concatenate([*(x[..., :-extras] for x in each), summed], axis=-1)
        joined = joined.reshape(len(nodes[0]), self.count, *joined.shape[1:])
        for f, table in self.novelty_of_B.items():
            parents = self.objective.model.B_dependencies[f]
            before = self.blocks.marginal(nodes, parents), parents
            gain = contract([before, (table[..., self.moves[:, f]], [*parents, "move"])], ["move"])
            joined[..., first + 1] += np.moveaxis(gain, -1, 1)
        return joined

    def _state_entropy(self, nodes: Beliefs) -> Array:
        children = self.children(nodes)
        each = [entropy(self.blocks.marginal(children, [f])) for f in self.objective.valued]
        return np.sum(each, axis=0).reshape(len(nodes[0]), self.count, *nodes[0].shape[1:-1])

    def _may_agree(self, nodes: int, agents: int) -> bool:
        """Whether to look for agents that predict alike, and differ only in what they want."""
        each = nodes * self.count * self.objective.outcomes
        return self.common and agents >= MANY_AGENTS and each >= MANY_PREDICTIONS

    def cost(self, nodes: Beliefs, time: int, steps: int = 1) -> Array:
        """G for the step that arrives at `time` (4.10), leaving out what is forbidden."""
        objective, distinct, which = self.objective, nodes, None
        if nodes[0].ndim == 3 and self._may_agree(*nodes[0].shape[:2]):
            merged, which = merge_agents(nodes[0])
            distinct = [merged]
        predicted = self.predict(distinct, steps)
        G = efe.negative_entropy(predicted[..., : objective.outcomes])
        if which is not None:
            G, predicted = G.take(which, axis=2), predicted.take(which, axis=2)
        if objective.entropy_weight is not None:
            G *= objective.entropy_weight
        G += np.vecdot(predicted, objective.weights(time)[1])
        if objective.needs_states:
            G += objective.coefficients[..., STATE_ENTROPY] * self._state_entropy(nodes)
        return G

    def parts(self, nodes: Beliefs, time: int, steps: int = 1) -> Array:
        """What the terms of that G are made from: `[node, move, agent, part]`."""
        predicted = self.predict(nodes, steps)
        parts = transform(predicted, self.objective.weights(time)[0])
        parts[..., ENTROPY] = 0.0 - efe.negative_entropy(predicted[..., : self.objective.outcomes])
        if self.objective.valued:
            parts[..., STATE_ENTROPY] = self._state_entropy(nodes)
        return parts

    def forbidden(self, nodes: Beliefs, time: int, steps: int = 1) -> Array:
        """The probability that the step meets something forbidden, summed over its kinds."""
        weights = np.vecdot(self.objective.weights(time)[0], self.objective.barring[..., None, :])
        return np.vecdot(self.predict(nodes, steps), weights)
