"""Hearing nothing is an observation. Not listening is the lack of one."""

import numpy as np

from cookbook import Model
from cookbook.engine.discrete.chain import chain_of
from cookbook.engine.discrete.sequences import filter_states
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Bars, Line, Plot, Rule, Series
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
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
            barn is empty, and less if there is an owl. A missing observation, written `None`, has
            no row. That sense is left out of the update.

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


def run(settings: Settings) -> Result:
    barn = Model(
        A=[[[0.8, 0.2], [0.2, 0.8]], [[settings.hoots, 0], [1 - settings.hoots, 1]]],
        states={"barn": ["owl", "empty"]},
        outcomes={"sight": ["feathers", "nothing"], "sound": ["hoot", "silence"]},
    )
    covered = min(settings.plugged, settings.minutes)
    listened = settings.minutes - covered

    # One glimpse at dusk. After that it is too dark to see, so sight is always missing.
    glimpse, unheard, silence = {"sight": "feathers"}, {"sound": None}, {"sound": "silence"}
    night = filter_states(chain_of(barn, [glimpse, *[unheard] * covered, *[silence] * listened]))
    with untraced():
        miscoded = filter_states(chain_of(barn, [glimpse, *[silence] * settings.minutes]))

    owl, wrongly = night.marginals[0][:, 0], miscoded.marginals[0][:, 0]
    log_odds, minutes = night.log_joint @ [1, -1], np.arange(settings.minutes + 1)
    return Result(
        values={
            "owl": owl[-1],
            "after_glimpse": owl[0],
            "on_uncovering": owl[covered],
            "listened": listened,
            "log_odds_lost": log_odds[0] - log_odds[-1],
            "if_miscoded": wrongly[-1],
        },
        figures=[
            Plot(
                "Waiting in the dark",
                f"Belief in the owl holds at {owl[0]:.0%} while your ears are covered, "
                f"and ends at {owl[-1]:.0%}.",
                x=Axis("minutes"),
                y=Axis("belief that there is an owl", (0, 1), percent=True),
                layers=[
                    Line("your belief", minutes, owl, "belief", dots=True),
                    Line("if missing counted as silence", minutes, wrongly, "error"),
                    Rule("ears uncovered", x=covered),
                ],
            ),
            Bars(
                "What a minute can tell you",
                f"Silence is {1 - settings.hoots:.0%} as likely with an owl as without; "
                "a missing observation favours neither.",
                categories=["a hoot", "silence", "missing"],
                series=[
                    Series("if there is an owl", [*barn.A[1][:, 0], 1], "likelihood"),
                    Series("if the barn is empty", [*barn.A[1][:, 1], 1], "reference"),
                ],
                axis=Axis("likelihood", (0, 1), percent=True),
            ),
        ],
    )
