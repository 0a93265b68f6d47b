"""Studies in which a model made the choices, so that the truth is known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.probability import Array
from cookbook.fitting.candidate import Candidate
from cookbook.fitting.replay import act
from cookbook.fitting.study import Study, Subject, check_size
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.trials import Trials

Seed = int | np.random.Generator


def simulate(
    task: Task,
    model: str = "active-inference",
    *,
    subjects: int = 20,
    trials: int = 160,
    blocks: int = 1,
    parameters: Mapping[str, ArrayLike] | None = None,
    groups: Sequence[str] | None = None,
    seed: Seed = 0,
) -> tuple[Study, Array]:
    """Let a model do the task. Returns the study, and the true `theta[subject, parameter]`.

    `theta` is on the fitted scale, in the order of `task.candidate(model).parameters`.

    Args:
        task: Such as `reversal()` or `bandit(3)`.
        model: The candidate that chooses.
        subjects: How many.
        trials: For each subject, in all.
        blocks: How many nearly equal parts the trials fall into.
        parameters: Values on their own scale: one for all, or one for each subject. The rest are
            drawn from the prior.
        groups: Each subject's group.
        seed: A number or a generator.
    """
    checks.whole_number("subjects", subjects, 1)
    checks.whole_number("blocks", blocks, 1, most=checks.whole_number("trials", trials, 1))
    if groups is not None and len(groups) != subjects:
        raise ValueError(f"groups has {len(groups)} entries for {subjects} subjects")
    check_size(subjects * trials, trials)
    rng, candidate = checks.generator(seed), task.candidate(model)
    theta = _drawn(candidate, subjects, parameters or {}, rng)
    design = Trials.blank(subjects, trials)
    design.choices[:] = 0
    design.starts[:, np.arange(blocks) * trials // blocks] = True
    names = [f"s{i + 1:0{len(str(subjects))}}" for i in range(subjects)]
    played = act(candidate, theta, design, task.simulator()(design, rng), rng)
    return _study(task, played, names, [""] * subjects if groups is None else groups), theta


def simulate_like(study: Study, model: str, theta: Array, who: Array, seed: Seed = 0) -> Study:
    """Stand-ins for the subjects `who`, with their trials, blocks and missed trials."""
    rng, task = checks.generator(seed), study.task
    lengths = np.array([len(study.subjects[i].choices) for i in who])
    made: dict[int, Subject] = {}
    for size in np.unique(np.ceil(np.log2(lengths))):  # so that few are padded far
        rows = np.flatnonzero(np.ceil(np.log2(lengths)) == size)
        design = study.trials(who[rows])
        played = act(task.candidate(model), theta[rows], design, task.simulator()(design, rng), rng)
        part = _study(task, played, [f"s{row + 1}" for row in rows], [""] * len(rows))
        made.update(zip(rows.tolist(), part.subjects, strict=True))
    return replace(part, subjects=tuple(made[row] for row in range(len(who))))


def _drawn(
    candidate: Candidate, subjects: int, given: Mapping[str, ArrayLike], rng: np.random.Generator
) -> Array:
    names, prior = [p.name for p in candidate.parameters], candidate.prior
    theta = prior.mean + prior.sd * rng.standard_normal((subjects, len(names)))
    for name, values in given.items():
        if name not in names:
            raise ValueError(f"{candidate.name} has no parameter {name!r}; it has {names}")
        if np.shape(values) not in ((), (subjects,)):
            raise ValueError(f"{name} needs one value or {subjects}, not {np.shape(values)}")
        i = names.index(name)
        theta[:, i] = candidate.parameters[i].theta(np.asarray(values, float))
    return theta


def _study(task: Task, played: Trials, names: Sequence[str], groups: Sequence[str]) -> Study:
    subjects = (
        Subject(name, choices[:length], outcomes[:length], starts[:length], str(group))
        for name, group, choices, outcomes, starts, length in zip(
            names, groups, *played, strict=True
        )
    )
    return Study(task, tuple(subjects), simulated=True)
