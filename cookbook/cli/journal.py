"""Keeps each finished job of a fit until the fit ends, so that an interrupted one can resume.

A job is filed under a hash of its trials, its settings and the cookbook's own code. A user's task
may also depend on other files, modules or variables, which no hash could know of. So a kept fit
is taken up only if the model still gives its subjects' choices the same likelihoods.
"""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from cookbook.engine.estimation.laplace import starting_points
from cookbook.engine.probability import Array
from cookbook.fitting._running import Done, Job, Mapper, Row, Work
from cookbook.fitting.replay import likelihood
from cookbook.locations import PACKAGE
from cookbook.writing import write_file


class Journal:
    """`context` is whatever else is known to shape the fit, such as the task file's text."""

    def __init__(self, folder: Path, context: bytes) -> None:
        self.folder, self.used = folder, set[Path]()
        parts = (PACKAGE / part for part in ("engine", "fitting"))
        sources = sorted(path for part in parts for path in part.rglob("*.py"))
        self._context = hashlib.sha256(b"".join([context, *map(Path.read_bytes, sources)]))

    def resuming(self, mapper: Mapper) -> Mapper:
        def resumed(work: Work, jobs: Sequence[Job]) -> Iterator[Done]:
            paths = {job.number: self._path(job) for job in jobs}
            self.used.update(paths.values())
            kept = {}
            for job in jobs:
                with suppress(OSError, ValueError, KeyError, TypeError):  # missing, or damaged
                    rows = json.loads(paths[job.number].read_bytes())
                    then = np.array([row["signature"] for row in rows], float)
                    if np.allclose(then, _signature(job, rows), rtol=1e-11, atol=0):
                        kept[job.number] = rows
            if kept:
                done, total = sum(map(len, kept.values())), sum(len(j.subjects) for j in jobs)
                print(f"Resuming: {done:,} of {total:,} fits were finished.", file=sys.stderr)
            yield from kept.items()
            warned, left = False, [job for job in jobs if job.number not in kept]
            for number, rows in mapper(partial(_signed, work), left):
                try:
                    self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_file(paths[number], json.dumps(rows).encode())
                except OSError as error:
                    if not warned:
                        print(f"If interrupted, this fit cannot resume: {error}", file=sys.stderr)
                    warned = True
                yield number, rows

        return resumed

    def clear(self) -> None:
        for path in self.used:
            with suppress(OSError):
                path.unlink()

    def _path(self, job: Job) -> Path:
        key = self._context.copy()
        settings = job.candidate.name, job.candidate.options, job.candidate.parameters
        key.update(repr((settings, job.starts, job.held_out, job.trials.choices.shape)).encode())
        for table in (*job.trials, *job.candidate.prior):
            key.update(table.tobytes())
        return self.folder / f"{key.hexdigest()[:32]}.json"


def _signed(work: Work, job: Job) -> Done:
    number, rows = work(job)
    signatures = _signature(job, rows).tolist()
    return number, [row | {"signature": own} for row, own in zip(rows, signatures, strict=True)]


def _signature(job: Job, rows: list[Row]) -> Array:
    """`[subject, point]`: the log-likelihood at the estimate, and on either side of it.

    A failure proves nothing about the model, so it gives NaN, which equals nothing. The subject
    who made no choice is the exception, having a log-likelihood of 0 under any model.
    """
    prior = job.candidate.prior
    modes = np.array([row.get("mode", prior.mean) for row in rows])
    points = modes + (starting_points(prior, 3) - prior.mean)[:, None]
    failed = np.array(["failure" in row for row in rows]) & job.trials.made.any(axis=1)
    with suppress(ValueError, ArithmeticError), np.errstate(all="ignore"):
        found = likelihood(job.candidate, job.trials)(points, np.arange(len(rows))).T
        return np.where(failed[:, None], np.nan, found)
    return np.full((len(rows), len(points)), np.nan)
