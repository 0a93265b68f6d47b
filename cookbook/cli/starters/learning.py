"""An agent plays two slot machines, and learns how often each one pays."""

import numpy as np
from numpy.typing import NDArray

from cookbook import Learning, Model
from cookbook.figures import Axis, Figure, Line, Plot, Rule
from cookbook.recipe import Dial, Fixed, Law, Recipe, Result, Settings
from cookbook.worlds import Scenario, World

recipe = Recipe(
    title="Your title",
    question="How quickly does an agent learn which of two machines pays more often?",
    spec=[  # everything that `run` receives
        Dial("pays", "Chance that the right one pays", 0.8, 0.05, 0.95, quantity="likelihood"),
        Dial("rate", "Learning rate", 1.0, 0.1, 2.0, 0.1),
        Fixed("plays", "Plays", 40),
    ],
    claims=[  # `v` holds the values that `run` returns, and `s` the settings
        Law(
            "Each observation adds the learning rate to the counts.",
            lambda v, s: np.isclose(v.counts_added, s.rate * (s.plays + 1)),
        ),
    ],
)

MACHINES = ["left", "right"]


def casino(pays: list[float]) -> Model:
    """The truth. The agent's model is a copy that has counts in place of the likelihood A."""
    return Model(
        A=[[1 - np.array(pays), pays]],  # [result, machine]
        B=[np.broadcast_to(np.eye(2)[:, None, :], (2, 2, 2))],  # each action goes to its machine
        log_C=[[0, 2]],
        D=[[1, 0]],
        states={"machine": MACHINES},
        outcomes={"result": ["loss", "win"]},
        actions={"machine": MACHINES},
    )


def play(scenario: Scenario) -> NDArray[np.float64]:
    """The agent's Dirichlet counts before and after each step: [step, result, machine]."""
    episode = scenario.start()
    counts = [episode.agent.counts.a[0]]
    while not episode.done:
        episode.step()
        counts.append(episode.agent.counts.a[0])
    return np.array(counts)


def figure(expected: NDArray[np.float64], pays: list[float]) -> Figure:
    seen = np.arange(len(expected))
    return Plot(
        "What the agent expects",
        f"It ends up expecting wins on {expected[-1, 0]:.0%} of plays on the left, "
        f"and {expected[-1, 1]:.0%} on the right.",
        x=Axis("results seen"),
        y=Axis("chance of a win", (0, 1), percent=True),
        layers=[
            *(Line(name, seen, expected[:, i]) for i, name in enumerate(MACHINES)),
            Rule("the truth", y=pays),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    pays = [0.4, settings.pays]
    truth = casino(pays)
    model = truth.replace(a=[np.ones((2, 2))])  # one imagined win and one loss on each machine
    agent = {"learning": Learning(rate=settings.rate)}
    scenario = Scenario(model, World(truth), agent, settings.plays, seed=int(rng.integers(2**31)))
    counts = play(scenario)
    expected = counts[:, 1] / counts.sum(axis=1)
    values = {"expected": expected[-1], "counts_added": (counts[-1] - counts[0]).sum()}
    return Result(values, [figure(expected, pays)], scenario)
