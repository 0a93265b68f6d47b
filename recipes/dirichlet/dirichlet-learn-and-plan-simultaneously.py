"""Three rooms, three doors in each, and no map but the one that gets made on the way."""

import numpy as np

from cookbook import Learning, Model
from cookbook.engine.probability import Array, normalise
from cookbook.figures import Axis, Heatmap, Line, Plot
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
)
from cookbook.worlds import Scenario, World

ROOMS, DOORS = ["hall", "stairs", "attic", "treasure"], ["red", "green", "blue"]
WAY = [2, 0, 1]  # the door that leads onwards from each room; the others lead back to the hall

recipe = Recipe(
    title="Making the map on the way",
    question="Can an agent plan with a model that it is still learning?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["learning", "planning"],
    family="dirichlet",
    equations=[
        "dirichlet-updates",
        "efe-novelty",
        "novelty",
        "efe",
        "policy-posterior",
        "filtering",
        "vfe",
    ],
    spec=[
        Dial("prior", "Prior count for each passage", 0.1, 0.02, 20.0, log=True, quantity="prior"),
        Dial("slip", "Chance of taking a random door", 0.0, 0.0, 1.0, step=0.05),
        Fixed("depth", "Moves in an attempt, and in a plan", 3),
        Fixed("attempts", "Attempts", 16),
        Fixed("explorers", "Explorers of each kind", 24),
    ],
    presets=[
        Preset("firm", "Slow to be convinced", {"prior": 20.0}),
        Preset("dizzy", "Every door is a lottery", {"slip": 1.0}),
    ],
    prediction=Prediction(
        ask="Make the prior counts 200 times larger, so that each move barely dents the map. "
        "How often do the learners find the treasure in their last attempts?",
        options=["Seldom", "More often than not", "Nearly always"],
        preset="firm",
        answer=lambda v: int(v.late[0] > 0.5) + int(v.late[0] > 0.85),
        because="""
            They find it on {{ late[0]:.0% }} of them. A door that has led to the stairs every time
            is still thought to lead almost anywhere, so no plan can build on it. Along the route,
            the map has {{ route_error:.0% }} of its probability misplaced.
        """,
    ),
    claims=[
        Law(
            "A learner's map gains one count for each door that it goes through.",
            lambda v, s: np.isclose(v.counts_added, s.depth * s.attempts),
        ),
        Finding(
            "In their last four attempts, the learners find the treasure over 80% of the time.",
            lambda v, s: v.late[0] > 0.8,
            fails_at="dizzy",
        ),
        Finding(
            "They beat twins who plan but never learn, by over 50 attempts in 100.",
            lambda v, s: v.late[0] > v.late[1] + 0.5,
            fails_at="dizzy",
        ),
        Finding(
            "Along the route, their map ends with under 10% of its probability misplaced.",
            lambda v, s: v.route_error < 0.1,
            fails_at="firm",
        ),
    ],
    explain=Explanations(
        kid="""
            There is treasure at the top of a trick house. Each room has three doors. One goes
            onwards, and the other two tip you down a slide to the front hall. You get three doors a
            go, and you have a pencil and a blank sheet of paper.

            Your first go is a pure guess. Wheee, the slide! But you draw it on your map, and next
            time you make a plan that leaves that door out. Every failure makes the map better, and
            every better map takes you somewhere new to fail, until there is the treasure.
        """,
        real_world="""
            Nobody learns a new city by walking every street first. You set off for work on a rough
            guess, and the trip repairs the guess. A year later you know a few routes perfectly, and
            may have no idea what lies two streets to the side of them.

            Robots that learn a model of their own bodies as they move are run in the same loop,
            since practice on real hardware is too costly to spend on what the task will never need.
        """,
        equation=r"""
            Before each move, the explorer turns its counts $\mathbf b$ into transitions, and scores
            every sequence of doors that fits in the moves left. The [[expected_free_energy]] falls
            with the chance of treasure, which is worth 6 nats, and with the [[novelty]] of the
            doors on the way. After the move, it adds a count for what happened.

            The first attempt is pure luck, and {{ first:.0% }} of these explorers succeed. In the
            last four, the learners succeed on {{ late[0]:.0% }}, and their twins, whose learning
            rate is 0, on {{ late[1]:.0% }}.
        """,
        derivation=r"""
            Guessing three doors succeeds once in $3^3 = 27$ attempts. Why is learning so much
            quicker? Let each of a door's four counts start at $b$. After it has led to the hall
            $n$ times, the chance that it leads to any one other room is

            $$
            \frac{b}{4b + n} < \frac14
            $$

            An untried door still has $\tfrac14$ for the treasure, and more [[novelty]] too. So a
            door that has failed drops behind one that is untried. A door that has led onwards once
            is trusted to do so again with probability $(b + 1) / (4b + 1)$, which is 79% at
            $b = 0.1$. If that is high, plans can count on reaching the untried doors beyond it.

            That turns one search among 27 routes into three searches among 3 doors. The effort
            grows with the sum of the choices, where guessing grows with their product.
        """,
    ),
    things_to_try=[
        "Play the second figure. In what order do the rooms get mapped, and why must it be so?",
        "Add a little slipping, say 0.2. Can any explorer now succeed every time?",
        "With slipping on, try a very small prior count. What does one unlucky slide teach?",
    ],
)


def trick_house(slip: float) -> Model:
    """The truth: where each door leads. A slip sends the explorer through a random door."""
    leads_to = np.zeros((4, 3), dtype=int)  # [room, door]
    leads_to[range(3), WAY], leads_to[3] = [1, 2, 3], 3
    B = np.eye(4)[:, leads_to]
    return Model(
        A=[np.eye(4)],
        B=[(1 - slip) * B + slip * B.mean(axis=-1, keepdims=True)],
        D=[np.eye(4)[0]],
        log_C=[[0, 0, 0, 6]],
        states={"room": ROOMS},
        outcomes={"view": ROOMS},
        actions={"room": DOORS},
    )


def treasure_hunt(house: Model, settings: Settings, seed: int) -> Scenario:
    """The explorer knows only that the treasure room, once found, is kept."""
    prior = np.full(house.B[0].shape, settings.prior)
    prior[:, 3] = house.B[0][:, 3]
    return Scenario(
        house.replace(b=[prior]),
        World(house),
        {"depth": settings.depth, "horizon": settings.depth},
        steps=settings.depth,
        trials=settings.attempts,
        seed=seed,
    )


def explore(scenario: Scenario, explorers: int) -> tuple[Array, Array]:
    """Send in learners, and as many twins whose learning rate is 0.

    Returns the share who succeed, `[attempt, kind]`, and the learners' counts,
    `[attempts made, explorer, next room, room, door]`.
    """
    episode = scenario.replace(learning=Learning(rate=np.repeat([1.0, 0.0], explorers))).start()
    found, counts = [], [episode.agent.counts.b[0][:explorers]]
    while not episode.done:
        if (step := episode.step()).action is None:  # the attempt is over
            found.append((step.state[:, 0] == 3).reshape(2, explorers).mean(axis=1))
            counts.append(episode.agent.counts.b[0][:explorers])
    return np.array(found), np.array(counts)


def plot_success(success: Array, late: Array) -> Plot:
    attempts = np.arange(1, len(success) + 1)
    return Plot(
        "Finding the treasure",
        f"Over the last four attempts, learners succeed {late[0]:.0%} of the time, "
        f"and those who only plan {late[1]:.0%}.",
        x=Axis("attempt"),
        y=Axis("explorers who succeed", (0, 1), percent=True),
        layers=[
            Line("plan and learn", attempts, success[:, 0], dots=True),
            Line("only plan", attempts, success[:, 1], dots=True),
        ],
    )


def plot_map(maps: Array) -> Heatmap:
    return Heatmap(
        "One explorer's map",
        "Each row says where it thinks that a door leads.",
        values=maps[:, :, :3].reshape(-1, 4, 9).mT,
        label="chance",
        rows=[f"{room}, {door}" for room in ROOMS[:3] for door in DOORS],
        columns=ROOMS,
        column_title="leads to",
        frames=[f"attempts made: {n}" for n in range(len(maps))],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    house = trick_house(settings.slip)
    scenario = treasure_hunt(house, settings, seed=int(rng.integers(2**31)))
    success, counts = explore(scenario, settings.explorers)

    maps, late = normalise(counts, axis=2), success[-4:].mean(axis=0)
    misplaced = np.abs(maps[-1] - house.B[0]).sum(axis=1) / 2  # [explorer, room, door]
    return Result(
        values={
            "first": success[0].mean(),
            "late": late,
            "route_error": misplaced[:, range(3), WAY].mean(),
            "counts_added": (counts[-1] - counts[0]).sum() / settings.explorers,
        },
        figures=[plot_success(success, late), plot_map(maps[:, 0])],
        scenario=scenario,
        labels=[Labels("explorers", ["plan and learn", "only plan"], of="late")],
    )
