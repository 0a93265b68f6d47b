"""Figures as SVG and PNG, outside the browser."""

from typing import Any

import vl_convert

from cookbook.figures import Figure
from cookbook.figures.vega import vega_lite


def svg_of(spec: dict[str, Any]) -> str:
    """Draw a Vega-Lite specification."""
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def svg(figure: Figure) -> str:
    """The figure in its light colours, for a file or a report."""
    return svg_of(vega_lite(figure))


def png(figure: Figure) -> bytes:
    """The figure at twice its size."""
    return vl_convert.vegalite_to_png(vega_lite(figure), scale=2, allowed_base_urls=[])
