"""What Builder stores beside a model file: which cells were typed, and what the world owns."""

import base64

import numpy as np

from cookbook.workbench.builder.design import Design
from cookbook.workbench.builder.tables import Key, as_form
from cookbook.workbench.files import Data


def name_of(key: Key) -> str:
    return f"{key[0]} {key[1]}"


def typed_cells(design: Design) -> dict[str, str]:
    """For each array that has any, its typed cells as bits."""
    return {
        name_of(key): base64.b64encode(np.packbits(table.typed).tobytes()).decode()
        for key, table in design.tables.items()
        if table.typed.any()
    }


def with_typed(design: Design, noted: Data | None) -> Design:
    """Mark the cells that `typed_cells` gave.

    Without that record, as for a file, every column that is not blank may be someone's typing.
    """
    for key, table in design.tables.items():
        values = table.values
        if noted is not None:
            bits = np.frombuffer(base64.b64decode(noted.get(name_of(key), "")), np.uint8)
            flat = np.zeros(values.size, dtype=bool)
            flat[: 8 * len(bits)] = np.unpackbits(bits)[: values.size]
            typed = flat.reshape(values.shape)
        else:
            blank = as_form(design.blank_like(key), table.form).values
            typed = np.broadcast_to((values != blank).any(axis=0), values.shape)
        design = design.with_table(key, table._replace(typed=typed))
    return design
