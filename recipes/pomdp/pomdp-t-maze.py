"""The book's rat (section 7.3): look at the cue first, or gamble on an arm?"""

import numpy as np

from cookbook import Agent, Model, PerAgent, Sophisticated
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Grid, Heatmap, Line, Plot, Points, Rule, Series
from cookbook.recipe import (
    Choice,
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
    best,
    untraced,
)
from cookbook.worlds import Run, Scenario, t_maze_model, t_maze_world

PLACES = ["centre", "cue", "left arm", "right arm"]
CELLS = np.array([(0, 1), (1, 1), (0, 0), (0, 2)])  # each place's row and column
CUE, LEFT, REWARD = 1, 2, 1
CUES = np.linspace(0.5, 1, 51)  # the reliabilities in the second figure
RATS: dict[str, dict[str, object]] = {
    "the best policy": {},
    "the likeliest move": {"select": "marginal"},
    "a branching plan": {"planner": Sophisticated(backup="min")},
}

recipe = Recipe(
    title="The rat in the T-maze",
    question="Why would a hungry rat walk away from the food, and when does it stop bothering?",
    chapter=7,
    level="intermediate",
    minutes=10,
    tags=["planning", "maze", "book", "epistemic", "expected-free-energy"],
    family="pomdp",
    equations=[
        "epistemic-pragmatic",
        "policy-posterior",
        "efe",
        "efe-sum",
        "filtering",
        "vfe",
        "sophisticated",
    ],
    spec=[
        Dial("cue", "Chance that the cue is right", 1.0, 0.5, 1.0, quantity="likelihood"),
        Dial("pays", "Chance of food in the good arm", 0.98, 0.6, 0.99, quantity="likelihood"),
        Dial("hunger", "Log preference for food", 6.0, 0.5, 10.0, 0.5, quantity="preference"),
        Choice("follows", "The rat follows", "the best policy", list(RATS), quantity="policy"),
        Fixed("depth", "Policy depth, and moves allowed", 2),
        Fixed("gamma", "Precision of policies", 1.0),
        Fixed("rats", "Rats averaged", 300),
    ],
    presets=[
        Preset("flawed", "A 95% cue", {"cue": 0.95}),
        Preset(
            "branching", "A 95% cue, and foresight", {"cue": 0.95, "follows": "a branching plan"}
        ),
        Preset("vote", "Let the policies vote", {"follows": "the likeliest move"}),
    ],
    prediction=Prediction(
        ask="The cue is perfect, and the single best policy goes to it. Now let all 16 policies "
        "vote on the first move, each by its probability. Where does the rat go?",
        options=["Straight into an arm", "Still to the cue"],
        preset="vote",
        answer=lambda v: v.checked_cue > 0.5,
        because="""
            The cue gets {{ votes[1]:.0% }} of the vote and each arm {{ votes[2]:.0% }}, so the rat
            gambles, and finds the food about half of the time. A rat cannot leave an arm, so the
            four policies that begin with an arm all have the same $G$. The vote therefore counts
            that arm four times. Which policies you list is part of the model.
        """,
    ),
    claims=[
        Finding(
            "Every rat checks the cue first, and over 90% then collect the food.",
            lambda v, s: v.checked_cue == 1 and v.fed > 0.9,
            fails_at="flawed",
        ),
        Finding(
            "The best policy is 'cue, then cue again': the rat eats only by planning afresh.",
            lambda v, s: np.sum(v.G[CUE, CUE] + 1e-9 > v.G) == 1,
            fails_at="flawed",
        ),
        Law(
            "Among fixed policies, the cue wins exactly when it is more reliable than the food.",
            lambda v, s: np.sign(round(v.cue_lead, 9)) == np.sign(round(s.cue - s.pays, 9)),
        ),
    ],
    explain=Explanations(
        kid="""
            There are two doors. Behind one is cake, and behind the other is a bucket of cold water.
            Once you go through, there is no coming back. Down the hall, the wrong way entirely, is
            a note that says which door is which.

            The note isn't cake. You can't eat it. But this rat has two appetites, one for food and
            one for finding out, and at the start both doors are as likely to soak it as to feed it.
            So curiosity wins, and off it trots to the note. Once it has read it, there is nothing
            left to be curious about, and hunger takes it straight to the cake.
        """,
        real_world="""
            Before you drive off, you check the traffic. Before buying a house, you pay for a
            survey. Each is a step away from the goal, taken because the next step is hard to undo.

            Many learning algorithms explore by acting at random now and then. This rat has no such
            rule. Its detour is aimed at the one place that can settle its doubt, and stops when the
            doubt is gone. Its weakness is familiar too: it loves information as such, and so cannot
            tell news that comes in time from news that comes too late.
        """,
        equation=r"""
            The hidden state is the rat's place and the side with the food. Each of the 16 two-move
            policies has an [[expected_free_energy]], summed over its moves:

            $$
            \q{expected_free_energy}{G} = -\q{information_gain}{\text{information gain}}
            - \q{pragmatic_value}{\text{pragmatic value}}
            $$

            "Cue, cue" scores {{ G[1][1]:.2f }} nats, "cue, left" {{ G[1][2]:.2f }} and "left, left"
            {{ G[2][2]:.2f }}. The rat makes one move, updates its belief, and plans again. Of
            {{ rats }} rats, {{ checked_cue:.0% }} check the cue and {{ fed:.0% }} end with food.

            How a move is chosen matters. Adding up $\sigma(-G)$ by first move gives the cue
            {{ votes[1]:.0% }} and each arm {{ votes[2]:.0% }}, because an arm cannot be left, so
            all four policies that enter it score alike. The book lists only the ten that do not try
            to leave one.
        """,
        derivation=r"""
            At the start, an arm is as likely to give $+c$ as $-c$, so its pragmatic value equals
            the cue's, whatever the hunger $c$. Information decides. Write $h(p)$ for the entropy of
            a coin of bias $p$. A cue that is right with probability $r$, and an arm that pays with
            probability $p$, give

            $$
            \mathcal I_{\text{cue}} = \ln 2 - h(r), \qquad \mathcal I_{\text{arm}} = \ln 2 - h(p)
            $$

            A fixed policy's second move is scored on today's belief rolled forward, which is still
            50:50 about the food. So "cue, cue" earns $2\,\mathcal I_{\text{cue}}$, counting the
            same news twice. "Cue, arm" earns $\mathcal I_{\text{cue}} + \mathcal I_{\text{arm}}$,
            and "arm, arm" earns $2\,\mathcal I_{\text{arm}}$. The cue comes first only if $r > p$.

            A [branching plan](equation:sophisticated) scores the second move after each thing that
            the cue might say. It sees that the cue is worth a further $c\,(2r - 1)(2p - 1)$ in
            food, and puts up with a far worse one.
        """,
    ),
    things_to_try=[
        "Choose *A 95% cue*: the rat gambles. Why does making it hungrier not send it back to the "
        "cue?",
        "Let the food come 80% of the time. How poor a cue will the rat now visit?",
        "Follow a branching plan, and lower the cue until it is ignored. How low must it go?",
    ],
)


def t_maze(settings: Settings, seed: int) -> Scenario:
    """The book's maze, and a rat that plans both of its moves."""
    planning = {"depth": settings.depth, "horizon": settings.depth, "gamma": settings.gamma}
    return Scenario(
        t_maze_model(settings.cue, settings.pays, settings.hunger),
        t_maze_world(settings.cue, settings.pays),
        agent=planning | RATS[settings.follows],
        steps=settings.depth,
        seed=seed,
    )


def lead_of_every_cue(model: Model, depth: int) -> tuple[Array, Array]:
    """How far the cue leads an arm at each of `CUES`: by fixed policies, and by branching."""
    # A is linear in the cue's reliability, so blend its two ends.
    never, always = t_maze_model(0).A[0], t_maze_model(1).A[0]
    sweep = model.replace(A={"sight": PerAgent(never + np.multiply.outer(CUES, always - never))})
    fixed = Agent(sweep, depth).plan().G.reshape(-1, 4, 4).min(axis=2)
    branching = Agent(sweep, depth, planner=Sophisticated(backup="min")).plan().G
    return fixed[:, LEFT] - fixed[:, CUE], branching[:, LEFT] - branching[:, CUE]


def plot_rat(rat: Run, model: Model) -> Grid:
    places = rat.states[:, 0].tolist()
    rows, columns = CELLS[places].T
    sides = np.zeros((3, 2, 3))
    sides[:, 0, [2, 0]] = rat.marginals[1]
    # A place that is visited twice is labelled once, with its first visit.
    visits = [["start", "1st move", "2nd move"][places.index(place)] for place in places]
    seen = [model.outcomes.describe(outcome) for outcome in rat.observations]
    return Grid(
        "One rat",
        f"It goes {', '.join(PLACES[p] for p in places)}, and ends with {seen[-1]['taste']}.",
        walls=[[False, False, False], [True, False, True]],
        shade=sides,
        label="belief in food",
        text={(r, c): name for name, (r, c) in zip(PLACES, CELLS.tolist(), strict=True)},
        layers=[
            Points("visited", columns, rows, "action", names=visits, grow=True),
            Points("rat", columns[:, None], rows[:, None], "truth", size=13),
        ],
        frames=[f"{now['sight']}; {now['taste']}" for now in seen],
    )


def plot_leads(leads: tuple[Array, Array], cue: float, pays: float) -> Plot:
    return Plot(
        "When is the cue worth the trip?",
        f"The best fixed policy starts at the cue only if that is right at least {pays:.0%} "
        "of the time.",
        x=Axis("chance that the cue is right", (0.5, 1), percent=True),
        y=Axis("lead of the cue over an arm, nats"),
        layers=[
            Line("fixed policies", CUES, leads[0], "policy"),
            Line("a branching plan", CUES, leads[1], 5),
            Rule("a tie", y=0),
            Rule("this cue", x=cue, colour="likelihood"),
        ],
    )


def plot_policies(G: Array, gains: Array) -> Heatmap:
    winner = best(["the cue", "an arm"], [G[CUE].min(), G[LEFT].min()], lowest=True)
    return Heatmap(
        "The 16 fixed policies",
        f"A visit to the cue gains {gains[CUE]:.2f} nats and an arm {gains[LEFT]:.2f}, so "
        + ("they tie as first moves." if winner.tied else f"the best policies start at {winner}."),
        values=G - G.min(),
        label="nats above the best",
        rows=PLACES,
        columns=PLACES,
        row_title="first move",
        column_title="second move",
        colour="expected_free_energy",
        limits=None,
    )


def plot_first_moves(votes: Array, went: Array, fed: float, rats: int) -> Bars:
    return Bars(
        "The first move",
        f"The cue gets {votes[CUE]:.0%} of the vote and each arm {votes[LEFT]:.0%}. Of {rats} "
        f"rats, {went[CUE]:.0%} go to the cue, and {fed:.0%} end with food.",
        categories=PLACES,
        series=[Series("the fixed policies' vote", votes, "policy"), Series("rats", went, 0)],
        axis=Axis("share", (0, 1), percent=True),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    scenario = t_maze(settings, seed=int(rng.integers(2**31)))
    rat, model = scenario.run(), scenario.model

    with untraced():
        many = scenario.replace(batch=settings.rats).run()
        fixed = Agent(model, settings.depth, settings.gamma).plan()
        leads = lead_of_every_cue(model, settings.depth)
    went = np.bincount(many.states[1, :, 0], minlength=4) / settings.rats
    fed = np.mean(many.observations[-1, :, 1] == REWARD)
    G = fixed.G.reshape(4, 4)  # [first move, second move]
    gains = fixed.information_gain.reshape(4, 4).diagonal() / 2  # of one move to each place
    return Result(
        values={
            "checked_cue": went[CUE],
            "fed": fed,
            "G": G,
            "cue_lead": G[LEFT].min() - G[CUE].min(),
            "cue_gain": gains[CUE],
            "arm_gain": gains[LEFT],
            "votes": fixed.move_probabilities,
        },
        figures=[
            plot_rat(rat, model),
            plot_leads(leads, settings.cue, settings.pays),
            plot_policies(G, gains),
            plot_first_moves(fixed.move_probabilities, went, fed, settings.rats),
        ],
        scenario=scenario,
        labels=[Labels("first move", PLACES, of="votes, G"), Labels("second move", PLACES, of="G")],
    )
