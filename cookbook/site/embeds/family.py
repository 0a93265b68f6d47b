"""`<!-- embed: family NAME graph -->`, and `family NAME uses` for its equations and recipes."""

from collections import Counter
from collections.abc import Iterable
from typing import cast

from cookbook.recipe.header import Family
from cookbook.site.cards import Card
from cookbook.site.content.families import GRAPHS
from cookbook.site.pages import Site
from cookbook.site.pictures import picture
from cookbook.site.templating import render

CHIEF = 6


def _uses(cards: Iterable[Card]) -> Counter[str]:
    return Counter(equation for card in cards for equation in card.module.recipe.equations)


def embed(site: Site, name: str, part: str) -> str:
    if name not in GRAPHS or part not in ("graph", "uses"):
        raise ValueError(f"a family is one of {', '.join(GRAPHS)}, followed by graph or uses")
    if part == "graph":
        return picture(GRAPHS[cast(Family, name)])
    cards = [card for card in site.cards.values() if card.module.recipe.family == name]
    own, everywhere = _uses(cards), _uses(site.cards.values())
    # An equation marks a family out if many of its recipes use it, and few others do.
    chief = sorted(own, key=lambda used: -(own[used] ** 2) / everywhere[used])[:CHIEF]
    equations = [equation for equation in site.equations.values() if equation.id in own]
    return render("family.html", cards=cards, equations=equations, chief=chief)
