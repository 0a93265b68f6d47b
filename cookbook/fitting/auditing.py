"""Where each nat of a log-likelihood came from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine import trace
from cookbook.engine.estimation.laplace import choice_log_likelihood
from cookbook.engine.probability import Array
from cookbook.fitting._running import JOB_SIZE
from cookbook.fitting.candidate import Moment, values_of
from cookbook.fitting.replay import replay, states_of
from cookbook.fitting.results import Results
from cookbook.fitting.study import Study
from cookbook.fitting.tables.sheet import listed
from cookbook.fitting.trials import one_hot

SCORING = "choice-likelihood"


class Scores(NamedTuple):
    """One model's view of one subject's trials, at the fitted parameters."""

    actions: Array  # [trial, option]: its probabilities, before the outcome was seen
    log_likelihood: Array  # [trial]: 0 where the trial was missed
    terms: dict[str, Array]  # [trial, option or policy]: what it weighed


def scores(result: Results, subjects: range) -> Iterator[tuple[int, dict[str, Scores]]]:
    """Each subject's place, and the scores of each model that fitted them."""
    study = result.study
    longest = max(len(study.subjects[i].choices) for i in subjects)
    step = max(1, 3 * JOB_SIZE // (longest * len(study.task.choices)))
    for first in range(0, len(subjects), step):
        who = np.array(subjects[first : first + step])
        trials = study.trials(who)
        chosen = one_hot(trials.choices, len(study.task.choices))
        found: dict[int, dict[str, Scores]] = {i: {} for i in who.tolist()}
        for name, model in result.models.items():
            if not len(rows := np.flatnonzero(model.fitted[who])):
                continue
            log_actions, terms = replay(model.candidate, model.theta[who[rows]], trials.take(rows))
            each = choice_log_likelihood(log_actions, chosen[rows])
            for k, row in enumerate(rows):
                own = k, slice(trials.lengths[row])
                weighed = {term: values[own] for term, values in terms.items()}
                found[who[row]][name] = Scores(np.exp(log_actions[own]), each[own], weighed)
        yield from found.items()


def locate(study: Study, subject: str, trial: float | None) -> tuple[int, list[int]]:
    """The subject's place in the study, and that of each of their trials with this number."""
    names = [each.name for each in study.subjects]
    if subject not in names:
        raise ValueError(f"no subject is called {subject!r}; there are {listed(names, 4)}")
    numbers = study.subjects[names.index(subject)].numbering().trials
    if not (places := [t for t, number in enumerate(numbers) if trial in (None, number)]):
        raise ValueError(
            f"{subject!r} has the trials {min(numbers)} to {max(numbers)}, not {trial}"
        )
    return names.index(subject), places


def audit(result: Results, subject: str, trial: int | None = None) -> list[dict[str, Any]]:
    """For each of a subject's trials, or one: what happened, and each model's score.

    Trials have the numbers that the table gave them, and otherwise count from 1. Where the
    numbers start again in each block, `trial` picks out one in every block.
    """
    (i, places), task = locate(result.study, subject, trial), result.study.task
    choices, outcomes = result.study.subjects[i][1:3]
    models, own = next(scores(result, range(i, i + 1)))[1], result.study.subjects[i].numbering()
    return [
        {
            "subject": subject,
            "trial": own.trials[t],
            "block": own.blocks[t],
            "choice": (*task.choices, None)[choices[t]],
            "outcome": (*task.outcomes, None)[outcomes[t]],
            "models": {
                name: {
                    "action_posterior": dict(zip(task.choices, s.actions[t].tolist(), strict=True)),
                    "log_likelihood": float(s.log_likelihood[t]) if choices[t] >= 0 else None,
                    "equation_id": SCORING,
                    "terms": {term: values[t].tolist() for term, values in s.terms.items()},
                }
                for name, s in models.items()
            },
        }
        for t in places
    ]


def traces(result: Results, subject: int, name: str) -> list[trace.Trace]:
    """For each of a subject's trials, the equations that one model used, under the task's names."""
    study, model, own = result.study, result.models[name], result.study.subjects[subject]
    scored = next(scores(result, range(subject, subject + 1)))[1].get(name)
    if scored is None:
        raise ValueError(f"{model.candidate.title} could not be fitted to {own.name}")
    theta, labels = model.theta[subject], (tuple(study.task.choices), tuple(study.task.outcomes))
    values = values_of(model.candidate.parameters, theta)
    states = states_of(model.candidate, theta[None], study.trials(np.array([subject])))[0]
    found = []
    for t, number in enumerate(own.numbering().trials):
        terms = {term: each[t] for term, each in scored.terms.items()}
        moment = Moment(values, states[t], terms, own.choices[t], own.outcomes[t], *labels)
        with trace.recording(f"{own.name}, trial {number}") as events:
            trace.locate(agent=f"{own.name}, {model.candidate.title}")
            model.candidate.explain(moment)
            trace.emit(
                SCORING,
                trial_in_the_table=number,
                choice=(*study.task.choices, "missed")[moment.choice],
                action_posterior=moment.by_option(scored.actions[t]),
                L=scored.log_likelihood[t],
                theta={parameter: float(value) for parameter, value in values.items()},
            )
        found.append(events)
    return found
