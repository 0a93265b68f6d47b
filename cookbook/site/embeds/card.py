"""A recipe's own page."""

from cookbook.site.pages import Site, stub
from cookbook.site.templating import render


def files(site: Site) -> dict[str, str]:
    generated = {}
    for slug, card in site.cards.items():
        recipe = card.module.recipe
        generated[f"{card.path}index.md"] = stub(
            recipe.title, recipe.question, f"card {slug}", "wide"
        )
        generated |= {card.path + name: content for name, content in card.files.items()}
    return generated


def embed(site: Site, slug: str) -> str:
    cards, card = list(site.cards.values()), site.cards[slug]
    place = list(site.cards).index(slug)
    before, after = cards[:place][-1:], cards[place + 1 :][:1]
    return render("card.html", card=card, recipe=card.module.recipe, before=before, after=after)
