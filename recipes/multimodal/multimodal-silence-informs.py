"""Hearing nothing is an observation. Not listening is the lack of one."""

import numpy as np

from cookbook import Model, chain_of, filter_states
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Rule, Series
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)

recipe = Recipe(
    title="The owl that did not hoot",
    question="You listened and heard nothing. Is that any different from not having listened?",
    chapter=7,
    level="beginner",
    minutes=4,
    tags=["multimodal", "perception"],
    family="hmm",
    equations=["filtering", "bayes", "likelihood"],
    spec=[
        Dial("hoots", "Chance of a hoot each minute", 0.2, 0.0, 0.9, quantity="likelihood"),
        Dial("minutes", "Minutes that you wait", 15, 1, 40, step=1),
        Dial("plugged", "Of which, with ears covered", 5, 0, 40, step=1, quantity="observation"),
    ],
    presets=[
        Preset("deaf", "Ears covered throughout", {"minutes": 40, "plugged": 40}),
        Preset("shy", "A shy owl", {"hoots": 0.02}),
        Preset("noisy", "A noisy owl", {"hoots": 0.8}),
    ],
    prediction=Prediction(
        ask="A glimpse of feathers has made you 80% sure of an owl. You then sit for 40 minutes "
        "with your ears covered. A careless program logs each of them as silence. What chance "
        "does it give the owl?",
        options=["Under one in a thousand", "About one in a hundred", "About one in twenty"],
        preset="deaf",
        answer=lambda v: np.searchsorted([0.001, 0.025], v.if_miscoded),
        because="""
            It gives {{ if_miscoded:.2% }}, on no evidence at all, because each false minute
            multiplies the odds again. The right answer is still {{ owl:.0% }}: with covered ears
            you would have heard nothing either way.
        """,
    ),
    claims=[
        Law(
            "Minutes with covered ears leave the belief where it was.",
            lambda v, s: np.isclose(v.on_uncovering, v.after_glimpse),
        ),
        Law(
            "Each minute of silence multiplies the odds by the owl's chance of keeping quiet.",
            lambda v, s: np.isclose(v.log_odds_lost, -v.listened * np.log(1 - s.hoots)),
        ),
        Finding(
            "The silence outweighs the glimpse: there is probably no owl.",
            lambda v, s: v.owl < 0.5 - 1e-9,
            fails_at="shy",
        ),
    ],
    explain=Explanations(
        kid="""
            Is your baby sister awake? When she is, she squeals all the time. You stand outside her
            door for five whole minutes, and there is not a peep. She must be asleep. Nothing
            happened, and that was your clue!

            Now do it again wearing headphones, with the music up loud. Five minutes, and you don't
            hear a peep. Is she asleep? You have no idea. She could be singing opera in there.
            Hearing nothing only counts if you would have heard something.
        """,
        real_world="""
            Ecologists who survey ponds for newts keep two marks strictly apart: "searched, none
            found" and "not searched". Several empty searches are good evidence that a pond has no
            newts. A pond that nobody visited is evidence of nothing.

            Filling the blanks in a spreadsheet with zeros turns the second kind of mark into the
            first, and can make a species, a symptom or a side effect seem to vanish.
        """,
        equation=r"""
            Silence is an outcome, with its own row of $\mathbf A$: its [[likelihood]] is 1 if the
            barn is empty. If there is an owl, it is 1 less the chance of a hoot. A missing
            observation, written `None`, has no row. That sense is left out of the update.

            The glimpse takes the [[belief]] from 50% to {{ after_glimpse:.0% }}. After
            {{ listened }} min of real silence, it is {{ owl:.1% }}. Counting the covered minutes as
            silence too would give {{ if_miscoded:.1% }}.
        """,
        derivation=r"""
            If an owl hoots with probability $h$ each minute, then $n$ silent minutes have
            likelihood $(1 - h)^n$ with an owl and 1 without. So

            $$
            \q{posterior}{\text{odds after}} = \q{likelihood}{(1 - h)^n}
            \times \q{prior}{\text{odds before}}
            $$

            When you are not listening, some outcome still occurs, but you do not know which. Sum
            over them all:

            $$
            \sum_o P(o \mid s) = 1 \quad \text{for every } s
            $$

            A likelihood that is the same for every state changes nothing. This assumes that your
            reason for not listening has nothing to do with the owl. If you covered your ears
            because of the hooting, that is another matter.
        """,
    ),
    things_to_try=[
        "Choose *A shy owl*, uncover your ears and wait 40 minutes. Is that long enough?",
        "Set the chance of a hoot to 0. How does listening now differ from not listening?",
        "Find the first minute of silence after which an empty barn is the better bet.",
    ],
)


def barn_model(hoots: float) -> Model:
    """An owl or an empty barn, and two senses. An empty barn never hoots."""
    return Model(
        A=[[[0.8, 0.2], [0.2, 0.8]], [[hoots, 0], [1 - hoots, 1]]],
        states={"barn": ["owl", "empty"]},
        outcomes={"sight": ["feathers", "nothing"], "sound": ["hoot", "silence"]},
    )


def night_of(covered: int, listened: int) -> list[dict[str, str | None]]:
    """One glimpse at dusk. After that it is too dark to see, so sight is always missing."""
    unheard: dict[str, str | None] = {"sound": None}
    silence: dict[str, str | None] = {"sound": "silence"}
    return [{"sight": "feathers"}, *[unheard] * covered, *[silence] * listened]


def percent(chance: float) -> str:
    return "under 0.1%" if chance < 0.001 else f"{chance:.1%}"


def plot_waiting(owl: Array, miscoded: Array, covered: int) -> Plot:
    minutes = np.arange(len(owl))
    summary = f"Belief in the owl starts at {percent(owl[0])}, and ends at {percent(owl[-1])}."
    if covered:
        summary += f" Counting the covered minutes as silence gives {percent(miscoded[-1])}."
    return Plot(
        "Waiting in the dark",
        summary,
        x=Axis("minutes"),
        y=Axis("belief that there is an owl", (0, 1), percent=True),
        layers=[
            Line("your belief", minutes, owl, "belief", dots=True),
            Line("if missing counted as silence", minutes, miscoded, "error"),
            *([Rule("ears uncovered", x=covered)] if 0 < covered < minutes[-1] else []),
        ],
    )


def plot_likelihoods(sound: Array) -> Bars:
    return Bars(
        "What a minute can tell you",
        f"Silence has a likelihood of {sound[1, 0]:.0%} with an owl, and 100% without. "
        "A missing observation favours neither.",
        categories=["a hoot", "silence", "missing"],
        series=[
            Series("if there is an owl", [*sound[:, 0], 1], "likelihood"),
            Series("if the barn is empty", [*sound[:, 1], 1], "reference"),
        ],
        axis=Axis("likelihood", (0, 1), percent=True),
    )


def run(settings: Settings) -> Result:
    barn, covered = barn_model(settings.hoots), min(settings.plugged, settings.minutes)
    listened = settings.minutes - covered
    night = filter_states(chain_of(barn, night_of(covered, listened)))
    with untraced():  # the careless record, in which every minute counts as silence
        careless = filter_states(chain_of(barn, night_of(0, settings.minutes)))

    owl, miscoded = night.marginals[0][:, 0], careless.marginals[0][:, 0]
    log_odds = night.log_joint @ [1, -1]
    return Result(
        values={
            "owl": owl[-1],
            "after_glimpse": owl[0],
            "on_uncovering": owl[covered],
            "listened": listened,
            "log_odds_lost": log_odds[0] - log_odds[-1],
            "if_miscoded": miscoded[-1],
        },
        figures=[plot_waiting(owl, miscoded, covered), plot_likelihoods(barn.A[1])],
        labels=[Labels("barn", barn.states.labels[0], of="prior, posterior")],
    )
