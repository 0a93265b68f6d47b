"""Lets `<cb-quiz>` and `<cb-guess>` enclose a Markdown list."""

import re

from cookbook.site.pages import Site

# Markdown takes a tag that it does not know for text, and puts a paragraph round it.
ALONE_IN_A_PARAGRAPH = re.compile(r"<p>(</?cb-(?:quiz|guess)\b[^>]*>)</p>")


def decorate(site: Site, page: str, path: str) -> str:
    return ALONE_IN_A_PARAGRAPH.sub(r"\1", page)
