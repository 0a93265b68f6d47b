"""What every task has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cookbook.fitting.candidate import Candidate, Parameter
from cookbook.fitting.replay import World
from cookbook.fitting.trials import Trials

Worlds = Callable[[Trials, np.random.Generator], World]

# Active inference and its rivals get the same prior wherever a parameter does the same job.
REPETITION = Parameter("repetition", "the pull of the last choice; negative alternates")
HINT_BIAS = Parameter("hint_bias", "the standing appeal of the hint", mean=-3, sd=2)


@dataclass(frozen=True, kw_only=True)
class Task:
    """An experiment, and the models of how people do it.

    Attributes:
        name: Its name in results.
        summary: A sentence or two for a methods section.
        choices: A label for each choice.
        outcomes: A label for each outcome.
        candidates: The models to compare.
        world: Makes a world like the one in which the given trials were played. Without it,
            the task can be fitted, but not simulated.
        wins: Whether outcomes 0 and 1 are a loss and a win.
        hint: Whether the last choice asks for a hint, and outcomes 2 and 3 answer it.
        blocks_afresh: Whether every block starts the task afresh. If blocks may be mere rests,
            the reader asks about a table whose trial numbers run on through them.
    """

    name: str
    summary: str
    choices: tuple[str, ...]
    outcomes: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    world: Worlds | None = None
    wins: bool = False
    hint: bool = False
    blocks_afresh: bool = True

    def __post_init__(self) -> None:
        names = [candidate.name for candidate in self.candidates]
        for candidate in self.candidates:
            if names.count(candidate.name) > 1:
                raise ValueError(f"two candidates are called {candidate.name!r}")
            if candidate.options != len(self.choices):
                raise ValueError(
                    f"{candidate.name} has {candidate.options} options, "
                    f"but the task has {len(self.choices)}"
                )

    def candidate(self, name: str) -> Candidate:
        for candidate in self.candidates:
            if candidate.name == name:
                return candidate
        names = ", ".join(candidate.name for candidate in self.candidates)
        raise ValueError(f"this {self.name} task has no model {name!r}; it has {names}")

    def simulator(self) -> Worlds:
        if self.world is None:
            raise ValueError(f"the {self.name} task has no `world`, so it cannot be simulated")
        return self.world

    def only(self, names: Sequence[str]) -> Self:
        """The same task with just these candidates."""
        if not names:
            raise ValueError("name at least one model")
        return replace(self, candidates=tuple(map(self.candidate, names)))

    def adding(self, *candidates: Candidate) -> Self:
        """The same task with more candidates."""
        return replace(self, candidates=self.candidates + candidates)
