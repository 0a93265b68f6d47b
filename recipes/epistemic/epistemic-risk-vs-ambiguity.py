"""Lost keys, a streetlight and a dark alley."""

import numpy as np

from cookbook import Agent, Model, PerAgent, Plan
from cookbook.engine.probability import Array, entropy
from cookbook.figures import Axis, Bars, Line, Plot, Rule, Series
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
    untraced,
)

PLACES = ["streetlight", "alley"]
PRIORS = np.linspace(0, 1, 51)  # beliefs that the keys are in the alley, for the second figure

recipe = Recipe(
    title="Under the streetlight",
    question="Two places promise the same sights. Why look where the light is better?",
    chapter=7,
    level="beginner",
    minutes=6,
    tags=["planning", "epistemic", "expected-free-energy"],
    family="efe",
    equations=["efe-matrix", "efe", "policy-posterior"],
    spec=[
        Dial("alley", "Reliability of sight in the alley", 0.6, 0.5, 1.0, quantity="likelihood"),
        Dial("prior", "Belief that the keys are there", 0.5, 0.0, 1.0, quantity="prior"),
        Dial("preference", "Preference for seeing a glint", 0.8, 0.0, 4.0, 0.1, "preference"),
        Fixed("lamp", "Reliability of sight under the light", 0.95),
        Fixed("gamma", "Precision of policies", 8),
    ],
    presets=[
        Preset("hunch", "Probably in the alley", {"prior": 0.8}),
        Preset("torch", "A good torch", {"alley": 0.99}),
        Preset("desperate", "Desperate, with a hunch", {"prior": 0.8, "preference": 3.0}),
        Preset("eager", "Desperate, with no idea", {"preference": 4.0}),
    ],
    prediction=Prediction(
        ask="The agent still has no idea where the keys are, but wants to see a glint five times "
        "as badly. What happens to its liking for the streetlight?",
        options=[
            "It grows",
            "It fades, as wanting crowds out curiosity",
            "It is exactly as it was",
        ],
        preset="eager",
        answer=lambda v: [2, 0, 1][int(np.sign(round(v.risk[1] - v.risk[0], 9)))],
        because="""
            It picks the light {{ choice[0]:.0% }} of the time, as before. The [[risk]] has risen to
            {{ risk[0]:.2f }}, but in both places alike, since each is as likely as not to glint. A
            [[preference]] steers only between options that promise different sights.
        """,
    ),
    claims=[
        Law(
            "Ambiguity is the entropy of the noise, whatever is believed or wanted.",
            lambda v, s: np.allclose(
                v.ambiguity, entropy([[s.lamp, 1 - s.lamp], [s.alley, 1 - s.alley]])
            ),
        ),
        Finding(
            "The two places have the same risk.", lambda v, s: np.isclose(*v.risk), fails_at="hunch"
        ),
        Finding(
            "The agent looks under the streetlight.", lambda v, s: v.G[0] < v.G[1], fails_at="torch"
        ),
    ],
    explain=Explanations(
        kid="""
            You dropped your keys, either under the street lamp or in the dark alley. In the alley
            everything glints a bit: bottle tops, puddles, a cat's eye. Glint or no glint, you'd
            come out just as puzzled as you went in.

            Under the lamp you can really see. If the keys are there, hooray. If they aren't, you
            know that they must be in the alley. Either way, one look has solved the mystery.
        """,
        real_world="""
            The old joke mocks the man who searches under the light, and researchers use it against
            studying whatever is easy to measure. Yet a doctor may rightly begin with a clean test
            for an unlikely illness before a murky one for the likely illness.

            The difference lies in whether the clear look bears on the question. Here it does,
            because ruling one place out rules the other in. The man in the joke already knows where
            he dropped his keys.
        """,
        equation=r"""
            [[risk|Risk]] compares the sights that the agent predicts with those it prefers. It
            predicts a glint with probability {{ glint[0]:.0% }} under the light and
            {{ glint[1]:.0% }} in the alley, for risks of {{ risk[0]:.2f }} and {{ risk[1]:.2f }}.

            [[ambiguity|Ambiguity]] is the entropy of a column of $\mathbf A$: how unsure you would
            be of the sight even if you knew where the keys lay. It adds {{ ambiguity[0]:.2f }} and
            {{ ambiguity[1]:.2f }}.
        """,
        derivation=r"""
            Where sight has reliability $r$ and the keys lie with probability $q$, a glint has
            probability $qr + (1 - q)(1 - r)$. At $q = 1/2$ this is $1/2$ for every $r$. Both places
            then predict the same outcomes, and so have the same risk under any preferences.

            Both columns of the likelihood are $(r, 1 - r)$ in some order, so the ambiguity is their
            entropy $h(r)$, and

            $$
            G_\text{alley} - G_\text{light} = \q{ambiguity}{h(r_\text{alley}) - h(r_\text{light})}
            $$

            At $q = 0$ or $1$ the predicted outcome has entropy $h(r)$ too. Risk contains minus that
            entropy, which cancels the ambiguity: with nothing to learn, noise costs nothing.
        """,
    ),
    things_to_try=[
        "Choose *Probably in the alley*. Why does the agent still look under the light first?",
        "Set the [[prior]] to 1 and the [[preference]] to 0. What is the light worth now?",
        (
            "With a [[prior]] of 0.8, find the [[preference]] that first "
            "sends the agent into the dark."
        ),
    ],
)


def street(settings: Settings) -> Model:
    """Two places to look. In each, a glint is a more or less reliable sign of the keys."""
    # glint[where it looks, where the keys are]
    glint = np.array([[settings.lamp, 1 - settings.lamp], [1 - settings.alley, settings.alley]])
    return Model(
        A=[[1 - glint, glint]],
        B=[np.eye(2)[:, None].repeat(2, axis=1), None],
        log_C=[[0, settings.preference]],
        D=[None, [1 - settings.prior, settings.prior]],
        states={"looking": PLACES, "keys": PLACES},
        outcomes={"sight": ["nothing", "glint"]},
        actions={"looking": PLACES},
    )


def try_every_prior(model: Model) -> Array:
    """G, `[prior, place]`, for an agent with each of the `PRIORS`."""
    with untraced():
        crowd = model.replace(D={"keys": PerAgent(np.stack([1 - PRIORS, PRIORS], axis=1))})
        return Agent(crowd).plan().G


def plot_costs(plan: Plan) -> Bars:
    return Bars(
        "The cost of each look",
        f"The agent picks the streetlight with probability {plan.posterior[0]:.1%}.",
        categories=PLACES,
        series=[
            Series("risk", plan.risk, "risk"),
            Series("ambiguity", plan.ambiguity, "ambiguity"),
        ],
        axis=Axis("expected free energy (nats)"),
        stacked=True,
    )


def plot_hunches(curves: Array, prior: float, G: Array) -> Plot:
    return Plot(
        "How strong a hunch does it take?",
        f"Lower is better. At your prior, G is {G[0]:.2f} for the light "
        f"and {G[1]:.2f} for the alley.",
        x=Axis("belief that the keys are in the alley", (0, 1), percent=True),
        y=Axis("expected free energy (nats)"),
        layers=[
            Line("streetlight", PRIORS, curves[:, 0], 1),
            Line("alley", PRIORS, curves[:, 1], 3),
            Rule("your prior", x=prior, colour="prior"),
        ],
    )


def run(settings: Settings) -> Result:
    model = street(settings)
    plan = Agent(model, gamma=settings.gamma).plan()
    curves = try_every_prior(model)
    return Result(
        values={
            "risk": plan.risk,
            "ambiguity": plan.ambiguity,
            "G": plan.G,
            "glint": model.A[0][1] @ model.D[1],
            "choice": plan.posterior,
        },
        figures=[plot_costs(plan), plot_hunches(curves, settings.prior, plan.G)],
        labels=[Labels("place", PLACES, of="risk, ambiguity, G, glint, choice")],
    )
