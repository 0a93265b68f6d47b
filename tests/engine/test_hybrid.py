import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.continuous.flows import point_attractor
from cookbook.engine.hybrid import mean_target, recognise, target_evidence

TARGETS = np.array([[-1.0, 0.5], [0.0, 2.0], [1.5, -1.0]])
G = np.array([[1.0, 0.3], [-0.5, 1.0], [0.2, 0.2]])


def settled(model, y):
    return track(model, np.tile(y, (4, 1)), 1e3, scheme="flow")


def test_evidence_is_the_ratio_of_two_marginal_likelihoods():
    y, eta, prior = np.array([0.7, -0.2, 1.1]), np.array([0.2, 0.4]), np.array([[3, 1], [1, 2]])
    level = Level(g=G, v=[0, 0], g_precision=4)
    run = settled(ContinuousModel(level, eta=eta, eta_precision=prior, orders=1), y)
    spread = G @ np.linalg.inv(prior) @ G.T + np.eye(3) / 4
    logs = [multivariate_normal(G @ mean, spread).logpdf(y) for mean in (eta, *TARGETS)]
    np.testing.assert_allclose(target_evidence(run, TARGETS), np.subtract(logs[1:], logs[0]))


def test_evidence_passes_through_two_levels():
    y, upper = np.array([0.7, -0.2, 1.1]), np.array([[2.0, 0], [1, 1]])
    levels = Level(g=G, v=[0, 0], g_precision=4), Level(g=upper, v=[0, 0], g_precision=5)
    run = settled(ContinuousModel(*levels, eta_precision=2, orders=1), y)
    spread = G @ (upper @ upper.T / 2 + np.eye(2) / 5) @ G.T + np.eye(3) / 4
    logs = [multivariate_normal(G @ upper @ m, spread).logpdf(y) for m in (np.zeros(2), *TARGETS)]
    np.testing.assert_allclose(target_evidence(run, TARGETS), np.subtract(logs[1:], logs[0]))


@pytest.mark.parametrize("orders", [2, 3])
def test_with_dynamics_it_equals_running_again_under_each_target(orders):
    def run(eta):
        level = Level(g=np.eye(2, 4), f=point_attractor, x=[0, 0], v=[0, 0], vectorised=True)
        # Beliefs that move fast sit at the mode, where the Laplace evidence is exact.
        return settled(ContinuousModel(level, eta=eta, orders=orders, rate=1e7), [0.4, 1.0])

    full = run([0.3, 0.1])
    again = [run(target).moment_evidence[-1] - full.moment_evidence[-1] for target in TARGETS]
    np.testing.assert_allclose(target_evidence(full, TARGETS), again, atol=1e-5)


def test_a_batch_gives_each_member_its_own_evidence():
    def run(precision, **batch):
        level = Level(g=G, v=[0, 0], g_precision=precision)
        return settled(ContinuousModel(level, orders=1, **batch), [0.7, -0.2, 1.1])

    each = [target_evidence(run(precision), TARGETS) for precision in (1, 9)]
    np.testing.assert_allclose(target_evidence(run([[1], [9]], batch=(2,)), TARGETS), each)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_recognition_is_the_posterior_of_a_gaussian_mixture(offset):
    y, precision = np.array([[0.25, 0.5], [40.0, -30.0]]), np.array([[2.0, 0.0], [5.0, 3.0]])
    log_joint = -((y[:, None] - TARGETS) ** 2 * precision[:, None]).sum(-1) / 2 - np.log(3)
    belief, F = recognise(y + offset, TARGETS + offset, precision)
    np.testing.assert_allclose(belief, softmax(log_joint, axis=-1), atol=1e-7)
    np.testing.assert_allclose(F, -logsumexp(log_joint, axis=-1), rtol=1e-7)


def test_the_slope_of_free_energy_is_the_error_of_the_averaged_prediction():
    y, nudges = np.array([0.25, 0.5]), 1e-6 * np.eye(2)
    slope = (recognise(y + nudges, TARGETS, 2).F - recognise(y - nudges, TARGETS, 2).F) / 2e-6
    prediction = mean_target(recognise(y, TARGETS, 2).belief, TARGETS)
    np.testing.assert_allclose(slope, 2 * (y - prediction), atol=1e-7)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mean_target([0.5, 0.5], TARGETS), "2 outcomes, but 3 targets"),
        (lambda: mean_target([0.5, 0.5, 0.5], TARGETS), "sum to 1"),
        (lambda: mean_target([0.5, 0.5], [1, 2]), r"targets has shape \(2,\)"),
        (lambda: recognise([0, 0, 0], TARGETS, 1), r"needs \(outcome, 3\)"),
        (lambda: recognise([0, np.nan], TARGETS, 1), "finite"),
        (lambda: recognise([0, 0], TARGETS, -1), "below 0"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("scheme", ["flow", "filter"])
def test_the_evidence_is_exact_before_beliefs_have_settled(scheme):
    model = ContinuousModel(Level(g=[[1]], v=0, g_precision=4), orders=1)
    run, targets = track(model, [0.8, 0.8], 0.01, scheme=scheme), np.array([[-1.0], [1.0]])
    exact = (0.8**2 - (0.8 - targets[:, 0]) ** 2) / (2 * 1.25)
    np.testing.assert_allclose(target_evidence(run, targets), exact)
