"""What the tests of the reader share."""

import io
from pathlib import Path

import pytest
from openpyxl import Workbook

from cookbook.fitting import read_study
from cookbook.fitting.tables.files import File
from cookbook.fitting.tables.layout import Question

SAMPLES = Path(__file__).with_name("samples")


def read(*texts, task="reversal", names=("t.csv", "u.csv", "v.csv"), **options):
    files = [File(name, text.encode()) for name, text in zip(names, texts, strict=False)]
    return read_study(files, task, **options)


def trials(found):
    return {s.name: (s.choices.tolist(), s.outcomes.tolist()) for s in found.subjects}


def answers(reader, *tables, **options):
    """The options that the refusal of these tables offers, in order."""
    with pytest.raises(Question) as asked:
        reader(*tables, **options)
    return list(asked.value.answers.values())


def fates(study):
    return {(entry.fate, entry.why): entry.size for entry in study.account}


def workbook(**sheets):
    """Each sheet is given as CSV text. Numbers become numbers, as in a spreadsheet."""
    book, saved = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append([int(c) if c.isdecimal() else c or None for c in line.split(",")])
    book.save(saved)
    return saved.getvalue()
