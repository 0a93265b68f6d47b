DRAFT = """
from cookbook.engine import bayes
from cookbook.recipe import Recipe, Result

recipe = Recipe(title="A first draft")


def run():
    return Result(values={"posterior": bayes.posterior([0.5, 0.5], [0.25, 0.75]).round(9)})
"""
