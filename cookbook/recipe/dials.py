"""The settings that a recipe's `run` receives. A reader's value may be text, as from a link."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

MAX_SEED = 2**32 - 1


def _refusal(dial: "Dial | Choice | Switch", value: Any) -> ValueError:
    return ValueError(f"{dial.name} must be {dial.allowed}, not {value!r}")


class Dial(NamedTuple):
    """A slider. It gives whole numbers if `default` and `step` are both ints.

    A `log` dial moves by ratios, and has no use for a step unless it is whole.
    """

    name: str
    label: str
    default: float
    low: float
    high: float
    step: float = 0.01
    quantity: str = ""
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.default, int) and isinstance(self.step, int)

    @property
    def allowed(self) -> str:
        return f"a {'whole ' * self.whole}number from {self.low:.12g} to {self.high:.12g}"

    def accept(self, value: Any) -> float:
        """The value as a number, or a ValueError that names the range."""
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            raise _refusal(self, value) from None
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            raise _refusal(self, value)
        return int(number) if self.whole else number


class Choice(NamedTuple):
    """One of a few named options."""

    name: str
    label: str
    default: str
    options: Sequence[str]
    quantity: str = ""

    @property
    def allowed(self) -> str:
        return f"one of {', '.join(map(repr, self.options))}"

    def accept(self, value: Any) -> str:
        if value not in self.options:
            raise _refusal(self, value)
        return value


class Switch(NamedTuple):
    """On or off."""

    name: str
    label: str
    default: bool
    quantity: str = ""

    @property
    def allowed(self) -> str:
        return "true or false"

    def accept(self, value: Any) -> bool:
        if str(value).lower() not in ("true", "false"):
            raise _refusal(self, value)
        return str(value).lower() == "true"


class Fixed(NamedTuple):
    """A setting that the card shows, and that only editing the code changes."""

    name: str
    label: str
    value: Any


Control = Dial | Choice | Switch
SEED = Dial("seed", "Seed", 0, 0, MAX_SEED, 1)


def resolve(controls: Sequence[Control], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every dial's value: the given one, checked, or else its default."""
    names = [control.name for control in controls]
    for name in given:
        if name not in names:
            known = f"the dials are {', '.join(names)}" if names else "this recipe has none"
            raise ValueError(f"there is no dial called {name!r}; {known}")
    return {c.name: c.accept(given.get(c.name, c.default)) for c in controls}
