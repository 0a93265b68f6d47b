"""CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

Table = Iterable[Sequence[Any]]  # a header, then rows


def write_csv(table: Table, file: TextIO) -> None:
    """NaN is written blank. Text that a spreadsheet would run as a formula gets a leading `'`."""
    safe = _SafeText()
    rows = ([safe[v] if isinstance(v, str) else v if v == v else "" for v in row] for row in table)
    csv.writer(file, lineterminator="\n").writerows(rows)


class _SafeText(dict[str, str]):
    def __missing__(self, text: str) -> str:
        runs = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
        return self.setdefault(text, f"'{text}" if runs else text)
