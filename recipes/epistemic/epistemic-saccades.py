"""An eye that sees one pixel at a time reads a digit."""

import numpy as np

from cookbook import Model
from cookbook.engine.probability import Array, entropy
from cookbook.figures import Grid, Heatmap, Line, Points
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
    untraced,
)
from cookbook.worlds import Scenario, World

FONT = """
### ..# ### ### #.# ### ### ### ### ###
#.# ..# ..# ..# #.# #.. #.. ..# #.# #.#
#.# ..# ### ### ### ### ### ..# ### ###
#.# ..# #.. ..# ..# ..# #.# ..# #.# ..#
### ..# ### ### ..# ### ### ..# ### ###
"""
INK = np.array(
    [[[x == "#" for x in part] for part in row.split()] for row in FONT.strip().split("\n")]
)
INK = INK.swapaxes(1, 2).reshape(15, 10)  # [pixel, digit]
CORNER = 2  # the top right pixel, which every digit shares

recipe = Recipe(
    title="Where the eye goes next",
    question="An eye sees one pixel at a time. Which should it look at to read a digit?",
    chapter=7,
    level="intermediate",
    minutes=7,
    tags=["planning", "epistemic", "neuroscience"],
    family="pomdp",
    equations=["information-gain", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("digit", "The digit on show", 5, 0, 9, 1, "truth"),
        Dial("blur", "Chance of misreading a pixel", 0.0, 0.0, 0.4, quantity="likelihood"),
        Switch("flicker", "The top right pixel flickers", False),
        Fixed("steps", "Most glances", 8),
    ],
    presets=[
        Preset("flicker", "A flickering pixel", {"flicker": True}),
        Preset("blurred", "Blurred vision", {"blur": 0.2}),
        Preset("eight", "Read an 8", {"digit": 8}),
    ],
    prediction=Prediction(
        ask="One pixel flickers at random, so that none is harder to "
        "predict. How often is it looked at?",
        options=["Never", "Now and then", "More than any other"],
        preset="flicker",
        answer=lambda v: int(v.share_at_corner > 0) + int(v.share_at_corner > 0.3),
        because="""
            Its outcome has the largest entropy that a pixel can have, but all of it is
            [[ambiguity]]: knowing the digit would not help to predict it. Its
            [[information_gain]] is {{ first_salience[2]:.2f }}.
        """,
    ),
    claims=[
        Law(
            "A pixel's salience is the fall in entropy that Bayes' rule "
            "gives, averaged over both sights.",
            lambda v, s: np.allclose(v.first_salience, v.expected_fall),
        ),
        Finding(
            "While in doubt, no reader looks at a pixel twice.",
            lambda v, s: v.share_returning == 0,
            fails_at="blurred",
        ),
        Finding(
            "Every reader is certain within five glances, a third of the pixels.",
            lambda v, s: v.most_glances <= 5,
            fails_at="blurred",
        ),
    ],
    explain=Explanations(
        kid="""
            A number is hidden behind fifteen little doors, like an advent calendar. How few can you
            open and still name it? Don't bother with the top right door: every number has ink
            there. Pick one where about half of the numbers have ink and half don't.

            Now some numbers are ruled out, and a different door is the best one to try. Your eyes
            play this game about three times a second, without telling you.
        """,
        real_world="""
            Only the centre of your gaze is sharp, so reading a face or a road takes a string of
            jumps, called saccades. People are slower to look back at a spot that they have just
            inspected, which is known as inhibition of return.

            Models of vision often add that as a rule, by marking visited places. This eye keeps no
            list of where it has been. A place that it has seen clearly has nothing more to tell it.
        """,
        equation=r"""
            The shading is salience: the [[information_gain]] of a glance at each pixel, under the
            present [[belief]] about the digit. There are no preferences, so the eye jumps to the
            most salient pixel, and the map is drawn afresh.

            Ten digits hold 2.30 nats, and one pixel can give at most 0.69. This reader takes
            {{ glances }} glances, and ends {{ confidence:.0% }} sure of the {{ digit }}.
        """,
        derivation=r"""
            Salience is the entropy of what a pixel may show, less the entropy that would remain if
            the digit $s$ were known:

            $$
            \q{information_gain}{I} = H[Q(o)] - \q{ambiguity}{\mathbb E_{Q(s)} H[P(o \mid s)]}
            $$

            With sharp sight the second term is 0. After a glance, every digit that disagrees with
            the pixel has probability 0. Those that are left all predict the same sight there, so
            the first term is 0 too, for good.

            With blur, the digits that disagree are only made less likely. The pixel keeps some
            salience, and a second look at it can be the best on offer.
        """,
    ),
    things_to_try=[
        "Play the first figure. Find a pixel that becomes more salient after a glance elsewhere.",
        "Which digits take the most glances? Look at the ones that they are nearly the same as.",
        "Add a little blur. Where does the eye go once it has a favourite digit?",
    ],
)


def eye_model(blur: float, flicker: bool) -> Model:
    """An eye that can jump to any pixel, and sees ink or a blank there."""
    ink = np.where(INK, 1 - blur, blur)
    if flicker:
        ink[CORNER] = 0.5
    pixels = [f"{row},{column}" for row in range(5) for column in range(3)]
    return Model(
        A=[[1 - ink, ink]],
        B=[np.eye(15)[:, None].repeat(15, axis=1), None],
        D=[np.eye(15)[CORNER], None],  # the eye starts where there is nothing to learn
        states={"gaze": pixels, "digit": list("0123456789")},
        outcomes={"pixel": ["blank", "ink"]},
        actions={"gaze": pixels},
    )


def glances_of_many(scenario: Scenario) -> Array:
    """`[reader, pixel]`: the glances made while in doubt, by 100 readers of random digits."""
    with untraced():
        many = scenario.replace(world=None, batch=100).run()
    in_doubt = entropy(many.marginals[1][:-1]) > 1e-9  # [glance, reader]
    return (np.eye(15, dtype=int)[many.actions[..., 0]] * in_doubt[..., None]).sum(axis=0)


def expected_fall(model: Model) -> Array:
    """For each pixel, the average fall in entropy that Bayes' rule gives at the first glance."""
    joint = model.A[0] / 10  # [sight, pixel, digit]
    return np.log(10) - (entropy(joint).sum(axis=0) - entropy(joint.sum(axis=-1), axis=0))


def plot_path(salience: Array, gaze: Array, digit: int) -> Grid:
    row, column = np.divmod(gaze, 3)
    ink_row, ink_column = np.divmod(np.flatnonzero(INK[:, digit]), 3)
    return Grid(
        "Salience, and the path of the eye",
        f"The eye takes {len(gaze)} glances. No pixel is more salient than the one that it picks.",
        walls=np.zeros((5, 3)),
        shade=salience.reshape(-1, 5, 3),
        label="nats",
        colour="information_gain",
        limits=(0, 0.7),
        layers=[
            Points("ink", ink_column, ink_row, "truth", size=20),
            Line("gaze", column, row, "observation", grow=True),
            Points("gaze", column[:, None], row[:, None], "observation", size=15),
        ],
        frames=[f"glance {n + 1}" for n in range(len(gaze))],
    )


def plot_beliefs(belief: Array, digit: int) -> Heatmap:
    return Heatmap(
        "Digits ruled out",
        f"Belief in the {digit} goes from 10% to {belief[-1, digit]:.0%}.",
        values=belief,
        label="belief",
        rows=[str(n) for n in range(len(belief))],
        columns=list("0123456789"),
        row_title="glances",
        column_title="digit",
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, digit = eye_model(settings.blur, settings.flicker), settings.digit
    world = World(model, start={"digit": digit})
    scenario = Scenario(model, world, steps=settings.steps, seed=int(rng.integers(2**31)))
    reading = scenario.run()

    # Keep the glances that were made while the digit was still in doubt.
    glances = int((entropy(reading.marginals[1][:-1]) > 1e-9).sum())
    gaze, belief = reading.actions[:glances, 0], reading.marginals[1][: glances + 1]
    salience = np.array([plan.information_gain for plan in reading.plans[:glances]])

    visits = glances_of_many(scenario)
    return Result(
        values={
            "glances": glances,
            "confidence": belief[-1, digit],
            "most_glances": visits.sum(axis=1).max(),
            "share_returning": np.mean(visits.max(axis=1) > 1),
            "share_at_corner": visits[:, CORNER].sum() / visits.sum(),
            "first_salience": salience[0],
            "expected_fall": expected_fall(model),
        },
        figures=[plot_path(salience, gaze, digit), plot_beliefs(belief, digit)],
        scenario=scenario,
        labels=[Labels("gaze", model.states.labels[0], of="first_salience, expected_fall")],
    )
