"""A recipe's header: everything about it but the computation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from cookbook.recipe.dials import Control, Fixed

Level = Literal["beginner", "intermediate", "advanced"]
Family = Literal["bayesian", "vfe", "efe", "hmm", "pomdp", "dirichlet", "continuous", "hybrid"]


class Explanations(NamedTuple):
    """The same idea for four readers, in Markdown. A card shows those that are written."""

    kid: str = ""
    real_world: str = ""
    equation: str = ""
    derivation: str = ""


class Preset(NamedTuple):
    """Dial values worth a button. Dials that it leaves out take their defaults."""

    name: str
    label: str
    dials: Mapping[str, Any]


class Prediction(NamedTuple):
    """A question about a preset that the reader has not yet seen.

    `answer` takes the values of that preset's run and gives the place of the right option, and the
    numbers in `because` come from the same run.
    """

    ask: str
    options: Sequence[str]
    preset: str
    answer: Callable[[Any], Any]
    because: str


class Law(NamedTuple):
    """A sentence that is true at every setting. `holds` takes the values and the settings."""

    text: str
    holds: Callable[[Any, Any], Any]


class Finding(NamedTuple):
    """A sentence that is true at the defaults, and false at the preset `fails_at`."""

    text: str
    holds: Callable[[Any, Any], Any]
    fails_at: str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The header. A draft needs only a `title`, and its card leaves out what is not yet written.

    `tolerance` is how far its values may differ between page and terminal.
    """

    title: str
    question: str = ""
    chapter: int | None = None
    level: Level | None = None
    minutes: int | None = None
    tags: Sequence[str] = ()
    family: Family | None = None
    equations: Sequence[str] = ()
    spec: Sequence[Control | Fixed] = ()
    presets: Sequence[Preset] = ()
    prediction: Prediction | None = None
    claims: Sequence[Law | Finding] = ()
    explain: Explanations = Explanations()  # noqa: RUF009 (a tuple cannot be changed)
    things_to_try: Sequence[str] = ()
    tolerance: float = 1e-9

    @property
    def dials(self) -> list[Control]:
        """The settings that a reader can move."""
        return [setting for setting in self.spec if not isinstance(setting, Fixed)]

    @property
    def live_prose(self) -> list[str]:
        """The texts whose numbers follow the dials."""
        return [*self.explain, *self.things_to_try]

    def preset(self, name: str) -> Preset:
        for preset in self.presets:
            if preset.name == name:
                return preset
        names = ", ".join(preset.name for preset in self.presets)
        known = f"the presets are {names}" if names else "this recipe has none"
        raise ValueError(f"there is no preset called {name!r}; {known}")
