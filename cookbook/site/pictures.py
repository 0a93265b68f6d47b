"""Figures for pages: drawn at build time, in colours that follow the theme."""

import re
from importlib.metadata import version
from typing import Any

from markupsafe import Markup

from cookbook.drawing import svg_of
from cookbook.figures import Figure
from cookbook.figures.quantities import COLOURS, QUANTITIES
from cookbook.figures.spreadsheet import figure_csv
from cookbook.figures.vega import vega_lite
from cookbook.site.assets.cache import digest
from cookbook.site.memory import remembered
from cookbook.site.templating import render


def _variables(theme: str) -> str:
    return "".join(f"--{colour.name}:{getattr(colour, theme)};" for colour in COLOURS)


def palette_css(guest: bool = False) -> str:
    """Each colour as a variable in both themes, and each quantity as `--q-NAME` and `.q-NAME`.

    A `guest`'s rules stay inside its cards, and follow the light or dark of the site round them.
    """
    names = {key: quantity.colour.name for key, quantity in QUANTITIES.items()}
    light = _variables("light") + "".join(f"--q-{key}:var(--{x});" for key, x in names.items())
    dark = _variables("dark")
    themes = (
        f".cookbook{{{light}}}[data-md-color-scheme=slate] .cookbook{{{dark}}}"
        if guest
        else f":root{{{light}}}:root[data-theme=dark]{{{dark}}}"
        f"@media (prefers-color-scheme:dark){{:root:not([data-theme]){{{dark}}}}}"
    )
    within = ".cookbook " * guest
    return themes + "".join(f"{within}.q-{key}{{--q:var(--{x})}}" for key, x in names.items())


def inline_svg(spec: dict[str, Any]) -> Markup:
    """An SVG that can share a page with others."""

    def draw() -> str:
        # Vega numbers its clip paths from 1 in every picture, and writes positions in full.
        svg = re.sub(r'(id="|url\(#)clip', rf"\1c{digest(spec)[:6]}-", svg_of(spec))
        return re.sub(r"<[^>]+>", lambda tag: re.sub(r"(\.\d\d)\d+", r"\1", tag[0]), svg)

    return Markup(remembered("figure", [spec, version("vl-convert-python")], draw))


def picture(figure: Figure) -> Markup:
    """A still figure with its title and summary, for any page."""
    spec = vega_lite(figure, themed=True)
    return render(
        "picture.html", svg=inline_svg(spec), about=spec["usermeta"], csv=figure_csv(spec)
    )


def thumbnail(spec: dict[str, Any]) -> str:
    """The figure's marks alone, as an image of its own."""
    left, top = spec["padding"]["left"], spec["padding"]["top"]
    box = f"{left - 4} {top - 4} {spec['width'] + 8} {spec['height'] + 8}"
    marks = re.sub(r"\A<svg[^>]*>|<text.*?</text>", "", str(inline_svg(spec)), flags=re.DOTALL)
    dark = f"@media (prefers-color-scheme:dark){{svg{{{_variables('dark')}}}}}"
    style = f"<style>svg{{{_variables('light')}}}{dark}</style>"
    size = f'width="{spec["width"] + 8}" height="{spec["height"] + 8}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{box}">{style}{marks}'
