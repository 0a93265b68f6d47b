"""Listen to a noisy alarm several times, and decide whether there is a fire."""

import numpy as np
from numpy.typing import NDArray

from cookbook.engine import bayes
from cookbook.figures import Axis, Figure, Line, Plot
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)

recipe = Recipe(  # only the title is required: delete what you have not yet written
    title="Your title",
    question="How often must an unreliable alarm ring before you should believe it?",
    chapter=2,
    level="beginner",
    minutes=5,
    tags=["bayesian"],
    family="bayesian",
    equations=["bayes"],  # `cookbook equations` lists the ids
    spec=[  # everything that `run` receives
        Dial("reliability", "How often the alarm is right", 0.8, 0.5, 0.99, quantity="likelihood"),
        Dial("rings", "Times that it rings", 5, 1, 10, step=1, quantity="observation"),
        Fixed("prior", "Prior that there is a fire", 0.1),
    ],
    presets=[Preset("useless", "A useless alarm", {"reliability": 0.5})],
    prediction=Prediction(
        ask="The alarm is right only half of the time. What does its ringing do to your belief?",
        options=["Nothing", "It changes it"],
        preset="useless",
        answer=lambda v: int(not np.isclose(v.belief[-1], v.belief[0])),
        because="It rings as readily without a fire, so belief ends at {{ belief[-1]:.0% }}.",
    ),
    claims=[  # `v` holds the values that `run` returns, and `s` the settings
        Law(
            "A ring never makes a fire less likely.", lambda v, s: np.all(np.diff(v.belief) > -1e-9)
        ),
        Finding(
            "In the end, a fire is likely.", lambda v, s: v.belief[-1] > 0.5, fails_at="useless"
        ),
    ],
    explain=Explanations(
        kid="One bark from the dog could be a squirrel. When she keeps barking, you go and look.",
        real_world="A control room waits for several sensors to agree before it stops a plant.",
        equation="The [[prior]] of {{ prior:.0% }} gives a [[posterior]] of {{ belief[-1]:.0% }}.",
        derivation=r"""
            With reliability $r$, each independent ring multiplies the odds on a fire by $r/(1-r)$.
            So $n$ rings multiply them by $\left(r/(1-r)\right)^n$.
        """,
    ),
    things_to_try=["Find the least reliable alarm that convinces you in three rings."],
)


def listen(prior: float, reliability: float, rings: int) -> NDArray[np.float64]:
    """The belief in a fire before the alarm rings, and after each ring."""
    ringing = np.array([1 - reliability, reliability])  # the likelihood, without and with a fire
    beliefs = [np.array([1 - prior, prior])]
    for _ in range(rings):
        beliefs.append(bayes.posterior(beliefs[-1], ringing))
    return np.array(beliefs)[:, 1]


def figure(fire: NDArray[np.float64]) -> Figure:
    return Plot(
        "Belief in a fire",
        f"Belief in a fire goes from {fire[0]:.0%} to {fire[-1]:.0%}.",
        x=Axis("rings", (0, 10)),
        y=Axis("probability", (0, 1), percent=True),
        layers=[Line("posterior", np.arange(len(fire)), fire, "posterior", dots=True)],
    )


def run(settings: Settings) -> Result:  # add a second argument, `rng`, to draw at random
    fire = listen(settings.prior, settings.reliability, settings.rings)
    return Result(values={"belief": fire}, figures=[figure(fire)])
