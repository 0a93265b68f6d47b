"""Would this design find the truth? Simulate it with known answers, and fit again."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cookbook.engine import checks
from cookbook.engine.estimation.laplace import interval
from cookbook.engine.probability import Array
from cookbook.engine.showing import Table, as_html, as_text
from cookbook.fitting._running import Mapper, mapper_for
from cookbook.fitting.results import ModelFit, Results, fit_each, mean
from cookbook.fitting.simulation import Seed, simulate_like
from cookbook.fitting.study import MAX_TRIALS, Study

RECOVERY_SUBJECTS = 40


class Recovered(NamedTuple):
    """One parameter of one model, on its fitted scale."""

    model: str
    parameter: str
    true: Array
    estimate: Array
    covered: Array  # whether each 90% interval holds the true value

    @property
    def correlation(self) -> float:
        """NaN where either side does not vary."""
        if len(self.true) < 3 or min(self.true.std(), self.estimate.std()) < 1e-9:
            return np.nan
        return float(np.corrcoef(self.true, self.estimate)[0, 1])


class Recovery(NamedTuple):
    models: list[str]
    subjects: int  # simulated from each model
    parameters: list[Recovered]
    confusion: Array  # [simulated, best]: the share of subjects; a failed fit counts for none

    def _tables(self) -> tuple[str, list[Table]]:
        found = [[r.model, r.parameter, r.correlation, mean(r.covered)] for r in self.parameters]
        best = [[name, *row] for name, row in zip(self.models, self.confusion, strict=True)]
        return f"Recovery from {self.subjects:,} simulated subjects for each model.", [
            Table(
                "Parameters", ["Model", "Parameter", "Correlation", "In the 90% interval"], found
            ),
            Table("How often each model is the best", ["Simulated from", *self.models], best),
        ]

    def __repr__(self) -> str:
        return as_text(*self._tables())

    def _repr_html_(self) -> str:
        return as_html(*self._tables())


def recover(
    result: Results,
    subjects: int = RECOVERY_SUBJECTS,
    *,
    seed: Seed = 0,
    n_jobs: int = 1,
    mapper: Mapper = map,
) -> Recovery:
    """Parameter and model recovery on the study's own design.

    Each model plays stand-ins for real subjects, with their trials, blocks, missed trials and
    fitted parameters. Then every model is fitted to them all.

    Args:
        result: From `fit`.
        subjects: How many to simulate from each model.
        seed: A number or a generator.
        n_jobs: As for `fit`.
        mapper: As for `fit`.
    """
    check_recovery(result.study, subjects)
    mapper = mapper_for(n_jobs, mapper)
    rng, names = checks.generator(seed), result.comparison.models
    who = np.resize(rng.permutation(np.flatnonzero(result.included)), subjects)
    truth = {name: model.theta[who] for name, model in result.models.items()}
    made = [simulate_like(result.study, name, truth[name], who, rng) for name in names]
    together = replace(made[0], subjects=tuple(s for study in made for s in study.subjects))
    again = Results(together, fit_each(together, result.starts, False, mapper), result.starts)
    parameters = [
        recovered
        for k, (name, model) in enumerate(again.models.items())
        for recovered in parameter_recovery(model, truth[name], k * subjects)
    ]
    return Recovery(
        names, subjects, parameters, winners(again).reshape(len(names), subjects, -1).mean(axis=1)
    )


def check_recovery(study: Study, subjects: int) -> None:
    study.task.simulator()
    each = len(study.task.candidates) * max(len(subject.choices) for subject in study.subjects)
    if not 1 <= subjects <= MAX_TRIALS // each:
        raise ValueError(
            f"recovery can simulate from 1 to {MAX_TRIALS // each:,} subjects of this study "
            f"for each model, not {subjects:,}"
        )


def parameter_recovery(model: ModelFit, true: Array, first: int = 0) -> list[Recovered]:
    """Set `true[subject, parameter]` beside the estimates of the subjects from `first` on."""
    fitted = model.fitted[first : first + len(true)]
    rows, true = first + np.flatnonzero(fitted), true[fitted]
    low, high = (end[rows] for end in interval(model.posterior))
    found, covered = model.posterior.mean[rows], (low <= true) & (true <= high)
    return [
        Recovered(model.candidate.name, p.name, true[:, i], found[:, i], covered[:, i])
        for i, p in enumerate(model.candidate.parameters)
    ]


def winners(result: Results) -> Array:
    """`[subject, model]`: 1 for the model with most evidence, shared among any that tie."""
    evidence = np.column_stack([model.log_evidence for model in result.models.values()])
    best = evidence >= evidence.max(axis=1, keepdims=True) - 1e-6
    return best / np.maximum(best.sum(axis=1, keepdims=True), 1)
