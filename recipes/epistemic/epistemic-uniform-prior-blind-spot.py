"""Four searchers, one chest of drawers, and what each prior costs."""

import numpy as np

from cookbook import Agent, Model, PerAgent
from cookbook.engine.probability import Array, entropy, kl_divergence, softmax
from cookbook.figures import Axis, Bars, Heatmap, Points, Series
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
    listed,
    untraced,
)
from cookbook.worlds import Run, Scenario, World

SEARCHERS = ["right", "vague", "mildly wrong", "sure and wrong"]
DRAWERS = np.arange(6)
NAMES = [f"drawer {d + 1}" for d in DRAWERS]

recipe = Recipe(
    title="Vague, or sure and wrong",
    question="What does a flat prior cost a searcher, and what does a mistaken one cost?",
    chapter=6,
    level="intermediate",
    minutes=8,
    tags=["planning", "epistemic", "model-design"],
    family="pomdp",
    equations=["kl", "filtering", "efe", "policy-posterior", "vfe"],
    spec=[
        Dial("tidiness", "How much the top is favoured", 1.0, 0.0, 2.0, 0.1, "truth"),
        Dial("conviction", "Conviction of the sure searcher", 2.0, 0.5, 3.0, 0.1, "prior"),
        Dial("miss", "Chance of overlooking the keys", 0.2, 0.0, 0.4, quantity="likelihood"),
        Choice("searcher", "Follow the searcher who is", "sure and wrong", SEARCHERS),
        Fixed("steps", "Looks before giving up", 30),
    ],
    presets=[
        Preset("sharp", "Never overlooks them", {"miss": 0.0}),
        Preset("messy", "Keys could be anywhere", {"tidiness": 0.0}),
        Preset("vague", "Follow the vague searcher", {"searcher": "vague"}),
    ],
    prediction=Prediction(
        ask="Nobody ever overlooks the keys. How does the sure, wrong searcher "
        "compare with the mildly wrong one?",
        options=["It needs fewer looks", "It needs the same number", "It needs more looks"],
        preset="sharp",
        answer=lambda v: 1 + np.sign(round(v.looks[3] - v.looks[2], 9)),
        because="""
            Both need {{ looks[3]:.1f }}. One conclusive look empties a drawer of any amount of
            [[belief]], so only the order of the search matters. Conviction is costly when the
            evidence leaves room for "I must have missed them".
        """,
    ),
    claims=[
        Law(
            "The free energy summed over a search is the surprise of all that was seen in it.",
            lambda v, s: np.isclose(v.summed_F, v.surprise),
        ),
        Law(
            "The flat prior's extra surprise is ln 6 less the entropy of the truth.",
            lambda v, s: np.isclose(v.extra_surprise[1], np.log(6) - entropy(v.truth)),
        ),
        Finding(
            "The vague searcher needs at least one look more than the right one.",
            lambda v, s: v.looks[1] > v.looks[0] + 1,
            fails_at="messy",
        ),
        Finding(
            "The sure, wrong searcher needs over twice the looks of the vague one.",
            lambda v, s: v.looks[3] > 2 * v.looks[1],
            fails_at="sharp",
        ),
    ],
    explain=Explanations(
        kid="""
            The keys are nearly always in one of the top drawers. Mum knows that, and finds them
            fast. A visitor has no idea, and tries the drawers in any old order.

            Grandpa is certain that they live at the bottom. He looks. No keys. "I must have missed
            them," he says, and looks there again. And again! Knowing nothing is slow, but being
            sure of the wrong thing is much slower.
        """,
        real_world=r"""
            Searches for wrecks at sea are run on a map of probabilities, lowered wherever a sweep
            finds nothing. A map that piles its weight in the wrong place sends ships back over the
            same water, since sonar can miss. Planners therefore keep some weight on the chance that
            their favourite story is false.

            In your own models a flat $\mathbf D$ is the cautious default. Its cost has a ceiling,
            and a sharp one's does not.
        """,
        equation=r"""
            The four agents share their eyes and their wishes, and differ only in the [[prior]]
            $\q{prior}{\mathbf D}$. On learning where the keys are, each is more surprised on
            average than it need be, by the [[divergence]] of the truth from its prior:
            {{ extra_surprise[1]:.2f }} nats for the vague one and {{ extra_surprise[3]:.2f }} for
            the sure one.

            In looks, the right prior needs {{ looks[0]:.1f }}, the vague one {{ looks[1]:.1f }} and
            the sure one {{ looks[3]:.1f }}. A search that is given up counts as {{ steps }}.
        """,
        derivation=r"""
            If the keys follow $P$, the average surprise under a prior $D$ is

            $$
            -\sum_s P(s) \ln D(s) = \q{entropy}{H[P]} + \q{divergence}{D_{KL}[P \,\Vert\, D]}
            $$

            A flat prior over $n$ drawers makes the left side $\ln n$, whatever $P$ is. A prior
            that nears zero where $P$ does not makes it as large as you like.

            Now count looks. An empty look multiplies the odds on that drawer by the chance of a
            miss, $m$. If the prior favours it over the true drawer by $L$ nats, it takes about
            $L / \ln(1/m)$ empty looks to draw level. Every drawer that is ranked too high must be
            worn down in the same way.
        """,
    ),
    things_to_try=[
        "Raise the chance of a miss. Which searcher suffers most, and where do its looks go?",
        "Let the keys be anywhere. Is the sure searcher still worse off than the vague one?",
        "Follow the right searcher over several seeds. Does it ever open a drawer twice?",
    ],
)


def chest(found: Array, prior: Array) -> Model:
    """`found[drawer opened, where the keys are]` is the chance that a look turns them up."""
    # hand[next, previous, keys, action], where the hand is at a drawer, empty, or has the keys.
    hand = np.zeros((7, 7, 6, 6))
    hand[:6] = np.eye(6)[:, None, None] * (1 - found)
    hand[6] = found
    return Model(
        A=[[np.arange(7) < 6, np.arange(7) == 6]],
        A_dependencies=[[0]],
        B=[hand, None],
        B_dependencies=[[0, 1], [1]],
        log_C=[[0, 6]],
        D=[np.eye(7)[0], prior],
        states={"hand": [*NAMES, "has the keys"], "keys": NAMES},
        outcomes={"sight": ["nothing", "keys"]},
        actions={"hand": NAMES},
    )


def average_looks(model: Model, priors: Array, found: Array, most: int) -> Array:
    """Until the keys turn up, every look shows nothing: one imagined search covers all cases."""
    still_lost = [np.ones((4, 6))]  # [searcher, where the keys are], before each look
    with untraced():
        searchers = Agent(model.replace(D={"keys": PerAgent(priors)}), seed=0)
        for _ in range(most - 1):
            still_lost.append(still_lost[-1] * (1 - found[searchers.act()[:, 0]]))
            searchers.perceive(np.zeros((4, 1), dtype=int))
    looks = np.sum(still_lost, axis=0)
    # A flat prior takes the drawers in a random order, which evens out the hiding places.
    return np.where(np.ptp(priors, axis=1) == 0, looks.mean(axis=1), looks @ priors[0])


def surprise_of(search: Run, found: Array, prior: Array) -> float:
    """Minus the log of the chance of everything that was seen, worked directly."""
    opened = search.actions[:, 0]
    seen = np.where(search.observations[1:] == 1, found[opened], 1 - found[opened])
    return -np.log(seen.prod(axis=0) @ prior)


def plot_search(search: Run, searcher: str) -> Heatmap:
    opened = search.actions[:, 0]
    return Heatmap(
        f"One search: {searcher}",
        f"The keys are in drawer {search.states[0, 1] + 1}. The search "
        f"{'finds them' if search.stopped[0] else 'gives up'} at look {len(opened)}.",
        values=search.marginals[1][:-1].T,
        label="belief",
        rows=NAMES,
        columns=[str(n + 1) for n in range(len(opened))],
        column_title="look",
        layers=[Points("opened", np.arange(len(opened)), opened, "observation")],
    )


def plot_costs(looks: Array, most: int) -> Bars:
    return Bars(
        "What each prior costs",
        f"From top to bottom, the searchers average {listed([f'{n:.1f}' for n in looks])} looks.",
        categories=SEARCHERS,
        series=[Series("looks", looks, "action")],
        axis=Axis(f"average looks, giving up at {most}"),
        horizontal=True,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    slopes = np.array([-settings.tidiness, 0, 0.25, settings.conviction])
    priors = softmax(slopes[:, None] * DRAWERS)  # [searcher, drawer]
    truth, prior = priors[0], priors[SEARCHERS.index(settings.searcher)]
    found = (1 - settings.miss) * np.eye(6)

    # The world differs from the searcher's model only in where the keys tend to be.
    model = chest(found, prior)
    world = World(model.replace(D={"keys": truth}), stop={"hand": [6]})
    scenario = Scenario(model, world, steps=settings.steps, seed=int(rng.integers(2**31)))
    search = scenario.run()

    looks = average_looks(model, priors, found, settings.steps if settings.miss else 6)
    return Result(
        values={
            "looks": looks,
            "extra_surprise": kl_divergence(truth, priors),
            "truth": truth,
            "summed_F": search.free_energy.sum(),
            "surprise": surprise_of(search, found, prior),
        },
        figures=[plot_search(search, settings.searcher), plot_costs(looks, settings.steps)],
        scenario=scenario,
        labels=[
            Labels("searcher", SEARCHERS, of="looks, extra_surprise"),
            Labels("place", NAMES, of="truth"),
        ],
    )
