"""Where version 0.1.0's guides found `svg_of`."""

from cookbook.drawing import svg_of

__all__ = ["svg_of"]
