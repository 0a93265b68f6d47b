"""Filtering in continuous time with a full belief, which extends section 4.5."""

from math import exp
from typing import Any

import numpy as np

from cookbook.engine.continuous import carrying, integrate, learning, noise
from cookbook.equations.record import Equation, Symbol, agree

COVARIANCE = np.array([[2.0, 0.5], [0.5, 1.0]])
SLOPE, NOISE = np.array([[1.0, 2.0], [-0.5, 3.0]]), np.array([[0.5, 0.1], [0.1, 0.3]])


def _check_noise(noise_system: Any) -> None:
    """The states keep the covariance I, and the first has the autocorrelation of A.59."""
    flow, drive = noise_system(6)
    agree(flow + flow.T + drive @ drive.T, np.zeros((6, 6)))
    lags = np.arange(0.5, 8, 0.5)
    agree([integrate.expm(flow * lag)[0, 0] for lag in lags], np.exp(-(lags**2) / 4), 0.005)
    # Its spectrum follows exp(-ω²) far down, to a five-hundredth of its peak and beyond.
    for omega in 2.5, 3.0:
        power = abs(np.linalg.solve(1j * omega * np.eye(6) - flow, drive)[0, 0]) ** 2
        agree(power * exp(omega**2) / (2 * np.pi**0.5), 1.0, 0.3)
    # Four states must do well too, since tracking uses no more.
    flow = noise_system(4)[0]
    agree([integrate.expm(flow * lag)[0, 0] for lag in lags], np.exp(-(lags**2) / 4), 0.012)


def _check_prediction(noisy_step: Any) -> None:
    """A decay, and a mass under a random force. Both have closed forms."""
    decay = noisy_step(np.array([[-1.5]]), np.array([3.0]), np.array([[2.0]]), 0.7)
    agree(decay[0], [2 * (1 - exp(-1.05))], 1e-13)
    agree(decay[1:], [[[exp(-1.05)]], [[4 / 3 * (1 - exp(-2.1))]]], 1e-13)
    mass = noisy_step(np.eye(2, k=1), np.array([1.0, 2]), np.array([[0.0], [1]]), 3.0)
    agree(mass[0], [3 + 9, 6])
    agree(mass[1:], np.array([[[1, 3], [0, 1]], [[9, 4.5], [4.5, 3]]]))
    fast = noisy_step(np.array([[-1e3]]), np.array([1e3]), np.array([[1.0]]), 1e3)
    agree(fast[0], [1.0])


def _check_update(weigh_sample: Any) -> None:
    """Precisions add, and weight the error. The route in the engine inverts neither."""
    gain, covariance, precision = weigh_sample(COVARIANCE, SLOPE, NOISE)
    sensory = np.linalg.inv(NOISE)
    posterior = np.linalg.inv(np.linalg.inv(COVARIANCE) + SLOPE.T @ sensory @ SLOPE)
    agree(covariance, posterior)
    agree(gain, posterior @ SLOPE.T @ sensory)
    agree(precision, sensory - sensory @ SLOPE @ posterior @ SLOPE.T @ sensory)
    agree(weigh_sample(COVARIANCE, SLOPE[:1], NOISE[:1, :1])[0], [[3 / 8.5], [2.5 / 8.5]])
    lopsided = weigh_sample(COVARIANCE + 1e-6 * np.eye(2, k=1), SLOPE, NOISE)[1]
    agree(lopsided, lopsided.T, 0)
    # A sensor so precise that the variance it leaves is lost in the rounding of the prior's.
    gain, covariance, _ = weigh_sample(np.array([[7.0]]), np.array([[3.0]]), np.array([[9e-20]]))
    agree([gain, 1e20 * covariance], [[[1 / 3]], [[1.0]]], 1e-6)


def _check_looking_back(look_back: Any) -> None:
    """Two samples of one state: λ and Λ are those of both at once, under their joint covariance."""
    errors = np.array([[0.3, -1.2], [0.8, 0.4]])
    gain, after, precision = carrying.weigh_sample(COVARIANCE, SLOPE, NOISE)
    later = np.linalg.inv(SLOPE @ after @ SLOPE.T + NOISE)
    pull = SLOPE.T @ later @ (errors[1] - SLOPE @ gain @ errors[0])
    got = look_back(pull, SLOPE.T @ later @ SLOPE, errors[0], precision, SLOPE, gain)
    both = np.vstack([SLOPE, SLOPE])
    joint = np.linalg.inv(both @ COVARIANCE @ both.T + np.kron(np.eye(2), NOISE))
    agree(got[0], both.T @ joint @ errors.ravel())
    agree(got[1], both.T @ joint @ both)


def _check_learning(laplace_step: Any) -> None:
    """The log joint 3θ - 2θ², whose mode, variance and integral are summed on a grid."""
    grid = np.arange(-6, 8, 0.01)
    weights = 0.01 * np.exp(3 * grid - 2 * grid**2)
    mean = weights @ grid / weights.sum()
    step, covariance, volume = laplace_step(np.array([3.0]), np.array([[4.0]]))
    agree([step[0], covariance[0, 0]], [mean, weights @ (grid - mean) ** 2 / weights.sum()])
    agree(3 * mean - 2 * mean**2 + volume, np.log(weights.sum()))


SIGMA = r"\q{precision}{\Sigma}"
MU = r"\q{belief}{\mu}"

EQUATIONS = [
    Equation(
        id="noise-as-states",
        number="",
        title="Smooth noise as extra states",
        chapter=4,
        section="4.5.1",
        latex=r"\omega=\sqrt{1-w}\;z_1+\sqrt w\;\xi_0,\qquad "
        r"\dot z=\frac1s Az+\frac1{\sqrt s}\,b\,\xi",
        meaning="Smooth noise changes slowly enough to be predicted for a moment, so a filter can "
        "track it like any other state. A small linear system, driven by white noise, has almost "
        "the same autocorrelation. Real sensors have a white part too, which nothing can predict.",
        symbols=[
            Symbol(r"\omega", "a noise, scaled to a variance of 1"),
            Symbol("w", "the share of it that is white"),
            Symbol("z", "its smooth part and that part's derivatives, remixed"),
            Symbol("s", "the smoothness, a time"),
            Symbol("A,b", "constants that give $z_1$ the autocorrelation $e^{-h^2/4s^2}$"),
            Symbol(r"\xi,\xi_0", "white noises"),
        ],
        needs=["generalised-precision"],
        relation="extension",
        note="The book describes smooth noise by the precision of its derivatives at one moment. "
        "Turning its spectrum into a linear system follows Hartikainen and Särkkä (2010).",
        implementation=noise.noise_system,
        check=_check_noise,
    ),
    Equation(
        id="belief-forward",
        number="",
        title="Carrying a belief to the next sample",
        chapter=4,
        section="4.5.2",
        latex=rf"\begin{{aligned}}{MU}&\leftarrow{MU}+(\Phi-I)J^{{-1}}\q{{prediction}}{{f(\mu)}},"
        rf"&\Phi&=e^{{J\Delta t}}\\{SIGMA}&\leftarrow\Phi{SIGMA}\Phi^\top+Q,"
        r"&Q&=\int_0^{\Delta t}e^{J\tau}BB^\top e^{J^\top\tau}\,d\tau\end{aligned}",
        meaning="Between samples the mean follows the flow. The flow also stretches or squeezes "
        "the uncertainty, and noise adds to it. The result is the prior for the next sample, "
        "however long the wait has been.",
        symbols=[
            Symbol(f"{MU},{SIGMA}", "the mean and covariance of the belief"),
            Symbol("f,J", "the flow and its Jacobian"),
            Symbol(r"\Delta t", "the time until the next sample"),
            Symbol(r"\Phi", "how that time transforms a small error"),
            Symbol("B,Q", "how white noise enters the flow, and the covariance that it adds"),
        ],
        needs=["state-space", "local-linearisation", "noise-as-states"],
        relation="extension",
        note="The book's scheme (4.20) moves only the mean. This is the prediction step of a "
        "Kalman filter, with the flow linearised at the mean.",
        implementation=integrate.noisy_step,
        check=_check_prediction,
    ),
    Equation(
        id="sample-update",
        number="",
        title="Meeting a sample with a full belief",
        chapter=4,
        section="4.5.2",
        latex=rf"\begin{{aligned}}S&=g_x{SIGMA}g_x^\top+R,&K&={SIGMA}g_x^\top S^{{-1}}\\"
        rf"{MU}&\leftarrow{MU}+K\q{{error}}{{\varepsilon}},&{SIGMA}&\leftarrow{SIGMA}-KSK^\top\\"
        r"\q{free_energy}{F}&=\tfrac12\q{error}{\varepsilon}^\top S^{-1}\q{error}{\varepsilon}"
        r"+\tfrac12\ln|2\pi S|\end{aligned}",
        meaning="With the carried belief as the prior, the minimum of free energy can be reached "
        "in one step. A prediction error moves the mean further when the belief is unsure, and "
        "less when the sensor is noisy. At that minimum, $F$ is the sample's surprise.",
        symbols=[
            Symbol(MU, "the mean of the belief", "value"),
            Symbol(SIGMA, "its covariance", "covariance"),
            Symbol(r"\q{error}{\varepsilon}", "the sample, less its prediction"),
            Symbol("g_x", "the Jacobian of that prediction"),
            Symbol("R,S", "the covariance of the sensor's white noise, and of the error"),
            Symbol("K", "the gain: how far an error moves the mean"),
            Symbol(r"\q{free_energy}{F}", "minus the log evidence for this sample", "F"),
        ],
        needs=["laplace-free-energy", "belief-forward"],
        relation="extension",
        note="This is the update of a Kalman filter. Where $g$ is curved, the engine linearises "
        "it again at the new mean, until free energy stops falling.",
        implementation=carrying.weigh_sample,
        check=_check_update,
    ),
    Equation(
        id="looking-back",
        number="",
        title="Smoothing in continuous time",
        chapter=4,
        section="4.5.2",
        latex=r"\begin{aligned}\lambda&\leftarrow g_x^\top S^{-1}\q{error}{\varepsilon}"
        r"+(I-Kg_x)^\top\lambda\\\Lambda&\leftarrow g_x^\top S^{-1}g_x"
        r"+(I-Kg_x)^\top\Lambda\,(I-Kg_x)\\"
        rf"\mu^*&={MU}+{SIGMA}\lambda,\qquad\Sigma^*={SIGMA}-{SIGMA}\Lambda{SIGMA}\end{{aligned}}",
        meaning="Later samples say something about earlier states. Starting from the last sample, "
        "each one's error is added to a message that travels backwards, through $\\Phi^\\top$. "
        "The message corrects each filtered belief, and can only make it surer.",
        symbols=[
            Symbol(r"\lambda,\Lambda", "which way the later samples pull, and how firmly"),
            Symbol(f"{MU},{SIGMA}", "the filtered belief"),
            Symbol(r"\mu^*,\Sigma^*", "the belief given the whole recording"),
            Symbol(r"\q{error}{\varepsilon},g_x,S,K", "as they were when the sample was met"),
        ],
        needs=["sample-update"],
        relation="extension",
        note="The book's continuous scheme does not look back. This is the modified "
        "Bryson-Frazier smoother.",
        implementation=carrying.look_back,
        check=_check_looking_back,
    ),
    Equation(
        id="learning-with-intervals",
        number="",
        title="Learning parameters, with their uncertainty",
        chapter=8,
        section="8.3",
        latex=r"\Sigma_\theta=H^{-1},\qquad\q{belief}{\mu_\theta}=\theta_0+H^{-1}d,\qquad"
        r"\ln\q{evidence}{p(y)}\approx\ln p(y,\mu_\theta)+\tfrac12\ln|2\pi\Sigma_\theta|",
        meaning="Each sample adds to the slope and the curvature of the log joint. The slope says "
        "which way a parameter should move, and the curvature says how well it is known. The "
        "white share and the smoothness of the noise are inferred in the same way.",
        symbols=[
            Symbol(r"\theta_0", "the value at which the filter runs"),
            Symbol("d,H", r"the slope and the downward curvature of $\ln p(y,\theta)$ there"),
            Symbol(r"\q{belief}{\mu_\theta},\Sigma_\theta", "the posterior mean and covariance"),
            Symbol("y", "all the samples so far"),
        ],
        needs=["sample-update", "parameter-learning"],
        relation="extension",
        note="Box 8.2 adds up only the slopes. This is Laplace's approximation, as in chapter 9, "
        "brought up to date after every sample.",
        implementation=learning.laplace_step,
        check=_check_learning,
    ),
]
