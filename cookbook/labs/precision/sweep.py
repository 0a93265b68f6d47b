"""Many episodes at six levels of each dial, run a batch at a time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cookbook.engine import trace
from cookbook.engine.probability import Array, entropy
from cookbook.labs.precision.intervals import Interval, interval
from cookbook.labs.precision.setting import Dials, Setting
from cookbook.worlds import Episode
from cookbook.worlds.maze import MOVES

EPISODES = 400
STEPS = 40
PATIENCE = 2.5  # on a long route, an episode may take this many times the fewest moves
FIRST_LOOK = 40  # episodes at every level, before any level gets the rest
BATCH_WORK = 12_000_000  # agents x steps x plans x tiles, which bounds the wait for a batch

LEVELS = {
    "senses": (0.1, 0.2, 0.5, 1, 2, 5),
    "actions": (0.1, 0.2, 0.5, 1, 2, 5),
    "temperature": (0.2, 0.5, 1, 2, 5, 10),
}
# Where the other two dials are held, which is where the predictions about each are made.
HELD = {
    "senses": Dials(temperature=0.5),
    "actions": Dials(temperature=0.5),
    "temperature": Dials(senses=2),
}


class Cell(NamedTuple):
    """One level of one dial."""

    dial: str
    level: float

    @property
    def dials(self) -> Dials:
        return replace(HELD[self.dial], **{self.dial: self.level})


CELLS = [Cell(dial, level) for dial, levels in LEVELS.items() for level in levels]


def step_limit(setting: Setting) -> int:
    """The most steps in an episode, which leaves time to arrive in any maze."""
    return max(STEPS, int(PATIENCE * setting.maze.distance[setting.maze.start]))


def measure(setting: Setting, episode: Episode) -> dict[str, Array]:
    """Run a batch to its end, and give each measure for each of its agents.

    `steps` counts an agent that never arrives as taking them all. Three measures are means over an
    agent's steps: `hits`, whether it chose a move into a wall; `spread`, the worst plan's G less
    the best's; and `flatness`, the policy posterior's entropy as a share of the most it could be.
    """
    totals = np.zeros((3, *episode.agent.setup.lead))
    while not episode.done:
        step = episode.step()
        if step.plan is not None and step.action is not None:
            state, G = step.state[:, 0], step.plan.G
            hits = setting.hits_wall(state, step.action[:, 0])
            flatness = entropy(step.plan.posterior, axis=-1) / np.log(G.shape[-1])
            totals += np.array([hits, np.ptp(G, axis=-1), flatness]) * (
                setting.maze.distance[state] > 0
            )
    run = episode.run()
    means = dict(zip(("hits", "spread", "flatness"), totals / run.duration[0], strict=True))
    return {"steps": run.duration[0], "arrived": run.stopped[0], **means}


class Sweep:
    """The batches to run, and the results so far. Each batch has luck of its own.

    Attributes:
        steps: The most steps in an episode.
        batches: The cell and the number of episodes of each batch, in order.
        finished: How many of them have run.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.steps = step_limit(setting)
        work = self.steps * len(MOVES) ** setting.depth * len(setting.maze.cells)
        most = max(BATCH_WORK // work, 2)
        edges = [0, *range(min(FIRST_LOOK, most), EPISODES, most), EPISODES]
        self.batches = [(cell, int(size)) for size in np.diff(edges) for cell in CELLS]
        self.finished = 0
        self.samples: dict[Cell, dict[str, Array]] = {}

    def run(self, until: int | None = None) -> "Sweep":
        """Carry on until so many batches have run, or all of them."""
        for cell, size in self.batches[self.finished : until]:
            seed = self.setting.seed * len(self.batches) + self.finished
            scenario = self.setting.scenario(cell.dials, self.steps).replace(batch=size, seed=seed)
            with trace.untraced():
                new = measure(self.setting, scenario.start(record=False))
            if old := self.samples.get(cell):
                new = {name: np.concatenate([old[name], new[name]]) for name in new}
            self.samples[cell] = new
            self.finished += 1
        return self

    def estimates(self) -> dict[Cell, dict[str, Interval]]:
        """Each measure with its interval, in the cells that have begun."""
        return {
            cell: {name: interval(sample) for name, sample in samples.items()}
            for cell, samples in self.samples.items()
        }
