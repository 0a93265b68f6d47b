from cookbook.recipe.checks import problems
from cookbook.recipe.library import load


def test_recipe(recipe_path, seeds, request):
    found = problems(load(recipe_path), seeds, thorough=request.config.getoption("--full"))
    assert not found, "\n".join(found)
