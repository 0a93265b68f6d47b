"""Share a fit's jobs among this machine's cores."""

import sys
import warnings
from collections.abc import Iterator, Sequence

from cookbook.engine import checks
from cookbook.fitting._running.jobs import Done, Job, Mapper, Work

WORTH_SHARING = 600_000  # trials times parameters; less is done before workers could start


def all_cores(workers: int | None = None) -> Mapper:
    """Run jobs in this machine's processes. Left to itself, it keeps a small fit in this one."""
    if workers is not None and workers < 1:
        raise ValueError(f"--jobs must be 1 or more, not {workers}")

    def mapper(work: Work, jobs: Sequence[Job]) -> Iterator[Done]:
        size = sum(job.trials.choices.size * len(job.candidate.parameters) for job in jobs)
        if workers == 1 or len(jobs) < 2 or (workers is None and size < WORTH_SHARING):
            return map(work, jobs)
        from joblib import Parallel, cpu_count, delayed

        # After an interruption, joblib advises on the jobs that were left undone.
        warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")
        count = min(workers or cpu_count(), len(jobs))
        parallel = Parallel(count, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        return parallel(delayed(work)(job) for job in jobs)

    return mapper


def mapper_for(n_jobs: int, mapper: Mapper) -> Mapper:
    """What `fit` and `recover` run their jobs with. A page has one process, whatever is asked."""
    if n_jobs != -1:
        checks.whole_number("n_jobs, unless it is -1 for all cores,", n_jobs, 1)
    if n_jobs != 1 and mapper is not map:
        raise ValueError("give n_jobs or a mapper, but not both")
    if n_jobs == 1 or sys.platform == "emscripten":
        return mapper
    return all_cores(None if n_jobs == -1 else n_jobs)
