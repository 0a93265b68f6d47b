"""The site's Markdown: quantities in their colours, numbers from a run, and highlighted code."""

import inspect
import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

import pygments
from markdown import Extension, Markdown
from markdown.inlinepatterns import InlineProcessor
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from cookbook.figures.quantities import QUANTITIES, colour_of
from cookbook.recipe.prose import NUMBER, render_number

EXTENSIONS: dict[str, dict[str, Any]] = {
    "tables": {},
    "pymdownx.arithmatex": {"generic": True},
    "pymdownx.highlight": {},
    "pymdownx.superfences": {},
    "smarty": {"smart_dashes": False},
    "cookbook.site.markup:Quantities": {},
}


class _Quantity(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        colour_of(m[1])  # refuses a name that is no quantity
        span = Element("span", {"class": f"quantity q-{m[1]}"})
        span.text = m[2] or QUANTITIES[m[1]].name
        return span, m.start(), m.end()


class Quantities(Extension):
    """`[[prior]]` and `[[prior|your words]]`."""

    def extendMarkdown(self, md: Markdown) -> None:
        pattern = r"\[\[([a-z_]+)(?:\|([^\]]+))?\]\]"
        md.inlinePatterns.register(_Quantity(pattern, md), "quantity", 175)


@cache
def _converter() -> Markdown:
    return Markdown(extensions=list(EXTENSIONS), extension_configs=EXTENSIONS)


def prose(text: str, names: Mapping[str, Any] | None = None, live: bool = False) -> Markup:
    """Markdown as HTML, with numbers from `names`. A card keeps `live` ones up to date."""

    def number(match: re.Match[str]) -> str:
        span = Markup('<span class="number" data-number="{}">{}</span>')
        return span.format(match[1] if live else "", render_number(match[1], names or {}))

    text = inspect.cleandoc(text)
    return Markup(_converter().reset().convert(text if names is None else NUMBER.sub(number, text)))


def phrase(text: str, names: Mapping[str, Any] | None = None, live: bool = False) -> Markup:
    """One paragraph of `prose`, without its tags."""
    return Markup(re.sub(r"\A<p>(.*)</p>\Z", r"\1", str(prose(text, names, live)), flags=re.DOTALL))


def highlighted(source: str) -> Markup:
    code = pygments.highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return Markup(f'<div class="highlight"><pre><code>{code}</code></pre></div>')
