"""Three ways to fit active inference to a reversal study, each a whole process.

    python -m tests.benchmarks.fitting_entrants cookbook|scipy|pymdp TABLE.csv STARTS

All use the same model, priors and starting points, and print each subject's mode as JSON.
"""

import csv
import json
import math
import sys

RELIABILITY = 0.8
PRIOR_MEAN = (-1.5, 1.4, 0.0)  # logit(2 hazard), log precision, repetition; each has sd 1


def cookbook(path, starts):
    from cookbook.fitting import fit, read_study

    name = "active-inference"
    result = fit(read_study(path, "reversal"), [name], starts=len(starts), held_out=False)
    return result.models[name].theta.tolist()


def read(path):
    subjects = {}
    with open(path, newline="") as file:  # noqa: PTH123
        for row in csv.DictReader(file):
            trial = int(row["choice"] == "right"), int(row["outcome"] == "win")
            subjects.setdefault(row["subject"], []).append(trial)
    return list(subjects.values())


def cost(theta, trials):
    """Minus the log posterior, up to a constant, in scalar Python."""
    a, b, repetition = map(float, theta)
    hazard, gain = 0.5 / (1 + math.exp(-a)), math.exp(b) * (2 * RELIABILITY - 1)
    total = sum((x - m) ** 2 for x, m in zip((a, b, repetition), PRIOR_MEAN, strict=True)) / 2
    right, pull, exp, log1p = 0.5, 0.0, math.exp, math.log1p
    for choice, outcome in trials:
        against = gain * (2 * right - 1) + pull
        if choice:
            against, pull = -against, repetition
        else:
            pull = -repetition
        total += against if against > 30 else log1p(exp(against))
        likelihood = RELIABILITY if choice == outcome else 1 - RELIABILITY
        joint = right * likelihood
        right = hazard + (1 - 2 * hazard) * joint / (joint + (1 - right) * (1 - likelihood))
    return total


def scipy(path, starts):
    from scipy.optimize import minimize

    def best(trials):
        fits = (minimize(cost, start, args=(trials,), method="L-BFGS-B") for start in starts)
        return min(fits, key=lambda found: found.fun).x.tolist()

    return [best(trials) for trials in read(path)]


def pymdp(path, starts):
    """Every subject and start in one jitted value and gradient, under SciPy's L-BFGS."""
    import jax

    jax.config.update("jax_enable_x64", True)  # single precision stops short of the optimum
    import jax.numpy as jnp
    import numpy as np
    from pymdp import algos, control
    from scipy.optimize import minimize

    wins = jnp.array([[1 - RELIABILITY, RELIABILITY], [RELIABILITY, 1 - RELIABILITY]])
    A, C = jnp.stack([wins, wins[::-1]]), [jnp.array([-0.5, 0.5])]

    def subject_cost(theta, trials):
        hazard = jax.nn.sigmoid(theta[0]) / 2
        B = [jnp.array([[1 - hazard, hazard], [hazard, 1 - hazard]])[..., None]]

        def step(carry, trial):
            (qs, last), (choice, outcome) = carry, trial
            predicted = [control.compute_expected_obs(qs, [own], [[0]]) for own in A]
            value = jnp.stack([control.compute_expected_utility(qo, C) for qo in predicted])
            log_p = jax.nn.log_softmax(jnp.exp(theta[1]) * value + theta[2] * last)
            seen = [jax.nn.one_hot(outcome, 2)]
            qs = algos.run_factorized_fpi([A[choice]], seen, qs, [[0]])
            qs = control.compute_expected_state(qs, B, [0], [[0]])
            return (qs, jax.nn.one_hot(choice, 2)), log_p[choice]

        _, terms = jax.lax.scan(step, ([jnp.full(2, 0.5)], jnp.zeros(2)), trials)
        return ((theta - jnp.array(PRIOR_MEAN)) ** 2).sum() / 2 - terms.sum()

    subjects = np.array(read(path))
    trials = jnp.asarray(np.tile(subjects, (len(starts), 1, 1)))

    def total(theta):
        each = jax.vmap(subject_cost)(theta.reshape(-1, 3), trials)
        return each.sum(), each

    both = jax.jit(jax.value_and_grad(total, has_aux=True))

    def objective(theta):
        (value, _), gradient = both(theta)
        return float(value), np.asarray(gradient)

    first = np.repeat(starts, len(subjects), axis=0).ravel()
    theta = minimize(objective, first, jac=True, method="L-BFGS-B").x
    best = np.asarray(both(theta)[0][1]).reshape(len(starts), -1).argmin(axis=0)
    return theta.reshape(len(starts), -1, 3)[best, np.arange(len(subjects))].tolist()


if __name__ == "__main__":
    entrant = {"cookbook": cookbook, "scipy": scipy, "pymdp": pymdp}[sys.argv[1]]
    print(json.dumps(entrant(sys.argv[2], json.loads(sys.argv[3]))))
