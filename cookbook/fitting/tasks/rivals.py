"""The models that active inference has to beat. They see all that the subject saw, hints too.

Outcome 0 is a loss and 1 a win. With a hint, the last choice asks for it, and outcome 2 + k names
option k as the better one.
"""

import numpy as np

from cookbook.engine.probability import Array
from cookbook.fitting.candidate import Candidate, Learner, Parameter, Values
from cookbook.fitting.tasks.task import HINT_BIAS, REPETITION
from cookbook.fitting.trials import NOTHING, look_up, one_hot


def rivals(options: int, hint: bool = False) -> tuple[Candidate, ...]:
    """`options` counts the hint."""
    learners = (RescorlaWagner(options, hint, sticky) for sticky in (True, False))
    return *learners, WinStayLoseShift(options, hint), Chance(options)


def hint_term(like: Array) -> Array:
    """1 for the last option, in the shape of another term."""
    term = np.zeros_like(like)
    term[..., -1] = 1
    return term


class Chance(Candidate):
    name, title = "chance", "chance"
    summary = "Picks every option equally often."

    def __init__(self, options: int) -> None:
        self.options = options

    def learner(self, values: Values, starts: Array) -> Learner:
        return Learner(
            np.zeros((len(starts), 1)), lambda state, choice, outcome: state, lambda _: {}
        )


class WinStayLoseShift(Candidate):
    name, title = "win-stay-lose-shift", "win-stay, lose-shift"

    def __init__(self, options: int, hint: bool = False) -> None:
        self.options, self.hint = options, hint
        self.summary = "Remembers one trial: tends to stay after a win and to shift after a loss."
        self.choosing = (
            Parameter("win_stay", "the pull of an option that has just won", mean=1, sd=2),
            Parameter("lose_shift", "the pull of the others after a loss", sd=2),
        )
        if hint:
            self.summary += " Follows a hint."
            follow = Parameter("follow_hint", "the pull of the option just hinted", mean=2, sd=2)
            self.choosing += (follow, HINT_BIAS)

    def learner(self, values: Values, starts: Array) -> Learner:
        def learn(last: Array, choice: Array, outcome: Array) -> Array:
            return np.where(choice == NOTHING, last.T, (choice, outcome)).T

        def appraise(last: Array) -> dict[str, Array]:
            chosen, outcome = one_hot(last[..., 0], self.options), last[..., 1:]
            hint = hint_term(chosen) * self.hint
            terms = {
                "win_stay": chosen * (outcome == 1),
                "lose_shift": (1 - chosen - hint) * (outcome == 0),
            }
            if self.hint:
                named = one_hot(np.maximum(outcome[..., 0] - 2, NOTHING), self.options)
                terms |= {"follow_hint": named, "hint_bias": hint}
            return terms

        return Learner(np.full((len(starts), 2), NOTHING), learn, appraise)


class RescorlaWagner(Candidate):
    """The state is each option's value, less the 0.5 at which it starts."""

    def __init__(self, options: int, hint: bool = False, sticky: bool = False) -> None:
        self.options, self.hint = options, hint
        self.name = "sticky-" * sticky + "rescorla-wagner"
        self.title = "sticky " * sticky + "Rescorla–Wagner"
        self.summary = "Moves the chosen option's value part of the way to each outcome."
        rate = Parameter("learning_rate", "how far one outcome moves a value", scale="logit")
        self.learning = (rate,)
        self.choosing = (
            Parameter("inverse_temperature", "how much value matters", mean=1.4, scale="log"),
        )
        if sticky:
            self.summary += " Tends to repeat its last choice."
            self.choosing += (REPETITION,)
        if hint:
            self.summary += " A hint raises one value and lowers the other."
            hint_rate = Parameter("hint_rate", "how far a hint moves both", mean=1, scale="logit")
            self.learning += (hint_rate,)
            self.choosing += (HINT_BIAS,)

    def learner(self, values: Values, starts: Array) -> Learner:
        rate = values["learning_rate"]
        rewards = np.array([-0.5, 0.5, 0, 0, 0])
        teaches = np.array([1.0, 1, 0, 0, 0])
        chosen = np.eye(self.options + 1, self.options)
        hinted = np.zeros((5, self.options))
        hinted[2:4, :2] = [[0.5, -0.5], [-0.5, 0.5]]

        def learn(value: Array, choice: Array, outcome: Array) -> Array:
            step = look_up(chosen, choice) * (rate * teaches.take(outcome))[:, None]
            value = value + step * (rewards.take(outcome)[:, None] - value)
            if self.hint:
                step = (values["hint_rate"] * (outcome >= 2))[:, None]
                value = value + step * (look_up(hinted, outcome) - value)
            return value

        def appraise(value: Array) -> dict[str, Array]:
            hint = {"hint_bias": hint_term(value)} if self.hint else {}
            return {"inverse_temperature": value} | hint

        return Learner(np.zeros((self.options, len(starts))).T, learn, appraise)
