"""`<!-- embed: recipe SLUG [claims] [prediction] -->`: a live recipe inside another page."""

from cookbook.site.cards import embedded_parts
from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site, slug: str, *parts: str) -> str:
    if slug not in site.slugs:
        raise ValueError(f"there is no recipe called {slug!r} to embed")
    card = site.cards.get(slug)  # a preview leaves some out
    return render("embedded.html", card=card, parts=embedded_parts(card, parts)) if card else ""
