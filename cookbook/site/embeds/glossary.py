"""`<!-- embed: glossary -->`: every term. On other pages, tooltips for the terms that they use."""

from functools import lru_cache

from markupsafe import Markup

from cookbook.site.content.terms import Finder, Term, read_terms
from cookbook.site.content.tooltips import mark_terms
from cookbook.site.markup import phrase
from cookbook.site.memory import code_version, remembered
from cookbook.site.pages import Site
from cookbook.site.templating import render

PATH = "glossary/"


@lru_cache(maxsize=1)
def _glossary(site: Site) -> tuple[list[Term], Finder]:
    terms = read_terms(site.docs / PATH)
    return terms, Finder(terms)


def embed(site: Site) -> str:
    terms, finder = _glossary(site)
    definitions = remembered(
        "glossary",
        [terms, code_version()],
        lambda: [mark_terms(str(phrase(term.precise)), finder, [term.name]) for term in terms],
    )
    return render(
        "glossary.html",
        terms=terms,
        precise={term.id: Markup(html) for term, html in zip(terms, definitions, strict=True)},
        topics={term.topic.split()[0].lower(): term.topic for term in terms},
        site=site,
    )


def decorate(site: Site, page: str, path: str) -> str:
    page = page if path == PATH else mark_terms(page, _glossary(site)[1])
    return page + "<cb-terms></cb-terms>" if '<a class="term"' in page else page
