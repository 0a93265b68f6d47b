"""The variants of perception, planning and learning that an `Agent` can be given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete._joint import Blocks
from cookbook.engine.plain import fields, plain


def _switch(name: str, value: Any) -> None:
    if value not in (True, False):
        raise ValueError(f"{name} must be true or false, not {value!r}")


def _check_rates(name: str, given: Any, most: float) -> None:
    if isinstance(given, Mapping):
        for part in given.values():
            _check_rates(name, part, most)
    else:
        checks.parameter(name, given, 0, most)


class _Checked:
    """Refuses a misspelt keyword with a ValueError, as `Agent` does."""

    def __new__(cls, *_: Any, **given: Any) -> Self:
        known = vars(cls)["__dataclass_fields__"]
        checks.no_unknown_options(cls, {name: given[name] for name in given if name not in known})
        return super().__new__(cls)


@dataclass(frozen=True)
class MeanField(_Checked):
    """Keep a separate belief about each factor, even where the joint would fit.

    Attributes:
        floor: The least likelihood inside a logarithm, for a sense that couples factors. Without
            it, one zero in A would rule out every state that it touches.
        above: Split only the linked groups of factors that have more joint states than this.
    """

    floor: float = 1e-16
    above: int = 0

    def __post_init__(self) -> None:
        checks.number("floor", self.floor, 1e-300, 0.5)
        checks.whole_number("above", self.above, 0)


@dataclass(frozen=True)
class Sophisticated(_Checked):
    """Plan by recursion over future observations, so that later moves depend on what is seen.

    Attributes:
        prune_moves: Drop a move whose probability, judged on its own step, is below this.
        prune_outcomes: Drop an outcome whose probability is below this. The likeliest move and
            outcome are always kept.
        backup: Whether the agent expects its later moves to follow their `"softmax"`, or to be
            the best (`"min"`).
    """

    prune_moves: float = 0.0
    prune_outcomes: float = 0.0
    backup: str = "softmax"

    def __post_init__(self) -> None:
        checks.number("prune_moves", self.prune_moves, 0, 1)
        checks.number("prune_outcomes", self.prune_outcomes, 0, 1)
        checks.one_of("backup", self.backup, ("softmax", "min"))


@dataclass(frozen=True)
class WholeTrial(_Checked):
    """Let policies span the whole trial, so that what has been observed is evidence on them (4.14).

    Attributes:
        infer_precision: Infer γ at each step (B.20). The agent's `gamma` is then its prior mean.
    """

    infer_precision: bool = False

    def __post_init__(self) -> None:
        _switch("infer_precision", self.infer_precision)


@dataclass(frozen=True)
class Learning(_Checked):
    """How an agent updates the counts in its model.

    `rate` and `forgetting` are each a number, or one for each agent. To set them more finely, give
    a mapping from an array's letter, then from a modality or factor, then from an outcome or state:
    `{"b": 0.5, "a": {"reward": {"win": 1, "loss": 0.2}}}`. It may stop at any depth, and whatever
    it leaves out keeps the default. An outcome's own rates apply to its row of the counts.

    Attributes:
        rate: The count that one observation adds.
        forgetting: The share of what has been learned that fades before each update, from 0 to 1.
        expected_log: Perceive with E[ln A], as in 7.10, in place of the log of the mean of A.
    """

    rate: Any = 1.0
    forgetting: Any = 0.0
    expected_log: bool = False

    def __post_init__(self) -> None:
        _check_rates("the learning rate", self.rate, np.inf)
        _check_rates("forgetting", self.forgetting, 1)
        _switch("expected_log", self.expected_log)


# What an agent did by default when files of version 1 were first written. They name no inference.
STORED_DEFAULT = MeanField(above=16_384)

Option = MeanField | Sophisticated | WholeTrial | Learning
KINDS: dict[str, type[Option]] = {
    "mean-field": MeanField,
    "sophisticated": Sophisticated,
    "whole-trial": WholeTrial,
    "dirichlet": Learning,
}


def left_open(
    states: Sequence[int], links: Sequence[Sequence[int]], settings: Mapping[str, Any]
) -> bool:
    """Whether a file with these sizes, links and settings is read as `STORED_DEFAULT`."""
    unsaid = settings.get("inference", "auto") == "auto"
    return unsaid and not Blocks(states, links, STORED_DEFAULT.above).exact


def settings_to_dict(settings: Mapping[str, Any]) -> dict[str, Any]:
    """An agent's keyword arguments as strict JSON data. An option is `{"kind": ..., ...}`."""
    kinds = {option: kind for kind, option in KINDS.items()}

    def encode(value: Any) -> Any:
        if isinstance(value, checks.PerAgent):
            return value.values
        if isinstance(value, Option):
            value = {"kind": kinds[type(value)], **vars(value)}
        return {k: encode(v) for k, v in value.items()} if isinstance(value, Mapping) else value

    return plain(encode(settings))


def settings_from_dict(data: Any) -> dict[str, Any]:
    """The keyword arguments that `settings_to_dict` described."""
    settings = fields(data, "the agent's settings", (), data)
    for name in ("inference", "planner", "learning"):
        if isinstance(value := settings.get(name), Mapping):
            option = KINDS[checks.one_of(f"the kind of {name}", value.get("kind"), [*KINDS])]
            settings[name] = option(**{key: value[key] for key in value if key != "kind"})
    return settings
