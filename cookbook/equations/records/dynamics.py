"""Chapter 8: movement, dynamical systems, and learning in continuous time."""

from math import cos, exp, sin
from typing import Any

import numpy as np

from cookbook.engine.continuous import flows, learning
from cookbook.equations.record import Equation, Symbol, agree
from cookbook.worlds import continuous as worlds


def _check_process(sense: Any) -> None:
    """ẋ = u - 2x + 0.5 + t, sensed as 3x plus noise, at x = 1 and u = 4: differentiated by hand."""
    world = worlds.ContinuousWorld(f=[[-2, 1]], g=[[3, 0]], x=1, u=4)
    y, sensitivity = sense(
        world, world.x, world.u, np.array([[0.5, 1, 0]]), np.array([[0.25, 2, 4]])
    )
    agree(y, [[3 + 0.25, 7.5 + 2, -12 + 4]])
    agree(sensitivity, [[[0], [3], [-6]]])


def _check_attractor(point_attractor: Any) -> None:
    """The solution 2 - e⁻ᵗ has the velocity e⁻ᵗ."""
    agree(point_attractor(np.array([2 - exp(-0.7)]), np.array([2.0])), [exp(-0.7)])


def _check_spring(spring: Any) -> None:
    """At stiffness 4, the solution is 1 + sin 2t. At critical damping, it is 1 + t e⁻²ᵗ."""
    state = np.array([1 + sin(0.6), 2 * cos(0.6)])
    agree(spring(state, np.array([1.0]), 4.0), [2 * cos(0.6), -4 * sin(0.6)])
    state = np.array([1 + 0.3 * exp(-0.6), 0.4 * exp(-0.6)])
    agree(spring(state, np.array([1.0]), 4.0, 4.0), [0.4 * exp(-0.6), -2.8 * exp(-0.6)])


def _check_lotka_volterra(lotka_volterra: Any) -> None:
    """Prey and predator rest at (3, 2), and elsewhere conserve x - 3 ln x + y - 2 ln y."""
    growth, interaction, x = [2.0, -3.0], [[0, -1.0], [1.0, 0]], np.array([1.0, 5.0])
    agree(lotka_volterra(np.array([3.0, 2.0]), growth, interaction), [0, 0])
    agree(lotka_volterra(x, growth, interaction) @ (1 - np.array([3, 2]) / x), 0.0)
    agree(lotka_volterra(np.array([1.0, 0.0]), growth, interaction), [2, 0])


def _check_lorenz(lorenz: Any) -> None:
    """The centre of each wing, (±√72, ±√72, 27), is at rest; and one point by hand."""
    agree(lorenz(np.array([72**0.5, 72**0.5, 27])), [0, 0, 0])
    agree(lorenz(np.array([1.0, 2, 3])), [10, 23, -6])


def _check_learning(parameter_flow: Any) -> None:
    """The estimate rests where the prior's pull balances α: at 1 - 6/4, for a prior N(1, 4)."""
    alpha, mean, precision = np.array([[6.0], [1], [4]])
    agree(parameter_flow(np.array([-0.5]), alpha, mean, precision), [0.0])
    agree(parameter_flow(mean, alpha, mean, precision), [-6])


EQUATIONS = [
    Equation(
        id="model-and-process",
        number="8.1",
        title="The model and the process",
        chapter=8,
        section="8.2",
        latex=r"\begin{aligned}\text{model:}&&y&=g(x)+\omega_y,&\dot x&=f(x,v)+\omega_x\\"
        r"\text{process:}&&\q{observation}{y}&=\mathbf g(\q{truth}{\mathbf x})+\omega_y,"
        r"&\dot{\mathbf x}&=\mathbf f(\q{truth}{\mathbf x},\q{action}{u})+\omega_x\end{aligned}",
        meaning="The agent's model (8.1) and the world (8.2) share only the data. The model has "
        "causes where the world has action, and their functions need not agree. Where they "
        "differ, action can make the world behave as the model says.",
        symbols=[
            Symbol("x,v", "the states and causes that the agent believes in"),
            Symbol(r"\q{truth}{\mathbf x}", "the world's own states", "x"),
            Symbol(r"\q{action}{u}", "the action", "action"),
            Symbol(r"\q{observation}{y}", "the data", "y"),
            Symbol(r"f,g", "the model's flow and sensory map"),
            Symbol(r"\mathbf f,\mathbf g", "the world's"),
            Symbol(r"\omega", "noise"),
        ],
        needs=["state-space"],
        implementation=worlds.sense,
        check=_check_process,
    ),
    Equation(
        id="point-attractor",
        number="8.3",
        title="A point attractor",
        chapter=8,
        section="8.2",
        latex=r"\begin{aligned}\text{model:}&&g(x)&=x,&f(x,v)&=\q{preference}{v}-x\\"
        r"\text{process:}&&\mathbf g(\mathbf x)&=\mathbf x,&\mathbf f(\mathbf x,u)&=\q{action}{u}"
        r"\end{aligned}",
        meaning="The model (8.3) expects to be drawn to a point. Nothing in the world (8.4) does "
        "the drawing, so errors persist until action supplies it. A goal has become a prediction.",
        symbols=[
            Symbol("x", "a position"),
            Symbol(r"\q{preference}{v}", "the point that it is expected to approach"),
            Symbol(r"\q{action}{u}", "the action: here, a velocity"),
        ],
        needs=["model-and-process", "generalised-filtering", "reflex"],
        implementation=flows.point_attractor,
        check=_check_attractor,
    ),
    Equation(
        id="spring",
        number="8.5",
        title="A mass on a spring",
        chapter=8,
        section="8.2",
        latex=r"f(x,v)=\begin{bmatrix}x_2\\\frac{\kappa}{m}(\q{preference}{v}-x_1)\end{bmatrix}",
        meaning="A limb has mass, so a pull changes its velocity, not its position. As it stands "
        "this swings about $v$ for ever; the engine's `damping` adds the friction that settles it.",
        symbols=[
            Symbol("x_1,x_2", "position and velocity"),
            Symbol(r"\q{preference}{v}", "where the spring is anchored"),
            Symbol(r"\kappa/m", "stiffness over mass"),
        ],
        needs=["model-and-process"],
        implementation=flows.spring,
        check=_check_spring,
    ),
    Equation(
        id="lotka-volterra",
        number="8.6",
        title="Generalised Lotka-Volterra dynamics",
        chapter=8,
        section="8.3",
        latex=r"f(x,v)=x\circ(v+Ax)",
        meaning="Populations grow in proportion to their size, at a rate that the others raise or "
        "lower. With lopsided competition they take turns to dominate, which makes a sequence out "
        "of smooth dynamics.",
        symbols=[
            Symbol("x", "the size of each population"),
            Symbol("v", "each one's growth rate when alone"),
            Symbol("A", "the interactions: above 0 where the row's species feeds on the column's"),
            Symbol(r"\circ", "multiplication, entry by entry"),
        ],
        needs=["model-and-process"],
        implementation=flows.lotka_volterra,
        check=_check_lotka_volterra,
    ),
    Equation(
        id="lorenz",
        number="8.7",
        title="The Lorenz system",
        chapter=8,
        section="8.3",
        latex=r"\dot x=\begin{bmatrix}\sigma(x_2-x_1)\\x_1(\rho-x_3)-x_2\\x_1x_2-\beta x_3"
        r"\end{bmatrix}",
        meaning="Three states that circle two wings and never repeat. Two copies that start almost "
        "together soon part, so it is a hard test for a filter, and a compact source of rich "
        "sequences such as a song.",
        symbols=[
            Symbol("x_1,x_2,x_3", "the states"),
            Symbol(r"\sigma,\rho,\beta", "constants; 10, 28 and 8/3 give chaos"),
        ],
        needs=["model-and-process"],
        implementation=flows.lorenz,
        check=_check_lorenz,
    ),
    Equation(
        id="parameter-learning",
        number="Box 8.2",
        title="Learning continuous parameters",
        chapter=8,
        section="8.3",
        latex=r"\dot\mu_\theta=\partial_{\mu_\theta}\ln\q{prior}{p(\mu_\theta)}-\alpha,\qquad"
        r"\dot\alpha=\partial_{\mu_\theta}\q{free_energy}{F}",
        meaning="A parameter is the same at every moment, so it answers to all the evidence so "
        "far. The gradients of free energy add up in $\\alpha$, and the estimate settles where "
        "their sum balances the pull of the prior. The engine takes each sample's gradient from "
        "a filter that remembers how sure it was, since one moment alone would bias it.",
        symbols=[
            Symbol(r"\mu_\theta", "the estimate of a parameter, or of a log precision", "estimate"),
            Symbol(r"\alpha", "the gradients accumulated so far", "alpha"),
            Symbol(r"\q{prior}{p(\mu_\theta)}", "its Gaussian prior"),
            Symbol(r"\q{free_energy}{F}", "the free energy of the present data"),
        ],
        needs=["laplace-free-energy"],
        implementation=learning.parameter_flow,
        check=_check_learning,
    ),
]
