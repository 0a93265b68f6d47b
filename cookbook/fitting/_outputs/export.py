"""Results as JSON and as tidy tables."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TextIO

import numpy as np

from cookbook.engine.plain import plain
from cookbook.figures.spreadsheet import Table, write_csv
from cookbook.fitting.auditing import SCORING, scores
from cookbook.fitting.recovery import Recovery
from cookbook.fitting.results import Comparison, GroupDifference, ModelFit, Results, mean
from cookbook.fitting.verdicts import cautions, verdict

FORMAT, VERSION = "active-inference-cookbook/fit", 1
RESULT = "result.json"


def to_json(result: Results, recovery: Recovery | None = None) -> dict[str, Any]:
    """What `cookbook fit --json` prints. A number that does not exist is `None`."""
    task = result.study.task
    return _plain(
        {
            "format": FORMAT,
            "version": VERSION,
            "task": {"name": task.name, "choices": task.choices, "outcomes": task.outcomes},
            "simulated": result.study.simulated,
            "account": [entry._asdict() for entry in result.study.account],
            "verdict": verdict(result)._asdict(),
            "cautions": list(cautions(result)),
            "models": {name: _model(result, name) for name in result.models},
            "comparison": comparison_json(result.comparison),
            "groups": [row._asdict() for row in result.groups],
            "recovery": recovery and _recovery(recovery),
        }
    )


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    """What `cookbook compare --json` prints. Lists follow the order of `models`."""
    effects = {
        "fixed_effects": comparison.fixed_effects._asdict(),
        "random_effects": comparison.random_effects._asdict(),
    }
    return _plain(comparison._asdict() | effects)


def files(result: Results, recovery: Recovery | None = None) -> dict[str, Callable[[TextIO], None]]:
    """For each file that this result has, a function that writes it once."""
    writers = {name: partial(write_csv, rows) for name, rows in tables(result, recovery).items()}
    return {RESULT: lambda file: json.dump(to_json(result, recovery), file, indent=2), **writers}


def tables(result: Results, recovery: Recovery | None = None) -> dict[str, Table]:
    """Each CSV file's rows by its name. Rows are made as they are read."""
    names = [subject.name for subject in result.study.subjects]
    evidence = zip(names, *(m.log_evidence.tolist() for m in result.models.values()), strict=True)
    found: dict[str, Table] = {
        "subjects.csv": _subjects(result),
        "parameters.csv": _parameters(result),
        "trials.csv": _trials(result),
        "evidence.csv": [("subject", *result.models), *evidence],
    }
    if result.groups:
        found["groups.csv"] = [GroupDifference._fields, *result.groups]
    if recovery:
        found["recovery.csv"] = [("model", "parameter", "true", "estimate", "covered")] + [
            (r.model, r.parameter, *row)
            for r in recovery.parameters
            for row in zip(*(column.tolist() for column in r[2:]), strict=True)
        ]
    return found


def _model(result: Results, name: str) -> dict[str, Any]:
    model = result.models[name]
    return {
        "title": model.candidate.title,
        "equations": model.candidate.equations,
        "priors": {
            p.name: {"fitted_as": p.fitted_as, "mean": p.mean, "sd": p.sd}
            for p in model.candidate.parameters
        },
        "log_likelihood_per_choice": mean(result.per_choice(name)),
        "held_out_per_choice": mean(result.per_choice(name, held_out=True)),
        "subjects": [
            _subject(result, model, i)
            | {
                "parameters": {key: values[i] for key, values in model.parameters.items()},
                "intervals": {key: values[i] for key, values in model.intervals.items()},
            }
            for i in range(len(result.study.subjects))
        ],
    }


def _subject(result: Results, model: ModelFit, i: int) -> dict[str, Any]:
    subject = result.study.subjects[i]
    return {
        "subject": subject.name,
        "group": subject.group,
        "trials": int(result.trials[i]),
        "missed": len(subject.choices) - int(result.trials[i]),
        "log_likelihood": float(model.log_likelihood[i]),
        "log_evidence": float(model.log_evidence[i]),
        "held_out_trials": int(result.held_out_trials[i]),
        "held_out_log_likelihood": float(model.held_out[i]),
        "converged": bool(model.converged[i]),
        "ridge": model.ridges[i],
        "failure": model.failures[i],
    }


def _subjects(result: Results) -> Iterator[Sequence[Any]]:
    yield "model", *_subject(result, next(iter(result.models.values())), 0)
    for i in range(len(result.study.subjects)):
        for name, model in result.models.items():
            yield (
                name,
                *(_subject(result, model, i) | {"ridge": " ".join(model.ridges[i])}).values(),
            )


def _parameters(result: Results) -> Iterator[Sequence[Any]]:
    yield "model", "subject", "group", "parameter", "estimate", "low", "high", "theta", "theta_sd"
    for name, model in result.models.items():
        theta, sd = np.where(model.no_effect, np.nan, [model.posterior.mean, model.posterior.sd])
        for i in np.flatnonzero(model.fitted):
            subject = result.study.subjects[i]
            for p, (parameter, values) in enumerate(model.parameters.items()):
                numbers = values[i], *model.intervals[parameter][i], theta[i, p], sd[i, p]
                yield name, subject.name, subject.group, parameter, *map(float, numbers)


def _trials(result: Results) -> Iterator[Sequence[Any]]:
    task = result.study.task
    options = [f"p_{label}" for label in task.choices]
    header = "model", "subject", "block", "trial", "choice", "outcome", *options
    yield *header, "log_likelihood", "equation_id"
    for i, models in scores(result, range(len(result.study.subjects))):
        name, choices, outcomes, *_ = subject = result.study.subjects[i]
        labels = np.array([*task.choices, ""])[choices], np.array([*task.outcomes, ""])[outcomes]
        happened = [*subject.numbering()[:2], *(each.tolist() for each in labels)]
        for model, own in models.items():
            each = np.where(choices >= 0, own.log_likelihood, np.nan)
            numbers = np.vstack([own.actions.T, each]).round(10).tolist()
            for row in zip(*happened, *numbers, strict=True):
                yield model, name, *row, SCORING


def _recovery(recovery: Recovery) -> dict[str, Any]:
    summaries = [
        {
            "model": r.model,
            "parameter": r.parameter,
            "correlation": r.correlation,
            "coverage": mean(r.covered),
        }
        for r in recovery.parameters
    ]
    return recovery._asdict() | {"parameters": summaries}


def _plain(value: Any) -> Any:
    return plain(value, not_finite=lambda _: None)
