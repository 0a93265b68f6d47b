"""`<!-- embed: recipes [SLUG...] -->`: tiles for those recipes, or the index of them all."""

from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site, *slugs: str) -> str:
    if unknown := set(slugs) - site.slugs:
        raise ValueError(f"there is no recipe called {unknown.pop()!r}")
    if slugs:
        return render("tiles.html", cards=[site.cards[s] for s in slugs if s in site.cards])
    tags = sorted({tag for card in site.cards.values() for tag in card.module.recipe.tags})
    return render("recipes.html", every=list(site.cards.values()), tags=tags)
