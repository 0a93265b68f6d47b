"""What the filter carries from sample to sample, and how it takes in more samples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter import anchoring, reading
from cookbook.engine.continuous._filter.anchoring import Anchor
from cookbook.engine.continuous._filter.start import First, first_states, state_rows
from cookbook.engine.continuous._filter.sweep import Samples, sweep
from cookbook.engine.continuous._filter.unknowns import Unknowns
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.showing import number
from cookbook.engine.trace import emit, locate, tracing


class Estimates(NamedTuple):
    """What was believed after each sample. Every array leads with time, and then the batch.

    Attributes:
        mean: Of x1, v1, x2, ..., flattened with their orders.
        covariance: Of the same.
        unknowns: The posterior mean of the unknowns.
        doubt: Their covariance.
        log_evidence: What the sample added to the log evidence.
    """

    mean: Array
    covariance: Array
    unknowns: Array
    doubt: Array
    log_evidence: Array


@dataclass(frozen=True, repr=False, eq=False)
class FilterBelief:
    """All that the filter knows after a sample. Give it to `track` as `start` to carry on.

    It keeps the samples so far, because what is learnt later can change how they are read.

    Attributes:
        time: The moment of the last sample.
        step: That sample's number, counting from 0.
        mean: The states and causes, `[*batch, component, 1]`, in the order x1, v1, x2, v2, ...
        parameters: The learnt quantities, laid out by the model's `learnt`.
    """

    unknowns: Unknowns
    first: First
    anchor: Anchor
    past: list[Samples]
    latest: Estimates | None = None
    log_evidence: Array | float = 0.0
    time: float = 0.0
    step: int = -1

    @property
    def mean(self) -> Array:
        assert self.latest
        return self.latest.mean[0, ..., None]

    @property
    def parameters(self) -> Array:
        assert self.latest
        return self.latest.unknowns[0, ..., : len(self.unknowns.model.gains)]

    def __repr__(self) -> str:
        return f"<FilterBelief at time {number(self.time)}, after {self.step + 1:,} samples>"


def begin(model: ContinuousModel, samples: Samples, gap: float) -> FilterBelief:
    """The belief before the first of these samples, which are usually `gap` apart."""
    unknowns = Unknowns(model, gap)
    return _before(unknowns, first_states(unknowns, samples))


def hand_over(belief: FilterBelief, model: ContinuousModel, eta: Array) -> FilterBelief:
    """The belief under `model`. If that is another model, only the states are handed over."""
    old = belief.unknowns.model
    facts = [
        (
            m.bundle_id,
            m.smoothness,
            m.fixes_smoothness,
            m.learnt,
            m.prior_precision.tolist(),
            {name: share.tolist() for name, share in m.white.items()},
        )
        for m in (old, model)
    ]
    if facts[0] == facts[1]:
        return belief
    if (old.blocks, old.batch) != (model.blocks, model.batch) or not belief.latest:
        raise ValueError(f"start is a belief of {old}, whose shape is not that of {model}")
    rows, latest = state_rows(model), belief.latest
    first = First(latest.mean[0][..., rows], latest.covariance[0][..., rows[:, None], rows], eta)
    return _before(Unknowns(model, belief.unknowns.gap), first)


@np.errstate(all="ignore")
def absorb(
    belief: FilterBelief, samples: Samples, orders: int = 1
) -> tuple[FilterBelief, Estimates]:
    """The belief after these samples, and the estimates at each, with this many orders."""
    unknowns, anchor, past = belief.unknowns, belief.anchor, belief.past
    count, evidence, done = belief.step + 1, belief.log_evidence, 0
    parts = []
    while done < len(samples.y):
        room = len(samples.y)
        if unknowns.size:
            if count == anchoring.next_checkpoint(count - 1):
                anchor = anchoring.move_anchor(unknowns, anchor, belief.first, past)
            room = anchoring.next_checkpoint(count) - count
        some = samples.cut(done, done + room)
        for stretch in sweep(anchor.system, anchor.state, some, count):
            steps = len(stretch.mean)
            y, early = samples.y[done : done + steps], unknowns.early - anchor.total.seen
            each = reading.tally(stretch, y, anchor.nudges, early)
            totals = [old + new.cumsum(axis=0) for old, new in zip(anchor.total, each, strict=True)]
            known = anchoring.posterior(unknowns, anchor.values, reading.Tally(*totals))
            copies = reading.variables(anchor.system, stretch.mean, stretch.covariance, orders)
            mean, covariance = reading.given_theta(
                *copies, anchor.nudges, unknowns.is_theta, known.step, known.covariance
            )
            gained = each.value
            if unknowns.size:
                gained = np.diff(
                    known.log_evidence, axis=0, prepend=np.full(gained[:1].shape, evidence)
                )
            parts.append(
                Estimates(mean, covariance, anchor.values + known.step, known.covariance, gained)
            )
            if tracing():
                _trace(unknowns, parts[-1], count)
            anchor = anchor._replace(
                state=(stretch.mean[-1], stretch.covariance[-1]),
                total=reading.Tally(*(total[-1] for total in totals)),
            )
            evidence, done, count = known.log_evidence[-1], done + steps, count + steps
        past = [*past, some]
        while len(past) > 1 and len(past[-2].y) <= 2 * len(past[-1].y):  # keep the list short
            past = [*past[:-2], anchoring.joined(past[-2:])]
    estimates = Estimates(*map(np.concatenate, zip(*parts, strict=True)))
    latest = Estimates(*(part[-1:].copy() for part in estimates))
    after = FilterBelief(unknowns, belief.first, anchor, past, latest, evidence, step=count - 1)
    return after, estimates


def replay(belief: FilterBelief, orders: int) -> tuple[Array, Array]:
    """The mean and covariance at every sample that led to `belief`, with this many orders."""
    before = _before(belief.unknowns, belief.first)
    return absorb(before, anchoring.joined(belief.past), orders)[1][:2]


def _before(unknowns: Unknowns, first: First) -> FilterBelief:
    anchor = anchoring.drop_anchor(unknowns, unknowns.mean, unknowns.mean, first)
    return FilterBelief(unknowns, first, anchor, [])


def _trace(unknowns: Unknowns, estimates: Estimates, first: int) -> None:
    for t in range(len(estimates.mean)):
        locate(first + t, bundle_id=unknowns.model.bundle_id, source=unknowns.model)
        F = -float(estimates.log_evidence[t].sum())
        emit("sample-update", value=estimates.mean[t], covariance=estimates.covariance[t], F=F)
