import re
from typing import get_args

from cookbook.recipe.header import Family
from cookbook.recipe.library import load_all


def test_each_family_shows_a_graph_and_just_its_own_recipes_and_their_equations(site, request):
    page = (site / "models" / "index.html").read_text(encoding="utf-8")
    sections = dict(re.findall(r'<h2 id="(\w+)">(.*?)</section>', page, re.DOTALL))
    assert list(sections) == list(get_args(Family))
    modules = load_all([], request.config.getoption("--only"))
    for family, section in sections.items():
        own = [module for module in modules if module.recipe.family == family]
        assert section.count('<div class="drawing" role="img"') == 1
        assert set(re.findall(r"cookbook/([\w-]+)/", section)) == {m.slug for m in own}
        equations = {name for module in own for name in module.recipe.equations}
        assert set(re.findall(r"equations/([\w-]+)/", section)) == equations
