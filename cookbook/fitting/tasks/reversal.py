"""Reversal learning: one of two options is the better, and now and then they swap."""

import numpy as np

from cookbook.engine.discrete import efe, perception
from cookbook.engine.probability import Array, entropy, log
from cookbook.engine.trace import emit
from cookbook.fitting.candidate import Learner, Moment, Parameter, Values
from cookbook.fitting.replay import World, draw
from cookbook.fitting.tasks.active import INFORMATION, LOG_C, ActiveInference, named
from cookbook.fitting.tasks.rivals import hint_term, rivals
from cookbook.fitting.tasks.task import HINT_BIAS, Task
from cookbook.fitting.trials import Trials, look_up

RELIABILITY = 0.8
HAZARD = Parameter(
    "hazard", "the believed chance of a swap on each trial", mean=-1.5, scale="logit", upper=0.5
)


def reversal(hint: bool = False, reliability: float = RELIABILITY) -> Task:
    """Two options, of which the better wins with probability `reliability`, and the worse loses.

    Args:
        hint: Add a third choice, which wins nothing but names the better option.
        reliability: What active inference takes that probability to be.
    """
    if not 0.5 < reliability <= 1:
        raise ValueError(f"reliability must be above 0.5 and at most 1, not {reliability}")
    # Without a hint both options are equally informative, so information gain makes no difference.
    active = [Tracker(hint, reliability, curious) for curious in (True, False)[: 1 + hint]]
    return Task(
        name="reversal",
        summary="The task was probabilistic reversal learning with two options"
        + " and a hint that names the better one" * hint
        + f". Active inference took the better option to win with probability {reliability:g}.",
        choices=("left", "right", "hint")[: 2 + hint],
        outcomes=("loss", "win", "left", "right")[: 2 + 2 * hint],
        candidates=(*active, *rivals(2 + hint, hint)),
        world=Swapping(hint, reliability),
        wins=True,
        hint=hint,
        blocks_afresh=False,
    )


def likelihoods(hint: bool, reliability: float) -> Array:
    """`A[choice, outcome, better option]`."""
    A = np.zeros((3, 4, 2))
    A[0, :2] = [[1 - reliability, reliability], [reliability, 1 - reliability]]
    A[1, :2] = A[0, 1::-1]
    A[2, 2:] = np.eye(2)
    return A[: 2 + hint, : 2 + 2 * hint]


class Filter:
    """The log belief about which option is better, from one trial to the next."""

    def __init__(self, A: Array, hazard: Array) -> None:
        self.initial = np.full((2, len(hazard)), np.log(0.5)).T
        self.B = np.array([[1 - hazard, hazard], [hazard, 1 - hazard]]).T  # [row, next, previous]
        # Rows of zeros at the end of each axis stand for no choice and no outcome.
        self.log_A = np.pad(log(A), [(0, 1), (0, 1), (0, 0)]).reshape(-1, 2)
        self.stride = A.shape[1] + 1

    def step(self, log_belief: Array, choice: Array, outcome: Array) -> tuple[Array, Array]:
        """The next trial's belief, and this outcome's surprise."""
        seen = look_up(self.log_A, choice * self.stride + outcome % self.stride)
        log_posterior, surprise = perception.update(log_belief, seen)
        return np.log(np.einsum("rns,rs->rn", self.B, np.exp(log_posterior))), surprise

    def surprise(self, trials: Trials) -> Array:
        """-ln P(each row's outcomes)."""
        log_belief, total = self.initial, np.zeros(len(self.initial))
        for choice, outcome, starts in zip(*(table.T for table in trials[:3]), strict=True):
            log_belief = np.where(starts[:, None], self.initial, log_belief)
            log_belief, surprise = self.step(log_belief, choice, outcome)
            total += surprise
        return total


class Tracker(ActiveInference):
    learning = (HAZARD,)

    def __init__(self, hint: bool, reliability: float, curious: bool) -> None:
        self.name, self.title = named(curious)
        self.options, self.hint, self.curious = 2 + hint, hint, curious and hint
        self.A = likelihoods(hint, reliability)
        self.summary = (
            "Infers which option is better, knowing that they can swap, and chooses by "
            f"{'expected free energy' if curious else 'pragmatic value alone'} and a habit of "
            "repeating."
        )
        self.choosing += (INFORMATION,) * self.curious + (HINT_BIAS,) * hint
        self.equations = ("filtering", "epistemic-pragmatic", "habits")
        self.equations += ("information-gain",) * self.curious

    def learner(self, values: Values, starts: Array) -> Learner:
        beliefs = Filter(self.A, values["hazard"])
        return Learner(beliefs.initial, lambda *trial: beliefs.step(*trial)[0], self.appraise)

    def appraise(self, log_beliefs: Array) -> dict[str, Array]:
        def expected(by_state: Array) -> Array:
            """Average `[..., state]` over each belief, to give `[row, trial, ...]`."""
            return np.moveaxis(np.einsum("...s,rts->...rt", by_state, beliefs), (-2, -1), (0, 1))

        beliefs = np.exp(log_beliefs)
        known = efe.expected_free_energy(self.A[:, None], LOG_C[: self.A.shape[1]], np.eye(2))
        terms = {"pragmatic_value": expected(known.pragmatic_value)}
        if self.curious:
            uncertainty, ambiguity = entropy(expected(self.A)), expected(known.ambiguity)
            terms["information_gain"] = efe.information_gain(uncertainty, ambiguity)
        if self.hint:
            terms["hint_bias"] = hint_term(terms["pragmatic_value"])
        return terms

    def explain(self, moment: Moment) -> None:
        named, choice, outcome = moment.by_option, moment.choice, moment.outcome
        if self.curious:
            emit("information-gain", information_gain=named(moment.terms["information_gain"]))
        self.explain_choice(moment, "epistemic-pragmatic", "information_gain")
        if min(choice, outcome) >= 0:
            log_posterior, surprise = perception.update(moment.state, log(self.A[choice, outcome]))
            better = [f"{option} is better" for option in moment.choices[:2]]
            prior, posterior = (
                dict(zip(better, np.exp(belief).tolist(), strict=True))
                for belief in (moment.state, log_posterior)
            )
            seen = moment.outcomes[outcome]
            emit("filtering", prior=prior, observation=seen, posterior=posterior, F=surprise)


class Swapping:
    """The world. It swaps and pays as often as the study's outcomes suggest, if there are any."""

    def __init__(self, hint: bool, reliability: float) -> None:
        self.hint, self.reliability = hint, reliability
        self._known: dict[bytes, tuple[float, float]] = {}  # every model asks about the same trials

    def __call__(self, design: Trials, rng: np.random.Generator) -> World:
        hazard, reliability = self.rates(design)
        swaps = rng.random(design.choices.shape) < np.where(design.starts, 0.5, hazard)
        better, A = swaps.cumsum(axis=1) % 2, likelihoods(self.hint, reliability)
        return lambda t, choice: draw(A[choice, :, better[:, t]], rng)

    def rates(self, design: Trials) -> tuple[float, float]:
        """The hazard and reliability that best predict a sample of the outcomes."""
        if (design.outcomes < 0).all():
            return 0.05, self.reliability
        sample = Trials._make([*(table[:40, :250] for table in design[:3]), design.lengths[:40]])
        key = b"".join(table.tobytes() for table in sample)
        if key not in self._known:
            self._known = {key: self._likeliest(sample)}
        return self._known[key]

    def _likeliest(self, sample: Trials) -> tuple[float, float]:
        hazards, reliabilities = np.geomspace(0.004, 0.4, 17), np.linspace(0.55, 1, 10)
        rows = sample.take(np.tile(np.arange(len(sample.lengths)), len(hazards)))
        surprises = []
        for reliability in reliabilities:
            beliefs = Filter(
                likelihoods(self.hint, reliability), hazards.repeat(len(sample.lengths))
            )
            surprises.append(beliefs.surprise(rows).reshape(len(hazards), -1).sum(axis=1))
        best = np.unravel_index(np.argmin(np.round(surprises, 6)), np.shape(surprises))
        return float(hazards[best[1]]), float(reliabilities[best[0]])
