"""A candidate model: how a subject learns from each trial, and chooses on the next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cookbook.engine import checks
from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.probability import Array, log_softmax

Values = Mapping[str, Array]


@dataclass(frozen=True)
class Parameter:
    """A free parameter. It is fitted on a scale without bounds, where its prior is N(mean, sd²).

    Attributes:
        name: Its name in results.
        meaning: A few words for the report.
        mean: The prior's mean, on the fitted scale.
        sd: The prior's standard deviation, on the fitted scale.
        scale: `log` keeps the value positive; `logit` keeps it between 0 and `upper`.
        upper: The largest value on the `logit` scale.
    """

    name: str
    meaning: str = ""
    mean: float = 0.0
    sd: float = 1.0
    scale: Literal["linear", "log", "logit"] = "linear"
    upper: float = 1.0

    def __post_init__(self) -> None:
        checks.one_of(f"the scale of {self.name}", self.scale, ("linear", "log", "logit"))
        checks.finite(f"the mean of {self.name}", self.mean)
        checks.positive(f"the sd of {self.name}", self.sd)
        checks.positive(f"the upper limit of {self.name}", self.upper)
        if self.upper != 1 and self.scale != "logit":
            raise ValueError(f"{self.name}: only the logit scale has an upper limit")

    def value(self, theta: Array) -> Array:
        """From the fitted scale to the parameter's own."""
        if self.scale == "logit":
            return self.upper * np.exp(-np.logaddexp(0, -np.nan_to_num(theta))) + 0 * theta
        return np.exp(theta) if self.scale == "log" else theta

    def theta(self, value: Array) -> Array:
        """The other way."""
        top = self.upper if self.scale == "logit" else np.inf
        bottom = -np.inf if self.scale == "linear" else 0
        if not ((value > bottom) & (value < top)).all():
            raise ValueError(f"{self.name} must lie between {bottom:g} and {top:g}, not at {value}")
        if self.scale == "logit":
            return np.log(value / (self.upper - value))
        return np.log(value) if self.scale == "log" else value

    @property
    def fitted_as(self) -> str:
        share = self.name if self.upper == 1 else f"{self.name} / {self.upper:g}"
        return self.name if self.scale == "linear" else f"{self.scale}({share})"


class Learner(NamedTuple):
    """A candidate at given values of its learning parameters. Each row is a subject.

    Attributes:
        initial: The state, `[row, ...]`, at the start of a block.
        learn: `(state, choice[row], outcome[row])` gives the next state. Either may be -1, for
            a missed choice or an outcome that was not shown.
        appraise: States `[row, trial, ...]` give named terms `[row, trial, option]`.
    """

    initial: Array
    learn: Callable[[Array, Array, Array], Array]
    appraise: Callable[[Array], dict[str, Array]]


class Moment(NamedTuple):
    """One trial of one subject, as a fitted candidate met it. A choice or outcome may be -1."""

    values: Values  # every parameter
    state: Array  # what it knew before the choice
    terms: Values  # what it weighed, for each option
    choice: int
    outcome: int
    choices: tuple[str, ...]
    outcomes: tuple[str, ...]

    def by_option(self, numbers: Array) -> dict[str, float]:
        """A number for each of the first options, under the option's name."""
        return dict(zip(self.choices, numbers.tolist(), strict=False))


class Candidate(ABC):
    """The one definition that both simulates choices and scores them.

    Attributes:
        name: Its name in commands and results.
        title: Its name in a sentence of the report.
        summary: One sentence on what it does.
        options: How many choices there are.
        learning: The parameters that `learner` reads.
        choosing: The parameters that `choose` reads. Changing these needs no new replay.
        equations: Ids of the equations that it uses.
    """

    name: str
    title: str
    summary: str = ""
    options: int
    learning: tuple[Parameter, ...] = ()
    choosing: tuple[Parameter, ...] = ()
    equations: tuple[str, ...] = ()

    @abstractmethod
    def learner(self, values: Values, starts: Array) -> Learner:
        """A learner that knows nothing yet. Each block of trials gets a new one.

        `values` holds each learning parameter by row, and `len(starts)` is the number of rows.
        """

    def choose(self, weights: Values, terms: Values) -> Array:
        """ln P(choice). By default a softmax, in which each weight scales the term of its name.

        The term `repetition` is always there: 1 for the option that was chosen last.
        """
        return log_softmax(weighted(weights, terms))

    def explain(self, moment: Moment) -> None:
        """Write to the trace how its own equations gave one trial's numbers. It need have none."""
        return

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.learning + self.choosing

    @property
    def prior(self) -> Gaussian:
        means, sds = [p.mean for p in self.parameters], [p.sd for p in self.parameters]
        return Gaussian(np.array(means, float), np.diag(np.array(sds, float) ** -2))


def weighted(weights: Values, terms: Values) -> Array:
    products = [weight * terms[name] for name, weight in weights.items()]
    return sum(products[1:], products[0]) if products else 0 * terms["repetition"]


def values_of(parameters: tuple[Parameter, ...], theta: Array) -> dict[str, Array]:
    """Name the entries of `theta[..., parameter]`, each on its own scale."""
    return {p.name: p.value(theta[..., i]) for i, p in enumerate(parameters)}
