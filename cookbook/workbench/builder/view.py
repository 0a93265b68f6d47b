"""What Builder shows of a draft. Of a large array, only the part that is in sight is sent."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cookbook.engine.checks import SUM_TOLERANCE
from cookbook.engine.plain import plain
from cookbook.workbench import settings
from cookbook.workbench.builder.cells import sheet
from cookbook.workbench.builder.draft import Draft
from cookbook.workbench.builder.tables import FORMS, Key
from cookbook.workbench.files import Data

ROWS, COLUMNS = 16, 10
MAX_SHEETS, MAX_CELLS = 8, 400  # up to these, all of an array's sheets are shown at once


def _array(draft: Draft, side: str, key: Key, corners: Mapping[str, Sequence[int]]) -> Data:
    """`corners` holds, for any array, the index on each axis of the first cell in sight."""
    design, (letter, index) = draft.design(side), key
    group = design.modalities if letter in "AC" else design.factors
    about: Data = {"side": side, "letter": letter, "index": index, "id": f"{side}-{letter}-{index}"}
    about["name"] = "policies" if letter == "E" else group[index]["name"]
    about["title"] = design.title(key)
    if letter in "ABD" and draft.world.alike(draft.model):
        about["follows"] = key not in draft.world.tables
    if not (table := design.tables.get(key)):
        return about | {"form": "", "forms": FORMS[letter].split(), "axes": [], "sheets": []}
    shape = (*table.values.shape, 1)[: max(2, table.values.ndim)]
    wanted = [*corners.get(about["id"], ()), *[0] * len(shape)]
    corner = [i if i < n else 0 for i, n in zip(wanted, shape, strict=False)]
    count = math.prod(shape[2:])
    whole = (
        count <= MAX_SHEETS and count * min(shape[0], ROWS) * min(shape[1], COLUMNS) <= MAX_CELLS
    )
    window = slice(corner[0], corner[0] + ROWS), slice(corner[1], corner[1] + COLUMNS)
    sheets = []
    for rest in np.ndindex(shape[2:]) if whole else [tuple(corner[2:])]:
        values = sheet(table.values, rest)
        with np.errstate(invalid="ignore"):
            sums = values.sum(axis=0)
            off = table.sums_to_one & (abs(sums - 1) > SUM_TOLERANCE)
        cells = {"cells": values[window], "typed": sheet(table.typed, rest)[window]}
        columns = {"sums": sums[window[1]], "off": off[window[1]]}
        sheets.append(plain({"rest": rest, **cells, **columns}))
    return about | {
        "form": table.form,
        "forms": FORMS[letter].split() if side == "model" else [],
        "axes": design.headings(key, draft.policies if letter == "E" else []),
        "corner": corner,
        "window": [ROWS, COLUMNS],
        "whole": whole,
        "sheets": sheets,
    }


def _corner(place: Sequence[int | None]) -> list[int]:
    """The first cell of the page that holds this place."""
    sizes = ROWS, COLUMNS, *[1] * len(place)
    return [(i or 0) // size * size for i, size in zip(place, sizes, strict=False)]


def view(draft: Draft, tab: str, corners: Mapping[str, Sequence[int]]) -> Data:
    """`tab` is a letter, "world", or any other word for a tab that has no arrays."""
    side = "world" if tab == "world" else "model"
    design = draft.design(side)
    letters = {"world": "ABD", "C": "CS"}.get(tab, tab if tab in FORMS else "")
    counts = dict.fromkeys("AC", len(design.modalities)) | {"E": 1}
    keys = [(x, i) for x in letters for i in range(counts.get(x, len(design.factors)))]
    return {
        "tab": tab,
        "factors": draft.model.factors,
        "modalities": draft.model.modalities,
        "controls": draft.model.controls,
        "arrays": [_array(draft, side, key, corners) for key in keys],
        "settings": settings.form(draft.rest | {"model": draft.model.write()}, draft.origin),
        "ownArrays": [len(draft.world.tables), len(draft.truth.tables)] if tab == "world" else None,
        "extras": list(draft.extras),
        "problem": draft.problem
        and plain(draft.problem | {"corner": _corner(draft.problem["place"])}),
    }
