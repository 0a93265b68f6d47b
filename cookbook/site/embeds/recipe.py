"""`<!-- embed: recipe SLUG [claims] [prediction] -->`: a live recipe inside another page."""

from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site, slug: str, *parts: str) -> str:
    if slug not in site.slugs:
        raise ValueError(f"there is no recipe called {slug!r} to embed")
    if unknown := set(parts) - {"claims", "prediction"}:
        raise ValueError(f"an embedded recipe has no part called {unknown.pop()!r}")
    return render("embedded.html", card=site.cards[slug], parts=parts) if slug in site.cards else ""
