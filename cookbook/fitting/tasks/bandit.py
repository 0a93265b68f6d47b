"""A bandit: each arm wins with its own unknown probability, until the block ends."""

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete import dirichlet
from cookbook.engine.probability import Array, expectation, normalise
from cookbook.engine.trace import emit
from cookbook.fitting.candidate import Learner, Moment, Parameter, Values
from cookbook.fitting.replay import World
from cookbook.fitting.tasks.active import INFORMATION, LOG_C, ActiveInference, named
from cookbook.fitting.tasks.rivals import rivals
from cookbook.fitting.tasks.task import Task, Worlds
from cookbook.fitting.trials import Trials, one_hot

MAX_ARMS = 100
FORGETTING = Parameter(
    "forgetting", "the share of its experience that fades on each trial", mean=-2, scale="logit"
)


def bandit(arms: int = 2) -> Task:
    """Arms that win or lose. Each block brings new ones, and every model starts afresh."""
    checks.whole_number("the number of a bandit's arms", arms, 2, MAX_ARMS)
    return Task(
        name="bandit",
        summary=f"The task was a bandit with {arms} arms that win or lose. Every model started "
        "afresh in each block; active inference did so from one count of each outcome an arm.",
        choices=tuple(str(arm + 1) for arm in range(arms)),
        outcomes=("loss", "win"),
        candidates=(Counter(arms, curious=True), Counter(arms, curious=False), *rivals(arms)),
        world=steady_arms(arms),
        wins=True,
    )


class Counter(ActiveInference):
    """The state is `counts[row, arm, outcome]`. Information gain is novelty: it is about an arm."""

    learning = (FORGETTING,)

    def __init__(self, arms: int, curious: bool) -> None:
        self.name, self.title = named(curious)
        self.options, self.curious = arms, curious
        self.summary = (
            "Counts each arm's wins and losses, slowly forgetting, and chooses by pragmatic value"
            f"{', the novelty of each arm' * curious} and a habit of repeating."
        )
        self.choosing += (INFORMATION,) * curious
        self.equations = ("dirichlet-a", "forgetting", "efe-novelty", "habits")
        self.equations += ("novelty",) * curious

    def learner(self, values: Values, starts: Array) -> Learner:
        forgetting = values["forgetting"][:, None, None]

        def learn(counts: Array, choice: Array, outcome: Array) -> Array:
            seen = self._seen(choice, outcome)
            return dirichlet.accumulate(dirichlet.forget(counts, 1.0, forgetting), seen)

        return Learner(np.ones((2, self.options, len(starts))).T, learn, self.appraise)

    def appraise(self, counts: Array) -> dict[str, Array]:
        terms = {"pragmatic_value": expectation(normalise(counts), LOG_C[:2])}
        if self.curious:
            terms["information_gain"] = dirichlet.novelty(counts, axis=-1)
        return terms

    def explain(self, moment: Moment) -> None:
        def named(counts: Array) -> dict[str, float]:
            cells = [f"{arm}: {outcome}" for arm in moment.choices for outcome in moment.outcomes]
            return dict(zip(cells, counts.ravel().tolist(), strict=True))

        if self.curious:
            emit("novelty", novelty=moment.by_option(moment.terms["information_gain"]))
        self.explain_choice(moment, "efe-novelty", "novelty")
        before, forgetting = moment.state, moment.values["forgetting"]
        faded = dirichlet.forget(before, 1.0, forgetting)
        emit("forgetting", forgetting=forgetting, before=named(before), counts=named(faded))
        seen = self._seen(np.array([moment.choice]), np.array([moment.outcome]))[0]
        after = dirichlet.accumulate(faded, seen)
        emit("dirichlet-a", before=named(faded), seen=named(seen), counts=named(after))

    def _seen(self, choice: Array, outcome: Array) -> Array:
        return one_hot(choice, self.options)[:, :, None] * one_hot(outcome, 2)[:, None, :]


def steady_arms(arms: int) -> Worlds:
    """Each arm's chance in each block is drawn from what that block's outcomes suggest, if any."""

    def world(design: Trials, rng: np.random.Generator) -> World:
        blocks = design.starts.cumsum().reshape(design.starts.shape) - 1
        counts, seen = np.ones((blocks.max() + 1, arms, 2)), design.outcomes >= 0
        np.add.at(counts, (blocks[seen], design.choices[seen], design.outcomes[seen]), 1)
        chances = rng.beta(counts[..., 1], counts[..., 0])
        return lambda t, choice: 1 * (rng.random(len(choice)) < chances[blocks[:, t], choice])

    return world
