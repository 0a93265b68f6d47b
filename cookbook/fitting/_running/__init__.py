"""How a fit is cut into jobs, and where they run."""

from cookbook.fitting._running.cores import all_cores, mapper_for
from cookbook.fitting._running.jobs import JOB_SIZE, Done, Job, Mapper, Row, Work, plan, run_job

__all__ = [
    "JOB_SIZE",
    "Done",
    "Job",
    "Mapper",
    "Row",
    "Work",
    "all_cores",
    "mapper_for",
    "plan",
    "run_job",
]
