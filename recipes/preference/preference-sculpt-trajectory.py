"""Three appointments, written as preferences that change with time."""

import numpy as np

from cookbook import Sophisticated
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Grid, Heatmap, Line, Points, Series
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    Switch,
    listed,
    untraced,
)
from cookbook.worlds import MAZES, Maze, Scenario, World
from cookbook.worlds.world import grid_layout

TOWN = Maze(MAZES["open room"])
STOPS = {"baker": 4, "park": 24, "pool": 20}  # three corners, each four moves from the last
TILES = list(STOPS.values())

recipe = Recipe(
    title="A diary of preferences",
    question="Can you lay out a whole journey by saying only where to be, and when?",
    chapter=6,
    level="intermediate",
    minutes=7,
    tags=["preference", "planning", "maze", "model-design"],
    family="pomdp",
    equations=["efe-sum", "sophisticated", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Switch("timed", "Each stop has its own time", True),
        Dial("gap", "Moves between appointments", 4, 3, 7, 1),
        Dial("depth", "Steps of planning", 4, 1, 7, 1, "policy"),
        Fixed("preference", "Preference for each stop", 4.0),
    ],
    presets=[
        Preset("timeless", "Likes all three, all the time", {"timed": False}),
        Preset("leisurely", "Time to spare", {"gap": 7}),
        Preset("organised", "Time to spare, planned", {"gap": 7, "depth": 7}),
    ],
    prediction=Prediction(
        ask="Each stop is 4 moves from the last, and the agent plans 4 ahead. "
        "Allow 7 moves for each. What happens?",
        options=["It still keeps every appointment", "It starts to miss some"],
        preset="leisurely",
        answer=lambda v: int(v.kept.min() < 1),
        because="""
            It keeps the three {{ kept[0]:.0% }}, {{ kept[1]:.0% }} and {{ kept[2]:.0% }} of the
            time. For three moves the next appointment lies beyond its plans, so it drifts. When the
            appointment comes into view, it may be too far away.
        """,
    ),
    claims=[
        Law(
            "With a timed diary, a gap of 4 or more and a depth that "
            "spans it, no appointment is missed.",
            lambda v, s: not (s.timed and s.depth >= s.gap >= 4) or v.kept.min() == 1,
        ),
        Finding(
            "Every agent keeps all three appointments.",
            lambda v, s: v.kept.min() == 1,
            fails_at="leisurely",
        ),
        Finding(
            "The agent walks away from a place that it has just preferred.",
            lambda v, s: v.stops_visited > 1,
            fails_at="timeless",
        ),
    ],
    explain=Explanations(
        kid="""
            Tell a robot "I like the baker's, the park and the pool", and it walks to the nearest
            one and stands there for ever. Why leave somewhere that you like?

            Tell it "the baker's at four, the park at eight, the pool at twelve", and off it goes
            round the town. You never said left or right. It is dot-to-dot: you draw the dots, and
            the robot draws the line.
        """,
        real_world="""
            Animators pose a character at a few key frames and let the software fill in the motion.
            Pilots are given waypoints with times. One account of handwriting treats a letter in the
            same way, as a few points that the pen must pass through on time.

            Giving the points and leaving out the moves makes the skill portable. Knocked off
            course, the agent finds a new way to the next point, where a stored list of moves would
            simply go wrong.
        """,
        equation=r"""
            Each term in the sum for $G$ has its own [[preference]]
            $\q{preference}{\mathbf C_\tau}$. In the timed diary it is flat at all but three times,
            {{ gap }} moves apart, and at each of those it favours one tile. Without times, it
            favours all three tiles at every time. The second figure shows it.

            A plan of depth {{ depth }} reads only that many columns ahead. Of 100 agents,
            {{ kept[0]:.0% }} are at the baker's at the first of the three times, {{ kept[1]:.0% }}
            at the park at the second, and {{ kept[2]:.0% }} at the pool at the third.
        """,
        derivation=r"""
            The agent always knows its tile, so a policy that puts it on $s_\tau$ at time $\tau$ has

            $$
            G = -\sum_{\tau = t + 1}^{t + d} \q{preference}{\ln C_\tau(s_\tau)}
            $$

            If $\mathbf C$ never changes, then once on a best tile no policy beats staying there,
            and no tour can be expressed. If it does change, $G$ falls by a fixed amount for each
            appointment kept between now and $t + d$.

            An appointment first enters the sum $d$ moves before it is due. It can be kept only if
            the agent is then within $d$ moves of the place. When $d$ spans the gap, the agent sees
            each appointment by the time it keeps the one before, and never drifts out of reach.
        """,
    ),
    things_to_try=[
        (
            "Plan the leisurely day at depth 7, and try several seeds. What "
            "stays fixed, and what is free?"
        ),
        "Cut the gap to 3, with a depth of 7. Which appointments does the agent give up?",
        "Lower the depth to 3. Why does one step less of planning do so much harm?",
    ],
)


def write_diary(settings: Settings, due: Array) -> Array:
    """ln C, `[tile, time]`: each stop is preferred when it is due, or else all the time."""
    diary = np.zeros((25, due[-1] + 1))
    diary[TILES, due if settings.timed else slice(None)] = settings.preference
    return diary


def day_in_town(diary: Array, depth: int, seed: int) -> Scenario:
    """An agent that knows the town, and has the diary as its preferences."""
    model = TOWN.model(senses="place", preference=0, absorbing=False)
    model, steps = model.replace(log_C={"place": diary}), diary.shape[1] - 1
    names = {tile: name for name, tile in STOPS.items()}
    layout = grid_layout(TOWN.shape, TOWN.cells, [names.get(tile, "") for tile in range(25)])
    # Nothing is hidden, so the tree search is just a quick way to find the best list of moves.
    agent = {"depth": depth, "horizon": steps, "planner": Sophisticated(backup="min")}
    return Scenario(model, World(model, layout=layout), agent, steps, seed=seed)


def plot_journey(path: Array, diary: Array, due: Array, settings: Settings) -> Grid:
    row, column = np.divmod(path, 5)
    in_view = [diary[:, t : t + settings.depth + 1].any(axis=1) for t in range(len(path))]
    return Grid(
        "The journey",
        f"This agent keeps {(path[due] == TILES).sum()} of its 3 appointments."
        if settings.timed
        else f"With no times to keep, this agent visits {np.isin(TILES, path).sum()} of 3 stops.",
        walls=np.zeros(TOWN.shape),
        shade=np.reshape(in_view, (-1, 5, 5)),
        label="preferred, now or within the plan",
        colour="preference",
        text={(0, 0): "home"} | {TOWN.cells[tile]: name for name, tile in STOPS.items()},
        layers=[
            Line("agent", column, row, "action", grow=True),
            Points("agent", column[:, None], row[:, None], "action", size=16),
        ],
        frames=[f"time {t}" for t in range(len(path))],
    )


def plot_diary(path: Array, diary: Array, due: Array, settings: Settings) -> Heatmap:
    when, stop = np.nonzero(path[:, None] == TILES)
    return Heatmap(
        "The diary",
        f"The stops are preferred in turn, at times {listed([str(t) for t in due])}."
        if settings.timed
        else "All three stops are preferred at every time.",
        values=diary[TILES],
        label="preference",
        rows=list(STOPS),
        columns=[str(t) for t in range(len(path))],
        column_title="time",
        colour="preference",
        limits=(0, settings.preference),
        layers=[Points("the agent is there", when, stop, "observation", size=11)],
    )


def plot_punctuality(kept: Array, due: Array) -> Bars:
    return Bars(
        "Where 100 agents are, and when",
        f"The shares at the three stops, in turn, are {listed([f'{x:.0%}' for x in kept])}.",
        categories=[f"{name} at {t}" for name, t in zip(STOPS, due, strict=True)],
        series=[Series("agents", kept, "action")],
        axis=Axis("agents who are there", (0, 1), percent=True),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    due = settings.gap * np.arange(1, 4)
    diary = write_diary(settings, due)
    scenario = day_in_town(diary, settings.depth, seed=int(rng.integers(2**31)))
    path = scenario.run().states[:, 0]

    with untraced():
        paths = scenario.replace(batch=100).run().states[..., 0]
    kept = np.equal(paths[due].T, TILES).mean(axis=0)
    return Result(
        values={"kept": kept, "stops_visited": np.isin(TILES, path).sum()},
        figures=[
            plot_journey(path, diary, due, settings),
            plot_diary(path, diary, due, settings),
            plot_punctuality(kept, due),
        ],
        scenario=scenario,
        labels=[Labels("appointment", STOPS, of="kept")],
    )
