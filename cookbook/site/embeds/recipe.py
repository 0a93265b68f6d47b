"""`<!-- embed: recipe SLUG [claims] [prediction] [NAME=VALUE] -->`: a card in another page."""

from cookbook.site.cards import embedding
from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site, slug: str, *words: str) -> str:
    if slug not in site.slugs:
        raise ValueError(f"there is no recipe called {slug!r} to embed")
    card = site.cards.get(slug)  # a preview leaves some out
    return render("embedded.html", **embedding(card, words)) if card else ""
