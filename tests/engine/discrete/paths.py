"""Small random sequences, and the table of every path through them."""

from itertools import product
from typing import NamedTuple

import numpy as np

from cookbook import Model
from cookbook.engine.discrete.chain import chain_of, hidden_markov


class Problem(NamedTuple):
    A: list
    B: list
    D: list
    observations: list
    actions: list
    parents: list | None = None

    def chain(self):
        model = Model(A=self.A, B=self.B, D=self.D, B_dependencies=self.parents)
        return chain_of(model, self.observations, self.actions)

    def sources(self, f, state):
        return [state[g] for g in (self.parents[f] if self.parents else [f])]

    def table(self, steps=None):
        """P(observations, path), with an axis for each step and, within it, each factor."""
        steps, shape = steps or len(self.observations), [len(D) for D in self.D]
        table = np.ones(shape * steps)
        for path in product(np.ndindex(*shape), repeat=steps):
            p = 1.0
            for t, state in enumerate(path):
                for f, s in enumerate(state):
                    move = (s, *self.sources(f, path[t - 1]), self.actions[t - 1][f]) if t else ()
                    p *= self.B[f][move] if t else self.D[f][s]
                for A, o in zip(self.A, self.observations[t], strict=True):
                    p *= 1 if o is None else A[o][state]
            table[sum(path, ())] = p
        return table


def marginal(table, *axes):
    return np.einsum(table, range(table.ndim), axes) / table.sum()


def random_problem(seed, zeros=True, coupled=False):
    """Up to three factors, some of length 1, with actions and missing observations.

    If `coupled`, each factor's B depends on some of the others too, in any order.
    """
    rng = np.random.default_rng(seed)

    def columns(*shape):
        weights = rng.random(shape)
        if zeros:
            weights[(weights < 0.3) & (weights < weights.max(axis=0))] = 0
        return weights / weights.sum(axis=0)

    shape = [[1], [4], [2, 3], [3, 1], [2, 1, 2], [2, 2, 2]][rng.integers(6)]
    A = [columns(rng.integers(1, 4), *shape) for _ in range(rng.integers(1, 3))]
    parents = [
        [int(g) for g in rng.permutation(len(shape)) if g == f or (coupled and rng.random() < 0.7)]
        for f in range(len(shape))
    ]
    B = [columns(n, *np.take(shape, parents[f]), rng.integers(1, 3)) for f, n in enumerate(shape)]
    D = [columns(n) for n in shape]
    state, observations, actions = [rng.choice(len(d), p=d) for d in D], [], []
    for _ in range(rng.integers(1, 4)):
        seen = [rng.choice(len(a), p=a[:, *state]) for a in A]
        observations.append([None if rng.random() < 0.2 else o for o in seen])
        actions.append([rng.integers(b.shape[-1]) for b in B])
        state = [
            rng.choice(len(b), p=b[:, *np.take(state, parents[f]), actions[-1][f]])
            for f, b in enumerate(B)
        ]
    return Problem(A, B, D, observations, actions[:-1], parents)


def musician():
    """Section 7.2 of the book: a scale of four notes, with the third played wrong."""
    A, B = (1 + 6 * np.eye(4)) / 10, (1 + 96 * np.roll(np.eye(4), 1, axis=0)) / 100
    return hidden_markov(np.eye(4)[0], B, A[[0, 1, 1, 3, 0]])
