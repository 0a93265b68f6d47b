"""The T-maze of section 7.3: a reward in one of two arms, and a cue that says which."""

import numpy as np

from cookbook.engine.checks import number
from cookbook.engine.discrete.model import Model
from cookbook.worlds.world import World, grid_layout

PLACES = CENTRE, CUE, LEFT, RIGHT = "centre", "cue", "left arm", "right arm"
CONTEXTS = "reward on the right", "reward on the left"

# The ten policies of appendix C: those that do not try to leave an arm.
T_MAZE_POLICIES = (*((0, u) for u in range(4)), (2, 2), (3, 3), *((1, u) for u in range(4)))


def t_maze_model(
    cue_reliability: float = 1.0, reward_probability: float = 0.98, preference: float = 6.0
) -> Model:
    """The rat's model. The defaults are the book's (7.5 to 7.7).

    Args:
        cue_reliability: The chance that the cue points to the better arm.
        reward_probability: The chance of reward in the better arm, and of punishment in the other.
        preference: The log-preference for reward, and against punishment.
    """
    told = number("cue_reliability", cue_reliability, 0, 1)
    paid = number("reward_probability", reward_probability, 0, 1)
    sight = np.zeros((5, 4, 2))
    sight[0, 0] = sight[3, 2] = sight[4, 3] = 1
    sight[1:3, 1] = [[1 - told, told], [told, 1 - told]]
    taste = np.zeros((3, 4, 2))
    taste[0, :2] = 1
    taste[1:, 3] = [[paid, 1 - paid], [1 - paid, paid]]
    taste[1:, 2] = taste[1:, 3, ::-1]
    moves = np.zeros((4, 4, 4))
    moves[:, :2] = np.eye(4)[:, None]
    moves[2, 2] = moves[3, 3] = 1  # there is no way out of an arm
    return Model(
        A=[sight, taste],
        B=[moves, np.eye(2)],
        log_C=[[-1, 0, 0, 0, 0], [0, preference, -preference]],
        D=[[1, 0, 0, 0], [0.5, 0.5]],
        states={"place": PLACES, "context": CONTEXTS},
        outcomes={
            "sight": (CENTRE, "cue says left", "cue says right", LEFT, RIGHT),
            "taste": ("nothing", "reward", "punishment"),
        },
        actions={"place": PLACES},
    )


def t_maze_world(
    cue_reliability: float = 1.0, reward_probability: float = 0.98, context: int | str | None = None
) -> World:
    """The maze itself. Unless `context` is given, each trial draws one."""
    return World(
        t_maze_model(cue_reliability, reward_probability),
        start=None if context is None else {"context": context},
        layout=grid_layout((2, 3), [(0, 1), (1, 1), (0, 0), (0, 2)], PLACES),
    )
