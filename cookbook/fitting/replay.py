"""Walk a candidate through trials: forced to take a subject's choices (9.2), or making its own."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from cookbook.engine.discrete import policies
from cookbook.engine.estimation.laplace import LogLikelihood, choice_log_likelihood
from cookbook.engine.probability import Array
from cookbook.engine.trace import untraced
from cookbook.fitting._blocks import learner_of
from cookbook.fitting.candidate import Candidate, Learner, values_of
from cookbook.fitting.trials import NOTHING, Trials, one_hot

World = Callable[[int, Array], Array]  # (trial, choice[subject]) -> outcome[subject]

_AT_ONCE = 40_000  # numbers in one softmax, so that its arrays stay in the processor's cache


def states_before(learner: Learner, trials: Trials) -> Array:
    """`[row, trial, ...]`: what was known at each choice, before its outcome was seen."""
    state = learner.initial
    history = np.empty((trials.choices.shape[1], *state.T.shape), state.dtype)
    restarts = np.asarray(trials.starts.any(axis=0)).tolist()
    steps = zip(trials.choices.T.copy(), trials.outcomes.T.copy(), restarts, strict=True)
    for t, (choice, outcome, restart) in enumerate(steps):
        if restart:
            state = _restarted(learner, state, trials.starts[:, t])
        history[t] = state.T
        state = learner.learn(state, choice, outcome)
    return _packed(history.T.transpose(0, -1, *range(1, state.ndim)))


def replay(candidate: Candidate, theta: Array, trials: Trials) -> tuple[Array, dict[str, Array]]:
    """ln P of every option on every trial, and the terms behind it, at `theta[subject, :]`."""
    with untraced():
        terms = _terms(candidate, theta, trials, trials.previous())
        return candidate.choose(_weights(candidate, theta), terms), terms


def states_of(candidate: Candidate, theta: Array, trials: Trials) -> Array:
    """`[subject, trial, ...]`: what the candidate knew at each choice."""
    with untraced():
        return states_before(_learner(candidate, theta, trials), trials)


def trial_terms(candidate: Candidate, theta: Array, trials: Trials) -> Array:
    """`[subject, trial]`: each choice's share of the log-likelihood, and 0 where it was missed."""
    log_actions, _ = replay(candidate, theta, trials)
    return choice_log_likelihood(log_actions, one_hot(trials.choices, candidate.options))


def first_impossible(candidate: Candidate, trials: Trials) -> int | None:
    """The first of one subject's trials that the model rules out, at the centre of its prior."""

    def ruled_out(length: int) -> bool:
        # A last, missed trial shows what the outcome before it did to the model's beliefs.
        seen = [np.append(table[0, :length], NOTHING) for table in trials[:2]]
        part = Trials.of([(*seen, np.append(trials.starts[0, :length], not length))])
        try:
            with np.errstate(all="ignore"):
                log_actions = replay(candidate, candidate.prior.mean[None], part)[0][0]
        except (ValueError, ArithmeticError):
            return True
        chosen = log_actions[part.made[0], part.choices[part.made]]
        return bool(np.isnan(log_actions).any() or np.isinf(chosen).any())

    length = int(trials.lengths[0])
    if not ruled_out(length) or ruled_out(0):  # the fault lies with no one trial
        return None
    return bisect_left(range(1, length), True, key=ruled_out)


def likelihood(candidate: Candidate, trials: Trials) -> LogLikelihood:
    """The function that variational Laplace climbs. Points that learn alike share one replay."""
    previous = trials.previous()

    def log_likelihood(theta: Array, who: Array) -> Array:
        alike: dict[bytes, list[int]] = {}
        for point, learning in enumerate(theta[..., : len(candidate.learning)]):
            alike.setdefault(learning.tobytes(), []).append(point)
        rows = np.tile(who, len(alike))
        distinct = np.concatenate([theta[points[0]] for points in alike.values()])
        terms = _terms(candidate, distinct, trials.take(rows), previous[rows])
        chosen = one_hot(trials.choices[who], candidate.options)
        L, step = np.empty(theta.shape[:2]), max(1, _AT_ONCE // chosen.size)
        for k, points in enumerate(alike.values()):
            own = {name: term[k * len(who) : (k + 1) * len(who)] for name, term in terms.items()}
            for first in range(0, len(points), step):
                some = points[first : first + step]
                log_actions = candidate.choose(_weights(candidate, theta[some]), own)
                L[some] = choice_log_likelihood(log_actions, chosen).sum(axis=-1)
        return L

    return log_likelihood


def act(
    candidate: Candidate, theta: Array, design: Trials, world: World, rng: np.random.Generator
) -> Trials:
    """Let the candidate choose on each trial where the design has a choice."""
    choices, outcomes = np.empty_like(design.choices), np.empty_like(design.choices)
    made, previous = design.made, np.full(len(theta), NOTHING)
    with untraced():
        learner, weights = _learner(candidate, theta, design), _weights(candidate, theta)
        state = learner.initial
        for t, starts in enumerate(design.starts.T):
            if starts.any():
                state = _restarted(learner, state, starts)
                previous = np.where(starts, NOTHING, previous)
            terms = learner.appraise(state[:, None])
            terms["repetition"] = one_hot(previous[:, None], candidate.options)
            choice = draw(np.exp(candidate.choose(weights, terms)[:, 0]), rng)
            choices[:, t] = np.where(made[:, t], choice, NOTHING)
            outcomes[:, t] = np.where(made[:, t], world(t, choices[:, t]), NOTHING)
            state = learner.learn(state, choices[:, t], outcomes[:, t])
            previous = np.where(made[:, t], choice, previous)
    return design._replace(choices=choices, outcomes=outcomes)


def draw(probabilities: Array, rng: np.random.Generator) -> Array:
    """One index from each row."""
    return policies.draw(probabilities.T, rng.random(len(probabilities)))


def _learner(candidate: Candidate, theta: Array, trials: Trials) -> Learner:
    return learner_of(candidate, values_of(candidate.learning, theta), trials.starts)


def _weights(candidate: Candidate, theta: Array) -> dict[str, Array]:
    return values_of(candidate.choosing, theta[..., None, None, len(candidate.learning) :])


def _terms(candidate: Candidate, theta: Array, trials: Trials, previous: Array) -> dict[str, Array]:
    learner = _learner(candidate, theta, trials)
    terms = learner.appraise(states_before(learner, trials))
    terms = {name: _packed(term) for name, term in terms.items()}
    return terms | {"repetition": one_hot(previous, candidate.options)}


def _restarted(learner: Learner, state: Array, starts: Array) -> Array:
    return np.where(starts, learner.initial.T, state.T).T


def _packed(by_row_and_trial: Array) -> Array:
    """The same array, with its short last axes outermost in memory: see `look_up`."""
    return np.asfortranarray(by_row_and_trial.swapaxes(0, 1)).swapaxes(0, 1)
