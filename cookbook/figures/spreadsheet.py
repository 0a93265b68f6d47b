"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

Table = Iterable[Sequence[Any]]  # a header, then rows


def write_csv(table: Table, file: TextIO) -> None:
    """NaN is written blank. Text that a spreadsheet would run as a formula gets a leading `'`."""
    safe = _SafeText()
    rows = ([safe[v] if isinstance(v, str) else v if v == v else "" for v in row] for row in table)
    csv.writer(file, lineterminator="\n").writerows(rows)


def figure_csv(spec: Mapping[str, Any]) -> str:
    """The numbers of a figure's Vega-Lite specification, with a row for each mark in each frame."""
    frames = spec["usermeta"]["frames"]
    records = []
    for table in spec["usermeta"]["tables"]:
        # A column is known by its heading, and by its turn in case two axes have the same title.
        headings = list(table["headings"].values())
        names = [(heading, headings[:i].count(heading)) for i, heading in enumerate(headings)]
        for data in spec["datasets"][table["data"]]:
            first = {("series", -1): table["label"]}
            if frames:
                first["frame", -1] = frames[data["frame"]] if "frame" in data else ""
            rows = zip(*(data[key] for key in table["headings"]), strict=True)
            records += [first | dict(zip(names, row, strict=True)) for row in rows]
    columns = list(dict.fromkeys(name for record in records for name in record))
    cells = ([record.get(name) for name in columns] for record in records)
    with io.StringIO() as file:
        write_csv([[heading for heading, _ in columns], *cells], file)
        return file.getvalue()


class _SafeText(dict[str, str]):
    def __missing__(self, text: str) -> str:
        runs = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
        return self.setdefault(text, f"'{text}" if runs else text)
