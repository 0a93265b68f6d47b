"""What `cookbook fit --out` leaves in its folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cookbook.fitting import Fit, Recovery
from cookbook.fitting._outputs import export
from cookbook.fitting.report.document import OPENING, Report
from cookbook.writing import Output

REPORT, RECORD = "report.html", ".cookbook-fit"
# How each file of version 0.1.0 begins, since it kept no record of what it wrote.
OPENINGS = {
    REPORT: OPENING,
    "result.json": f'{{\n  "format": "{export.FORMAT}"',
    "subjects.csv": "model,subject,group,trials,missed,",
    "parameters.csv": "model,subject,group,parameter,estimate,",
    "trials.csv": "model,subject,block,trial,choice,outcome,",
    "evidence.csv": "subject,",
    "groups.csv": "model,parameter,group,reference,",
    "recovery.csv": "model,parameter,true,estimate,covered",
}


def claim(folder: Path, inputs: Sequence[Any], groups: bool, recovery: bool) -> None:
    """Fail before the fit, if its files could not be written after it."""
    for path in (folder / name for name in OPENINGS):
        if path.exists() and any(map(path.samefile, inputs)):
            raise ValueError(f"--out would replace {path}, which this fit reads. Choose another.")
    wanted = {"groups.csv": groups, "recovery.csv": recovery}
    Output(folder, RECORD, _earlier).check(name for name in OPENINGS if wanted.get(name, True))


def write(folder: Path, result: Fit, recovery: Recovery | None) -> None:
    report = Report(result, recovery).drawn()
    with Output(folder, RECORD, _earlier).replacing() as draft:
        (draft / REPORT).write_bytes(report.encode())
        for name, write_into in export.files(result, recovery).items():
            with (draft / name).open("w", encoding="utf-8", newline="") as file:
                write_into(file)


def _earlier(folder: Path, _: list[str]) -> list[str]:
    found = list(_opening_as_ours(folder))
    return found if "result.json" in found else []


def _opening_as_ours(folder: Path) -> Iterator[str]:
    for name, opening in OPENINGS.items():
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                if file.read(len(opening)) == opening.encode():
                    yield name
