"""`fit`, and what it gives back."""

import os
from collections.abc import Sequence
from pathlib import Path

from cookbook.engine.showing import Table, as_html, as_text
from cookbook.fitting._outputs import summaries
from cookbook.fitting._running import Mapper, mapper_for
from cookbook.fitting.recovery import Recovery
from cookbook.fitting.results import Results, fit_each
from cookbook.fitting.study import Study
from cookbook.fitting.verdicts import cautions, featured, verdict


class Fit(Results):
    """A study, and each candidate's fit to it. Printed, or in a notebook, it shows as tables.

    Attributes:
        study (Study): What was fitted.
        models (dict): Each candidate's `ModelFit`, by name.
        comparison (Comparison): The comparison of models, by `fixed_effects` and `random_effects`.
        groups (list): Each difference between groups, for each model and parameter.
        excluded (dict): Each subject whom some model could not fit, with the reason.
    """

    def report(self, path: str | os.PathLike[str], recovery: Recovery | None = None) -> Path:
        """Write the report as one HTML file, which needs no network, and return its path.

        Args:
            path: Where to write it. An earlier report there is replaced, and no other file is.
            recovery: From `recover`, if the report is to include it.
        """
        from cookbook.fitting.report.document import OPENING, Report
        from cookbook.writing import write_file

        path = Path(path)
        if path.exists():
            with path.open("rb") as file:
                if file.read(len(OPENING)) not in (OPENING.encode(), b""):
                    raise ValueError(f"{path} exists, and is not a report. Choose another name.")
        write_file(path, Report(self, recovery).drawn().encode())
        return path

    def _tables(self) -> tuple[str, list[Table]]:
        if not self.included.any():
            failures = [*self.excluded.items()]
            return "No subject could be fitted.", [Table("Failures", ["Subject", "Why"], failures)]
        found = verdict(self)
        named = {"Comparison of models": summaries.model_rows(self)}
        for name in featured(self):
            named[f"Parameters of {name}"] = summaries.parameter_rows(self, name)
        said = [f"{found.headline}.", *found.reasons, *(f"Check: {c}" for c in cautions(self))]
        return "\n".join(said), [Table(title, rows[0], rows[1:]) for title, rows in named.items()]

    def __repr__(self) -> str:
        return as_text(*self._tables())

    def _repr_html_(self) -> str:
        return as_html(*self._tables())


def fit(
    study: Study,
    models: Sequence[str] | None = None,
    *,
    starts: int = 3,
    held_out: bool = True,
    n_jobs: int = 1,
    mapper: Mapper = map,
) -> Fit:
    """Fit each candidate to each subject by variational Laplace.

    Args:
        study: From `read_study` or `simulate`.
        models: The candidates to fit, if not all of the task's.
        starts: How many points each climb starts from.
        held_out: Whether also to fit each first half, and score the second.
        n_jobs: How many processes to use, or -1 for every core. The results are the same.
        mapper: In place of `n_jobs`, something that runs the jobs as `map` does, in any order.
    """
    study = study if models is None else study.only(models)
    return Fit(study, fit_each(study, starts, held_out, mapper_for(n_jobs, mapper)), starts)
