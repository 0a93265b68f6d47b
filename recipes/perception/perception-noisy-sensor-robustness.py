"""Trust a sensor too much or too little, and pay for it in nats."""

import numpy as np

from cookbook import filter_states, hidden_markov, sense, temper, wander
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Labels,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)

TRUSTS = 2.0 ** np.linspace(-3, 3, 13)  # 1/4, 1 and 4 are at places 2, 6 and 10

recipe = Recipe(
    title="How far to trust a sensor",
    question="Your sensor is noisy, and you are unsure how noisy. Which mistake costs more?",
    chapter=7,
    level="intermediate",
    minutes=7,
    tags=["perception", "precision"],
    family="hmm",
    equations=["precision", "filtering", "surprise"],
    spec=[
        Dial("trust", "Trust, where 1 is right", 4.0, 0.125, 8.0, 0.005, "precision", log=True),
        Dial(
            "reliability", "Chance that a reading is right", 0.8, 0.5, 0.95, quantity="likelihood"
        ),
        Fixed("stickiness", "Chance that the state persists", 0.95),
        Fixed("length", "Readings in a run", 30),
        Fixed("runs", "Runs scored", 200),
    ],
    presets=[
        Preset("calibrated", "The right trust", {"trust": 1.0}),
        Preset("gullible", "Believe every reading", {"trust": 8.0}),
        Preset("sceptic", "Barely listen", {"trust": 0.125}),
        Preset("useless", "A useless sensor", {"reliability": 0.5}),
    ],
    prediction=Prediction(
        ask="You barely listen, and treat the 80% sensor as hardly better than a coin. How often "
        "is your best guess about the state right?",
        options=["Over 80%: more often than the sensor", "About 70%", "Hardly over 50%"],
        preset="sceptic",
        answer=lambda v: np.digitize(v.hit_rate, [0.8, 0.6]),
        because="""
            It is right {{ hit_rate:.0% }} of the time. Small nudges still add up in the right
            direction, and no single false reading can flip you. The fault is that you are only
            {{ confidence:.0% }} sure, which costs you {{ loss:.2f }} nats a step against
            {{ loss_if_right:.2f }}.
        """,
    ),
    claims=[
        Finding(
            "A quarter of the right trust scores worse, and so does four times it.",
            lambda v, s: min(v.loss_if_under, v.loss_if_over) > v.loss_if_right + 0.02,
            fails_at="useless",
        ),
        Finding(
            "Both also meet more surprise, which an agent can tell without knowing the truth.",
            lambda v, s: min(v.surprise_if_under, v.surprise_if_over) > v.surprise_if_right + 0.005,
            fails_at="useless",
        ),
        Finding(
            "You are overconfident: surer of your best guess than its record warrants.",
            lambda v, s: v.confidence > v.hit_rate + 0.08,
            fails_at="calibrated",
        ),
    ],
    explain=Explanations(
        kid="""
            Sam keeps watch for the ice-cream van, and he is right four times out of five. Three of
            his friends are listening.

            Ada believes every word. She races outside at each shout, and races back in at each
            "no, wait!" Ben never listens, and misses the van. Cleo thinks, "Once might be a
            mistake. Twice in a row, I'll get my shoes." Cleo gets the most ice cream for the least
            running, because she trusts Sam just as much as he deserves.
        """,
        real_world="""
            Among tall buildings, satellite signals bounce, and a phone's position is noisier than
            usual. A map that keeps its usual trust has you leaping between streets. One that trusts
            too little keeps you gliding straight on after you have turned.

            Computational psychiatry uses the same dial. Too much weight on the senses, relative to
            expectations, has been proposed as an account of sensory overload, and too little as an
            account of hallucination.
        """,
        equation=r"""
            The world makes its readings with $\mathbf A$. The agent interprets them with
            $\mathbf A^\zeta = \sigma(\q{precision}{\zeta} \ln \mathbf A)$, where the [[precision]]
            $\q{precision}{\zeta}$ is your trust. At {{ trust:.2f }}, it treats a sensor that is
            right {{ reliability:.0% }} of the time as if it were right {{ assumed:.1% }} of the
            time.

            The loss is $-\ln Q(\text{true state})$, averaged over steps: {{ loss:.2f }} nats for
            you, against {{ loss_if_right:.2f }} with the right trust. You are {{ confidence:.0% }}
            sure of your best guess, on average, and it is right {{ hit_rate:.0% }} of the time.
        """,
        derivation=r"""
            Given the readings so far, the true state is distributed as the exact posterior $P$. So
            the expected loss of any belief $Q$ is

            $$
            -\sum_s P(s) \ln Q(s) = \q{entropy}{H[P]} + \q{divergence}{D_{KL}[P \,\Vert\, Q]}
            $$

            The first part is beyond anyone's help. The second vanishes only if $Q = P$, which takes
            $\zeta = 1$. The same argument, applied to the next reading, shows that the right trust
            also minimises expected surprise.

            The two mistakes are not alike. As $\zeta \to 0$, $Q$ goes flat, and the loss rises to
            $\ln 2$ and stops. As $\zeta$ grows, each false reading adds $\zeta \ln\frac{r}{1 - r}$
            to the wrong side's log odds, for a sensor of reliability $r$, and the loss has no
            ceiling.
        """,
    ),
    things_to_try=[
        "Choose *Barely listen*. What does your belief do when the true state switches?",
        "Find the trust at which you do no better than with no sensor.",
        "Make the sensor 95% reliable. Is too much trust still the worse mistake?",
    ],
)


def noisy_switch(settings: Settings) -> tuple[Array, Array, Array]:
    """The world: A[reading, state], B[next, previous] and D. The agent knows B and D."""
    r, stay = settings.reliability, settings.stickiness
    A = np.array([[r, 1 - r], [1 - r, r]])
    B = np.array([[stay, 1 - stay], [1 - stay, stay]])
    return A, B, np.array([0.5, 0.5])


def cost_figure(trust: float, loss: Array, confidence: float, hit_rate: float) -> Plot:
    """`loss` has an entry for each of TRUSTS, and then yours."""
    return Plot(
        "The cost of misplaced trust",
        f"You lose {loss[-1]:.2f} nats a step; the right trust loses {loss[6]:.2f}. You are "
        f"{confidence:.0%} sure of your best guess, and it is right {hit_rate:.0%} of the time.",
        x=Axis("trust", (0.125, 8), log=True, ticks={0.25: "¼", 1: "1", 4: "4"}),
        y=Axis("nats a step"),
        layers=[
            Line("loss on the true state", TRUSTS, loss[:-1], "error"),
            Rule("no sensor", y=np.log(2)),
            Points("you", trust, loss[-1], "belief", size=13),
        ],
    )


def one_run_figure(truth: Array, readings: Array, yours: Array, calibrated: Array) -> Plot:
    steps = np.arange(1, len(truth) + 1)
    return Plot(
        "One run",
        f"The sensor is wrong on {(readings != truth).sum()} of its {len(truth)} readings. Your "
        f"belief moves by {100 * np.abs(np.diff(yours[:, 1])).mean():.1f} percentage points a "
        "step, on average.",
        x=Axis("step"),
        y=Axis("belief in state 1", (0, 1), percent=True),
        layers=[
            Line("you", steps, yours[:, 1], "belief"),
            Line("the right trust", steps, calibrated[:, 1], "precision"),
            Points("true state", steps, truth, "truth", size=5),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    A, B, D = noisy_switch(settings)
    truth = wander(D, B, settings.length, settings.runs, rng)
    readings = sense(A, truth, rng)

    # Every level of trust, with yours last, hears the very same readings.
    with untraced():
        assumed = np.array([temper(A, zeta, 0) for zeta in [*TRUSTS, settings.trust]])
        filtered = filter_states(hidden_markov(D, B, assumed[:, readings]))
    yours = filter_states(hidden_markov(D, B, assumed[-1, readings[0]])).marginals[0]

    beliefs, losses = filtered.marginals[0], filtered.loss(truth)  # each [trust, run, step, ...]
    loss, surprise = losses.mean(axis=(1, 2)), filtered.surprises.mean(axis=(1, 2))
    lean = np.round(np.log(2) - losses[-1], 9)  # above 0 where the best guess is right
    confidence, hit_rate = beliefs[-1].max(axis=-1).mean(), np.heaviside(lean, 0.5).mean()
    return Result(
        values={
            "assumed": assumed[-1, 0, 0],
            "loss": loss[-1],
            "confidence": confidence,
            "hit_rate": hit_rate,
            "loss_if_under": loss[2],
            "loss_if_right": loss[6],
            "loss_if_over": loss[10],
            "surprise_if_under": surprise[2],
            "surprise_if_right": surprise[6],
            "surprise_if_over": surprise[10],
        },
        figures=[
            cost_figure(settings.trust, loss, confidence, hit_rate),
            one_run_figure(truth[0], readings[0], yours, beliefs[6, 0]),
        ],
        labels=[Labels("state", [0, 1], of="prior, posterior")],
    )
