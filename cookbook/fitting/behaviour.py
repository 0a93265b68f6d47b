"""Plain summaries of behaviour, for setting a model's own choices beside the real ones."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.probability import Array
from cookbook.fitting.results import Results, mean, standard_error
from cookbook.fitting.simulation import Seed, simulate_like
from cookbook.fitting.study import Subject
from cookbook.fitting.tasks.task import Task

MOST_SIMULATED = 200


class Behaviour(NamedTuple):
    """Means over subjects of each measure; NaN where it never arose."""

    measures: list[str]
    real: Array
    error: Array  # the standard error of each real mean
    simulated: dict[str, Array]  # by model


def measures(task: Task, subject: Subject) -> dict[str, tuple[int, int]]:
    """For each measure, how often it happened and how often it could have."""
    made = subject.choices >= 0
    choice, outcome, block = (x[made] for x in (*subject[1:3], subject.starts.cumsum()))
    follows, same = block[1:] == block[:-1], choice[1:] == choice[:-1]

    def share(happened: Array, could: Array) -> tuple[int, int]:
        return int((happened & could).sum()), int(could.sum())

    if not task.wins:
        chosen = {f"Chose {c}": share(choice == k, choice >= 0) for k, c in enumerate(task.choices)}
        return chosen | {"Repeated a choice": share(same, follows)}
    found = {"Won": share(outcome == 1, outcome >= 0)}
    twice = follows[:-1] & follows[1:] & same[:-1]  # the same option on the last two trials
    for name, earlier, later in (
        ("two wins", 1, 1),
        ("loss, win", 0, 1),
        ("win, loss", 1, 0),
        ("two losses", 0, 0),
    ):
        history = twice & (outcome[:-2] == earlier) & (outcome[1:-1] == later)
        found[f"Stayed after {name}"] = share(same[1:], history)
    if task.hint:
        found["Asked for a hint"] = share(choice == 2, choice >= 0)
        found["Followed a hint"] = share(
            choice[1:] == outcome[:-1] - 2, follows & (outcome[:-1] > 1)
        )
    return found


def behaviour(result: Results, seed: Seed = 0) -> Behaviour:
    """Each model plays the task afresh, with each subject's fitted parameters."""
    study, rng = result.study, np.random.default_rng(seed)
    real = np.flatnonzero(result.included)
    # Each subject plays equally often, unless there are too many to play them all.
    who = rng.permutation(np.tile(real, max(1, MOST_SIMULATED // len(real))))[:MOST_SIMULATED]
    simulated = {
        name: _mean(study.task, simulate_like(study, name, m.theta[who], who, rng).subjects)[0]
        for name, m in result.models.items()
    }
    mean, error = _mean(study.task, tuple(study.subjects[i] for i in real))
    return Behaviour(list(measures(study.task, study.subjects[0])), mean, error, simulated)


def _mean(task: Task, subjects: tuple[Subject, ...]) -> tuple[Array, Array]:
    happened, could = np.array([list(measures(task, s).values()) for s in subjects]).T
    shares = [h[c > 0] / c[c > 0] for h, c in zip(happened, could, strict=True)]
    return np.array([mean(s) for s in shares]), np.array([standard_error(s) for s in shares])
