"""Typeset formulas with KaTeX at build time, so that they need no script in the page."""

import atexit
import html
import re
from collections.abc import Sequence
from functools import cache

from markupsafe import Markup
from py_mini_racer import MiniRacer

from cookbook.figures.quantities import QUANTITIES
from cookbook.site.assets import built_assets
from cookbook.site.assets.cache import digest
from cookbook.site.memory import remembered

MARKED = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
RENDER = r"""
function render(formulas) {
  const macros = { "\\q": "\\htmlClass{q-#1}{#2}" };
  const trust = ({ command }) => command === "\\htmlClass";
  return formulas.map(([latex, displayMode]) => {
    try {
      return [katex.renderToString(latex, { displayMode, macros, trust, strict: false }), ""];
    } catch (error) {
      return ["", error.message];
    }
  });
}
"""


@cache
def _katex() -> str:
    return built_assets().katex.read_text(encoding="utf-8")


@cache
def _engine() -> MiniRacer:
    engine = MiniRacer()
    atexit.register(engine.close)
    engine.eval(_katex() + RENDER)
    return engine


def formula(latex: str, display: bool = False) -> Markup:
    """Mark a formula, as Markdown's `$` does, for `typeset` to find."""
    pattern = (
        r'<div class="arithmatex">\[{}\]</div>'
        if display
        else r'<span class="arithmatex">\({}\)</span>'
    )
    return Markup(pattern).format(latex)


def _render(formulas: Sequence[tuple[str, bool]]) -> list[str]:
    rendered = _engine().call("render", formulas)
    for (latex, _), (_, error) in zip(formulas, rendered, strict=True):
        unknown = set(re.findall(r"\\q\{([^}]*)\}", latex)) - QUANTITIES.keys()
        if unknown:
            error = f"{unknown.pop()!r} is not a quantity"
        if "data-number" in latex:
            error = "a {{ number }} cannot stand inside maths; put it after the closing $"
        if error:
            raise ValueError(f"cannot typeset ${latex.strip()}$: {error}")
    return [markup for markup, _ in rendered]


def typeset(page: str) -> str:
    """The HTML with each marked formula typeset. A broken formula is a ValueError."""
    formulas = [(html.unescape(latex), tag == "div") for tag, latex in MARKED.findall(page)]
    if not formulas:
        return page
    inputs = formulas, _katex_version(), RENDER, list(QUANTITIES)
    rendered = iter(remembered("maths", inputs, lambda: _render(formulas)))

    def place(match: re.Match[str]) -> str:
        # A displayed formula may scroll sideways, so the keyboard must be able to reach it.
        wrapper = '<div class="formula" tabindex="0">{}</div>' if match[1] == "div" else "{}"
        return wrapper.format(next(rendered))

    return MARKED.sub(place, page)


@cache
def _katex_version() -> str:
    return digest(_katex())
