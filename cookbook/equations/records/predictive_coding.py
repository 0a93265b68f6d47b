"""Section 4.5: continuous models, generalised coordinates and predictive coding."""

from math import cos, exp, log, pi, sin
from typing import Any

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, descent, energy, integrate
from cookbook.engine.continuous import generalised as coordinates
from cookbook.equations.record import Equation, Symbol, agree
from cookbook.worlds import continuous as worlds

NO_PARAMETERS = np.zeros(0)


def _check_state_space(state_space: Any) -> None:
    """Functions and slopes worked by hand at x = 2, v = 3; and one slope far from the origin."""
    world = worlds.ContinuousWorld(f=lambda x, v: v - x**2, g=lambda x, v: x * v, x=0, u=0)
    noises = np.array([0.5]), np.array([-0.25])
    flow, y, *slopes = state_space(world.f, world.g, np.array([2.0, 3]), *noises)
    agree([flow, y], [[-1 + 0.5], [6 - 0.25]])
    agree(slopes, [[[-4, 1]], [[3, 2]]])
    agree(state_space(world.f, world.g, np.array([1e9, 3]), *noises)[3][0, 0], 3.0)


def _check_densities(log_density: Any) -> None:
    """A bell curve of standard deviation 0.5, at 0.3 from its mean."""
    by_hand = log(exp(-(0.3**2) / (2 * 0.5**2)) / (0.5 * (2 * pi) ** 0.5))
    agree(log_density(np.array([0.3]), np.array([[4.0]])), by_hand)


def _check_coordinates(generalise: Any) -> None:
    """Along x(t) = sin t, the function 3x + 1 has the derivatives 3 cos t and -3 sin t."""
    path = np.array([[sin(1), cos(1), -sin(1)]])
    got = generalise(np.array([3 * sin(1) + 1]), np.array([[3.0]]), path)
    agree(got, [[3 * sin(1) + 1, 3 * cos(1), -3 * sin(1)]])


def _check_free_energy(free_energy: Any) -> None:
    """A datum 2 of precision 4 and a standard prior, at the belief 1.6: ½ (4·0.16 + 2.56)."""
    agree(free_energy(np.array([0.4, 1.6]), np.diag([4.0, 1.0])), 1.6)


def _check_filtering(belief_flow: Any) -> None:
    """Finite differences of F, written out for g = 2x and f = -x over two orders."""

    def errors(mu: Any) -> Any:
        return np.array([1 - 2 * mu[0], 0.5 - 2 * mu[1], mu[1] + mu[0], mu[1]])

    mean, precision, nudges = np.array([0.3, -0.7]), np.array([4.0, 2, 3, 1]), 1e-4 * np.eye(2)
    rise = [precision @ (errors(mean + h) ** 2 - errors(mean - h) ** 2) / 2 for h in nudges]
    slope, motion = np.array([[-2.0, 0], [0, -2], [1, 1], [0, 1]]), np.array([-0.7, 0])
    agree(belief_flow(motion, slope, precision * errors(mean)), motion - np.array(rise) / 2e-4)


def _check_hierarchy(prediction_errors: Any) -> None:
    """Two levels and two orders, each error worked by hand."""
    lower, upper = Level(g=[[2, 0]], f=[[-1, 1]], x=0, v=0), Level(g=[[3]], v=0)
    y, x1, v1, v2, eta = [9, 1], [1, 2], [5, 3], [1, 4], [0.5, 0]
    stack = np.array([y, x1, v1, v2, eta], dtype=float)
    errors, _ = prediction_errors(ContinuousModel(lower, upper, orders=2), stack, NO_PARAMETERS)
    agree(errors, [9 - 2, 1 - 4, 2 - (5 - 1), 0 - (3 - 2), 5 - 3, 3 - 12, 1 - 0.5, 4])


def _check_reflex(reflex: Any) -> None:
    """Finite differences of F in the action, where the senses read (u, 3u)."""

    def energy_at(u: float) -> float:
        return (2 * (u - 1) ** 2 + 5 * (3 * u - 4) ** 2) / 2

    weighted = np.array([2 * (0.5 - 1), 5 * (1.5 - 4)])
    agree(reflex(np.array([[1.0], [3.0]]), weighted), [(energy_at(0.4) - energy_at(0.6)) / 0.2])


def _check_precision(generalised_precision: Any) -> None:
    """The inverse of the printed covariance, at λ = 2; and of five orders, from its moments."""
    agree(generalised_precision(3, 0.5), np.linalg.inv([[1, 0, -2], [0, 2, 0], [-2, 0, 12]]))
    slopes = [1, 0, -2, 0, 12, 0, -120, 0, 1680]  # of the autocorrelation, at a lag of 0
    covariance = [[(-1) ** i * slopes[i + j] for j in range(5)] for i in range(5)]
    agree(generalised_precision(5, 0.5), np.linalg.inv(covariance))


def _check_linearisation(local_linearisation: Any) -> None:
    """A quarter turn of a circle, and a very fast decay, each in one step."""
    turn = np.array([[0.0, -1], [1, 0]])
    agree(local_linearisation(turn, turn @ [1, 0], pi / 2), [-1, 1])
    agree(
        local_linearisation(np.array([[-1.3]]), np.array([0.1]), 1.0), [(1 - exp(-1.3)) / 13], 1e-15
    )
    agree(local_linearisation(np.array([[-1e6]]), np.array([-3e6]), 1.0), [-3])


CAUSE = Symbol("v", "the hidden causes: slower influences on the states")
FLOW = Symbol("f", "the flow: how the states are expected to move")
SENSORY_MAP = Symbol("g", "what the states are expected to look like")
SHIFT = Symbol(r"\mathcal D", "the shift: each order takes the value of the next")
MEAN = Symbol(r"\q{belief}{\tilde\mu}", "the beliefs, in generalised coordinates", "mean")
MEAN_FLOW = Symbol(r"\dot{\tilde\mu}", "how fast the beliefs change", "flow")
ERROR = Symbol(r"\q{error}{\tilde\varepsilon}", "a prediction error, at every order")
PRECISION = Symbol(r"\q{precision}{\tilde\Pi}", "the precision that weights an error")
SLOPES = Symbol(r"\tilde g_x,\tilde g_v,\tilde f_x,\tilde f_v", "Jacobians of the predictions")


def _weighted(kind: str, level: str = "") -> str:
    """The LaTeX for a precision-weighted error."""
    place = f"_{kind}^{{({level})}}" if level else f"_{kind}"
    return rf"\q{{precision}}{{\tilde\Pi{place}}}\q{{error}}{{\tilde\varepsilon{place}}}"


EQUATIONS = [
    Equation(
        id="state-space",
        number="4.15",
        title="A continuous state-space model",
        chapter=4,
        section="4.5.1",
        latex=r"\dot x=\q{prediction}{f(x,v)}+\omega_x,\qquad "
        r"\q{observation}{y}=\q{prediction}{g(x,v)}+\omega_y",
        meaning="Two functions make a model in continuous time. One says how hidden states move, "
        "as $\\mathbf B$ does in discrete time. The other says what they look like, as "
        "$\\mathbf A$ does. Whatever they miss is put down to noise.",
        symbols=[
            Symbol("x", "the hidden states", "x"),
            CAUSE,
            Symbol(r"\q{observation}{y}", "the data", "y"),
            FLOW,
            SENSORY_MAP,
            Symbol(r"\omega_x,\omega_y", "Gaussian noise on the flow and on the data"),
        ],
        implementation=worlds.state_space,
        check=_check_state_space,
    ),
    Equation(
        id="state-space-densities",
        number="4.16",
        title="The same model as densities",
        chapter=4,
        section="4.5.1",
        latex=r"\begin{aligned}"
        r"\q{prior}{p(\dot x\mid x,v)}&=\mathcal N(f(x,v),\q{precision}{\Pi_x})"
        r"\\\q{likelihood}{p(y\mid x,v)}&=\mathcal N(g(x,v),\q{precision}{\Pi_y})\end{aligned}",
        meaning="Gaussian noise turns each function into a bell curve centred on its prediction. "
        "The flow becomes a prior over motion, and the sensory map a likelihood.",
        symbols=[
            Symbol(r"\mathcal N", "a Gaussian, given by its mean and its precision"),
            FLOW,
            SENSORY_MAP,
            Symbol(r"\q{precision}{\Pi_x},\q{precision}{\Pi_y}", "the noises' inverse covariances"),
        ],
        needs=["state-space"],
        implementation=energy.log_density,
        check=_check_densities,
    ),
    Equation(
        id="generalised-coordinates",
        number="4.18",
        title="Generalised coordinates of motion",
        chapter=4,
        section="4.5.1",
        latex=r"\begin{aligned}\tilde x&=(x,x',x'',\dots)\\"
        r"\mathcal D\tilde x&=\q{prediction}{\tilde f(\tilde x,\tilde v)}+\tilde\omega_x\\"
        r"\q{observation}{\tilde y}&=\q{prediction}{\tilde g(\tilde x,\tilde v)}+\tilde\omega_y"
        r"\end{aligned}",
        meaning="A value with its velocity, acceleration and so on describes a short stretch of "
        "path. Differentiating the model gives a prediction for each of these orders. Above order "
        "0 the functions are treated as locally linear: $f^{[i]}=f_x\\,x^{[i]}+f_v\\,v^{[i]}$.",
        symbols=[
            Symbol(
                r"\q{prediction}{\tilde g,\tilde f}", "the predictions, at every order", "predicted"
            ),
            Symbol(r"\tilde x", "the states with their derivatives", "mean"),
            Symbol(r"\tilde v,\q{observation}{\tilde y}", "the causes and data, likewise"),
            SHIFT,
            Symbol(r"\tilde\omega", "smooth noise, with its derivatives"),
        ],
        needs=["state-space", "generalised-precision"],
        implementation=coordinates.generalise,
        check=_check_coordinates,
    ),
    Equation(
        id="laplace-free-energy",
        number="4.19",
        title="Free energy under the Laplace approximation",
        chapter=4,
        section="4.5.1",
        latex=r"\begin{aligned}\q{free_energy}{F}&=\tfrac12\big("
        + "+".join(rf"\q{{error}}{{\tilde\varepsilon_{k}^\top}}{_weighted(k)}" for k in "yxv")
        + r"\big)\\\q{error}{\tilde\varepsilon_y}&=\tilde y-\tilde g(\tilde\mu_x,\tilde\mu_v)\\"
        r"\q{error}{\tilde\varepsilon_x}&=\mathcal D\tilde\mu_x-\tilde f(\tilde\mu_x,\tilde\mu_v)\\"
        r"\q{error}{\tilde\varepsilon_v}&=\tilde\mu_v-\tilde\eta\end{aligned}",
        meaning="With Gaussian beliefs, free energy is a sum of squared prediction errors, each "
        "weighted by its precision. Its curvature is the precision of the posterior. Terms that do "
        "not depend on the beliefs are left out, so this $F$ cannot compare models or precisions.",
        symbols=[
            Symbol(r"\q{free_energy}{F}", "the free energy at this moment", "F"),
            Symbol(
                r"\tfrac12\tilde\varepsilon_y^\top\tilde\Pi_y\tilde\varepsilon_y",
                "the senses' share of it",
                "sensory",
            ),
            Symbol(r"\q{error}{\tilde\varepsilon_y}", "the errors on the data", "error_y"),
            Symbol(
                r"\q{error}{\tilde\varepsilon_x},\q{error}{\tilde\varepsilon_v}",
                "the errors on the states' motion and on the causes",
                "error_hidden",
            ),
            PRECISION,
            Symbol(r"\tilde\mu_x,\tilde\mu_v", "the beliefs about states and causes"),
            Symbol(r"\tilde\eta", "the prior mean of the causes"),
            SHIFT,
        ],
        needs=["vfe", "generalised-coordinates"],
        implementation=energy.free_energy,
        check=_check_free_energy,
    ),
    Equation(
        id="generalised-filtering",
        number="4.20",
        title="Predictive coding, or generalised filtering",
        chapter=4,
        section="4.5.2",
        latex=r"\begin{aligned}\dot{\tilde\mu}&=\mathcal D\q{belief}{\tilde\mu}"
        r"-\nabla_{\tilde\mu}\q{free_energy}{F}\\"
        rf"\dot{{\tilde\mu}}_x&=\mathcal D\q{{belief}}{{\tilde\mu_x}}"
        rf"+\tilde g_x^\top{_weighted('y')}"
        rf"-\mathcal D^\top{_weighted('x')}+\tilde f_x^\top{_weighted('x')}\\"
        rf"\dot{{\tilde\mu}}_v&=\mathcal D\q{{belief}}{{\tilde\mu_v}}"
        rf"+\tilde g_v^\top{_weighted('y')}"
        rf"+\tilde f_v^\top{_weighted('x')}-{_weighted('v')}\end{{aligned}}",
        meaning="A belief coasts along the path that it already predicts, and weighted errors "
        "steer it. When the errors vanish it does not stop: it moves exactly as it believes "
        "it is moving.",
        symbols=[MEAN, MEAN_FLOW, SHIFT, ERROR, PRECISION, SLOPES],
        needs=["laplace-free-energy"],
        implementation=descent.belief_flow,
        check=_check_filtering,
    ),
    Equation(
        id="hierarchical-predictive-coding",
        number="4.21",
        title="Hierarchical predictive coding",
        chapter=4,
        section="4.5.2",
        latex=r"\begin{aligned}\dot{\tilde\mu}_x^{(i)}&=\mathcal D\q{belief}{\tilde\mu_x^{(i)}}"
        rf"+\tilde g_x^{{(i)\top}}{_weighted('v', 'i-1')}"
        rf"+(\tilde f_x^{{(i)}}-\mathcal D)^\top{_weighted('x', 'i')}\\"
        r"\dot{\tilde\mu}_v^{(i)}&=\mathcal D\q{belief}{\tilde\mu_v^{(i)}}"
        rf"+\tilde g_v^{{(i)\top}}{_weighted('v', 'i-1')}"
        rf"+\tilde f_v^{{(i)\top}}{_weighted('x', 'i')}-{_weighted('v', 'i')}\\"
        r"\q{error}{\tilde\varepsilon_x^{(i)}}&=\mathcal D\tilde\mu_x^{(i)}-\tilde f^{(i)},\qquad"
        r"\q{error}{\tilde\varepsilon_v^{(i)}}=\tilde\mu_v^{(i)}-\tilde g^{(i+1)}\end{aligned}",
        meaning="Each level treats the causes of the level below as its data. Predictions pass "
        "down and weighted errors pass up, and no level needs to know more than its neighbours. "
        "Below the first level are the data; above the last is the prior mean $\\tilde\\eta$.",
        symbols=[Symbol("i", "the level"), MEAN, MEAN_FLOW, SHIFT, ERROR, PRECISION, SLOPES],
        needs=["generalised-filtering"],
        relation="reconstructed",
        note="The levels' superscripts are derived here from the gradient of free energy. That "
        "gradient gives the last term of the causes' update a minus sign, as in 4.20.",
        implementation=energy.prediction_errors,
        check=_check_hierarchy,
    ),
    Equation(
        id="reflex",
        number="4.22",
        title="Action as a reflex",
        chapter=4,
        section="4.5.2",
        latex=r"\q{action}{\dot u}=-\nabla_u\q{free_energy}{F}"
        rf"=-\Big(\frac{{\partial\tilde y}}{{\partial u}}\Big)^{{\!\top}}{_weighted('y')}",
        meaning="Action appears nowhere in the model, and can change free energy only by changing "
        "the data. So it needs just the sensory errors, and to know which way it moves each sense.",
        symbols=[
            Symbol(r"\q{action}{u}", "the action", "action"),
            Symbol(r"\q{action}{\dot u}", "how fast it changes", "flow"),
            Symbol(r"\partial\tilde y/\partial u", "the reflex arcs: how action moves the data"),
            Symbol(_weighted("y"), "the sensory errors, weighted by their precision"),
        ],
        needs=["laplace-free-energy"],
        implementation=descent.reflex,
        check=_check_reflex,
    ),
    Equation(
        id="generalised-precision",
        number="A.59",
        title="Precision across orders of motion",
        chapter=4,
        section="A.5.3",
        latex=r"\q{precision}{\tilde\Pi}=\begin{bmatrix}1&0&-\lambda\\0&\lambda&0\\"
        r"-\lambda&0&3\lambda^2\end{bmatrix}^{-1}\!\otimes\Pi,\qquad\lambda=\frac1{2s^2}",
        meaning="Smooth noise has derivatives, and its autocorrelation $e^{-\\lambda h^2/2}$ at "
        "lag $h$ fixes how large they are. The rougher the noise, the less a high order is "
        "trusted, which is why a few orders are enough.",
        symbols=[
            Symbol(r"\q{precision}{\tilde\Pi}", "the precision of all orders, per Π", "precision"),
            Symbol(r"\Pi", "the precision of the noise itself"),
            Symbol(r"\lambda", "the roughness of the noise"),
            Symbol("s", "its smoothness, a time", "smoothness"),
        ],
        relation="reconstructed",
        note="Derived from the autocorrelation and shown for three orders; the engine computes it "
        "for any number. The smoothness $s$ is SPM's way of giving $\\lambda$.",
        implementation=coordinates.generalised_precision,
        check=_check_precision,
    ),
    Equation(
        id="local-linearisation",
        number="",
        title="Integration by local linearisation",
        chapter=4,
        section="4.5.2",
        latex=r"\Delta z=\big(e^{J\,\Delta t}-I\big)\,J^{-1}\,\dot z,\qquad "
        r"J=\frac{\partial\dot z}{\partial z}",
        meaning="An Euler step $\\dot z\\,\\Delta t$ overshoots once precision is high. This step "
        "solves the linearised equation exactly instead: it is an Euler step where change is slow, "
        "and a Newton step where it is fast.",
        symbols=[
            Symbol("z", "everything that moves: beliefs, data and action"),
            Symbol(r"\Delta z", "the change over one step; shown for the beliefs", "change"),
            Symbol(r"\Delta t", "the length of the step", "dt"),
            Symbol("J", "the Jacobian of the flow"),
        ],
        needs=["generalised-filtering"],
        relation="extension",
        note="The book gives the differential equations. This way of solving them is SPM's.",
        implementation=integrate.local_linearisation,
        check=_check_linearisation,
    ),
]
