"""Two ways to score fewer beliefs. Each hands the usual functions a smaller problem.

In a batch, agents with one belief make the same predictions, whatever they prefer.

Where the factors move independently, a factor's transition over a sequence of actions is the
product of its own B matrices. A leap sums out all the factors but the one with the most actions,
and that work is shared by all of that factor's sequences. No later belief is ever built.
"""

import math
from collections.abc import Callable, Hashable
from copy import copy

import numpy as np

from cookbook.engine.discrete._joint import Beliefs, Labelled, contract
from cookbook.engine.discrete._search.lookahead import Lookahead
from cookbook.engine.discrete._search.merging import roots
from cookbook.engine.discrete._search.objective import Factors, Wanted, join
from cookbook.engine.discrete.efe import sum_over_steps
from cookbook.engine.probability import Array

MANY_PREDICTIONS = 2**15  # in a batch: from here on, look for agents that agree
GROUP_PREDICTIONS = 2**12  # the fewest that pay for searching a group of them on its own
WORTH_LEAPING = 2**22  # multiplications that the last level would otherwise take
MAX_LEAP = 2**16  # entries in one leap's arrays
MAX_SHARE = 0.5  # of those multiplications, that a leap may take

Score = Callable[[Lookahead, Beliefs, int], Array]  # one of `Lookahead`'s: cost, parts or forbidden


def for_batch(
    ahead: Lookahead, beliefs: Beliefs, depth: int, search: Callable[[Lookahead, Beliefs], Array]
) -> Array:
    """`[sequence, agent, ...]`, from a `search` that gives `[node and sequence, ...]`."""
    if ahead.objective.shares_tree:
        distinct, which = roots(beliefs)
        sums = search(ahead, distinct)
        return (
            sums.reshape(len(distinct[0]), -1, *sums.shape[1:]).swapaxes(0, 1).take(which, axis=1)
        )
    predictions = len(beliefs[0]) * ahead.count**depth * ahead.outcomes
    if ahead.objective.shares_predictions and predictions >= MANY_PREDICTIONS:
        distinct, which = roots(beliefs)
        if len(distinct[0]) * GROUP_PREDICTIONS <= predictions:
            return _by_groups(ahead, distinct, which, search)
    return search(ahead, [x[None] for x in beliefs])


def _by_groups(
    ahead: Lookahead, distinct: Beliefs, which: Array, search: Callable[[Lookahead, Beliefs], Array]
) -> Array:
    """Search once from each distinct belief, with the preferences of all who hold it."""
    sums = None
    for i in range(len(distinct[0])):
        (agents,) = np.nonzero(which == i)
        found = search(_for_agents(ahead, agents), [x[None, i : i + 1] for x in distinct])
        sums = np.empty((len(found), len(which), *found.shape[2:])) if sums is None else sums
        sums[:, agents] = found
    assert sums is not None
    return sums


def _for_agents(ahead: Lookahead, agents: Array) -> Lookahead:
    own = copy(ahead)
    own.likelihoods = [
        x._replace(wanted=Wanted(*(w[:, agents] if w.ndim > 2 else w for w in x.wanted)))
        for x in ahead.likelihoods
    ]
    return own


def leaps_pay(ahead: Lookahead, nodes: Beliefs, depth: int) -> bool:
    """Whether the model allows leaps, and they are quicker than growing the tree."""
    step, objective = ahead.steps[0], ahead.objective
    apart = len(step.own) > 1 and all(len(x) == 1 for x in objective.model.B_dependencies)
    apart = apart and objective.model.B_action_dependencies is None
    if not (depth > 1 and apart and objective.folds and nodes[0].ndim == 2) or objective.states:
        return False
    if any(step.choices[f] > 1 or f == step.order[-1] for f in step.own if f not in step.moving):
        return False
    B = step.B[step.order[-1]]
    size, own = len(B), B.shape[-1] ** depth
    results = len(nodes[0]) * math.prod(step.choices.values()) ** depth * ahead.outcomes
    share = size / own + size**2 / step.size
    largest = results * max(1, size**2 / own, step.size / ahead.outcomes / own)
    # Moves that are certain lead to equal beliefs, which the tree merges.
    return share <= MAX_SHARE and largest <= MAX_LEAP and B.max() < 1


def by_leaps(ahead: Lookahead, nodes: Beliefs, time: int, depth: int, score: Score) -> Array:
    """`[node and sequence, ...]`: score each level straight from the nodes."""
    levels = [score(ahead, nodes, time + 1)]
    for steps in range(2, depth + 1):
        if steps not in ahead.leaps:
            ahead.leaps[steps] = _Leap(ahead, steps)
        leap = ahead.leaps[steps]
        scores = score(leap.starting_from(nodes[0]), nodes, time + steps)
        levels.append(scores.reshape(len(nodes[0]), -1, *scores.shape[2:]).take(leap.order, 1))
    rest = levels[0].shape[2:]
    return sum_over_steps([x.reshape(-1, *rest) for x in levels])


class _Leap(Lookahead):
    """The model that is left once the other factors are summed out.

    Its state is the last factor's, now and after the leap. It has a likelihood for each node and
    sequence of the others' actions, and a belief for each sequence of the last factor's.

    Attributes:
        order: Where each sequence of moves lies among those.
    """

    def __init__(self, ahead: Lookahead, steps: int) -> None:
        vars(self).update(vars(ahead))
        (step,), (likelihood,) = ahead.steps, ahead.unfolded
        *others, last = step.order
        self._moving: list[Labelled] = [
            (_product(step.B[f], steps), [*step.axes[f], ("actions", f)])
            for f in others
            if f in step.moving
        ]
        after = [("next", f) if f in step.moving else f for f in step.own]
        table = self.blocks.unflatten(join([likelihood.A, likelihood.H[None]], -2), step.own)
        self._moving.append((table, ["row", *after]))
        self._left: list[Hashable] = [*(("actions", f) for f in others), "row", *step.axes[last]]
        self._pairs = _product(step.B[last], steps).reshape(step.B[last][..., 0].size, -1).T.copy()
        axes = [(t, f) for f in step.order for t in range(steps) if step.choices[f] > 1]
        places = np.arange(ahead.count**steps).reshape([step.choices[f] for _, f in axes])
        self.order = places.transpose([axes.index(axis) for axis in sorted(axes)]).ravel()

    def starting_from(self, nodes: Array) -> "_Leap":
        own, step = copy(self), self.steps[0]
        start = self.blocks.unflatten(nodes, step.own), step.before
        left = contract([start, *self._moving], self._left)
        left = left.reshape(-1, 1, self.outcomes + 1, self._pairs.shape[1])
        own.likelihoods = [self.unfolded[0]._replace(A=left[..., :-1, :], H=left[..., -1, :])]
        return own

    def states(self, nodes: Beliefs) -> dict[Factors, Array]:
        return {self.likelihoods[0].factors: self._pairs}


def _product(B: Array, steps: int) -> Array:
    """One factor's transition over some steps: `[next, previous, sequence of actions]`."""
    product = B
    for _ in range(steps - 1):
        product = np.einsum("nmb,mpa->npab", B, product).reshape(len(B), len(B), -1)
    return product
