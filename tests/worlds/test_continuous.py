import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from cookbook.engine.continuous import ContinuousModel, Level
from cookbook.engine.continuous.flows import lorenz
from cookbook.engine.continuous.generalised import generalised_precision
from cookbook.engine.trace import recording
from cookbook.equations.registry import registry
from cookbook.worlds.continuous import ContinuousWorld, generate, simulate, smooth_noise

ARM = {"f": [[0, 1]], "g": [[1, 0]], "x": 0, "u": 0}
AT_5_10_20_50 = [0.7653, 1.1037, 0.9904, 1.0000]


def reach(steps, dt, sensory=1.0, motion=1.0, world=None, **options):
    level = Level(g=[[1]], f=lambda x, v: 1 - x, x=0, g_precision=sensory, f_precision=motion)
    model = ContinuousModel(level, orders=2, smoothness=0.5**0.5)
    world = ContinuousWorld(**ARM | (world or {}))
    return simulate(model, world, steps, dt, **options)


def test_euler_steps_reproduce_the_worked_reach():
    x = reach(5001, 0.01, method="euler")[1].x
    assert_allclose(x[[500, 1000, 2000, 5000], 0], AT_5_10_20_50, atol=5e-5)


@pytest.mark.parametrize("precision", [1.0, np.exp(6)])
def test_local_linearisation_follows_the_closed_loop(precision):
    def loop(t, z):
        x, u, mu, speed = z
        y0, y1, x0, x1 = precision * np.array([x - mu, u - speed, speed - (1 - mu), speed])
        return [u, -y1, speed + y0 - x0, y1 - x0 - x1]

    exact = solve_ivp(loop, (0, 10), [0, 0, 0, 0], "Radau", t_eval=[5, 10], rtol=1e-8).y[0]
    assert_allclose(reach(201, 0.05, precision, precision)[1].x[[100, 200], 0], exact, atol=0.01)


@pytest.mark.parametrize("sensory", [-8, 0, 16])
@pytest.mark.parametrize("motion", [-8, 0, 16])
def test_action_is_stable_at_extreme_precisions(sensory, motion):
    run, history = reach(100, 0.25, np.exp(sensory), np.exp(motion))
    assert np.abs(history.x).max() < 2 and np.isfinite(run.free_energy).all()


def test_a_precise_sense_outside_the_reflex_does_not_make_the_step_matter():
    level = Level(g=[[1], [1]], f=lambda x, v: 1 - x, x=0, g_precision=1000)
    model = ContinuousModel(level, orders=2, smoothness=0.5**0.5)
    world, arcs = ContinuousWorld(**ARM | {"g": [[1, 0], [1, 0]]}), [[[0], [1]], [[0], [0]]]
    fine = simulate(model, world, 4001, 0.0005, sensitivity=arcs, method="euler")[1].x[-1]
    assert_allclose(simulate(model, world, 21, 0.1, sensitivity=arcs)[1].x[-1], fine, atol=0.01)


def test_cut_reflex_arcs_leave_the_world_still():
    assert not reach(20, 0.1, sensitivity=np.zeros((1, 2, 1)))[1].x.any()


def test_action_cancels_a_push():
    run, history = reach(200, 0.25, push=np.full(200, 0.5))
    assert_allclose([history.x[-1, 0], run.action[-1, 0]], [1, -0.5], atol=1e-3)


def test_a_simulation_can_be_continued():
    run, history = reach(10, 0.1)
    rest = reach(11, 0.1, start=(run.last, history.x[-1]))[1]
    assert_allclose(rest.x, reach(20, 0.1)[1].x[9:])


@pytest.mark.parametrize("dt", [0.3, 40.0])
def test_smooth_noise_has_the_covariance_that_the_model_assumes(dt):
    noise = smooth_noise(np.random.default_rng(0), 2000, dt, 0.5, 3, 20).reshape(-1, 3)
    whitened = noise @ np.linalg.cholesky(generalised_precision(3, 0.5))
    assert_allclose(np.cov(whitened.T), np.eye(3), atol=0.05)


def test_each_order_of_the_sensations_is_the_slope_of_the_one_before():
    world = ContinuousWorld(
        f=[[0, 1], [-1, 0]], g=[[1, 2]], x=[1, 0], state_noise=1, sensor_noise=1
    )
    y = generate(world, 300, 0.005, np.random.default_rng(0), orders=4).y[:, 0]
    assert_allclose((y[2:, :-1] - y[:-2, :-1]) / 0.01, y[1:-1, 1:], atol=0.01)


def test_a_nonlinear_world_matches_an_ode_solver():
    world = ContinuousWorld(f=lambda x, u: lorenz(x), g=np.eye(3), x=[1, 1, 25])
    exact = solve_ivp(lambda t, x: lorenz(x), (0, 1), [1, 1, 25], rtol=1e-10, atol=1e-10).y[:, -1]
    assert_allclose(generate(world, 501, 0.002, np.random.default_rng(0)).x[-1], exact, atol=0.01)


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ({"f": [[30, 0]], "x": 1}, "at step 1, .*diverged under the world's f"),
        (
            {"g": lambda x, u: np.where(x < 0.5, x, np.nan)},
            r"at step \d+, the world's g returned nan",
        ),
        ({"f": lambda x, u: [1, 2]}, "the world's f returned shape"),
        ({"g": np.eye(2)}, "the world gives"),
        ({"sensor_noise": 1}, "needs an rng"),
        ({"sensor_noise": -1}, "standard deviations"),
    ],
)
def test_a_bad_world_is_refused_by_name(world, message):
    with pytest.raises(ValueError, match=message):
        reach(50, 1.0, world=world)


def test_the_loop_is_traced():
    with recording() as trace:
        reach(3, 0.1)
    assert {"reflex", "model-and-process"} <= {event.equation_id for event in trace.events}
    for event in trace.events:
        assert set(event.values) <= {s.key for s in registry()[event.equation_id].symbols}


MASS = {"f": [[0, 1, 0], [0, -0.5, 1]], "g": [[1, 0, 0]], "x": [0, 0], "u": 0}


def pursue(world, dt=1.0, motion=1.0, model=None, **options):
    level = Level(f=[[-1, 1]], g=[[1, 0]], x=0, v=1, f_precision=motion)
    agent = ContinuousModel(level, eta_precision=1e4, **model or {})
    return simulate(agent, ContinuousWorld(**world), 400, dt, **options)[1].x[:, 0]


@pytest.mark.parametrize(("world", "motion", "orders"), [(MASS, 1, 3), (ARM, 0.01, 4)])
def test_an_agent_reaches_its_target_at_the_default_rate(world, motion, orders):
    assert_allclose(pursue(world, motion=motion, model={"orders": orders})[-50:], 1, atol=0.05)


def test_a_rate_that_unsteadies_the_loop_is_named_and_the_advice_cures_it():
    with pytest.raises(
        ValueError, match=r"loop through the world.*a rate of 1 is too low"
    ) as error:
        pursue(MASS, model={"rate": 1})
    advised = float(str(error.value).split()[-1])
    assert_allclose(pursue(MASS, model={"rate": advised})[-50:], 1, atol=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "euler"}, 'method="euler" cannot take steps of dt=1'),
        ({"sensitivity": [[[0], [0], [-1]]]}, "check the signs in sensitivity"),
        ({"dt": 50}, "dt=50 is too long"),
    ],
)
def test_any_other_setting_that_unsteadies_the_loop_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        pursue(MASS, **options)


@pytest.mark.parametrize("dt", [0.5, 1.5, 20])
def test_a_state_diffuses_at_the_same_speed_whatever_the_step(dt):
    world = ContinuousWorld(f=[[0]], g=[[1]], x=0, state_noise=1, batch=[3000])
    end = generate(world, 41, dt, np.random.default_rng(0)).x[-1]
    assert_allclose(end.var() / (40 * dt), np.pi**0.5, rtol=0.1)
