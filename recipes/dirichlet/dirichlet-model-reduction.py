"""Taste six fruits by day. By night, drop the flavours that were never there."""

import numpy as np

from cookbook import Agent, Model, PerAgent, dirichlet
from cookbook.engine.probability import Array, kl_divergence, normalise
from cookbook.engine.trace import emit
from cookbook.figures import Axis, Bars, Figure, Heatmap, Series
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
from cookbook.worlds import Run, Scenario, World

FRUITS = list("ABCDEF")
FLAVOURS = ["sweet", "sour", "bitter", "salty", "spicy", "bland"]
SPARSE = 0.6 * np.eye(6) + 0.4 * np.roll(np.eye(6), 2, axis=0)  # two flavours to a fruit
PRIOR = np.ones((6, 6))  # the full prior's counts, [flavour, fruit]

recipe = Recipe(
    title="Sleeping on it",
    question="Can a model get better without any new data?",
    chapter=7,
    level="advanced",
    minutes=8,
    tags=["learning", "model-comparison"],
    family="dirichlet",
    equations=[
        "dirichlet-reduction",
        "model-reduction",
        "dirichlet-a",
        "filtering",
        "vfe",
        "efe",
        "novelty",
        "policy-posterior",
    ],
    spec=[
        Dial("bites", "Bites of each fruit", 10, 1, 20, step=1, quantity="observation"),
        Dial("stray", "Bites with a random flavour", 0.0, 0.0, 1.0, step=0.05, quantity="truth"),
        Dial(
            "threshold",
            "Evidence needed to prune (nats)",
            0.0,
            0.0,
            2.0,
            step=0.1,
            quantity="evidence",
        ),
        Fixed("pruned", "Prior count of a pruned entry", 0.02),
        Fixed("tasters", "Tasters", 12),
    ],
    presets=[
        Preset("messy", "Any fruit, any flavour", {"stray": 0.6}),
        Preset("hasty", "One bite of each", {"bites": 1}),
        Preset("cautious", "Hard to convince", {"threshold": 2.0}),
    ],
    prediction=Prediction(
        ask="Let any fruit have any flavour now and then. The taster still prunes only where its "
        "evidence favours pruning. What happens to its predictions of future bites?",
        options=["They still improve", "They stay as they were", "They get worse"],
        preset="messy",
        answer=lambda v: 1 + np.sign(round(v.loss[1] - v.loss[0], 2)),
        because="""
            Their [[divergence]] from the truth goes from {{ loss[0]:.2f }} to {{ loss[1]:.2f }}
            nats. A rare flavour that has not turned up yet looks just like one that never will.
            Pruning is a bet that the world is simple, made on the very data that it is judged by.
        """,
    ),
    claims=[
        Law(
            "Reduction changes the evidence just as reliving the day with the new prior would.",
            lambda v, s: np.isclose(v.evidence_gained, v.evidence_by_replay),
        ),
        Finding(
            "Pruning more than halves the divergence of its predictions from the truth.",
            lambda v, s: v.loss[1] < v.loss[0] / 2,
            fails_at="messy",
        ),
        Finding(
            "Over 90% of the flavours that a fruit does not usually have are pruned.",
            lambda v, s: v.spurious_pruned > 0.9,
            fails_at="cautious",
        ),
        Finding(
            "Under 5% of the usual flavours are pruned by mistake.",
            lambda v, s: v.real_pruned < 0.05,
            fails_at="hasty",
        ),
    ],
    explain=Explanations(
        kid="""
            On a strange island you taste strange fruit. You are careful, so your notebook says
            things like: "The blue one is sweet or bitter. Or maybe salty, I suppose. Or spicy. You
            never know." It is a very long notebook.

            That night in your hammock you think, "Hang on. I ate ten blue ones, and not one was
            salty." You rub out all the maybes that never happened. You haven't eaten another bite,
            yet you wake up knowing the island better than when you lay down.
        """,
        real_world="""
            A child's brain grows far more connections than it keeps, and one theory of sleep holds
            that its job is to weaken those that the day did not justify. Model reduction has been
            offered as an account of that, and of insights that arrive with no new facts.

            Its everyday use is in brain imaging. One large model of the connections between regions
            is fitted once, and thousands of sparser ones are then scored from it in seconds.
        """,
        equation=r"""
            The full [[prior]] gives each flavour of each fruit a count of 1. For each of the 36
            entries in turn, a reduced prior lowers that count to {{ pruned }}, and B.41 gives the
            change in log [[evidence]], $\q{evidence}{R}$. Entries whose $\q{evidence}{R}$ is above
            {{ threshold:.1f }} are pruned together.

            That changes the log evidence by {{ evidence_gained:.1f }} nats on average. The
            [[divergence]] of the taster's predictions from the truth goes from {{ loss[0]:.2f }}
            nats to {{ loss[1]:.2f }}. Nothing was tasted in between.
        """,
        derivation=r"""
            Under prior counts $a$, bites that add up to the counts $n$ have the probability
            $\mathrm B(a + n) / \mathrm B(a)$, where $\mathrm B$ is the Dirichlet's normaliser. The
            same bites under $\tilde a$ have $\mathrm B(\tilde a + n) / \mathrm B(\tilde a)$. And
            $n$ need not be remembered, since it is the posterior counts less the prior's. So

            $$
            \q{evidence}{R} = \ln\frac{\mathrm B(\tilde a + n)}{\mathrm B(\tilde a)}
            - \ln\frac{\mathrm B(a + n)}{\mathrm B(a)}
            $$

            Take a flavour never met in $N$ bites, and remove it outright. Bite $t$, from 0, was
            predicted with a denominator of $6 + t$, and now has $5 + t$. The product telescopes to
            $\q{evidence}{R} = \ln\frac{5 + N}{5}$. The evidence for an absence grows only as the
            log of the time spent looking.
        """,
    ),
    things_to_try=[
        "Compare the two tables. Where does the pruned probability go?",
        "Ask for 1.5 nats of evidence, and work out from the derivation how many bites that takes."
        " Why does the taster, who leaves a little of each count, need one more?",
        "With one bite of each fruit, does a threshold of 0.5 save the taster from itself?",
    ],
)


def island(stray: float) -> Model:
    """The truth: the flavours of each fruit."""
    return Model(
        A=[(1 - stray) * SPARSE + stray / 6],
        B=[np.roll(np.eye(6), 1, axis=0)],  # the taster takes the fruits in turn
        D=[np.eye(6)[0]],
        states={"fruit": FRUITS},
        outcomes={"flavour": FLAVOURS},
    )


def worth_pruning(counts: Array, pruned: float, threshold: float) -> Array:
    """`[taster, flavour, fruit]`: whether lowering that prior count gains enough evidence."""
    # Each candidate lowers one flavour's count, in every fruit at once.
    candidates = np.where(np.eye(6)[:, :, None], pruned, PRIOR)  # [candidate, flavour, fruit]
    R = dirichlet.reduce_counts(counts[:, None], PRIOR, candidates, axis=-2).log_evidence_ratio
    return np.greater(R, threshold)


def evidence_by_replay(truth: Model, day: Run, reduced_prior: Array) -> float:
    """The slow way to the evidence gained: the same bites again, from the reduced prior."""
    with untraced():
        again = Agent(truth.replace(a=[PerAgent(reduced_prior)]))
        replay = [again.perceive(bite).free_energy for bite in day.observations]
    return (day.free_energy - replay).sum(axis=0).mean()


def table(title: str, summary: str, A: Array) -> Heatmap:
    return Heatmap(
        title,
        summary,
        values=A,
        label="chance of the flavour",
        rows=FLAVOURS,
        columns=FRUITS,
        column_title="fruit",
        colour="likelihood",
        limits=(0, 0.8),
    )


def plot_night(before: Array, after: Array, pruned: int, loss: Array) -> list[Figure]:
    return [
        table("After sleep", f"One taster prunes {pruned} of its 36 entries.", after),
        table("Before sleep", "By day, it kept some belief in every flavour.", before),
        Bars(
            "How far its predictions are from the truth",
            f"The average divergence is {loss[0]:.2f} nats before sleep, and {loss[1]:.2f} after.",
            categories=["before sleep", "after sleep"],
            series=[Series("divergence", loss, "divergence")],
            axis=Axis("nats a bite"),
        ),
    ]


def run(settings: Settings, rng: np.random.Generator) -> Result:
    # By day: taste, and count.
    truth, steps, seed = island(settings.stray), 6 * settings.bites - 1, int(rng.integers(2**31))
    scenario = Scenario(truth.replace(a=[PRIOR]), World(truth), steps=steps, seed=seed)
    day = scenario.replace(batch=settings.tasters).run()
    counts = day.agent.counts.a[0]  # [taster, flavour, fruit]

    # By night: prune, with no new data.
    prune = worth_pruning(counts, settings.pruned, settings.threshold)
    reduced_prior = np.where(prune, settings.pruned, PRIOR)
    reduced = dirichlet.reduce_counts(counts, PRIOR, reduced_prior, axis=-2)
    emit("dirichlet-reduction", R=reduced.log_evidence_ratio)

    before, after = normalise([counts, reduced.posterior], axis=-2)
    loss = kl_divergence(truth.A[0], [before, after], axis=-2).mean(axis=(1, 2))
    return Result(
        values={
            "loss": loss,
            "evidence_gained": reduced.log_evidence_ratio.sum(axis=-1).mean(),
            "evidence_by_replay": evidence_by_replay(truth, day, reduced_prior),
            "spurious_pruned": prune[:, SPARSE == 0].mean(),
            "real_pruned": prune[:, SPARSE > 0].mean(),
        },
        figures=plot_night(before[0], after[0], prune[0].sum(), loss),
        scenario=scenario,
        labels=[Labels("when", ["before sleep", "after sleep"], of="loss")],
    )
