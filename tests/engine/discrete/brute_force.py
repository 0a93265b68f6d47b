"""Random models, and their maths the slow way: on the whole joint state, one case at a time."""

from itertools import product
from math import log, prod

import numpy as np
from scipy.special import digamma, gammaln, rel_entr, softmax
from scipy.stats import entropy

from cookbook import Sophisticated, WholeTrial

VARIANTS = {
    "sequences": {"depth": 2},
    "mean field": {"depth": 2, "inference": "mean-field"},
    "sophisticated": {"depth": 2, "planner": Sophisticated(0.2, 0.1)},
    "whole trial": {"depth": 2, "planner": WholeTrial(infer_precision=True)},
}


def close(got, expected, tolerance=1e-9):
    if isinstance(got, list | tuple):
        for one, other in zip(got, expected, strict=True):
            close(one, other, tolerance)
    else:
        assert np.shape(got) == np.shape(expected)
        np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance, equal_nan=False)


def random_columns(rng, shape, zeros=0.3):
    weights = rng.random(shape) + 0.05
    weights *= (rng.random(shape) > zeros) | (weights == weights.max(axis=0))
    return weights / weights.sum(axis=0)


def random_arguments(rng, zeros=0.3, coupled=0.3):
    """With zeros, axes of length one, and dependencies that are sparse and out of order."""
    sizes = rng.integers(1, 4, rng.integers(1, 4)).tolist()
    factors = range(len(sizes))

    def some(chance, *always):
        chosen = {f for f in factors if rng.random() < chance} | {*always}
        return rng.permutation(sorted(chosen)).tolist()

    of_A = [some(0.5, int(rng.integers(len(sizes)))) for _ in range(rng.integers(1, 3))]
    of_B = [some(coupled, f) for f in factors]
    A = [random_columns(rng, (rng.integers(1, 4), *np.take(sizes, fs)), zeros) for fs in of_A]
    B = [
        random_columns(rng, (n, *np.take(sizes, fs), rng.integers(1, 3)), zeros)
        for n, fs in zip(sizes, of_B, strict=True)
    ]
    return {
        "A": A,
        "B": B,
        "D": [random_columns(rng, n, zeros) for n in sizes],
        "log_C": [rng.normal(size=(len(x), 9) if rng.random() < 0.5 else len(x)) for x in A],
        "state_log_C": [
            rng.normal(size=(n, 9) if rng.random() < 0.5 else n) if rng.random() < 0.3 else None
            for n in sizes
        ],
        "A_dependencies": of_A,
        "B_dependencies": of_B,
    }


def with_counts(rng, arguments, names="ABD"):
    """The same model, with some of its arrays given as counts."""
    for name in names:
        counts = [x * rng.uniform(0.5, 9) if rng.random() < 0.7 else None for x in arguments[name]]
        fixed = [x if c is None else None for x, c in zip(arguments[name], counts, strict=True)]
        arguments = arguments | {name: fixed, name.lower(): counts}
    return arguments


def one_count_teaches(counts):
    """The expected divergence of a Dirichlet after one more count, from the general formula."""
    a, total = counts[counts > 0], 0.0
    for i in range(len(a)):
        after = a + np.eye(len(a))[i]
        divergence = gammaln(after.sum()) - gammaln(a.sum()) - (gammaln(after) - gammaln(a)).sum()
        total += a[i] / a.sum() * (divergence + digamma(after[i]) - digamma(after.sum()))
    return total


class Joint:
    """A model as one hidden Markov model, built entry by entry."""

    def __init__(self, model):
        self.model = model
        self.states = list(product(*map(range, model.states.sizes)))
        self.moves = list(product(*map(range, model.actions.sizes)))
        self.D = self.product(model.D)
        self.A = [
            np.array([A[(slice(None), *np.take(s, fs))] for s in self.states]).T
            for A, fs in zip(model.A, model.A_dependencies, strict=True)
        ]
        self.B = {move: self.transition(move) for move in self.moves}

    def product(self, marginals):
        return np.array(
            [prod(p[i] for p, i in zip(marginals, s, strict=True)) for s in self.states]
        )

    def transition(self, move):
        each = list(zip(self.model.B, self.model.B_dependencies, move, strict=True))
        columns = [[B[(slice(None), *np.take(s, fs), u)] for B, fs, u in each] for s in self.states]
        return np.array([self.product(column) for column in columns]).T

    def likelihood(self, observation):
        rows = [A[o] for A, o in zip(self.A, observation, strict=True) if o is not None]
        return np.prod(rows, axis=0) + np.zeros(len(self.states))

    def update(self, prior, observation):
        joint = prior * self.likelihood(observation)
        return joint / joint.sum(), -log(joint.sum())

    def marginals(self, q):
        sizes = self.model.states.sizes
        return [np.bincount(np.array(self.states)[:, f], q, n) for f, n in enumerate(sizes)]

    def sample(self, rng, steps, missing=0.2):
        """Observations, and the actions between them, that the model allows."""
        state, observations, actions = rng.choice(len(self.D), p=self.D), [], []
        for _ in range(steps):
            drawn = [int(rng.choice(len(A), p=A[:, state])) for A in self.A]
            observations.append([None if rng.random() < missing else o for o in drawn])
            actions.append(self.moves[rng.integers(len(self.moves))])
            state = rng.choice(len(self.D), p=self.B[actions[-1]][:, state])
        return observations, actions[:-1]

    def step_terms(self, before, move, time, factorise=False):
        """The terms of G for one move, each from its definition, and the belief after it."""
        model, q = self.model, self.B[move] @ before
        q = self.product(self.marginals(q)) if factorise else q
        terms = dict.fromkeys(TERMS, 0.0)
        for A, log_C in zip(self.A, model.log_C, strict=True):
            wanted, predicted = log_C[:, time] if log_C.ndim == 2 else log_C, A @ q
            terms["risk"] += rel_entr(predicted, np.exp(wanted)).sum()
            terms["ambiguity"] += q @ entropy(A)
            terms["information_gain"] += rel_entr(A * q, np.outer(predicted, q)).sum()
            terms["pragmatic_value"] += predicted @ wanted
        for marginal, log_C in zip(self.marginals(q), model.state_log_C, strict=True):
            if log_C is not None:
                wanted = log_C[:, time] if log_C.ndim == 2 else log_C
                terms["state_value"] += marginal @ wanted
                terms["state_risk"] += rel_entr(marginal, np.exp(wanted)).sum()
        for now, earlier, s in zip(q, before, self.states, strict=True):
            for a, fs in zip(model.a, model.A_dependencies, strict=True):
                if a is not None:
                    terms["novelty"] += now * one_count_teaches(a[(slice(None), *np.take(s, fs))])
            for b, fs, u in zip(model.b, model.B_dependencies, move, strict=True):
                if b is not None:
                    column = b[(slice(None), *np.take(s, fs), u)]
                    terms["novelty"] += earlier * one_count_teaches(column)
        terms["G"] = terms["risk"] + terms["ambiguity"] - terms["novelty"] - terms["state_value"]
        return terms, q

    def policy_terms(self, q, policies, time, factorise=False):
        found = {name: np.zeros(len(policies)) for name in (*TERMS, "G")}
        for i, policy in enumerate(policies):
            belief = q
            for step, move in enumerate(policy, time + 1):
                terms, belief = self.step_terms(belief, tuple(move), step, factorise)
                for name, value in terms.items():
                    found[name][i] += value
        return found

    def sophisticated(self, q, time, depth, gamma, backup="softmax", prune_outcomes=0.0):
        G = []
        for move in self.moves:
            terms, predicted = self.step_terms(q, move, time + 1)
            G.append(terms["G"])
            if depth == 1:
                continue
            chances = {
                seen: self.likelihood(seen) @ predicted
                for seen in product(*map(range, self.model.outcomes.sizes))
            }
            least = min(prune_outcomes, max(chances.values())) - 1e-12
            chances = {seen: p for seen, p in chances.items() if p > max(least, 0)}
            for seen, p in chances.items():
                belief = self.update(predicted, seen)[0]
                later = self.sophisticated(
                    belief, time + 1, depth - 1, gamma, backup, prune_outcomes
                )
                value = later.min() if backup == "min" else softmax(-gamma * later) @ later
                G[-1] += p / sum(chances.values()) * value
        return np.array(G)


TERMS = (
    "risk",
    "ambiguity",
    "information_gain",
    "pragmatic_value",
    "novelty",
    "state_value",
    "state_risk",
)
