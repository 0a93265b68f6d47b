"""A model, a belief and a plan as tables, under the model's own names."""

from cookbook.engine.discrete._showing.tables import (
    Axis,
    array_table,
    axes_of,
    likeliest,
    marginal_tables,
    model_tables,
)

__all__ = [
    "Axis",
    "array_table",
    "axes_of",
    "likeliest",
    "marginal_tables",
    "model_tables",
]
