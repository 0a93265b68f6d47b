"""The report's audit: every trial's scores, packed for the small script that shows them."""

import json
from base64 import b64encode
from importlib.resources import files
from typing import Any

import numpy as np

from cookbook.engine.probability import log
from cookbook.engine.showing import number
from cookbook.fitting.auditing import scores
from cookbook.fitting.report.markup import Html, joined, paragraph, tag
from cookbook.fitting.results import Results
from cookbook.fitting.study import Subject

MOST_NUMBERS = 2_000_000  # about 5 MB


def asset(name: str) -> Html:
    return Html(files(__package__).joinpath(name).read_text("utf-8"))


def explorer(result: Results) -> Html:
    study, task = result.study, result.study.task
    sizes = np.cumsum([len(subject.choices) for subject in study.subjects])
    count = max(1, int((sizes <= MOST_NUMBERS // (len(task.choices) * len(result.models))).sum()))
    subjects = [
        {
            "name": study.subjects[i].name,
            "numbers": _numbers(study.subjects[i]),
            "choices": study.subjects[i].choices.tolist(),
            "outcomes": study.subjects[i].outcomes.tolist(),
            "models": [
                {
                    "surprise": _packed(-log(found[name].actions)),
                    "logLikelihood": round(float(model.log_likelihood[i]), 3),
                    "logEvidence": round(float(model.log_evidence[i]), 3),
                    "parameters": {k: number(v[i]) for k, v in model.parameters.items()},
                }
                if name in found
                else None
                for name, model in result.models.items()
            ],
        }
        for i, found in scores(result, range(count))
    ]
    titles = [model.candidate.title for model in result.models.values()]
    data = {"models": titles, "choices": task.choices, "outcomes": task.outcomes}
    text = json.dumps(data | {"subjects": subjects}, separators=(",", ":")).replace("<", r"\u003c")
    rest = f"The first {count:,} subjects are shown here; trials.csv has them all."
    return joined(
        [
            tag("div", id="audit"),
            tag("noscript", paragraph("This table needs JavaScript; trials.csv holds the same.")),
            paragraph(rest) if count < len(study.subjects) else "",
            tag("script", Html(text), type="application/json", id="audit-data"),
            tag("script", asset("explorer.js")),
        ]
    )


def _numbers(subject: Subject) -> dict[str, list[Any]]:
    """The table's own trial numbers, and its blocks if it has several."""
    blocks, trials, *_ = subject.numbering()
    return {"trials": list(trials), "blocks": list(blocks) if len(set(blocks)) > 1 else []}


def _packed(nats: np.ndarray) -> str:
    """Thousandths of a nat, in two bytes each."""
    thousandths = np.clip(np.round(nats * 1000), 0, 65535).astype("<u2")
    return b64encode(thousandths.tobytes(order="C")).decode()
