"""What is predicted of the dials, what would count against it, and how a sweep decides each."""

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

from cookbook.labs.precision.intervals import Interval, difference
from cookbook.labs.precision.sweep import Cell

Estimates = Mapping[Cell, Mapping[str, Interval]]

# A difference smaller than this is too small to see in the maze.
NEGLIGIBLE = {"steps": 1.0, "arrived": 0.05, "hits": 0.02, "spread": 0.2, "flatness": 0.02}


class Verdict(IntEnum):
    """Ordered so that `min` is "and" and `max` is "or"."""

    FAILS = 0
    UNCLEAR = 1
    HOLDS = 2


def judge(gap: Interval, expected: str, negligible: float) -> Verdict:
    """Whether a difference is as expected: "more", "less", "same" or "different"."""
    _, low, high = gap
    small = -negligible < low and high < negligible
    large = low > negligible or high < -negligible
    holds, fails = {
        "more": (low > 0, high < negligible),
        "less": (high < 0, low > -negligible),
        "same": (small, large),
        "different": (large, small),
    }[expected]
    return Verdict.HOLDS if holds else Verdict.FAILS if fails else Verdict.UNCLEAR


class Comparison(NamedTuple):
    """That a measure in one cell is more than, less than, the same as or different from another."""

    measure: str
    cell: Cell
    expected: str
    against: Cell

    def gap(self, estimates: Estimates) -> Interval | None:
        if self.cell not in estimates or self.against not in estimates:
            return None
        return difference(estimates[self.cell][self.measure], estimates[self.against][self.measure])


class Claim(NamedTuple):
    """A prediction, or a condition that would count against the model."""

    kind: str
    text: str
    comparisons: list[Comparison]
    combine: Callable[[Iterable[Verdict]], Verdict] = min

    def report(self, estimates: Estimates) -> dict[str, Any]:
        """The verdict and the differences behind it, each None until its cells have begun."""
        gaps = [x.gap(estimates) for x in self.comparisons]
        verdicts = [
            judge(gap, x.expected, NEGLIGIBLE[x.measure])
            for x, gap in zip(self.comparisons, gaps, strict=True)
            if gap
        ]
        return {
            "kind": self.kind,
            "text": self.text,
            "verdict": self.combine(verdicts).name.lower() if all(gaps) else None,
            "evidence": [
                {
                    "measure": x.measure,
                    "cell": vars(x.cell.dials),
                    "against": vars(x.against.dials),
                    "gap": gap,
                }
                for x, gap in zip(self.comparisons, gaps, strict=True)
            ],
        }


_DOUBTS_SENSES, _TRUSTS_SENSES = Cell("senses", 0.2), Cell("senses", 2)
_DOUBTS_ACTIONS, _TRUSTS_ACTIONS = Cell("actions", 0.1), Cell("actions", 1)
_COLD, _WARM = Cell("temperature", 0.5), Cell("temperature", 2)
_BEHAVIOUR = "steps", "hits"

CLAIMS = {
    "walls": Claim(
        "prediction",
        "An agent that doubts its senses hits more walls.",
        [Comparison("hits", _DOUBTS_SENSES, "more", _TRUSTS_SENSES)],
    ),
    "slower": Claim(
        "prediction",
        "An agent that doubts its senses takes longer to find the goal.",
        [Comparison("steps", _DOUBTS_SENSES, "more", _TRUSTS_SENSES)],
    ),
    "flatter": Claim(
        "prediction",
        "With almost no trust in its actions, its plans score alike and its choice goes flat.",
        [
            Comparison("spread", _DOUBTS_ACTIONS, "less", _TRUSTS_ACTIONS),
            Comparison("flatness", _DOUBTS_ACTIONS, "more", _TRUSTS_ACTIONS),
        ],
    ),
    "dip": Claim(
        "prediction",
        "At some middling level, more trust in actions narrows the spread of G again.",
        [
            Comparison("spread", Cell("actions", higher), "less", Cell("actions", lower))
            for lower, higher in pairwise((0.2, 0.5, 1, 2))
        ],
        max,
    ),
    "shorter": Claim(
        "prediction",
        "If it trusts its senses, a lower temperature shortens its path.",
        [Comparison("steps", _COLD, "less", _WARM)],
    ),
    "senses idle": Claim(
        "disconfirmation",
        "Trust in the senses makes no visible difference to behaviour.",
        [Comparison(name, Cell("senses", 0.1), "same", _TRUSTS_SENSES) for name in _BEHAVIOUR],
    ),
    "doubt wins": Claim(
        "disconfirmation",
        "A decisive agent that doubts its senses beats an equally decisive one that trusts them.",
        [Comparison("steps", _DOUBTS_SENSES, "less", _TRUSTS_SENSES)],
    ),
    "resolve wins": Claim(
        "disconfirmation",
        "A decisive agent that doubts its senses beats one that trusts them but is less decisive.",
        [Comparison("steps", _DOUBTS_SENSES, "less", _WARM)],
    ),
    "actions matter": Claim(
        "disconfirmation",
        "Trust in actions visibly changes behaviour, although moves hardly ever slip.",
        [
            Comparison(name, Cell("actions", 0.2), "different", _TRUSTS_ACTIONS)
            for name in _BEHAVIOUR
        ],
        max,
    ),
}
