"""Mazes drawn as text, in which an agent feels the walls around it and its moves can slip."""

from collections import deque
from textwrap import dedent

import numpy as np

from cookbook.engine.checks import number, one_of
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array
from cookbook.worlds.world import World, grid_layout

MAX_TILES = 1024
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "stay": (0, 0)}
SIDES = tuple(MOVES)[:4]

_DRAWINGS = {
    "tiny": "S.. .#. ..G",
    "open room": "S.... ..... ..... ..... ....G",
    "corridors": "S.... ####. ..... .#### ....G",
    "trap": "..G.. .###. .#.#. .#.#. ..S..",
    "fork": "...G... .#####. .#...#. .#.#.#. ...#... ##.#.## ##.S.##",
    "four rooms": (
        "S...#.... ......... ....#.... ....#.... #.#####.# ....#.... ....#.... ......... ....#...G"
    ),
    "labyrinth": (
        "S..#....... ##.#.###.#. ...#...#.#. .#####.#.## .......#... .###.#####. "
        "...#.#..... ##.#.#.#### ...#.#.#... .###.#.#.#. .....#...#G"
    ),
}
MAZES = {name: "\n".join(rows.split()) for name, rows in _DRAWINGS.items()}


class Maze:
    """A maze, from rows of `#` (wall), `.` (open), `S` (the start) and `G` (a goal).

    Beyond the drawing is wall. Each open tile is one state, numbered row by row.

    Attributes:
        rows: The drawing's rows.
        shape: The numbers of rows and columns.
        cells: The `(row, column)` of each state.
        start: The start's state.
        goals: The goals' states.
        distance: The fewest moves from each state to a goal; inf where there is no way.
        leads_to: `[state, move]`: where each move ends, if it does not slip.
        signature: For each state, a number whose bits say which of `SIDES` have a wall.

    Raises:
        ValueError: If there is no start, no goal or no route, or the drawing is malformed.
    """

    def __init__(self, text: str) -> None:
        self.rows = _read(text)
        self.shape = len(self.rows), len(self.rows[0])
        tiles = {
            (r, c): x for r, row in enumerate(self.rows) for c, x in enumerate(row) if x != "#"
        }
        self.cells, self._tiles = list(tiles), list(tiles.values())
        if len(tiles) > MAX_TILES:
            raise ValueError(f"the maze has {len(tiles):,} open tiles; the limit is {MAX_TILES:,}")
        if (starts := self._tiles.count("S")) != 1:
            found = f"{starts} starts" if starts else "no start"
            raise ValueError(f"the maze has {found}: mark one tile with S")
        if "G" not in self._tiles:
            raise ValueError("the maze has no goal: mark a tile with G")
        self.start = self._tiles.index("S")
        self.goals = [s for s, tile in enumerate(self._tiles) if tile == "G"]
        state = {cell: s for s, cell in enumerate(self.cells)}
        self.leads_to = np.array(
            [
                [state.get((r + i, c + j), s) for i, j in MOVES.values()]
                for (r, c), s in state.items()
            ]
        )
        self.signature = (self.leads_to[:, :4] == self.leads_to[:, 4:]) @ (1 << np.arange(4))
        self.distance = self._distances()
        if np.isinf(self.distance[self.start]):
            raise ValueError("the maze has no route from its start to a goal: remove a wall")

    def _distances(self) -> Array:
        distance, queue = np.full(len(self.cells), np.inf), deque(self.goals)
        distance[self.goals] = 0
        while queue:
            here = queue.popleft()
            for there in self.leads_to[here]:
                if distance[there] == np.inf:
                    distance[there] = distance[here] + 1
                    queue.append(there)
        return distance

    def paint(self, values: Array, wall: float = np.nan) -> Array:
        """`values[..., state]` laid out as `[..., row, column]`."""
        grid = np.full((*np.shape(values)[:-1], *self.shape), wall, dtype=float)
        grid[(..., *np.transpose(self.cells))] = values
        return grid

    def _sense(self, senses: str, noise: float) -> tuple[Array, list[str], list[str]]:
        count, places = len(self.cells), [f"{r},{c}" for r, c in self.cells]
        if one_of("senses", senses, ("walls", "place")) == "place":
            return np.where(np.eye(count), 1 - noise, noise / (count - 1)), places, places
        wrong = np.bitwise_count(np.arange(16)[:, None] ^ self.signature).astype(int)
        walls = [[side for i, side in enumerate(SIDES) if code >> i & 1] for code in range(16)]
        names = ["+".join(sides) or "none" for sides in walls]
        return noise**wrong * (1 - noise) ** (4 - wrong), names, places

    def model(
        self,
        *,
        noise: float = 0.0,
        slip: float = 0.0,
        senses: str = "walls",
        preference: float = 4.0,
        pull: float = 0.0,
        lost: bool = False,
        absorbing: bool = True,
    ) -> Model:
        """An agent's model of the maze. Its second modality says whether it is on a goal.

        Args:
            noise: The chance of misreading each of the four sides, or else the place.
            slip: The chance that one of the other four moves happens in place of the one chosen.
            senses: `"walls"` feels which sides are closed, and `"place"` sees the tile itself.
            preference: The log-preference for sensing the goal.
            pull: A log-preference over states, which falls by this much for each move from a goal.
                It hands the agent the route.
            lost: Whether the first belief is flat over the tiles that are not goals.
            absorbing: Whether a goal, once reached, is never left.
        """
        noise, slip = number("noise", noise, 0, 1), number("slip", slip, 0, 1)
        A, outcomes, places = self._sense(senses, noise)
        eye, at_goal = np.eye(len(places)), self.distance == 0
        B = eye[:, self.leads_to] @ np.where(np.eye(5), 1 - slip, slip / 4)
        if absorbing:
            B[:, at_goal] = eye[:, at_goal, None]
        far = np.minimum(self.distance, self.distance[self.distance < np.inf].max() + 1)
        return Model(
            A=[A, [~at_goal, at_goal]],
            B=[B],
            D=[~at_goal / np.sum(~at_goal) if lost else eye[self.start]],
            log_C=[None, [0, preference]],
            state_log_C=[-pull * far] if number("pull", pull, -np.inf) else None,
            states={"place": places},
            outcomes={senses: outcomes, "goal": ("no", "yes")},
            actions={"place": list(MOVES)},
        )

    def world(
        self, *, noise: float = 0.0, slip: float = 0.0, senses: str = "walls", stop: bool = True
    ) -> World:
        """The maze itself. With `stop`, reaching a goal ends the trial."""
        marks = [{"S": "start", "G": "goal", ".": ""}[tile] for tile in self._tiles]
        return World(
            self.model(noise=noise, slip=slip, senses=senses, absorbing=stop),
            stop={"place": self.goals} if stop else None,
            layout=grid_layout(self.shape, self.cells, marks),
        )


def _read(text: str) -> list[str]:
    if not isinstance(text, str) or not text.strip():
        raise ValueError("the maze is empty: draw it as rows of #, ., S and G")
    rows = [row.rstrip() for row in dedent("\n".join(text.splitlines())).strip("\n").split("\n")]
    for r, row in enumerate(rows, 1):
        for c, tile in enumerate(row, 1):
            if tile not in "#.SG":
                raise ValueError(f"row {r}, column {c} of the maze is {tile!r}; use #, ., S or G")
        if len(row) != len(rows[0]):
            raise ValueError(
                f"row {r} of the maze has {len(row)} tiles, but row 1 has {len(rows[0])}"
            )
    return rows
