"""`<!-- embed: family NAME graph -->`, and `family NAME uses` for its equations and recipes."""

from typing import cast

from cookbook.recipe.header import Family
from cookbook.site.families import GRAPHS
from cookbook.site.pages import Site
from cookbook.site.pictures import picture
from cookbook.site.templating import render


def embed(site: Site, name: str, part: str) -> str:
    if name not in GRAPHS or part not in ("graph", "uses"):
        raise ValueError(f"a family is one of {', '.join(GRAPHS)}, followed by graph or uses")
    if part == "graph":
        return picture(GRAPHS[cast(Family, name)])
    cards = [card for card in site.cards.values() if card.module.recipe.family == name]
    used = {equation for card in cards for equation in card.module.recipe.equations}
    equations = [equation for equation in site.equations.values() if equation.id in used]
    return render("family.html", cards=cards, equations=equations)
