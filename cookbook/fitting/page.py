"""What the fitting page calls. Files arrive as `{name, data}`, and options as the form has them."""

import io
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cookbook.engine.trace import Trace, locate, recording
from cookbook.fitting._outputs import export, summaries
from cookbook.fitting._running import Done, Job, Mapper
from cookbook.fitting.auditing import traces
from cookbook.fitting.fitter import fit
from cookbook.fitting.recovery import recover
from cookbook.fitting.report.document import Report
from cookbook.fitting.simulation import simulate
from cookbook.fitting.study import Study
from cookbook.fitting.tables.files import File
from cookbook.fitting.tables.folders import read_tables, sift
from cookbook.fitting.tables.layout import Layout, Question, flag
from cookbook.fitting.tables.reader import read_study
from cookbook.fitting.tables.sheet import number
from cookbook.fitting.tasks.bandit import bandit
from cookbook.fitting.tasks.reversal import reversal

Files = Sequence[dict[str, Any]]
Options = dict[str, Any]
Progress = Callable[[dict[str, Any]], None]

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 9

_latest: list[tuple[Report, Trace, str]] = []  # with the page's key for that fit


def example(kind: str) -> dict[str, Any]:
    """A study that active inference played, in which the patients choose less precisely."""
    task = {"reversal": reversal(), "hint": reversal(hint=True), "bandit": bandit(3)}[kind]
    rng, groups = np.random.default_rng(0), ["controls"] * 12 + ["patients"] * 12
    precision = np.repeat([8.0, 4.0], 12) * np.exp(0.25 * rng.standard_normal(24))
    values = {"precision": precision, "repetition": rng.normal(0.4, 0.3, 24)}
    if task.hint:
        values |= {"information_weight": np.full(24, 5.0), "hint_bias": rng.normal(-2.5, 0.4, 24)}
    blocks = 4 if kind == "bandit" else 1
    study, _ = simulate(
        task, subjects=24, blocks=blocks, parameters=values, groups=groups, seed=rng
    )
    return {"name": f"simulated-{kind}.csv", "data": study.to_csv().encode(), "task": task.name}


def tables_among(paths: list[str]) -> list[str]:
    """The files whose contents are needed. The others come with no data, to be accounted for."""
    found = []
    for top in sorted({path.split("/")[0] for path in paths}):
        inside = [path[len(top) + 1 :] for path in paths if path.startswith(f"{top}/")]
        found += (
            [f"{top}/{p}" for p, why_not in sift(inside).items() if not why_not]
            if inside
            else [top]
        )
    return found


def inspect(files: Files, options: Options) -> dict[str, Any]:
    """The first rows, and either how the study was read or why it could not be."""
    found: dict[str, Any] = {"command": _command(files, options), "columns": [], "preview": []}
    found["tables"] = [file["name"] for file in files if len(file["data"])]
    try:
        given = _given(options)
        how = Layout(**{k: v for k, v in given.items() if k in Layout.__dataclass_fields__})
        sheets, people, _ = read_tables(_files(files), _participants(files, options), how)
        titles = (t for sheet in (*sheets, people) if sheet for t in sheet.header)
        found["columns"] = [t for t in dict.fromkeys(titles) if t and number(t) is None]
        rows = [sheets[0].header, *sheets[0].rows[:PREVIEW_ROWS]]
        found["preview"] = [row[:PREVIEW_COLUMNS] for row in rows]
        study = _study(files, options)
    except Question as asked:
        answers = [
            {"case": case, "options": _as_fields(each)} for case, each in asked.answers.items()
        ]
        return found | {"problem": asked.question, "answers": answers}
    except ValueError as error:
        return found | {"problem": str(error)}
    return found | {
        "counts": summaries.counts(study),
        "reading": summaries.reading(study),
        "notes": study.notes,
    }


def run(
    key: str, files: Files, options: Options, simulated: bool, progress: Progress
) -> dict[str, Any]:
    """Fit, and return the figures that `finish` needs drawn."""
    _latest.clear()
    study = replace(_study(files, options), simulated=simulated)
    with recording("fit") as events:
        result = fit(study, mapper=_telling(progress, "Fitting"))
        locate(agent="comparison")
        _ = result.comparison, result.groups  # computed on first use, which is to be traced
    recovery = None
    if options.get("recover"):
        recovery = recover(result, mapper=_telling(progress, "Testing recovery of"))
    progress({"message": "Writing the report", "done": 1})
    report = Report(result, recovery)
    _latest.append((report, events, key))
    names = list(export.files(result, recovery))
    return {"specs": report.specs, "files": names, "headline": report.verdict.headline}


def holds(key: str) -> bool:
    """Whether the latest fit is the one that `run` was given this key for."""
    return bool(_latest) and _last()[2] == key


def finish(drawings: list[str]) -> str:
    """The latest fit's report."""
    return _last()[0].html(drawings)


def download(name: str) -> bytes:
    """One of the latest fit's files."""
    report, text = _last()[0], io.StringIO()
    export.files(report.result, report.recovery)[name](text)
    return text.getvalue().encode()


def trace() -> Trace:
    """The equations that the latest fit used, with their numbers."""
    return _last()[1]


def name_of(subject: int, model: int) -> str:
    """What Glass calls the trials of one subject under one model, given their places."""
    result = _last()[0].result
    title = list(result.models.values())[model].candidate.title
    return f"{result.study.subjects[subject].name}, fitted by {title}"


def trace_trials(subject: int, model: int) -> list[Trace]:
    """The equations behind each of those trials."""
    result = _last()[0].result
    return traces(result, subject, list(result.models)[model])


def _last() -> tuple[Report, Trace, str]:
    if not _latest:
        raise ValueError("Python has restarted since this fit. Fit the models again.")
    return _latest[0]


def _files(files: Files) -> list[File]:
    return [File(file["name"], file["data"]) for file in files]


def _participants(files: Files, options: Options) -> File | None:
    """The file that the form names, unless it has since been removed."""
    return next((file for file in _files(files) if file.name == options.get("participants")), None)


def _given(options: Options) -> Options:
    """The form's fields as `read_study` takes them. Semicolons part the conditions on rows."""
    given = {name: value for name, value in options.items() if value and name != "recover"}
    rows = [condition.strip() for condition in given.pop("rows", "").split(";")]
    return given | ({"rows": list(filter(None, rows))} if any(rows) else {})


def _as_fields(options: Mapping[str, Any]) -> Options:
    return {name: "; ".join(v) if isinstance(v, list) else v for name, v in options.items()}


def _study(files: Files, options: Options) -> Study:
    given = _given(options)
    if text := given.get("reliability"):
        given["reliability"] = number(text)
        if given["reliability"] is None:
            raise ValueError(f"--reliability needs a number such as 0.8, not {text!r}")
    given["participants"] = _participants(files, options)
    return read_study(_files(files), **given)


def _command(files: Files, options: Options) -> str:
    """The same fit, in a terminal."""
    tops = dict.fromkeys(file["name"].split("/")[0] for file in files)
    words = [f"./{top}" if top.startswith("-") else top for top in tops]
    listing = _participants(files, options)
    more = {"participants": listing and listing.name, "recover": options.get("recover")}
    for name, given in (_given(options) | more).items():
        for value in filter(None, given if isinstance(given, list) else [given]):
            words.append(flag(name) if value is True else f"{flag(name)}={value}")
    return shlex.join(["cookbook", "fit", *words, "--out=results"])


def _telling(progress: Progress, doing: str) -> Mapper:
    def mapper(work: Callable[[Job], Done], jobs: Sequence[Job]) -> Iterator[Done]:
        costs = np.array(
            [job.trials.choices.size * len(job.candidate.parameters) ** 2 for job in jobs]
        )
        for job, before in zip(jobs, (costs.cumsum() - costs) / costs.sum(), strict=True):
            progress({"message": f"{doing} {job.candidate.title}", "done": before})
            locate(job.number, agent=job.candidate.title)
            yield work(job)

    return mapper
