"""From a file's bytes to rows of text. The libraries load, or are fetched, on first use."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf
from pathlib import Path, PurePath
from typing import NamedTuple

from cookbook.fitting.study import MAX_TRIALS

MAX_BYTES = 200_000_000
HEAD = 50  # the rows in which to look for a header
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
OTHER_WORKBOOKS = (".xls", ".ods", ".numbers")

Grid = list[list[str]]


class File(NamedTuple):
    """A table that is already in memory."""

    name: str
    data: bytes


def load(source: str | Path | File) -> File:
    if isinstance(source, File):
        return source
    _refuse_if_large(str(source), Path(source).stat().st_size)
    return File(str(source), Path(source).read_bytes())


def unpacked(name: str) -> PurePath:
    """The path without its `.gz`, if it has one."""
    return PurePath(name[:-3] if name.casefold().endswith(".gz") else name)


def suffix(name: str) -> str:
    return unpacked(name).suffix.casefold()


def grids(file: File) -> dict[str, Grid]:
    """Each sheet of a workbook by its name; or else the file's one table, which has no name."""
    _refuse_if_large(file.name, len(file.data))
    if suffix(file.name) in OTHER_WORKBOOKS:
        raise ValueError(f"{file.name} is a kind of workbook that cannot be read. Save it as .xlsx")
    try:
        data = _inflated(file.data) if file.name.casefold().endswith(".gz") else file.data
        return _workbook(data) if suffix(file.name) == ".xlsx" else {"": _delimited(data)}
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise ValueError(f"{file.name} cannot be read as a table: {error}") from error


def _inflated(data: bytes) -> bytes:
    import gzip

    data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    _refuse_if_large("unpacked, it", len(data))
    return data


def _delimited(data: bytes) -> Grid:
    from charset_normalizer import from_bytes

    # The library rates symbols such as € and − as noise, and would then garble valid UTF-8. So no
    # reading is ruled out for its noise, and Windows-1252, which fits nearly any bytes, comes last.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
    if not readings:
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252")
    text = str(min(readings, key=lambda reading: reading.encoding == "cp1252"))
    head = list(islice(filter(str.strip, text[:1_000_000].splitlines()), HEAD))
    delimiter = max("\t;,", key=lambda mark: _width(head, mark))
    return _limited(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def _width(lines: list[str], delimiter: str) -> int:
    """The commonest number of cells in these lines."""
    widths = Counter(len(next(csv.reader([line], delimiter=delimiter))) for line in lines)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _workbook(data: bytes) -> dict[str, Grid]:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    _refuse_if_large("unpacked, it", sum(f.file_size for f in ZipFile(io.BytesIO(data)).filelist))
    book, found = load_workbook(io.BytesIO(data), read_only=True, data_only=True), {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        rows = _limited(["" if cell is None else str(cell) for cell in row] for row in sheet.values)
        width = max(map(len, rows), default=0)
        found[sheet.title] = [row + [""] * (width - len(row)) for row in rows]
    return found


def _limited(rows: Iterable[list[str]]) -> Grid:
    def counted() -> Iterator[list[str]]:
        filled = 0
        for row in rows:
            if (filled := filled + any(row)) > MAX_TRIALS + HEAD:
                raise ValueError(f"it has more rows than the limit of {MAX_TRIALS:,} trials")
            yield row

    return list(counted())


def _refuse_if_large(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_BYTES:,} bytes a file")
