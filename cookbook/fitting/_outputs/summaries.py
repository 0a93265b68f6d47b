"""Small tables of text, which the terminal and the report both show. Each starts with a header."""

from collections import Counter

import numpy as np

from cookbook.engine.showing import number
from cookbook.fitting.recovery import Recovery
from cookbook.fitting.results import Comparison, Results, mean
from cookbook.fitting.study import Study
from cookbook.fitting.tables.account import described
from cookbook.fitting.tables.sheet import listed
from cookbook.fitting.verdicts import featured

Rows = list[list[str]]


def counts(study: Study) -> dict[str, int]:
    scored = sum(int((subject.choices >= 0).sum()) for subject in study.subjects)
    return {
        "subjects": len(study.subjects),
        "choices scored": scored,
        "missed trials": sum(len(subject.choices) for subject in study.subjects) - scored,
        "models": len(study.task.candidates),
    }


def blocks_each(study: Study) -> str:
    """How many times a subject's learning starts afresh, as a number or a range."""
    blocks = [int(subject.starts.sum()) for subject in study.subjects]
    return " to ".join(f"{n:,}" for n in sorted({min(blocks), max(blocks)}))


def reading(study: Study) -> dict[str, str]:
    """What became of each file and row, and what each label was taken to mean."""
    task = study.task
    read = described(study.account) | {"Options": listed(task.choices[: -1 if task.hint else None])}
    if task.wins:
        read["Outcomes"] = f"{task.outcomes[0]!r} is a loss, and {task.outcomes[1]!r} a win"
    else:
        read["Outcomes"] = listed(task.outcomes)
    if unseen := sum(int(((s.choices >= 0) & (s.outcomes < 0)).sum()) for s in study.subjects):
        read["Choices with no outcome"] = f"{unseen:,}, scored but not learned from"
    if task.hint:
        pairs = zip(task.outcomes[2:], task.choices, strict=False)
        named = ", ".join(f"{outcome!r} names {option!r}" for outcome, option in pairs)
        read["Hint"] = f"the choice {task.choices[-1]!r}; then {named}"
    read["Blocks"] = f"{blocks_each(study)} for each subject"
    if sizes := Counter(subject.group for subject in study.subjects if subject.group):
        read["Groups"] = ", ".join(f"{name} ({size})" for name, size in sorted(sizes.items()))
    return read


def comparison_rows(comparison: Comparison) -> Rows:
    fixed, random = comparison.fixed_effects, comparison.random_effects
    header = ["Model", "Log Bayes factor", "Posterior", "Share of subjects", "Protected exceedance"]
    return [header] + [
        [
            name,
            number(fixed.log_bayes_factor[k], ",.1f"),
            number(fixed.posterior[k], ",.3f"),
            number(random.expected_frequency[k], ".0%"),
            number(random.protected_exceedance[k], ",.3f"),
        ]
        for k, name in enumerate(comparison.models)
    ]


def model_rows(result: Results) -> Rows:
    header, *rows = comparison_rows(result.comparison)
    return [[*header, "Per choice", "Held out"]] + [
        row + [number(mean(result.per_choice(row[0], later)), ",.3f") for later in (False, True)]
        for row in rows
    ]


def parameter_rows(result: Results, name: str) -> Rows:
    model, rows = result.models[name], [["Parameter", "Median", "Middle half", "Meaning"]]
    for p in model.candidate.parameters:
        values = model.parameters[p.name]
        if not np.isfinite(values).any():
            rows.append([p.name, "n/a", "n/a", p.meaning])
            continue
        low, middle, high = np.nanquantile(values, [0.25, 0.5, 0.75])
        rows.append([p.name, number(middle), f"{number(low)} to {number(high)}", p.meaning])
    return rows


def group_rows(result: Results, name: str) -> Rows:
    header = ["Parameter", "Groups", "Typical values", "Difference", "90% interval", "Probability"]
    return [header] + [
        [
            g.parameter,
            f"{g.group} against {g.reference}",
            f"{number(g.group_value)} against {number(g.reference_value)}",
            number(g.difference, ".2f"),
            f"{number(g.low, '.2f')} to {number(g.high, '.2f')}",
            number(g.probability, ",.3f"),
        ]
        for g in result.groups
        if g.model == name
    ]


def recovery_rows(result: Results, recovery: Recovery) -> Rows:
    shown = featured(result)
    return [["Model", "Parameter", "Correlation", "Inside the 90% interval"]] + [
        [r.model, r.parameter, number(r.correlation, ".2f"), number(mean(r.covered), ".0%")]
        for r in recovery.parameters
        if r.model in shown
    ]


def confusion_rows(recovery: Recovery) -> Rows:
    header = ["Simulated from", "Recovered", "Most often mistaken for"]
    rows = [header]
    for k, (name, shares) in enumerate(zip(recovery.models, recovery.confusion, strict=True)):
        others = np.where(np.arange(len(shares)) == k, 0, shares)
        mistake = f"{recovery.models[others.argmax()]} ({others.max():.0%})"
        rows.append([name, number(shares[k], ".0%"), mistake if others.any() else "none"])
    return rows
