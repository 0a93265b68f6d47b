"""Compare models from a table of log evidence, wherever it was computed."""

import math
import re
from itertools import compress
from pathlib import Path

import numpy as np

from cookbook.engine.probability import Array
from cookbook.fitting.results import Comparison, compare
from cookbook.fitting.tables.files import File, load
from cookbook.fitting.tables.layout import Question
from cookbook.fitting.tables.people import rows_by_name
from cookbook.fitting.tables.sheet import (
    SUBJECT_COLUMNS,
    Sheet,
    fold,
    is_blank,
    listed,
    number,
    only_sheet,
)

THOUSANDS = re.compile(r"\D?[1-9]\d{0,2}(,\d{3})+")  # or else decimals: nothing shows which
SCALES = {"log-evidence": 1.0, "negative-log-evidence": -1.0, "bic": -0.5}  # times the score
ABOUT_PEOPLE = re.compile(r"age|sex|gender|group|condition|session|site|iq|id|n?trials")


def compare_table(source: str | Path | File, values: str | None = None) -> Comparison:
    """A column `subject`, then one of scores for each model. A blank excludes its subject.

    `values` says which of `SCALES` the scores are on. Negative ones are taken for log evidence.
    """
    sheet = only_sheet(load(source), SUBJECT_COLUMNS)
    names = sheet.find(*SUBJECT_COLUMNS)
    if names is None:
        raise ValueError(f"{sheet.name} needs a column 'subject', then a column for each model")
    columns = [c for c in range(len(sheet.header)) if c != names and _is_a_model(sheet, c)]
    models = [sheet.header[column] for column in columns]
    if len(models) < 2:
        raise ValueError(f"{sheet.name} needs columns for two or more models")
    for model in models:
        sheet.find(model)  # refuses a name that comes twice
    subjects = np.array(list(rows_by_name(sheet, names)))
    cells = (cell for column in columns for cell in sheet.cells(column))
    commas = any(re.search(r",\d+$", cell) and not THOUSANDS.fullmatch(cell) for cell in cells)
    evidence = np.array([_numbers(sheet, column, commas) for column in columns]).T
    _refuse_other_numbers(sheet.name, models, evidence)
    if values is None:
        _ask_if_positive(sheet.name, models, evidence)
    evidence *= SCALES[values or "log-evidence"]
    whole = ~np.isnan(evidence).any(axis=1)
    excluded = {
        str(
            subjects[row]
        ): f"no evidence for {', '.join(np.array(models)[np.isnan(evidence[row])])}"
        for row in np.flatnonzero(~whole)
    }
    return compare(models, subjects[whole].tolist(), evidence[whole], excluded)


def _ask_if_positive(name: str, models: list[str], scores: Array) -> None:
    """The probability of a series of choices is at most 1, so its logarithm is never positive."""
    positive = [(own > 0).any() and not (own < 0).any() for own in scores.T]
    if any(positive):
        raise Question(
            f"{name}: the scores of {listed(compress(models, positive))} are positive, and the "
            "log evidence for choices never is. Is a lower score better?",
            {
                "they are BIC or AIC": {"values": "bic"},
                "they are negative log evidence": {"values": "negative-log-evidence"},
                "they are log evidence, and higher is better": {"values": "log-evidence"},
            },
        )


def _refuse_other_numbers(name: str, models: list[str], evidence: Array) -> None:
    for i, (title, own) in enumerate(zip(models, evidence.T, strict=True)):
        others, filled = np.delete(evidence, i, axis=1), own[~np.isnan(own)]
        counts = filled.any() and (filled >= 0).all() and not (filled % 1).any()
        if ABOUT_PEOPLE.fullmatch(fold(title)) or (counts and (others < 0).all(axis=0).any()):
            raise ValueError(
                f"{name}: is {title!r} a model? Every column of numbers is compared, so remove "
                "any that describes the subjects."
            )


def _is_a_model(sheet: Sheet, column: int) -> bool:
    """Not a column of words, such as remarks, nor an empty one with no name."""
    filled = [row[column] for row in sheet.rows if column < len(row) and not is_blank(row[column])]
    numeric = any(re.match(r"\W*\d", cell) for cell in filled)
    if numeric and not sheet.header[column]:
        raise ValueError(f"{sheet.name}, column {column + 1}: the model has no name")
    return numeric or bool(sheet.header[column] and not filled)


def _numbers(sheet: Sheet, column: int, decimal_commas: bool) -> list[float]:
    decimal, grouping = ",." if decimal_commas else ".,"
    values = []
    for row, cell in enumerate(sheet.cells(column)):
        if grouping in cell and decimal not in cell.partition(grouping)[2]:
            raise ValueError(
                f"{sheet.place(row, column)}: does the {'point' if decimal_commas else 'comma'} in "
                f"{cell!r} mark decimals or thousands? Write every number with a decimal point."
            )
        value = (
            math.nan if is_blank(cell) else number(re.sub(rf"[\s{grouping}](?=\d{{3}})", "", cell))
        )
        if value is None or math.isinf(value):
            raise ValueError(f"{sheet.place(row, column)}: {cell!r} is not a finite number")
        values.append(value)
    return values
