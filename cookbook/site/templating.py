"""HTML from `templates/`. Whatever a template is given stays text, unless it is `Markup`."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from cookbook.site import markup, maths

# Stands for the way up to the site's root, which differs from page to page.
ROOT = "cookbook-root:/"

CHAPTERS = {
    1: "Overview",
    2: "The low road",
    3: "The high road",
    4: "Generative models",
    5: "Messages and neurons",
    6: "Designing a model",
    7: "Discrete time",
    8: "Continuous time",
    9: "Fitting data",
    10: "A unified theory",
}

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_environment.globals |= {"root": ROOT, "chapters": CHAPTERS}
_environment.filters |= {
    "zip": zip,
    "prose": markup.prose,
    "phrase": markup.phrase,
    "highlighted": markup.highlighted,
    "formula": maths.formula,
}


def render(template: str, **context: Any) -> Markup:
    return Markup(_environment.get_template(template).render(**context))
