"""Every flow against finite differences of a free energy that is written out here."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from cookbook.engine.continuous import ContinuousModel, Level, initial_belief, step, track_motion
from cookbook.engine.continuous.flows import lorenz, lorenz_jacobian
from cookbook.engine.continuous.generalised import generalised_precision

RNG = np.random.default_rng(0)
G1, F1, G2, F2 = (RNG.normal(size=shape) for shape in [(2, 3), (2, 3), (1, 2), (1, 2)])
SENSORY = np.array([[3.0, 1.0], [1.0, 2.0]])
PRECISION = block_diag(SENSORY, np.diag([2.0, 5.0]), 4.0, 0.5, 1.5)


def shift(tilde):
    return tilde @ np.eye(tilde.shape[-1], k=-1)


def squashed(matrix):
    return lambda x, v, theta=(1.0,): np.tanh(theta[0] * matrix @ np.concatenate([x, v]))


def hierarchy(orders, **options):
    lower = Level(
        g=squashed(G1),
        f=squashed(F1),
        x=[0, 0],
        v=0,
        theta=1.0,
        g_precision=SENSORY,
        f_precision=[2, 5],
    )
    upper = Level(g=squashed(G2), f=squashed(F2), x=0, v=0, g_precision=4, f_precision=0.5)
    return ContinuousModel(lower, upper, eta=0.3, eta_precision=1.5, orders=orders, **options)


def written_out(y, mean, anchor):
    """F, with the Jacobians of the higher orders taken at `anchor`, as local linearity has it."""

    def predicted(matrix, rows):
        slope = (1 - np.tanh(matrix @ anchor[rows, 0]) ** 2)[:, None] * matrix
        return np.column_stack([np.tanh(matrix @ mean[rows, 0]), slope @ mean[rows, 1:]])

    orders, lower, upper = y.shape[1], slice(0, 3), slice(3, 5)
    errors = np.vstack(
        [
            y - predicted(G1, lower),
            shift(mean[:2]) - predicted(F1, lower),
            mean[2] - predicted(G2, upper),
            shift(mean[3]) - predicted(F2, upper),
            mean[4] - 0.3 * np.eye(orders)[0],
        ]
    )
    return np.trace(errors.T @ PRECISION @ errors @ generalised_precision(orders, 0.5)) / 2


def differences(function, point, h=1e-5):
    nudges = h * np.eye(point.size).reshape(-1, *point.shape)
    slopes = [(function(point + nudge) - function(point - nudge)) / (2 * h) for nudge in nudges]
    return np.reshape(slopes, point.shape + np.shape(slopes)[1:])


def somewhere(orders, seed=1):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(2, orders)), rng.normal(size=(5, orders)) / 2


@pytest.mark.parametrize("orders", [1, 2, 4])
def test_beliefs_descend_free_energy_in_a_moving_frame(orders):
    model, (y, mean) = hierarchy(orders, rate=3), somewhere(orders)
    belief = initial_belief(model)._replace(mean=mean)
    flow = step(model, belief, y, 1.0, method="euler").mean - mean
    gradient = differences(lambda m: written_out(y, m, mean), mean)
    assert_allclose(flow, shift(mean) - 3 * gradient, atol=1e-6)
    run = track_motion(model, [y], 1.0, start=belief)
    assert_allclose(run.free_energy, [written_out(y, mean, mean)], rtol=1e-7)
    assert_allclose(sum(run.free_energy_parts.values()), run.free_energy)


def test_the_lorenz_jacobian():
    x = np.array([1.0, -2, 20])
    assert_allclose(lorenz_jacobian(x, 32), differences(lambda z: lorenz(z, 32), x).T, atol=1e-7)


def test_action_descends_free_energy():
    model, (y, mean) = hierarchy(3), somewhere(3)
    arcs = np.random.default_rng(2).normal(size=(2, 3, 2))
    belief = initial_belief(model, action=[0, 0])._replace(mean=mean)
    flow = step(model, belief, y, 1.0, sensitivity=arcs, method="euler").action
    gradient = differences(lambda u: written_out(y + arcs @ u, mean, mean), np.zeros(2))
    assert_allclose(flow, -gradient, atol=1e-6)


def test_the_curvature_is_the_hessian_of_a_linear_model():
    model = ContinuousModel(Level(g=G1, f=F1, x=[0, 0], v=0, g_precision=SENSORY), orders=2)
    y, mean = somewhere(2)

    def run(m):
        return track_motion(model, [y], 1.0, start=initial_belief(model)._replace(mean=m))

    def gradient(m):
        return differences(lambda n: run(n).free_energy[0], m, 0.1)

    hessian = differences(gradient, mean[:3], 0.1).reshape(6, 6)
    assert_allclose(run(mean[:3]).curvature[0], hessian, atol=1e-9)
    assert_allclose(run(mean[:3]).inverse_curvature[0], np.linalg.inv(hessian))
