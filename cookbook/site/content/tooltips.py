"""Links the first use of each term in a page's prose to the glossary."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from cookbook.site.content.terms import Finder
from cookbook.site.templating import ROOT

# A tag, a comment, or a {{ number }} that a later step fills in.
TAG = re.compile(r"<!--.*?-->|\{\{[^{}<]*\}\}|<(/?)([a-zA-Z][\w-]*)([^>]*)>", re.DOTALL)
BLOCK_END = re.compile("</(?:p|li|td)>")
REACH = 2000
VOID = {"br", "col", "hr", "img", "input", "source", "wbr"}
# Every other element is passed over whole: code, headings, links, controls, figures, and custom
# elements, whose scripts may move or rewrite what they hold.
PROSE = {
    *("article", "aside", "blockquote", "details", "div", "header", "section"),
    *("p", "ul", "ol", "li", "dl", "dd", "table", "tbody", "tr", "td"),
    *("b", "em", "i", "span", "strong"),
    *("cb-audiences", "cb-card"),
}
NOT_PROSE = re.compile(
    r' (?:hidden|data-part|data-number|data-no-terms|role="(?!tabpanel))'
    r'| class="(?:[^"]* )?(?:katex|arithmatex|formula|highlight|live|eyebrow|chips|badge|doc'
    r'|admonition-title|embedded-head)[ "]'
)
LINK = Markup('<a class="term" href="{}glossary/#{}" title="{}" data-term="{}">')


def _end_of(name: str, page: str, position: int) -> int:
    """Just past the tag that closes the element which is open at `position`."""
    depth = 1
    for tag in re.compile(rf"<(/?){name}[\s>]").finditer(page, position):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.end()
    return len(page)


def _paragraph(page: str, position: int) -> str:
    """The text round a position, as far as its paragraph goes, or for some lines either way."""
    before = BLOCK_END.split(page[max(0, position - REACH) : position])[-1]
    return before + BLOCK_END.split(page[position : position + REACH])[0]


def _linked(page: str, span: slice, finder: Finder, coloured: bool, seen: set[str]) -> str:
    text, parts, done = page[span], [], 0
    for start, end, found in finder.find(text, coloured):
        term = finder.meant(found, _paragraph(page, span.start))
        if term.name not in seen:
            seen.add(term.name)
            link = LINK.format(ROOT, term.id, term.plain.replace("'", "’"), term.title)
            parts += [text[done:start], link, text[start:end], "</a>"]
            done = end
    return "".join([*parts, text[done:]])


def mark_terms(page: str, finder: Finder, known: Iterable[str] = ()) -> str:
    """The HTML with a link round the first use of each term, but for the names in `known`."""
    seen = set(known)
    parts, position, coloured = [], 0, False
    while tag := TAG.search(page, position):
        parts.append(_linked(page, slice(position, tag.start()), finder, coloured, seen))
        closing, name, attributes = tag.groups()
        position, coloured = tag.end(), False
        if closing or name is None or name in VOID:
            parts.append(tag[0])
        elif name not in PROSE or NOT_PROSE.search(attributes):
            position = _end_of(name, page, position)
            parts.append(page[tag.start() : position])
        elif name == "details" or 'role="tabpanel"' in attributes:
            # The reader may never open this, so a use within it is not the page's first.
            position = _end_of(name, page, position)
            inside = page[tag.end() : position]
            parts += [tag[0], mark_terms(inside, finder, seen)]
        else:
            parts.append(tag[0])
            coloured = 'class="quantity ' in attributes
    return "".join([*parts, _linked(page, slice(position, None), finder, False, seen)])
