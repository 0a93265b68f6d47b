"""Two ways to split expected free energy, which agree only in total."""

import numpy as np

from cookbook import Agent, Model, Plan
from cookbook.engine.probability import entropy
from cookbook.figures import Axis, Bars, Series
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
    best,
)

OPTIONS = ["wait", "toss a coin", "ask a friend", "open the box"]
WAIT, TOSS, ASK, OPEN = range(4)

recipe = Recipe(
    title="Expected free energy, two ways",
    question="What makes an action good, and is 'risk' just another word for missing your goal?",
    chapter=2,
    level="intermediate",
    minutes=9,
    tags=["planning", "epistemic", "expected-free-energy"],
    family="efe",
    equations=["efe", "epistemic-pragmatic", "information-gain", "efe-matrix", "policy-posterior"],
    spec=[
        Dial("belief", "Belief that the box holds a treat", 0.4, 0.0, 1.0, quantity="belief"),
        Dial(
            "reliability", "Chance that your friend is right", 0.95, 0.5, 1.0, quantity="likelihood"
        ),
        Dial("strength", "Log preference for the treat", 1.5, 0.0, 4.0, 0.1, quantity="preference"),
        Fixed("depth", "Policy depth", 1),
    ],
    presets=[
        Preset("sure", "You know what is inside", {"belief": 0.0}),
        Preset("hopeful", "Fairly hopeful", {"belief": 0.8}),
        Preset("clueless", "Your friend is guessing", {"reliability": 0.5}),
    ],
    prediction=Prediction(
        ask="You already know that the box holds a spider. Your friend is still right 95 times in "
        "100. How does asking her compare with waiting in silence?",
        options=["Better: it has less risk", "Exactly the same", "Worse: it has more ambiguity"],
        preset="sure",
        answer=lambda v: 1 + np.sign(round(v.G[ASK] - v.G[WAIT], 9)),
        because="""
            Both reasons are true, and they cancel. Asking has {{ ambiguity[2]:.2f }} nats more
            [[ambiguity]], and just that much less [[risk]]. The other split says it more simply:
            however good your friend is, nothing is learned and nothing is won.
        """,
    ),
    claims=[
        Law(
            "Risk plus ambiguity equals minus information gain minus pragmatic value.",
            lambda v, s: (
                np.allclose(v.risk + v.ambiguity, -v.information_gain - v.pragmatic_value)
                and np.allclose(v.risk + v.ambiguity, v.G)
            ),
        ),
        Law(
            "Risk is not minus pragmatic value: it is less, by the entropy of the outcome.",
            lambda v, s: np.allclose(-v.pragmatic_value - v.risk, v.outcome_entropy),
        ),
        Finding(
            "Asking is the best option, although it can win nothing.",
            lambda v, s: v.G[ASK] < np.delete(v.G, ASK).min() - 1e-9,
            fails_at="hopeful",
        ),
    ],
    explain=Explanations(
        kid="""
            Here is a box. Inside is either a chocolate or a rubber spider on a spring. You can open
            it. You can ask your friend, who peeked. You can toss a coin and let it "tell" you. Or
            you can sit there.

            Give each idea two scores: *will I like what happens?* and *will I find something out?*
            Asking gets you no chocolate, but it scores well for finding out. The coin gives an
            answer too, and you can't guess which, so it feels exciting. But the coin never peeked.
            It scores just the same as sitting there.
        """,
        real_world="""
            A doctor can treat now, order a test, or wait. The test cures nobody, and its worth lies
            wholly in what it reveals. A test whose result she cannot predict is not always a good
            one, though: it may be unpredictable because the patient is a puzzle, or because the
            laboratory is sloppy.

            Expected free energy counts the first kind of uncertainty and discounts the second, and
            puts the result in the same units as the cure.
        """,
        equation=r"""
            $$
            \begin{aligned}
            \q{expected_free_energy}{G} &= -\q{information_gain}{\text{information gain}}
            - \q{pragmatic_value}{\text{pragmatic value}} \\
            &= \q{risk}{\text{risk}} + \q{ambiguity}{\text{ambiguity}}
            \end{aligned}
            $$

            Lower is better. Asking has an [[information_gain]] of {{ information_gain[2]:.2f }} and
            a [[pragmatic_value]] of {{ pragmatic_value[2]:.2f }}. It has a [[risk]] of
            {{ risk[2]:.2f }} and an [[ambiguity]] of {{ ambiguity[2]:.2f }}. Either way, $G$ is
            {{ G[2]:.2f }} nats.

            Waiting and tossing a coin have the same pragmatic value, yet their risks are
            {{ risk[0]:.2f }} and {{ risk[1]:.2f }}. So the terms of one split cannot be paired off
            with those of the other.
        """,
        derivation=r"""
            Three quantities make all four terms. Let $H[Q(o)]$ be the entropy of the predicted
            outcome. The ambiguity, $\mathbb E_{Q(s)} H[P(o \mid s)]$, is the part of it that would
            remain if you knew the state. The pragmatic value is
            $\mathbb E_{Q(o)}[\ln P(o \mid C)]$. Then

            $$
            G = \q{ambiguity}{\text{ambiguity}} - H[Q(o)]
            - \q{pragmatic_value}{\text{pragmatic value}}
            $$

            Group the middle term with the first, and you have minus the mutual information between
            state and outcome: the information gain. Group it with the last, and you have

            $$
            \mathbb E_{Q(o)}[\ln Q(o) - \ln P(o \mid C)]
            = \q{risk}{D_{KL}[Q(o) \,\Vert\, P(o \mid C)]}
            $$

            which is the risk. The two splits differ only in where they put $H[Q(o)]$. Risk
            therefore rewards a spread of outcomes, and ambiguity takes the reward back if the
            spread is mere noise.
        """,
    ),
    things_to_try=[
        "Make your friend perfect. She has no ambiguity, like waiting. Where is her value?",
        "Raise your [[belief]] until opening wins. Then try a stronger [[preference]].",
        "Set the [[preference]] to 0. Why is opening the box now the best option?",
    ],
)


def box_model(belief: float, reliability: float, strength: float) -> Model:
    """A box that holds a treat or a spider, and four things to do about it."""
    A = np.zeros((5, 4, 2))  # [outcome, what you do, what is inside]
    A[0, WAIT] = 1
    A[1:3, TOSS] = 0.5
    A[1:3, ASK] = [[reliability, 1 - reliability], [1 - reliability, reliability]]
    A[3:5, OPEN] = np.eye(2)
    return Model(
        A=[A],
        B=[np.eye(4)[:, None, :].repeat(4, axis=1), None],  # action k leads to option k
        log_C=[[0, 0, 0, strength, -strength]],
        D=[np.eye(4)[WAIT], [belief, 1 - belief]],
        states={"doing": OPTIONS, "box": ["treat", "spider"]},
        outcomes={"result": ["nothing", "told treat", "told spider", "treat", "spider"]},
        actions={"doing": OPTIONS},
    )


def plot_split(title: str, summary: str, terms: list[Series], plan: Plan) -> Bars:
    """Two terms stacked, with their total marked. Both splits are drawn on the same axis."""
    return Bars(
        title,
        summary,
        categories=OPTIONS,
        series=terms,
        marks=[Series("G", plan.G, "expected_free_energy")],
        stacked=True,
        axis=Axis("nats; lower is better", (-1, np.ceil(-plan.pragmatic_value.min() + 0.1))),
    )


def plot_wanting_and_learning(plan: Plan) -> Bars:
    winner = best(OPTIONS, plan.G, lowest=True)
    options = " or to ".join(winner.names)
    verdict = "It is equally good to" if winner.tied else "The best option is to"
    terms = [
        Series("−pragmatic value", -plan.pragmatic_value, "pragmatic_value"),
        Series("−information gain", -plan.information_gain, "information_gain"),
    ]
    summary = f"{verdict} {options}. The lowest G is {plan.G.min():.2f} nats."
    return plot_split("Wanting and learning", summary, terms, plan)


def plot_risk_and_ambiguity(plan: Plan) -> Bars:
    terms = [Series("risk", plan.risk, "risk"), Series("ambiguity", plan.ambiguity, "ambiguity")]
    summary = (
        f"The totals are the same. The coin has {plan.ambiguity[TOSS]:.2f} nats less risk "
        "than waiting, and that much more ambiguity."
    )
    return plot_split("Risk and ambiguity", summary, terms, plan)


def run(settings: Settings) -> Result:
    model = box_model(settings.belief, settings.reliability, settings.strength)
    plan = Agent(model, depth=settings.depth).plan()
    return Result(
        values={
            "G": plan.G,
            "information_gain": plan.information_gain,
            "pragmatic_value": plan.pragmatic_value,
            "risk": plan.risk,
            "ambiguity": plan.ambiguity,
            "outcome_entropy": entropy(model.A[0] @ model.D[1], axis=0),
        },
        figures=[plot_wanting_and_learning(plan), plot_risk_and_ambiguity(plan)],
        labels=[
            Labels(
                "option",
                OPTIONS,
                of="G, information_gain, pragmatic_value, risk, ambiguity, outcome_entropy",
            )
        ],
    )
