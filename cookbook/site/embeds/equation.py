"""`<!-- embed: equation ID -->`: an equation's own page. With no id, the index of them all."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from cookbook.site.pages import Site, stub
from cookbook.site.templating import render


def files(site: Site) -> dict[str, str]:
    return {
        f"equations/{name}/index.md": stub(
            f"{equation.title} ({equation.number})" if equation.number else equation.title,
            f"Chapter {equation.chapter}, {equation.relation}",
            f"equation {name}",
        )
        for name, equation in site.equations.items()
    }


def _listing(function: Callable[..., Any] | None) -> dict[str, str] | None:
    if function is None:
        return None
    name = f"{function.__module__}.{function.__qualname__}"
    return {"name": name, "source": textwrap.dedent(inspect.getsource(function))}


def embed(site: Site, name: str = "") -> str:
    if not name:
        equations = list(site.equations.values())
        return render("equations.html", equations=equations, statuses=site.statuses)
    equation = site.equations[name]
    return render(
        "equation.html",
        equation=equation,
        status=site.statuses[name],
        needs=[site.equations[need] for need in equation.needs],
        needed_by=[other for other in site.equations.values() if name in other.needs],
        cards=[card for card in site.cards.values() if name in card.module.recipe.equations],
        implementation=_listing(equation.implementation),
        fused=_listing(equation.fused),
        check=_listing(equation.check),
    )
