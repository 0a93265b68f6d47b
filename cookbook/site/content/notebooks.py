"""A notebook that mkdocs-jupyter has run, as a page like the site's others."""

import json
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from markupsafe import Markup

from cookbook.recipe.notebook import INSTALLING
from cookbook.site.content import kernel
from cookbook.site.markup import highlighted, prose
from cookbook.site.memory import code_version, remembered
from cookbook.site.templating import render

SITE_LINK = re.compile(r"\[([^\]]+)\]\((?!https?:)[^)\s]+\)")
OPENING = re.compile(r"# ([^\n]+)\n+(.+?)(?:\n\n|\Z)(.*)", re.DOTALL)


def _outputs(convert: Callable[[], str]) -> list[list[str]]:
    """What each code cell shows, without the 600 kB of styles and scripts that come round it."""
    from bs4 import BeautifulSoup
    from nbclient.exceptions import CellExecutionError

    def shown(output: Any) -> str:
        if output.get("data-mime-type") in ("text/plain", "application/vnd.jupyter.stderr"):
            return Markup('<pre class="printed">{}</pre>').format(output.pre.get_text().rstrip())
        return output.decode_contents()

    try:
        with kernel.offered():
            converted = convert()
    except CellExecutionError as error:
        raise ValueError(f"a cell failed with {error.ename}: {error.evalue}") from error
    cells = BeautifulSoup(converted, "html.parser").select(".jp-Notebook > .jp-CodeCell")
    return [[shown(output) for output in cell.select(".jp-OutputArea-output")] for cell in cells]


def notebook_page(path: Path, convert: Callable[[], str], only: str) -> dict[str, str]:
    """Its title, description and content.

    `convert` runs the notebook. It is not called if the same code has run before, or for a preview
    whose patterns, `only`, leave the notebook out.
    """
    cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(path.read_bytes())["cells"]]
    if not (cells and cells[0][0] == "markdown" and (opening := OPENING.match(cells[0][1]))):
        raise ValueError("a notebook must open with a `# Title` and a paragraph, in one cell")
    title, description, rest = opening.groups()
    code = [source for kind, source in cells if kind == "code"]
    run = any(fnmatchcase(path.stem, pattern) for pattern in only.split(","))
    outputs = iter(
        remembered("notebook", [code, code_version()], lambda: _outputs(convert)) if run else []
    )
    parts = [prose(rest)]
    for kind, source in cells[1:]:
        if kind == "code":
            shown = map(Markup, next(outputs, []))
            parts.append(render("cell.html", code=highlighted(source), outputs=shown))
        elif kind == "markdown":
            parts.append(prose(source))
    about = {"title": title, "description": " ".join(description.split())}
    content = render("notebook.html", **about, parts=parts, file=path.name, run=run)
    return about | {"content": str(content)}


def download(path: Path) -> str:
    """The notebook, with how to install, and without links that lead nowhere in Jupyter."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = SITE_LINK.sub(r"\1", "".join(cell["source"]))
    notebook["cells"][0]["source"] += f"\n\n{INSTALLING}"
    return json.dumps(notebook, indent=1, ensure_ascii=False)
