"""`<!-- embed: workbench VIEW -->`: Builder, Labs, Studio or Glass, and the files they fetch."""

import json
from collections.abc import Callable
from typing import Any

from cookbook.site.cards import Card
from cookbook.site.content.slots import with_slots
from cookbook.site.memory import code_version, remembered
from cookbook.site.pages import Site
from cookbook.site.templating import render
from cookbook.workbench import schemas
from cookbook.workbench.files import MAX_BYTES, interface
from cookbook.workbench.templates import TEMPLATES
from cookbook.worlds import Scenario


def _interface(identity: Any, make: Callable[[], Scenario | None]) -> str | None:
    def compute() -> str | None:
        if not (scenario := make()):
            return None
        return interface(scenario.model.outcomes.sizes, scenario.model.actions.sizes)

    return remembered("interface", [identity, code_version()], compute)


def _listed(card: Card) -> dict[str, Any]:
    module = card.module
    fits = card.has_scenario and _interface(module.source, lambda: module.cook().scenario)
    return {"name": module.slug, "title": module.recipe.title, "interface": fits or None}


def embed(site: Site, view: str) -> str:
    equations = site.equations.values()
    catalogue = {
        "templates": [
            {
                "name": name,
                "title": x.title,
                "about": x.about,
                "interface": _interface(name, x.make),
            }
            for name, x in TEMPLATES.items()
        ],
        "recipes": [_listed(card) for card in site.cards.values()],
        "equations": {e.id: f"{e.title} ({e.number})" if e.number else e.title for e in equations},
        "maxBytes": MAX_BYTES,
    }
    return render("workbench.html", view=view, catalogue=catalogue)


def files(site: Site) -> dict[str, str]:
    def equations() -> dict[str, str]:
        return {name: json.dumps(with_slots(e)) for name, e in site.equations.items()}

    found = remembered("slots", code_version(), equations)
    return {f"glass/equations/{name}.json": text for name, text in found.items()} | {
        "reference/model.schema.json": json.dumps(schemas.MODEL, indent=2),
        "reference/run.schema.json": json.dumps(schemas.RUN, indent=2),
    }
