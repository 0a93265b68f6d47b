"""Where a scenario's seed and world came from. A note holds only until its subject changes."""

import numpy as np

from cookbook.workbench.files import Data
from cookbook.worlds import Scenario


def shown_seed(seed: int, origin: Data) -> int:
    """A recipe draws its scenario's seed from the card's, and the card's is the one to show."""
    card = origin.get("card")
    return card["seed"] if card and card["drawn"] == seed else seed


def meant_seed(typed: float, origin: Data) -> float:
    card = origin.get("card")
    return card["drawn"] if card and card["seed"] == typed else typed


def world_name(scenario: Scenario, origin: Data) -> str:
    """The world, in words that follow "in"."""
    model, world, chosen = scenario.model, scenario.world, origin.get("world")
    if world and chosen and chosen["id"] == world.process.id:
        return f"the world of “{chosen['name']}”"
    if world:
        ours, theirs = ((*x.A, *x.B, *x.D) for x in (model, world.process))
        if world.changes or len(ours) != len(theirs) or not all(map(np.array_equal, ours, theirs)):
            return "the world that it came with"
    return "a world that matches its model"
