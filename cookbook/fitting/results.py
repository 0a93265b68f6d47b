"""What a fit returns: each model's estimates, the comparison of models, and that of groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from cookbook.engine.estimation.comparison import (
    FixedEffects,
    RandomEffects,
    fixed_effects,
    random_effects,
)
from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.groups import empirical_bayes
from cookbook.engine.estimation.laplace import interval, on_ridge
from cookbook.engine.probability import Array
from cookbook.engine.showing import Table, number
from cookbook.fitting._running import Mapper, Row, plan, run_job
from cookbook.fitting.candidate import Candidate, values_of
from cookbook.fitting.replay import first_impossible
from cookbook.fitting.study import Study

MAX_GROUPS = 12
CREDIBLE = 0.95  # the probability at which a winner or a group effect is reported
UNMOVED = 1e-5  # in units of the prior's spread: more than rounding, and less than any effect


@dataclass(frozen=True, repr=False)
class ModelFit:
    """One model, fitted to each subject. Arrays have a row a subject, NaN where the fit failed.

    Attributes:
        candidate: The model.
        posterior: Over the parameters, on their fitted scales.
        log_likelihood: Of the subject's choices, at the mode.
        log_evidence: Laplace's estimate (9.3).
        held_out: The log-likelihood of the second half, after fitting only the first.
        converged: Whether the climb ended at a peak.
        failures: Why each fit failed; empty where it did not.
        subjects: Their names.
    """

    candidate: Candidate
    posterior: Gaussian
    log_likelihood: Array
    log_evidence: Array
    held_out: Array
    converged: Array
    failures: list[str]
    subjects: Sequence[str] = ()

    @classmethod
    def of(cls, candidate: Candidate, rows: Sequence[Row], subjects: Sequence[str] = ()) -> Self:
        def column(key: str, otherwise: Any = np.nan) -> Array:
            flat = np.array([np.ravel(row.get(key, otherwise)) for row in rows])
            return flat.reshape(len(rows), *np.shape(otherwise))

        prior = candidate.prior
        return cls(
            candidate,
            Gaussian(column("mode", prior.mean * np.nan), column("precision", prior.precision)),
            column("log_likelihood"),
            column("log_evidence"),
            column("held_out"),
            column("converged", False),
            [row.get("failure", "") for row in rows],
            subjects,
        )

    def _table(self) -> Table:
        names = self.subjects or range(1, len(self.failures) + 1)
        columns = names, *self.parameters.values(), [number(x, ",.2f") for x in self.log_evidence]
        title = f"Estimates under {self.candidate.title}"
        return Table(
            title, ["Subject", *self.parameters, "Log evidence"], [*zip(*columns, strict=True)]
        )

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    @property
    def fitted(self) -> Array:
        return np.isfinite(self.log_evidence)

    @property
    def theta(self) -> Array:
        """The modes, with the prior's mean standing in where a fit failed."""
        return np.where(self.fitted[:, None], self.posterior.mean, self.candidate.prior.mean)

    @cached_property
    def parameters(self) -> dict[str, Array]:
        """Each parameter's estimates, on its own scale. NaN where it had no effect."""
        modes = np.where(self.no_effect, np.nan, self.posterior.mean)
        return values_of(self.candidate.parameters, modes)

    @cached_property
    def intervals(self) -> dict[str, Array]:
        """Each parameter's 90% intervals, `[subject, (low, high)]`, on its own scale."""
        ends = np.where(self.no_effect[:, None], np.nan, np.stack(interval(self.posterior), axis=1))
        return values_of(self.candidate.parameters, ends)

    @cached_property
    def no_effect(self) -> Array:
        """`[subject, parameter]`: true where the choices left the prior just as it was."""
        prior = self.candidate.prior
        moved = np.abs(self.posterior.mean - prior.mean) / prior.sd
        narrowed = np.abs(self.posterior.precision - prior.precision) * np.outer(prior.sd, prior.sd)
        return (moved < UNMOVED) & (narrowed < UNMOVED).all(axis=-1)

    @cached_property
    def ridges(self) -> list[list[str]]:
        """For each subject, the parameters that their choices cannot tell apart."""
        names = np.array([p.name for p in self.candidate.parameters], str)
        return [names[row].tolist() for row in on_ridge(self.posterior)]


class Comparison(NamedTuple):
    models: list[str]
    subjects: list[str]
    fixed_effects: FixedEffects
    random_effects: RandomEffects
    excluded: dict[str, str]  # who is not among the subjects, and why


class GroupDifference(NamedTuple):
    """One group against the reference group, on the parameter's fitted scale."""

    model: str
    parameter: str
    group: str
    reference: str
    difference: float
    low: float
    high: float
    log_bayes_factor: float
    probability: float
    group_value: float  # the typical subject's, on the parameter's own scale
    reference_value: float


@dataclass(frozen=True, repr=False)
class Results:
    """A study, and each candidate's fit to it by name."""

    study: Study
    models: dict[str, ModelFit]
    starts: int

    @cached_property
    def trials(self) -> Array:
        """How many choices each subject has to score."""
        return np.array([(subject.choices >= 0).sum() for subject in self.study.subjects])

    @cached_property
    def held_out_trials(self) -> Array:
        later = (s.choices[(len(s.choices) + 1) // 2 :] for s in self.study.subjects)
        return np.array([(choices >= 0).sum() for choices in later])

    @cached_property
    def included(self) -> Array:
        """The subjects whom every model could fit."""
        return np.all([model.fitted for model in self.models.values()], axis=0)

    @cached_property
    def excluded(self) -> dict[str, str]:
        """The others, each with the reason."""
        reasons = {}
        for i in np.flatnonzero(~self.included):
            failed = {name: m.failures[i] for name, m in self.models.items() if m.failures[i]}
            who = "" if len(failed) == len(self.models) else f"{', '.join(failed)}: "
            reasons[self.study.subjects[i].name] = who + "; ".join(dict.fromkeys(failed.values()))
        return reasons

    @cached_property
    def comparison(self) -> Comparison:
        evidence = np.column_stack([model.log_evidence for model in self.models.values()])
        names = [self.study.subjects[i].name for i in np.flatnonzero(self.included)]
        return compare(list(self.models), names, evidence[self.included], self.excluded)

    def per_choice(self, model: str, held_out: bool = False) -> Array:
        """Each compared subject's mean log-likelihood of a choice."""
        own = self.models[model]
        total = own.held_out if held_out else own.log_likelihood
        counts = self.held_out_trials if held_out else self.trials
        scored = self.included & (counts > 0)
        return total[scored] / counts[scored]

    @cached_property
    def groups(self) -> list[GroupDifference]:
        """Each group against the first in the alphabet, for each parameter of each model."""
        labels = np.array([subject.group for subject in self.study.subjects])
        return [row for model in self.models.values() for row in group_differences(model, labels)]


def fit_each(study: Study, starts: int, held_out: bool, mapper: Mapper) -> dict[str, ModelFit]:
    """Each of the task's candidates, fitted to each subject."""
    groups = {subject.group for subject in study.subjects} - {""}
    if len(groups) > MAX_GROUPS:
        raise ValueError(
            f"there are {len(groups)} groups, and at most {MAX_GROUPS} can be compared. "
            "Name another column with --group, or rename this one."
        )
    jobs = plan(study, starts, held_out)
    rows: dict[str, dict[int, Row]] = {c.name: {} for c in study.task.candidates}
    for k, done in mapper(run_job, jobs):
        rows[jobs[k].candidate.name].update(zip(jobs[k].subjects, done, strict=True))
    for candidate in study.task.candidates:
        for i, row in rows[candidate.name].items():
            t = first_impossible(candidate, study.trials([i])) if "failure" in row else None
            if t is not None:
                row["failure"] = f"{study.subjects[i].place(t)}: {row['failure']}"
    everyone, names = range(len(study.subjects)), [subject.name for subject in study.subjects]
    fits = (
        ModelFit.of(c, [rows[c.name][i] for i in everyone], names) for c in study.task.candidates
    )
    return {model.candidate.name: model for model in fits}


def compare(
    models: list[str], subjects: list[str], evidence: Array, excluded: dict[str, str]
) -> Comparison:
    if not subjects:
        name, why = next(iter(excluded.items()))
        raise ValueError(f"no subject has evidence under every model. For {name!r}: {why}")
    return Comparison(models, subjects, fixed_effects(evidence), random_effects(evidence), excluded)


def group_differences(model: ModelFit, labels: Array) -> list[GroupDifference]:
    """Parametric empirical Bayes (9.5), with a regressor for each group but the first."""
    kept = model.fitted & (labels != "")
    names = sorted(set(labels[kept].tolist()))
    if len(names) < 2 or not model.candidate.parameters:
        return []
    coding = np.eye(len(names))[:, 1:] - 1 / len(names)  # so that the constant is the mean group
    coding = np.column_stack([np.ones(len(names)), coding])
    posteriors = Gaussian(*(part[kept] for part in model.posterior))
    X = coding[np.searchsorted(names, labels[kept])]
    found = empirical_bayes(posteriors, model.candidate.prior, X)
    typical = values_of(model.candidate.parameters, coding @ found.effects)
    low, high = interval(Gaussian(found.effects[..., None], found.sd[..., None, None] ** -2.0))
    numbers = found.effects, low[..., 0], high[..., 0], found.log_bayes_factor, found.probability
    return [
        GroupDifference._make(
            [model.candidate.name, name, names[g], names[0]]
            + [float(x) for x in (*(table[g, p] for table in numbers), values[g], values[0])]
        )
        for g in range(1, len(names))
        for p, (name, values) in enumerate(typical.items())
        if not model.no_effect[kept, p].all()
    ]


def mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan


def standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan
