"""A recipe as a Jupyter notebook."""

import json
from collections.abc import Mapping
from typing import Any

from cookbook.edition import LIGHT_WHEEL, SITE
from cookbook.recipe.dials import resolve
from cookbook.recipe.page import compiled

INSTALLING = f"""\
This notebook needs the Active Inference Cookbook. If you do not have it yet, run this line in a new
cell, to install it from the site that the notebook came from:

```
%pip install {SITE}{LIGHT_WHEEL}
```"""

SETTINGS = """\
from cookbook.recipe import cook

outcome = cook(recipe, run, dials={dials!r}, seed={seed})
for text, holds in outcome.claims:
    print("holds:" if holds else "fails:", text)
outcome.values"""

FIGURES = """\
from IPython.display import display

for figure in outcome.figures:
    print(f"{figure.title}: {figure.summary}")
    display(figure)"""


def notebook(slug: str, source: str, dials: Mapping[str, Any], seed: int = 0) -> str:
    """The text of an `.ipynb` file that runs this source at these settings."""
    recipe = compiled(slug, source).recipe
    cells = [
        ("markdown", f"# {recipe.title}\n\n{recipe.question}\n\n{INSTALLING}"),
        ("code", source.strip()),
        ("markdown", "## Run it\n\nChange a dial or the seed here, and run again."),
        ("code", SETTINGS.format(dials=resolve(recipe.dials, dials), seed=seed)),
        ("code", FIGURES),
    ]
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
    document = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
        },
        "cells": [
            {"id": f"cell-{i}", "cell_type": kind, "metadata": {}, "source": text}
            | (unrun if kind == "code" else {})
            for i, (kind, text) in enumerate(cells)
        ],
    }
    return json.dumps(document, indent=1, ensure_ascii=False)
