"""`fit`, and what it gives back."""

from collections.abc import Sequence

from cookbook.fitting._running import Mapper
from cookbook.fitting.results import Results, fit_each
from cookbook.fitting.study import Study


class Fit(Results):
    """A study, and each candidate's fit to it by name."""


def fit(
    study: Study,
    models: Sequence[str] | None = None,
    *,
    starts: int = 3,
    held_out: bool = True,
    mapper: Mapper = map,
) -> Fit:
    """Fit each candidate to each subject by variational Laplace.

    Args:
        study: From `read_study` or `simulate`.
        models: The candidates to fit, if not all of the task's.
        starts: How many points each climb starts from.
        held_out: Whether also to fit each first half, and score the second.
        mapper: Runs the jobs, as `map` does, in any order.
    """
    study = study if models is None else study.only(models)
    return Fit(study, fit_each(study, starts, held_out, mapper), starts)
