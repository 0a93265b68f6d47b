"""What a recipe module is written with. See the guide "Write a recipe"."""

from cookbook.engine.showing import Best, best, listed
from cookbook.engine.trace import untraced
from cookbook.recipe.dials import Choice, Dial, Fixed, Switch
from cookbook.recipe.header import Explanations, Finding, Law, Prediction, Preset, Recipe
from cookbook.recipe.result import Labels, Result, Settings, cook

__all__ = [
    "Best",
    "Choice",
    "Dial",
    "Explanations",
    "Finding",
    "Fixed",
    "Labels",
    "Law",
    "Prediction",
    "Preset",
    "Recipe",
    "Result",
    "Settings",
    "Switch",
    "best",
    "cook",
    "listed",
    "untraced",
]
