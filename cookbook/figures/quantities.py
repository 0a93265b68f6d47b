"""The name and colour that each quantity keeps in prose, equations, dials and figures."""

from typing import NamedTuple


class Colour(NamedTuple):
    """For the light and the dark theme. As text, each has a contrast of 4.5:1 or more."""

    name: str
    light: str
    dark: str


class Quantity(NamedTuple):
    name: str
    colour: Colour


BLUE = Colour("blue", "#1d62c9", "#7db2ff")
ORANGE = Colour("orange", "#b4530a", "#ffab5e")
GREEN = Colour("green", "#19773c", "#63d08c")
RED = Colour("red", "#c42d3e", "#ff8b94")
PURPLE = Colour("purple", "#7a42c8", "#c3a1ff")
TEAL = Colour("teal", "#08737f", "#4fd0dc")
PINK = Colour("pink", "#b42b83", "#f992d0")
OLIVE = Colour("olive", "#776a00", "#d6c74e")
BROWN = Colour("brown", "#86563a", "#d4a88c")
SLATE = Colour("slate", "#5d6b82", "#a3b1c9")
INK = Colour("ink", "#1d2330", "#e8ebf2")
RULE = Colour("rule", "#dfe3ea", "#323a4a")  # grid lines and borders, never text
PAPER = Colour("paper", "#ffffff", "#181c25")

# Quantities that share a colour seldom share a figure.
QUANTITIES = {
    "prior": Quantity("prior", SLATE),
    "likelihood": Quantity("likelihood", ORANGE),
    "posterior": Quantity("posterior", BLUE),
    "belief": Quantity("belief", BLUE),
    "prediction": Quantity("prediction", TEAL),
    "observation": Quantity("observation", ORANGE),
    "truth": Quantity("true state", INK),
    "evidence": Quantity("evidence", GREEN),
    "surprise": Quantity("surprise", RED),
    "bayesian_surprise": Quantity("Bayesian surprise", PINK),
    "free_energy": Quantity("free energy", PURPLE),
    "complexity": Quantity("complexity", PINK),
    "accuracy": Quantity("accuracy", GREEN),
    "energy": Quantity("energy", BROWN),
    "entropy": Quantity("entropy", TEAL),
    "divergence": Quantity("divergence", OLIVE),
    "expected_free_energy": Quantity("expected free energy", PURPLE),
    "risk": Quantity("risk", RED),
    "ambiguity": Quantity("ambiguity", OLIVE),
    "information_gain": Quantity("information gain", TEAL),
    "pragmatic_value": Quantity("pragmatic value", GREEN),
    "novelty": Quantity("novelty", PINK),
    "preference": Quantity("preference", GREEN),
    "policy": Quantity("policy", BROWN),
    "action": Quantity("action", BROWN),
    "precision": Quantity("precision", OLIVE),
    "error": Quantity("prediction error", RED),
    "reference": Quantity("reference", SLATE),
}

# For series that are things to compare (urns, agents, models), in order.
SERIES = (BLUE, ORANGE, GREEN, PURPLE, RED, TEAL, PINK, OLIVE, BROWN, SLATE)
COLOURS = (*SERIES, INK, RULE, PAPER)


def colour_of(choice: str | int) -> Colour:
    """The colour of a quantity, by its key, or of the series with that number."""
    if not isinstance(choice, str):
        return SERIES[choice % len(SERIES)]
    if choice not in QUANTITIES:
        raise ValueError(f"{choice!r} is not a quantity; choose from {', '.join(QUANTITIES)}")
    return QUANTITIES[choice].colour
