"""What every figure has, and the one way from a figure to Vega-Lite."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from cookbook.engine.showing import typeset
from cookbook.figures.quantities import Colour
from cookbook.figures.sheet import Sheet


@dataclass(frozen=True)
class Figure:
    """A short title, and one sentence that says what this run's picture shows.

    `frames` labels each frame of a figure that plays. It opens on the last.
    """

    title: str
    summary: str
    _: KW_ONLY
    frames: Sequence[str] = ()
    height: int = 290

    def __post_init__(self) -> None:
        object.__setattr__(self, "summary", typeset(self.summary))

    def _draw(self, sheet: Sheet) -> dict[str, Any]:
        raise TypeError("a figure must be a Plot, Bars, Heatmap, Grid or Graph")

    def svg(self) -> str:
        """The figure as the text of an SVG file, in its light colours."""
        from cookbook.drawing import svg_of  # the page draws with Vega itself, and lacks this

        return svg_of(vega_lite(self))

    def png(self) -> bytes:
        """The figure as the bytes of a PNG file, at twice its size."""
        from cookbook.drawing import png_of

        return png_of(vega_lite(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {
            "application/vnd.vegalite.v5+json": vega_lite(self),
            "image/svg+xml": self.svg(),  # for notebooks that cannot draw Vega-Lite
            "text/plain": f"{self.title}: {self.summary}",
        }


def vega_lite(figure: Figure, themed: bool = False) -> dict[str, Any]:
    """The figure's specification, with its title, summary and frames under `usermeta`.

    A `themed` one names the site's CSS variables in place of colours, so it follows dark mode.
    """

    def paint(colour: Colour) -> str:
        return f"var(--{colour.name})" if themed else colour.light

    spec = figure._draw(Sheet(figure.title, len(figure.frames), figure.height, paint))
    frames = [str(frame) for frame in figure.frames]
    spec["usermeta"] |= {"title": figure.title, "summary": figure.summary, "frames": frames}
    return spec if themed else spec | {"background": "white"}
