"""What `cookbook fit` does. It is apart from the command's options so that others start quickly."""

import argparse
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from cookbook.cli import fit_folder
from cookbook.cli.journal import Journal
from cookbook.cli.mappers import all_cores, cluster, with_progress
from cookbook.cli.output import print_json, print_table
from cookbook.fitting._outputs import export, summaries
from cookbook.fitting.auditing import audit, locate
from cookbook.fitting.fitter import Fit, fit
from cookbook.fitting.recovery import Recovery, check_recovery, recover
from cookbook.fitting.study import Study
from cookbook.fitting.tables.folders import paths_in
from cookbook.fitting.tables.layout import Layout
from cookbook.fitting.tables.reader import read_study
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.verdicts import cautions, featured, group_findings, verdict


def run(args: argparse.Namespace) -> None:
    with _blaming(args.task):
        study = _read(args)
        audited = _audited(study, args.audit)
        if args.recover is not None:
            check_recovery(study, args.recover)
        if args.out:
            inputs = [*paths_in(args.files), *filter(None, [args.participants])]
            groups = len({subject.group for subject in study.subjects} - {""}) > 1
            fit_folder.claim(args.out, inputs, groups, bool(args.recover))
        source = Path(args.task).read_bytes() if args.task.endswith(".py") else b""
        context = repr((args.task, args.reliability, study.task.hint)).encode() + source
        journal = Journal(user_cache_path("active-inference-cookbook") / "unfinished-fits", context)
        where = cluster(args.scheduler) if args.scheduler else nullcontext(all_cores(args.jobs))
        with where as mapper:
            mapper = journal.resuming(mapper)
            result = fit(study, starts=args.starts, mapper=with_progress(mapper, "Fitting"))
            recovery = None
            if args.recover:
                recovery = recover(result, args.recover, mapper=with_progress(mapper, "Recovering"))
        for caution in cautions(result):
            print(f"Check: {caution}", file=sys.stderr)
        if args.out:
            fit_folder.write(args.out, result, recovery)
            print(
                f"Wrote {args.out / fit_folder.REPORT}, and the tables beside it.", file=sys.stderr
            )
        trials = audit(result, *audited) if audited else None
    if args.json:
        print_json(export.to_json(result, recovery) | ({"audit": trials} if trials else {}))
    else:
        _print(result, recovery)
        _print_audit(trials or [])
    journal.clear()


def _read(args: argparse.Namespace) -> Study:
    task = args.task
    if task.endswith(".py") and not isinstance(task := runpy.run_path(task).get("task"), Task):
        raise ValueError(f"{args.task} must define `task`, such as `task = model_task(...)`")
    layout = {field.name: getattr(args, field.name) for field in fields(Layout)}
    study = read_study(
        args.files, task, participants=args.participants, reliability=args.reliability, **layout
    )
    return study if args.models is None else study.only(args.models.replace(" ", "").split(","))


@contextmanager
def _blaming(task_file: str) -> Iterator[None]:
    """Turn an error in the user's own task into a sentence that names its line."""
    try:
        yield
    except SyntaxError as error:
        raise ValueError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == task_file]
        if not task_file.endswith(".py") or (isinstance(error, ValueError | OSError) and not lines):
            raise
        raise ValueError(f"{task_file}{''.join(lines[-1:])}: {error!r}") from error


def _audited(study: Study, asked: str | None) -> tuple[str, int | None] | None:
    if asked is None:
        return None
    name, _, trial = asked.rpartition(":")
    whole = not (name and trial.isdecimal()) or any(s.name == asked for s in study.subjects)
    wanted = (asked, None) if whole else (name, int(trial))
    locate(study, *wanted)
    return wanted


def _print(result: Fit, recovery: Recovery | None) -> None:
    found = verdict(result)
    counts = summaries.counts(result.study)
    print(", ".join(f"{name}: {n:,}" for name, n in counts.items()).capitalize())
    for name, meaning in summaries.reading(result.study).items():
        print(f"{name}: {meaning}")
    print()
    print_table(summaries.model_rows(result))
    print(f"\n{found.headline}.", *found.reasons, sep="\n")
    for name in featured(result):
        print(f"\n{name}")
        print_table(summaries.parameter_rows(result, name), "  ")
    if result.groups:
        print("", *group_findings(result), sep="\n")
    if recovery:
        for rows in summaries.recovery_rows(result, recovery), summaries.confusion_rows(recovery):
            print()
            print_table(rows)


def _print_audit(trials: list[dict[str, Any]]) -> None:
    several = len({trial["block"] for trial in trials}) > 1
    for trial in trials:
        block = f"block {trial['block']}, " * several
        happened = f"chose {trial['choice']}, saw {trial['outcome'] or 'nothing'}"
        happened = happened if trial["choice"] else "missed"
        print(f"\n{trial['subject']}, {block}trial {trial['trial']}: {happened}")
        rows = [
            [
                name,
                "  ".join(f"{option}: {p:.3f}" for option, p in own["action_posterior"].items()),
                "" if own["log_likelihood"] is None else f"{own['log_likelihood']:.4f}",
                own["equation_id"],
            ]
            for name, own in trial["models"].items()
        ]
        print_table([["Model", "Action posterior", "Log-likelihood", "Equation"], *rows], "  ")
