"""Fitting cut into jobs, each of one model and some subjects, which can run anywhere."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine import checks
from cookbook.engine.estimation.laplace import Laplace, variational_laplace
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit, untraced
from cookbook.fitting.candidate import Candidate
from cookbook.fitting.replay import likelihood, trial_terms
from cookbook.fitting.study import Study
from cookbook.fitting.trials import Trials

JOB_SIZE = 80_000  # trials times options, which bounds a job's memory
MAX_STARTS = 25

Row = dict[str, Any]  # one subject's fit, as plain data


class Job(NamedTuple):
    number: int
    candidate: Candidate
    subjects: list[int]  # their places in the study
    trials: Trials
    starts: int
    held_out: bool


Done = tuple[int, list[Row]]  # a job's number and its rows
Work = Callable[[Job], Done]
# Applies the function to every job, and yields the results in any order. `map` is one.
Mapper = Callable[[Work, Sequence[Job]], Iterable[Done]]


def plan(study: Study, starts: int, held_out: bool) -> list[Job]:
    """The same jobs however many workers there are, so that the results are the same too."""
    checks.whole_number("starts", starts, 1, MAX_STARTS)
    lengths = [len(subject.choices) for subject in study.subjects]
    room = JOB_SIZE * 3 // (len(study.task.choices) * max(starts, 3))
    longest_first = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    jobs: list[Job] = []
    done = 0
    while done < len(lengths):
        length = lengths[longest_first[done]]
        # Every trial of a replay has a fixed cost, so long subjects get more room to share it.
        count = max(1, room // length, min(50, 4 * room // length))
        subjects = longest_first[done : done + count]
        trials, done = study.trials(subjects), done + len(subjects)
        for candidate in study.task.candidates:
            jobs.append(Job(len(jobs), candidate, subjects, trials, starts, held_out))
    return jobs


def estimate(candidate: Candidate, trials: Trials, starts: int = 3) -> Laplace:
    """Variational Laplace on each subject's choices."""
    subjects, starts = len(trials.lengths), starts if candidate.parameters else 1
    found = variational_laplace(likelihood(candidate, trials), candidate.prior, subjects, starts)
    emit("choice-likelihood", L=found.log_likelihood)
    return found


def run_job(job: Job) -> Done:
    return job.number, _rows(job, job.trials)


def _rows(job: Job, trials: Trials) -> list[Row]:
    """A subject on whom the model raises an error is found by halving, and fails alone."""
    everyone = np.arange(len(trials.lengths))
    try:
        fit = estimate(job.candidate, trials, job.starts)
        later = _held_out(job, trials) if job.held_out else np.full(len(everyone), np.nan)
    except (ValueError, ArithmeticError) as error:
        if len(everyone) == 1:
            return [{"failure": str(error) or type(error).__name__}]
        return [
            row for half in np.array_split(everyone, 2) for row in _rows(job, trials.take(half))
        ]
    return [_row(fit, i, later[i], trials.made[i].any()) for i in range(len(everyone))]


def _held_out(job: Job, trials: Trials) -> Array:
    """Fit the first half, and score the second. Learning carries on, as it did for the subject."""
    early = trials.first_half()
    with untraced(), np.errstate(all="ignore"):
        mode = estimate(job.candidate, early, job.starts).posterior.mean
        terms = trial_terms(job.candidate, np.nan_to_num(mode), trials)
    late = np.arange(terms.shape[1]) >= early.lengths[:, None]
    return np.where(np.isnan(mode).any(axis=1), np.nan, np.where(late, terms, 0).sum(axis=1))


def _row(fit: Laplace, i: int, held_out: float, chose: bool) -> Row:
    if not chose:
        return {"failure": "every trial was missed"}
    if np.isnan(fit.log_evidence[i]):
        return {"failure": "the model gives a choice or an outcome of theirs no probability"}
    return {
        "mode": fit.posterior.mean[i].tolist(),
        "precision": fit.posterior.precision[i].tolist(),
        "log_likelihood": float(fit.log_likelihood[i]),
        "log_evidence": float(fit.log_evidence[i]),
        "held_out": float(held_out),
        "converged": bool(fit.converged[i]),
    }
