"""Tracking with two senses that run at different speeds."""

import numpy as np

from cookbook import filter_states, hidden_markov, sense, wander
from cookbook.engine.probability import Array, entropy, softmax
from cookbook.figures import Axis, Heatmap, Line, Plot
from cookbook.recipe import (
    Choice,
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

PLACES = np.arange(25)
USING = ["both", "ear only", "torch only"]

recipe = Recipe(
    title="A fast sense and a sharp one",
    question="One sense is quick but vague, another exact but slow. What do they gain together?",
    chapter=7,
    level="intermediate",
    minutes=6,
    tags=["multimodal", "perception"],
    family="hmm",
    equations=["filtering", "state-prior", "entropy"],
    spec=[
        Dial("period", "Steps between torch flashes", 6, 1, 20, step=1, quantity="observation"),
        Dial("ear_blur", "Blur of the ear, in places", 3.0, 0.5, 8.0, 0.5, quantity="likelihood"),
        Dial("wandering", "How far the mouse wanders", 1.0, 0.2, 3.0, step=0.1, quantity="prior"),
        Choice("using", "Senses in the first figure", "both", USING),
        Fixed("length", "Steps in a run", 36),
        Fixed("runs", "Runs scored", 80),
    ],
    presets=[
        Preset("steady", "The torch stays on", {"period": 1}),
        Preset("sleepy", "A sleepy mouse", {"wandering": 0.3}),
        Preset("frantic", "A frantic mouse", {"wandering": 3.0}),
    ],
    prediction=Prediction(
        ask="The mouse grows sleepy, and hardly moves. Which sense could you now do without?",
        options=["The ear", "The torch", "Neither"],
        preset="sleepy",
        answer=lambda v: 0 if v.ear_adds < 0.05 else 1 if v.torch_adds < 0.05 else 2,
        because="""
            A sighting now stays good until the next, so the ear adds only {{ ear_adds:.2f }} nats a
            step, while the torch adds {{ torch_adds:.2f }}. What a slow sense is worth depends on
            how fast the world makes its news stale.
        """,
    ),
    claims=[
        Finding(
            "Both senses together track better than either alone, by over 0.05 nats a step.",
            lambda v, s: min(v.ear_adds, v.torch_adds) > 0.05,
            fails_at="steady",
        ),
        Finding(
            "Alone, the torch is the better sense at a flash, and the ear just before the next.",
            lambda v, s: (
                v.doubt_at_flash[2] < v.doubt_at_flash[1]
                and v.doubt_before_flash[1] < v.doubt_before_flash[2]
            ),
            fails_at="sleepy",
        ),
    ],
    explain=Explanations(
        kid="""
            A mouse is loose in a dark corridor. You can always hear it scrabbling, but only roughly
            where. You also have a wind-up torch that gives one bright flash, and then needs winding
            again.

            Flash! There it is, by the boots. Then it's dark, and with every second the mouse could
            be further from the boots. But which way? Scrabble, scrabble: leftish. So you creep
            left. Flash! Nearly right. The torch tells you exactly where it was, and your ears keep
            you from losing it while you wind.
        """,
        real_world="""
            A ship's navigator once fixed her position from the stars at dusk and dawn, and kept a
            rough track in between from the compass and the log. A drone does the same with a
            satellite fix a few times a second, and motion sensors hundreds of times a second.

            Nobody has to write a rule for switching between the two. The filter leans on the rough
            sense more as the last good fix grows old.
        """,
        equation=r"""
            Each step predicts with $\mathbf B$, which spreads the [[belief]], and then multiplies
            by a [[likelihood]] for each sense that reported:

            $$
            \q{belief}{\mathbf s_\tau} \propto \q{prior}{\mathbf B \mathbf s_{\tau-1}}
            \circ \q{likelihood}{\mathbf A_{\text{ear}}^\top o_\tau^{\text{ear}}}
            \circ \q{likelihood}{\mathbf A_{\text{torch}}^\top o_\tau^{\text{torch}}}
            $$

            Between flashes, the last factor is left out. The loss, $-\ln Q(\text{true place})$,
            averages {{ loss[1]:.2f }} nats with the ear, {{ loss[2]:.2f }} with the torch and
            {{ loss[0]:.2f }} with both.
        """,
        derivation=r"""
            Treat the belief as a Gaussian of variance $v$. Wandering adds a variance $q$ at each
            step, and a reading of variance $r$ adds its precision:

            $$
            v \leftarrow \Big(\frac{1}{v + q} + \frac{1}{r}\Big)^{-1}
            $$

            With the torch alone, $v$ drops to nearly 0 at a flash and then climbs as $kq$ after $k$
            dark steps: a sawtooth. With the ear alone, it settles where the update changes nothing,
            at $v^* = \tfrac12\big(\sqrt{q^2 + 4qr} - q\big)$.

            With both, $v$ starts from nearly 0 and climbs towards $v^*$, more slowly than $kq$, so
            it stays under both curves. Each sense earns its keep when the time between flashes is
            near $v^*/q$, where the two curves cross.
        """,
    ),
    things_to_try=[
        "Show the torch alone in the first figure. What does the belief do between flashes?",
        "Choose *A frantic mouse*. For how many steps is a flash still of any use?",
        "Sharpen the ear until the torch adds almost nothing.",
    ],
)


def blur(sd: float) -> Array:
    """A matrix whose column j is a bump around place j."""
    return softmax(-(((PLACES[:, None] - PLACES) / sd) ** 2) / 2, axis=0)


def corridor(wandering: float) -> tuple[Array, Array]:
    """D and B: the mouse starts near the middle, and wanders from there."""
    return blur(3)[:, 12], blur(wandering)


def listen_and_look(mouse: Array, ear_blur: float, lit: Array, rng: np.random.Generator) -> Array:
    """Likelihoods, `[senses used, run, step, place]`. In the dark, the torch's is flat."""
    ear, torch = blur(ear_blur), blur(0.3)
    heard = ear[sense(ear, mouse, rng)]
    seen = np.where(lit[:, None], torch[sense(torch, mouse, rng)], 1.0)
    return np.array([heard * seen, heard, seen])


def plot_tracking(belief: Array, mouse: Array, using: str) -> Heatmap:
    steps = np.arange(len(mouse))
    return Heatmap(
        f"One mouse, tracked with {using}",
        f"The belief gives the mouse's true place {belief[steps, mouse].mean():.0%}, on average.",
        values=belief.T,
        label="belief",
        rows=[str(place) for place in PLACES],
        columns=[str(step) for step in steps],
        row_title="place",
        column_title="step",
        limits=(0, 0.5),
        layers=[Line("mouse", steps, mouse, "truth")],
    )


def plot_doubt(doubt: Array) -> Plot:
    return Plot(
        "Doubt, between flashes",
        f"Entropy averages {doubt[0].mean():.2f} nats with both senses, "
        f"{doubt[1].mean():.2f} with the ear and {doubt[2].mean():.2f} with the torch.",
        x=Axis("step"),
        y=Axis("entropy of the belief, nats", (0, 3.3)),
        layers=[
            Line(name, range(len(path)), path, colour)
            for name, path, colour in zip(USING, doubt, (0, 2, 1), strict=True)
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    D, B = corridor(settings.wandering)
    mouse = wander(D, B, settings.length, settings.runs, rng)  # [run, step]
    lit = np.arange(settings.length) % settings.period == 0
    likelihoods = listen_and_look(mouse, settings.ear_blur, lit, rng)

    # Track one mouse with the senses that you chose, and then every mouse in all three ways.
    shown = filter_states(hidden_markov(D, B, likelihoods[USING.index(settings.using), 0]))
    with untraced():
        filtered = filter_states(hidden_markov(D, B, likelihoods))

    loss = filtered.loss(mouse).mean(axis=(1, 2))
    doubt = entropy(filtered.marginals[0]).mean(axis=1)  # [senses used, step]
    last_flash = np.flatnonzero(lit)[-1]
    return Result(
        values={
            "loss": loss,
            "ear_adds": loss[2] - loss[0],
            "torch_adds": loss[1] - loss[0],
            "doubt_at_flash": doubt[:, last_flash],
            "doubt_before_flash": doubt[:, last_flash - 1],
        },
        figures=[plot_tracking(shown.marginals[0], mouse[0], settings.using), plot_doubt(doubt)],
        labels=[
            Labels("using", USING, of="loss, doubt_at_flash, doubt_before_flash"),
            Labels("place", PLACES, of="prior, posterior"),
        ],
    )
