"""A batch may share one sophisticated search only where that changes nobody's plan."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cookbook import Agent, Model, PerAgent, Sophisticated


def arrays(seed):
    rng = np.random.default_rng(seed)
    shapes = {"A": (2, 3), "B": (3, 3, 2), "C": (2,), "D": (3,), "E": (2,)}
    drawn = {name: rng.random(shape) for name, shape in shapes.items()}
    return {name: value / value.sum(axis=0) for name, value in drawn.items()}


def plan(given):
    model = Model(**{name: value if name == "E" else [value] for name, value in given.items()})
    return Agent(model, depth=3, planner=Sophisticated()).plan()


@pytest.mark.parametrize("name", "ABCDE")
def test_agents_that_differ_in_one_array_plan_as_they_would_alone(name):
    own = [arrays(seed)[name] for seed in (1, 2, 1)]
    together = plan(arrays(0) | {name: PerAgent(np.stack(own))})
    alone = [plan(arrays(0) | {name: each}) for each in own]
    assert_allclose(together.G, [each.G for each in alone])
    assert_allclose(together.posterior, [each.posterior for each in alone])
