"""Ways to run a fit's jobs: on every core or on a cluster, and with progress."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from cookbook.fitting._running import Done, Job, Mapper, Work, all_cores

__all__ = ["all_cores", "cluster", "with_progress"]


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
