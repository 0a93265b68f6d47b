"""Ways to run a fit's jobs: on every core or on a cluster, with progress, and resumably."""

import hashlib
import importlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import cookbook
from cookbook.fitting._running import Done, Job, Mapper, Work, all_cores
from cookbook.writing import write_file

__all__ = ["Journal", "all_cores", "cluster", "with_progress"]


@contextmanager
def cluster(address: str) -> Iterator[Mapper]:
    """Run jobs on the workers of a Dask scheduler, which hands a lost worker's jobs to others."""
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install 'dask[distributed]'") from None

    def mapper(work: Work, jobs: Sequence[Job]) -> Iterator[Done]:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        futures = [client.submit(partial(work, job), pure=False) for job in jobs]
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                done = future.result()
            except Exception as error:
                raise ValueError(
                    f"the cluster at {address} failed a job ({error!r}). The scheduler and every "
                    "worker need this version of the cookbook. Run again to resume."
                ) from error
            yield done

    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answered at {address}: {error}") from None
    with client:
        yield mapper


def with_progress(mapper: Mapper, label: str) -> Mapper:
    """Draw a bar on standard error, if that is a terminal."""

    def shown(work: Work, jobs: Sequence[Job]) -> Iterator[Done]:
        from tqdm import tqdm

        total = sum(len(job.subjects) for job in jobs)
        with tqdm(total=total, desc=label, unit=" fits", leave=False, disable=None) as bar:
            for number, rows in mapper(work, jobs):
                bar.update(len(rows))
                yield number, rows

    return shown if sys.stderr.isatty() else mapper


class Journal:
    """Keeps each finished job until `clear`, so that an interrupted fit can resume.

    A job is filed under a hash of its trials, its settings, `context` and the cookbook's own
    code, so nothing stale is ever taken up.
    """

    def __init__(self, folder: Path, context: bytes) -> None:
        self.folder, self.used = folder, set[Path]()
        package = Path(cookbook.__file__).parent
        sources = sorted(
            p for part in ("engine", "fitting") for p in (package / part).rglob("*.py")
        )
        self._context = hashlib.sha256(b"".join([context, *map(Path.read_bytes, sources)]))

    def resuming(self, mapper: Mapper) -> Mapper:
        def resumed(work: Work, jobs: Sequence[Job]) -> Iterator[Done]:
            paths = {job.number: self._path(job) for job in jobs}
            self.used.update(paths.values())
            kept = {}
            for number, path in paths.items():
                with suppress(OSError, ValueError):  # not there, or cut short
                    kept[number] = json.loads(path.read_bytes())
            if kept:
                done, total = sum(map(len, kept.values())), sum(len(j.subjects) for j in jobs)
                print(f"Resuming: {done:,} of {total:,} fits were finished.", file=sys.stderr)
            yield from kept.items()
            warned = False
            for number, rows in mapper(work, [job for job in jobs if job.number not in kept]):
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
        for table in job.trials:
            key.update(table.tobytes())
        return self.folder / f"{key.hexdigest()[:32]}.json"
