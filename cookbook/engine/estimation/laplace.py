"""Variational Laplace (9.1 to 9.4): climb to each subject's mode, and read off the evidence.

Every subject, every start and every finite difference goes to the likelihood in one call, since a
replay of the trials costs little more for a thousand rows than for one.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cookbook.engine.estimation.gaussian import Gaussian, log_determinant, quadratic, solve
from cookbook.engine.probability import Array, expectation
from cookbook.engine.trace import emit, tracing, untraced

# (theta[point, row, parameter], subjects[row]) -> L[point, row]
LogLikelihood = Callable[[Array, Array], Array]

SPACING = 0.02  # of the finite differences, in posterior standard deviations
TOLERANCE = 1e-8  # a climb ends when its next step promises fewer nats than this
SLACK = 1e-4  # heights closer than this, in nats, count as equal
LONGEST_STEP = 1.5  # in prior standard deviations
Z90 = 1.6448536269514722  # standard deviations either side of the mean that hold 90%
RIDGE = 0.9  # a posterior correlation beyond which parameters cannot be told apart


class Laplace(NamedTuple):
    """One entry for each subject. Where the likelihood was nowhere finite, each number is NaN."""

    posterior: Gaussian
    log_likelihood: Array  # at the mode
    log_evidence: Array
    converged: Array
    iterations: Array


class Expansion(NamedTuple):
    """A function's value, gradient and Hessian at each row's point."""

    value: Array
    gradient: Array
    hessian: Array


def choice_log_likelihood(log_actions: Array, chosen: Array) -> Array:
    """Each trial's term of 9.2. `chosen[..., action]` is one-hot, or all zero where missed."""
    return expectation(chosen, log_actions)


def log_joint(log_likelihood: Array, prior: Gaussian, theta: Array) -> Array:
    """ln P(u | θ) + ln P(θ): either side of 9.1, in logs."""
    return log_likelihood + prior.log_density(theta)


def ascent(gradient: Array, prior: Gaussian, theta: Array) -> Array:
    """The way uphill (9.4): the likelihood's gradient, and the prior's pull."""
    return gradient + np.matvec(prior.precision, prior.mean - theta)


def laplace_evidence(log_likelihood: Array, prior: Gaussian, posterior: Gaussian) -> Array:
    """ln P(u | m) by 9.3, from the log-likelihood at the mode."""
    distance = quadratic(prior.precision, prior.mean - posterior.mean)
    narrowing = log_determinant(posterior.precision) - log_determinant(prior.precision)
    return log_likelihood - distance / 2 - narrowing / 2


def interval(posterior: Gaussian) -> tuple[Array, Array]:
    """The central interval that holds 90% of each parameter's posterior."""
    reach = Z90 * posterior.sd
    return posterior.mean - reach, posterior.mean + reach


def on_ridge(posterior: Gaussian) -> Array:
    """Which parameters the others could stand in for: a multiple correlation above `RIDGE`."""
    inflation = posterior.sd**2 * np.diagonal(posterior.precision, axis1=-2, axis2=-1)
    return 1 - 1 / inflation > RIDGE**2


def variational_laplace(
    log_likelihood: LogLikelihood,
    prior: Gaussian,
    subjects: int = 1,
    starts: int = 3,
    max_iterations: int = 64,
) -> Laplace:
    """Fit each subject under one prior, from several starts, and keep the highest mode."""
    if starts < 1:
        raise ValueError(f"starts must be 1 or more, not {starts}")
    who = np.tile(np.arange(subjects), starts)
    theta = np.repeat(starting_points(prior, starts), subjects, axis=0)
    with untraced(), np.errstate(all="ignore"):  # a wild step may overflow; it is then taken back
        here, height, settled, steps = _climb(log_likelihood, prior, theta, who, max_iterations)
    # Starts that reach one mode differ by rounding, so the first of them is kept on any machine.
    height = height.reshape(starts, subjects)
    rank = (height >= height.max(axis=0) - SLACK) * (1 + settled.reshape(starts, subjects))
    best = rank.argmax(axis=0) * subjects + np.arange(subjects)

    found = np.isfinite(height.ravel()[best])
    mode, L = theta[best], np.where(found, here.value[best], np.nan)
    precision = prior.precision - np.where(found[:, None, None], here.hessian[best], 0.0)
    peaked = (np.linalg.eigvalsh(precision) > 0).all(axis=-1)
    precision[~peaked] = _bowl(precision[~peaked], prior)
    evidence = laplace_evidence(L, prior, Gaussian(mode, precision))
    posterior = Gaussian(np.where(found[:, None], mode, np.nan), precision)
    if tracing():
        slope = ascent(here.gradient[best], prior, mode)
        emit("gradient-ascent", mode=mode, gradient=here.gradient[best], ascent=slope)
        emit("parameter-bayes", L=L, theta=mode, log_joint=log_joint(L, prior, mode))
        emit("laplace-evidence", L=L, mode=mode, precision=precision, log_evidence=evidence)
    return Laplace(posterior, L, evidence, found & peaked & settled[best], steps[best])


def starting_points(prior: Gaussian, starts: int) -> Array:
    """The prior's mean, then opposite pairs of fixed points about one standard deviation away."""
    size = len(prior.mean)
    # Multiples of irrational numbers spread evenly, and need no random generator.
    spread = np.outer(np.arange(1, starts // 2 + 1), np.sqrt(np.arange(size) * 4 + 2.0)) % 1
    offsets = np.where(spread < 0.5, spread - 1.25, spread + 0.25)
    pairs = np.stack([offsets, -offsets], axis=1).reshape(2 * len(offsets), size)
    return prior.mean + np.vstack([np.zeros((1, size)), pairs])[:starts] * prior.sd


def expand(log_likelihood: LogLikelihood, theta: Array, who: Array, precision: Array) -> Expansion:
    """Differentiate twice by central differences, in one call of the likelihood.

    The differences follow the axes of the posterior expected, so they suit a narrow ridge too.
    Those axes are triangular: the first parameters move at the fewest points, and a likelihood
    that is slow in them can share that work.
    """
    size = theta.shape[-1]
    offsets, first, second = _stencil(size)
    axes = SPACING * np.linalg.cholesky(np.linalg.inv(precision))
    L = log_likelihood(theta + np.matvec(axes, offsets[:, None]), who).T
    up, down = np.split(L[:, 1:] - L[:, :1], 2, axis=1)
    bend = up + down
    hessian = bend[:, :size, None] * np.eye(size)
    cross = (bend[:, size:] - bend[:, first] - bend[:, second]) / 2
    hessian[:, first, second] = hessian[:, second, first] = cross
    back = np.linalg.inv(axes)
    return Expansion(L[:, 0], np.vecmat((up - down)[:, :size] / 2, back), back.mT @ hessian @ back)


@cache
def _stencil(size: int) -> tuple[Array, Array, Array]:
    """No step; a step up along each axis and each pair of axes; and the same steps down."""
    first, second = np.array(list(combinations(range(size), 2)), dtype=int).reshape(-1, 2).T
    axes = np.eye(size)
    up = np.vstack([axes, axes[first] + axes[second]])
    return np.vstack([np.zeros((1, size)), up, -up]), first, second


def _bowl(precision: Array, prior: Gaussian) -> Array:
    """The nearest curvature that bends down in every direction, so that a step goes uphill."""
    scale = np.outer(prior.sd, prior.sd)
    values, vectors = np.linalg.eigh(precision * scale)
    values = np.where(values > 0.01, values, np.maximum(-values, 1.0))
    return (vectors * values[..., None, :]) @ vectors.mT / scale


def _climb(
    log_likelihood: LogLikelihood, prior: Gaussian, theta: Array, who: Array, max_iterations: int
) -> tuple[Expansion, Array, Array, Array]:
    """Newton's method, which moves `theta` in place. A step that loses height is shortened."""
    sd, subjects = prior.sd, who[-1] + 1

    def survey(points: Array, rows: Array) -> tuple[Expansion, Array]:
        there = expand(log_likelihood, points, who[rows], curvature[rows])
        sound = np.isfinite(there.value + there.hessian.sum(axis=(1, 2)))
        return there, np.where(sound, log_joint(there.value, prior, points), -np.inf)

    curvature = np.tile(25.0 * prior.precision, (len(who), 1, 1))
    here, height = survey(theta, np.arange(len(who)))
    radius = np.full(len(who), LONGEST_STEP)
    settled, steps = np.zeros(len(who), bool), np.zeros(len(who), int)
    rows = np.flatnonzero(np.isfinite(height))
    for iteration in range(max_iterations + 1):
        slope = ascent(here.gradient[rows], prior, theta[rows])
        curvature[rows] = _bowl(prior.precision - here.hessian[rows], prior)
        step = solve(curvature[rows], slope)
        settled[rows] = np.vecdot(slope, step) / 2 <= TOLERANCE
        # A start that is heading for a peak on which a higher one stands has nothing to add.
        leader = (height.reshape(-1, subjects).argmax(axis=0) * subjects)[who[rows]] + who[rows]
        gap = quadratic(curvature[leader], theta[rows] + step - theta[leader])
        going = ~settled[rows] & ((gap > 1) | (height[rows] > height[leader] - 2 * SLACK))
        rows, step = rows[going], step[going]
        if not len(rows) or iteration == max_iterations:
            break
        length = np.linalg.norm(step / sd, axis=-1)
        proposal = theta[rows] + step * np.minimum(1, radius[rows] / length)[:, None]
        there, reached = survey(proposal, rows)
        better = reached > height[rows] - SLACK
        moved = rows[better]
        theta[moved], height[moved] = proposal[better], reached[better]
        for kept, new in zip(here, there, strict=True):
            kept[moved] = new[better]
        shorter = np.minimum(length, radius[rows]) / 3
        radius[rows] = np.where(better, np.minimum(2 * radius[rows], LONGEST_STEP), shorter)
        steps[rows] += 1
    return here, height, settled, steps
